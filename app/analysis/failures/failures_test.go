package failures_test

import (
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/analysis/commands/commandstest"
	"github.com/agentic-workflow-viewer/awv/app/analysis/failures"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

var (
	pass = commandstest.Pass
	fail = commandstest.Fail
)

const (
	failingTax  = "FAILED tests/test_tax.py::test_refund - assert 1 == 2\n1 failed in 0.1s\n"
	failingBoth = "FAILED tests/test_tax.py::test_refund\nFAILED tests/test_cart.py::test_add\n2 failed in 0.1s\n"
	failingGo   = "--- FAIL: TestRefund (0.00s)\nFAIL\texample.com/shop/tax\t0.1s\n"
	goFailure   = "--- FAIL: TestRate (0.00s)\n    rate_test.go:9: rate = 3\nFAIL\texample.com/shop/tax\t0.1s\n"
	// verboseGoFailure has the format of testify under `go test -v`.
	verboseGoFailure = "=== RUN   TestRate\n    rate_test.go:9: \n        \tError:      \tShould be true\n" +
		"--- FAIL: TestRate (0.00s)\nFAIL\texample.com/shop/tax\t0.1s\n"
)

func listClasses(index *failures.Index, t run.Time) string {
	var classes []string
	for _, failure := range index.List() {
		classes = append(classes, failure.ClassAt(t).String())
	}
	return strings.Join(classes, " ")
}

func TestAnalyze_FollowsCommands(t *testing.T) {
	type calls = []commandstest.Command
	for name, test := range map[string]struct {
		calls    calls
		expected string
	}{
		"same check passes": {
			calls{fail("pytest", failingTax), fail("pytest -q", failingTax), pass("pytest -x | tail", "3 passed")},
			"recovered recovered",
		},
		"passes, then fails": {calls{pass("pytest", ""), pass("pytest | tail", failingTax)}, "unresolved"},
		"wider check passes": {
			calls{fail("pytest tests/test_tax.py -k refund", failingTax), pass("make test", "")},
			"recovered",
		},
		"failing file passes": {
			calls{fail("pytest", failingTax), pass("pytest tests/test_tax.py", "")},
			"recovered",
		},
		"failing test passes": {
			calls{fail("go test ./...", failingGo), pass("go test ./tax -run TestRefund", "")},
			"recovered",
		},
		"other file passes": {
			calls{fail("pytest", failingTax), pass("pytest tests/test_cart.py", "")},
			"unresolved",
		},
		"other test passes": {
			calls{fail("go test ./...", failingGo), pass("go test ./tax -run TestTotal", "")},
			"unresolved",
		},
		"parent package passes": {calls{fail("go test ./tax", failingGo), pass("go test", "")}, "unresolved"},
		"one of two files passes": {
			calls{fail("pytest", failingBoth), pass("pytest tests/test_tax.py", "")},
			"unresolved",
		},
		"each file passes": {
			calls{fail("pytest", failingBoth), pass("pytest tests/test_tax.py", ""), pass("pytest -k test_add", "")},
			"recovered",
		},
		"other directory passes": {
			calls{fail("cd api && npm test", "1 failing"), pass("cd web && npm test", "")},
			"unresolved",
		},
		"other language passes": {calls{fail("pytest", failingTax), pass("npm test", "")}, "unresolved"},
		"other kind passes":     {calls{fail("npm test", "1 failing"), pass("npm run lint", "")}, "unresolved"},
		"other suite passes": {
			calls{fail("npm run test:e2e", "1 failing"), pass("npm run test:unit", "")},
			"unresolved",
		},
		"tests compile the code": {
			calls{fail("go build ./...", "a.go:1:1: undefined: x"), pass("go test ./...", "")},
			"recovered",
		},
		"wrong command is retried": {
			calls{fail("pytest", "bash: pytest: command not found"), pass("tox -e unit tests", "")},
			"recovered",
		},
		"rerun is refused": {
			calls{fail("pytest", failingTax), {Script: "pytest", Refusal: "stopped by the user"}},
			"unresolved refused",
		},
		"same command succeeds": {
			calls{fail("git push 2>&1", "error: rejected"), pass("git push", "")},
			"recovered",
		},
		"other command succeeds":  {calls{fail("./a", "error: no"), pass("./b", "")}, "unresolved"},
		"failing file is deleted": {calls{fail("pytest", failingTax), pass("rm tests/test_tax.py", "")}, "recovered"},
		"other file is deleted":   {calls{fail("pytest", failingTax), pass("rm tests/test_cart.py", "")}, "unresolved"},
		"probe stays a probe":     {calls{fail("grep a b", ""), pass("grep a b", "a")}, "probe"},
	} {
		r, summaries := commandstest.BuildRun(t, test.calls...)
		if actual := listClasses(failures.Analyze(t.Context(), r, summaries), run.Forever); actual != test.expected {
			t.Errorf("%s: classes = %q, expected %q", name, actual, test.expected)
		}
	}
}

func TestAnalyze_FollowsIndirectRecoveries(t *testing.T) {
	type calls = []commandstest.Command
	timeout := fail("make test", "Command timed out after 2m 0s")
	detach := func(script string) commandstest.Command {
		return commandstest.Command{Script: script, IsDetached: true}
	}
	countOnly := pass("pytest | tail -1", "1 failed, 8 passed in 0.1s")
	failingFile := fail("pytest tests/test_tax.py", failingTax)
	passingFile := pass("pytest tests/test_tax.py", "")
	failingSuite := fail("pytest", failingTax)
	const hookOutput = "9 passed in 0.1s\n[main 1a2b3c4] Round refunds\n"
	for name, test := range map[string]struct {
		calls    calls
		expected string
	}{
		"Go test file is deleted": {calls{fail("go test ./...", goFailure), pass("rm tax/rate_test.go", "")}, "recovered"},
		"Go test file of verbose output is deleted": {
			calls{fail("cd tax && go test -v", verboseGoFailure), pass("rm tax/rate_test.go", "")}, "recovered",
		},
		"other Go test file is deleted": {
			calls{fail("go test ./...", goFailure), pass("rm tax/sum_test.go", "")}, "unresolved",
		},
		"same file name in another package is deleted": {
			calls{fail("go test ./...", goFailure), pass("rm cart/rate_test.go", "")}, "unresolved",
		},
		"timeout, then the same check in the background": {calls{timeout, detach("make test")}, "recovered"},
		"timeout, then another check in the background":  {calls{timeout, detach("make lint")}, "unresolved"},
		"failing test, then the check in the background": {calls{failingSuite, detach("pytest")}, "unresolved"},
		"count is reproduced by one file":                {calls{countOnly, failingFile, passingFile}, "recovered recovered"},
		"count is reproduced after an edit": {
			calls{countOnly, pass("sed -i s/a/b/ tax.py", ""), failingFile, passingFile}, "unresolved recovered",
		},
		"count is partly reproduced": {
			calls{pass("pytest | tail -1", "2 failed in 0.1s"), failingFile, passingFile}, "unresolved recovered",
		},
		"commit hook passes the tests": {calls{failingSuite, pass("git commit -m a", hookOutput)}, "recovered"},
		"commit runs no tests":         {calls{failingSuite, pass("git commit -m a", "[main 1a2b3c4] a")}, "unresolved"},
		"push hook fails the tests":    {calls{failingSuite, pass("git push | tail", "PASS\n"+failingTax)}, "unresolved"},
		"hook of another repository":   {calls{failingSuite, pass("git -C /blog push", hookOutput)}, "unresolved"},
		"history quotes passing tests": {calls{failingSuite, pass("git log --grep commit", hookOutput)}, "unresolved"},
		"output filter runs the tests": {calls{failingSuite, pass("rtk test pytest", "9 passed")}, "recovered"},
	} {
		r, summaries := commandstest.BuildRun(t, test.calls...)
		if actual := listClasses(failures.Analyze(t.Context(), r, summaries), run.Forever); actual != test.expected {
			t.Errorf("%s: classes = %q, expected %q", name, actual, test.expected)
		}
	}
}

func TestFailure_ClassAt(t *testing.T) {
	r, summaries := commandstest.BuildRun(t, fail("pytest", failingTax), fail("pytest", failingTax), pass("pytest", ""))
	index := failures.Analyze(t.Context(), r, summaries)
	classesBySecond := []string{"none none", "unresolved none", "unresolved unresolved", "recovered recovered"}
	for second, expected := range classesBySecond {
		if actual := listClasses(index, runtest.TimeAt(second)); actual != expected {
			t.Errorf("classes at %d s = %q, expected %q", second, actual, expected)
		}
	}
}

func TestAnalyze_FollowsOtherCalls(t *testing.T) {
	root := runtest.NewRoot().
		Call(1, 1, run.ActionEdit, "a.go").FailLastCall("String to replace not found in file.").
		Call(2, 2, run.ActionEdit, "b.go").
		FailLastCall("File has been modified since read, either by the user or by a linter.").
		Call(3, 3, run.ActionRead, "c.go").FailLastCall("File does not exist.").
		Call(4, 4, run.ActionPlan, "plan").FailLastCall("cancelled because a parallel call failed").
		Call(5, 5, run.ActionEdit, "d.go").FailLastCall("stopped by the user")
	root.Events[4].Outcome = run.OutcomeAborted
	child := runtest.NewChild("fix", "main", 6).Call(7, 7, run.ActionEdit, "/shop/a.go")
	index := failures.Analyze(t.Context(), runtest.BuildRun(t, root, child), nil)
	if actual, expected := listClasses(
		index,
		run.Forever,
	), "recovered unresolved probe cancelled refused"; actual != expected {
		t.Errorf("classes = %q, expected %q", actual, expected)
	}
}

func TestAnalyze_OmitsCommandsThatAreNotReadYet(t *testing.T) {
	calls := []commandstest.Command{fail("./a", ""), fail("grep a b", "")}
	source := commandstest.NewSource(calls, new([]int))
	summaries := commands.ReadFrom(t.Context(), runtest.BuildRun(t, commandstest.NewRoot(calls[0])), source, nil)
	index := failures.Analyze(t.Context(), runtest.BuildRun(t, commandstest.NewRoot(calls...)), summaries)
	if actual := listClasses(index, run.Forever); actual != "unresolved" {
		t.Errorf("classes = %q, expected only the first command", actual)
	}
}

func TestFailure_IsCauseSpecific(t *testing.T) {
	for output, expected := range map[string]bool{
		failingGo: true, "fatal: no network": true, "FAIL\tshop [build failed]\nFAIL": false, "2 failed": false, "": false,
	} {
		r, summaries := commandstest.BuildRun(t, fail("go test", output))
		if failure := failures.Analyze(t.Context(), r, summaries).List()[0]; failure.IsCauseSpecific != expected {
			t.Errorf("IsCauseSpecific of %q = %t, expected %t", failure.Cause, failure.IsCauseSpecific, expected)
		}
	}
}

func TestNormalizeCause(t *testing.T) {
	for cause, expected := range map[string]string{
		"sed: can't read /shop/a.go: No such file or directory":    "sed: can't read … No such file or directory",
		"String to replace not found in file. String: func main()": "String to replace not found in file.",
		"(eval):1: == not found":                                   "shell: == not found",
		"status 403 for request req_01a2b3":                        "status 403 for request …",
	} {
		if actual := failures.NormalizeCause(cause); actual != expected {
			t.Errorf("NormalizeCause(%q) = %q, expected %q", cause, actual, expected)
		}
	}
}
