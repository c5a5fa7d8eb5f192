package commands_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/analysis/commands/commandstest"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

var (
	pass = commandstest.Pass
	fail = commandstest.Fail
)

func summarize(t testing.TB, call commandstest.Command) commands.Summary {
	t.Helper()
	r, index := commandstest.BuildRun(t, call)
	if summary := index.Summary(r.Agents[0], 1); summary != nil {
		return *summary
	}
	return commands.Summary{}
}

func TestReadFrom_ReadsOnlyNewBodiesThatMatter(t *testing.T) {
	calls := []commandstest.Command{
		pass("sed -n 1,9p a.go 2>&1", ""), pass("go test", ""), fail("git push", ""), pass("git log >/dev/null", ""),
		pass("echo "+strings.Repeat("x", 200), ""), pass("rm a", ""),
	}
	var readIndexes []int
	source := commandstest.NewSource(calls, &readIndexes)
	first := commands.ReadFrom(t.Context(), runtest.BuildRun(t, commandstest.NewRoot(calls[:4]...)), source, nil)
	grown := runtest.BuildRun(t, commandstest.NewRoot(calls...))
	root := grown.Agents[0]
	if first.Summary(root, 2) == nil || first.IsPending(root, 1) || !first.IsPending(root, 6) || !first.HasPending(grown) {
		t.Error("the first index must describe the old commands of a later build, and report the new ones as pending")
	}
	second := commands.ReadFrom(t.Context(), grown, source, first)
	if expected := []int{2, 3, 5, 6}; !slices.Equal(readIndexes, expected) || second.HasPending(grown) {
		t.Errorf("read events %v, expected %v and none pending", readIndexes, expected)
	}
	if first.Summary(root, 6) != nil {
		t.Error("the second read modified the first index")
	}
}

func TestReadFrom_ReportsUnreadableBodies(t *testing.T) {
	r := runtest.BuildRun(t, commandstest.NewRoot(pass("rm a", "")))
	source := func(func(run.EventID) bool, commands.BodyVisitor) error { return errors.New("disk error") }
	index := commands.ReadFrom(t.Context(), r, source, nil)
	if notice := index.DescribeError(); !strings.HasSuffix(notice, ": disk error") || index.HasPending(r) {
		t.Errorf("notice = %q, expected the error and no pending command", notice)
	}
}

func FuzzSummary(f *testing.F) {
	for _, test := range writeTests {
		f.Add(test.call.Script, test.call.Output, test.call.ExitCode != 0)
	}
	for _, test := range checkTests {
		f.Add(test.call.Script, test.call.Output, test.call.ExitCode != 0)
	}
	f.Fuzz(func(t *testing.T, script, output string, hasFailed bool) {
		call := pass(script, output)
		if hasFailed {
			call = fail(script, output)
		}
		summary := summarize(t, call)
		for _, filePath := range summary.Files {
			if filePath == "" || strings.Contains(filePath, "\x00") {
				t.Errorf("path %q is invalid", filePath)
			}
		}
		if summary.IsProbe && (!hasFailed || summary.HasFailedCheck()) {
			t.Errorf("summary = %+v, expected no probe", summary)
		}
	})
}
