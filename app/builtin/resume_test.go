package builtin_test

import (
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

func TestBuildResumeCommand_QuotesDirectoryAndRejectsUnsafeID(t *testing.T) {
	for _, test := range []struct{ format, id, cwd, expected string }{
		{"claude-code", "s-1", "/srv/shop", "cd /srv/shop && claude --resume s-1"},
		{"codex", "s-1", "/srv/it's $(here)", `cd '/srv/it'\''s $(here)' && codex resume s-1`},
		{"codex", "s-1", `C:\My Projects\shop`, `cd "C:\My Projects\shop" && codex resume s-1`},
		{"codex", "s-1", `C:\$(calc)`, "codex resume s-1"},
		{"codex", "s-1", "/srv/a\nreboot", "codex resume s-1"},
		{"codex", "s-1", `/srv/a\'b`, "codex resume s-1"},
		{"codex", "s-1", "-P", "codex resume s-1"},
		{"codex", "--yolo", "/srv", ""},
		{"codex", "a; reboot", "/srv", ""},
		{"awv", "s-1", "/srv", ""},
	} {
		root := runtest.NewRoot()
		root.Format = test.format
		root.ID = test.id
		root.Cwd = test.cwd
		if actual := builtin.BuildResumeCommand(runtest.BuildRun(t, root)); actual != test.expected {
			t.Errorf("%+v: got %q", test, actual)
		}
	}
}
