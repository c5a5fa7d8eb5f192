package findings_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/analysis/commands/commandstest"
	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

var (
	pass = commandstest.Pass
	fail = commandstest.Fail
)

const failingTests = "FAILED tests/test_tax.py::test_refund - assert 1099 == 1100\n" +
	"FAILED tests/test_tax.py::test_coupon\n2 failed, 9 passed in 0.1s\n"

// assertFindings compares the severity, kind, message and badge of the findings at second.
func assertFindings(t *testing.T, input findings.Input, second int, expected ...string) {
	t.Helper()
	var actual []string
	for _, finding := range findings.NewIndex(t.Context(), input).At(runtest.TimeAt(second), runtest.TimeAt(second)) {
		actual = append(
			actual,
			fmt.Sprintf("%s %s %s [%s]", finding.Severity, finding.Kind, finding.Message(), finding.Badge),
		)
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("findings at %d s (-expected +actual):\n%s", second, diff)
	}
}

func newInput(t *testing.T, agents ...*runtest.Agent) findings.Input {
	t.Helper()
	return findings.NewInput(t.Context(), runtest.BuildRun(t, agents...), nil)
}

func newCommandInput(t *testing.T, calls ...commandstest.Command) findings.Input {
	t.Helper()
	r, summaries := commandstest.BuildRun(t, calls...)
	return findings.NewInput(t.Context(), r, summaries)
}

func TestFind_Commands(t *testing.T) {
	type calls = []commandstest.Command
	const failingAtEnd = "warning unresolved_failure Tests were failing at the end: "
	const bothTests = failingAtEnd + "test_refund: assert 1099 == 1100 · test_coupon [2 tests failing]"
	denial := "fatal: Authentication failed"
	for name, test := range map[string]struct {
		calls    calls
		expected []string
	}{
		"pipe hides the exit code": {calls{pass("pytest 2>&1 | tail -5", failingTests)}, []string{bothTests}},
		"last output has only counts": {
			calls{fail("pytest", failingTests), pass("pytest | tail -1", "2 failed in 0.1s")},
			[]string{bothTests},
		},
		"no output has names": {
			calls{pass("pytest | tail -1", "2 failed in 0.1s")},
			[]string{failingAtEnd + "pytest | tail -1: 2 failed in 0.1s [2 tests failing]"},
		},
		"more tests than are listed": {
			calls{fail("go test", "--- FAIL: A\n--- FAIL: B\n--- FAIL: C\n--- FAIL: D\n--- FAIL: E\n")},
			[]string{failingAtEnd + "A · B · C · and 2 more [5 tests failing]"},
		},
		"one finding per kind": {
			calls{fail("npx eslint .; npx tsc", "/shop/a.js\n  1:7  error  unused\nb.ts(1,7): error TS1005: ';' expected.\n")},
			[]string{
				"warning unresolved_failure The type check was failing at " +
					"the end: b.ts:1: TS1005: ';' expected. [type check failing]",
				"warning unresolved_failure Lint was failing at the end: a.js:1: unused [lint failing]",
			},
		},
		"missing program": {
			calls{fail("pytest", "bash: pytest: command not found")},
			[]string{"warning unresolved_failure Tests could not be run: " +
				"pytest: bash: pytest: command not found [tests failing]"},
		},
		"routine failures are one note": {
			calls{
				fail("pytest", failingTests), fail("grep a b", ""),
				{Script: "rm a", Refusal: "stopped by the user"}, pass("pytest", ""),
			},
			[]string{"note failed_calls 3 failed calls were recovered or routine: 1 recovered, 1 probe, 1 refused · " +
				"tests that passed later include test_refund, test_coupon []"},
		},
		"recovered repetition": {
			append(slices.Repeat(calls{fail("./deploy", "error: busy")}, 3), pass("./deploy", "")),
			[]string{"note failed_calls 3 failed calls were recovered []"},
		},
		"fault of the environment": {
			calls{fail("git push", denial), fail("git fetch", denial), fail("git pull", denial)},
			[]string{"warning failed_calls 3 calls failed with the same error: " + denial + " [3 calls blocked]"},
		},
		"polling a status":         {calls: slices.Repeat(calls{pass("git status", "clean")}, 9)},
		"polling with pauses":      {calls: slices.Repeat(calls{pass("sleep 5", ""), pass("cat job.log", "")}, 9)},
		"shell edits are progress": {calls: slices.Repeat(calls{pass("sed -i s/a/b/ a", ""), pass("./a", "")}, 9)},
	} {
		t.Run(name, func(t *testing.T) { assertFindings(t, newCommandInput(t, test.calls...), 99, test.expected...) })
	}
}

func TestIndex_At_FollowsFailingTests(t *testing.T) {
	input := newCommandInput(t, fail("pytest", failingTests), fail("pytest", failingTests), pass("pytest", ""))
	assertFindings(t, input, 0)
	assertFindings(t, input, 2,
		"warning unresolved_failure Tests are failing: test_refund: "+
			"assert 1099 == 1100 · test_coupon [2 tests failing]")
	assertFindings(t, input, 3,
		"note failed_calls 2 failed calls were recovered: tests that passed later include test_refund, test_coupon []")
}

func TestIndex_At_ReportsNoLaterEvent(t *testing.T) {
	for seed := range uint64(100) {
		input := newInput(t, runtest.NewRandomAgents(seed, 5, 20)...)
		r := input.Run
		playhead := r.Start + (r.End-r.Start)/2
		for _, finding := range findings.NewIndex(t.Context(), input).At(playhead, run.Forever) {
			for _, id := range finding.Occurrences {
				if id.Event > 0 && r.EventTime(id) > playhead {
					t.Errorf("seed %d: %q refers to an event after the playhead", seed, finding.Message())
				}
			}
		}
	}
}
