package runtree_test

import (
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"

	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/tui/runtree"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
)

func renderFixture(t *testing.T, pattern string, width int) string {
	t.Helper()
	r, logs := fixture.LoadRun(t, pattern)
	lines := runtree.Render(t.Context(), findings.ReadInput(t.Context(), logs, r), r.End, width)
	return styled.NewTheme(colorprofile.NoTTY, styled.BackgroundUnknown).Render(lines...) + "\n"
}

func TestRender_Golden(t *testing.T) {
	fixture.AssertGolden(t, "team-pipe", renderFixture(t, "codex/0.177.4/team-v2/sessions", styled.Unlimited))
	fixture.AssertGolden(t, "team-60", renderFixture(t, "codex/0.177.4/team-v2/sessions", 60))
	fixture.AssertGolden(t, "turns-60", renderFixture(t, "claude-code/2.1.358/interactive/projects/*/4e*", 60))
}

func TestRender_NamesCurrentCallAndMissingLogs(t *testing.T) {
	for pattern, expected := range map[string]string{
		"codex/0.177.4/killed/sessions":        "running · exec_command ",
		"codex/0.177.4/tool-edges/hooks.jsonl": "The number of failed calls is unknown",
	} {
		if output := renderFixture(t, pattern, styled.Unlimited); !strings.Contains(output, expected) {
			t.Errorf("%s: the output lacks %q:\n%s", pattern, expected, output)
		}
	}
}
