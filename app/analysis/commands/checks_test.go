package commands_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/commands/commandstest"
)

const (
	failingPytest = "FAILED tests/test_tax.py::test_refund - assert 1 == 2\n1 failed, 2 passed in 0.1s\n"
	failingTSC    = "cart.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.\n"
	failingESLint = "/shop/cart.js\n  1:7  error  'a' is unused  no-unused-vars\n"
)

var checkTests = []struct {
	call commandstest.Command
	// expected has the name and verdict of each check.
	expected string
}{
	{pass("pytest", failingPytest), "pytest passed"},
	{fail("uv run --with x python3.12 -m pytest -q", failingPytest), "pytest failed"},
	{pass(".venv/bin/pytest 2>&1 | tail -5", failingPytest), "pytest failed"},
	{pass("pytest || true", failingPytest), "pytest failed"},
	{pass("pytest > log; tail log", failingPytest), "pytest failed"},
	{pass(`bash -lc 'cd api && pytest; echo "exit $?"'`, failingPytest), "pytest failed"},
	{pass("pytest | tail -1", "3 passed in 0.1s"), "pytest passed"},
	{pass("pytest | head -1", "== test session starts ==\n"), "pytest unknown"},
	{pass("pytest > log 2>&1 &", ""), ""},
	{fail("pytest -k nothing", "== 205 deselected in 0.39s =="), "pytest unknown"},
	{fail("pytest a.py", "no tests ran\nERROR: file or directory not found: a.py"), "pytest failed"},
	{fail("docker compose run --rm api pytest -q", failingPytest), "pytest failed"},
	{
		pass("./scripts/run-tests.sh && bash lint.sh && python manage.py test", ""),
		"run-tests passed, lint passed, manage.py test passed",
	},
	{pass("pytest --collect-only", ""), ""},
	{fail("go test ./... | grep FAIL", ""), "go test passed"},
	{pass("go test ./... | tail -2", "FAIL\tshop\t0.1s\nFAIL\n"), "go test failed"},
	{fail("set -o pipefail; cargo +nightly test | tail -1", "killed"), "cargo test failed"},
	{fail("go test ./... && git push", "ok  \tshop\t0.1s\nerror: failed to push"), "go test passed"},
	{fail("cd missing && npm test", "bash: cd: missing: No such file or directory"), "test unknown"},
	{pass("npx tsc --noEmit | head", failingTSC), "tsc failed"},
	{pass("npx tsc --noEmit | head", ""), "tsc passed"},
	{pass("npx tsc > log; true", ""), "tsc unknown"},
	{fail("pnpm lint && pnpm typecheck && pnpm test", failingTSC), "lint passed, typecheck failed, test unknown"},
	{fail("yarn eslint . ; npx jest", failingESLint+"Tests: 1 failed, 1 total"), "eslint failed, jest failed"},
	{fail("bun run build && bun run lint", `error: script "lint" exited with code 1`), "build passed, lint failed"},
	{pass("make -j4 && make check && just test:unit", ""), "build passed, check passed, test:unit passed"},
	{pass("npm install && npm run dev && go run . && echo pytest && cat jest.config.js", ""), ""},
	{commandstest.Command{Script: "pytest", Refusal: "stopped by the user"}, ""},
}

func TestSummary_JudgesChecks(t *testing.T) {
	for _, test := range checkTests {
		var checks []string
		for _, check := range summarize(t, test.call).Checks {
			checks = append(checks, check.Name+" "+[]string{"unknown", "passed", "failed"}[check.Verdict])
		}
		if actual := strings.Join(checks, ", "); actual != test.expected {
			t.Errorf("checks of %q = %q, expected %q", test.call.Script, actual, test.expected)
		}
	}
}

func TestSummary_FindsScopeOfCheck(t *testing.T) {
	for script, expected := range map[string]string{
		"cd api && pytest -n 4 tests/a.py::Tax::test_b":   `"api" [tests/a.py] "Tax.test_b"`,
		"go test -count 1 -run 'TestA|TestB' ./a ./b/...": `"" [a/*.go b] "TestA|TestB"`,
		"npm --prefix web test -- -t rounds a.test.js":    `"web" [a.test.js] "rounds"`,
		"cargo test -p shop rounds":                       `"" [.] "shop|rounds"`,
	} {
		check := summarize(t, pass(script, "")).Checks[0]
		if actual := fmt.Sprintf("%q %v %q", check.Directory, check.Targets, check.Filter); actual != expected {
			t.Errorf("scope of %q = %s, expected %s", script, actual, expected)
		}
	}
}

func TestSummary_RecognizesProbes(t *testing.T) {
	for call, expected := range map[commandstest.Command]bool{
		fail("grep -r coupon src", ""):                                         true,
		fail("cd src && git log | rg coupon", ""):                              true,
		fail("test -f a.go", ""):                                               true,
		fail("[[ -f a.go ]] && echo yes", ""):                                  true,
		fail("diff a b", "< throw new TypeError: x"):                           true,
		fail("git diff --exit-code", "-a\n+b"):                                 true,
		fail("pytest -m unit", "== 205 deselected in 0.39s =="):                true,
		fail("command -v jq", ""):                                              true,
		fail("cat a.go", "cat: a.go: No such file or directory"):               true,
		fail("grep -q a b && ./deploy", "timeout"):                             false,
		fail("git push && grep a b", "error: failed to push"):                  false,
		fail("grep a b; ./deploy", ""):                                         false,
		{Script: "grep '(' a", Output: "grep: Unmatched (", ExitCode: 2}:       false,
		{Script: "rg a", Output: "bash: rg: command not found", ExitCode: 127}: false,
	} {
		if actual := summarize(t, call).IsProbe; actual != expected {
			t.Errorf("IsProbe of %q = %t, expected %t", call.Script, actual, expected)
		}
	}
}
