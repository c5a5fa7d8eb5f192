package diagnostic_test

import (
	"embed"
	"io/fs"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/text/diagnostic"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// captures holds outputs of the real tools for small projects in /shop.
//
//go:embed testdata/*.txt
var captures embed.FS

func readCapture(t testing.TB, name string) string {
	t.Helper()
	data, err := captures.ReadFile("testdata/" + name + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func takeLastLines(text string, lineCount int) string {
	lines := strings.SplitAfter(strings.TrimSuffix(text, "\n"), "\n")
	return strings.Join(lines[max(len(lines)-lineCount, 0):], "")
}

type expectation struct {
	Problems                    []string
	FailedTestCount, ErrorCount int
}

func assertReport(t *testing.T, output string, expected expectation) {
	t.Helper()
	report := diagnostic.Parse(output)
	actual := expectation{FailedTestCount: report.FailedTestCount, ErrorCount: report.ErrorCount}
	for _, problem := range report.Problems {
		actual.Problems = append(actual.Problems, problem.Describe("/shop"))
	}
	if diff := cmp.Diff(expected, actual); diff != "" || !report.HasFailure() {
		t.Errorf("HasFailure = %t, report (-expected +actual):\n%s", report.HasFailure(), diff)
	}
}

func TestParse_Captures(t *testing.T) {
	goProblems := []string{
		"TestRefund/rounding: tax_test.go:5: refund = 1099, expected 1100", "TestCoupon: tax_test.go:7: coupon is expired",
	}
	tscProblems := []string{
		"cart.ts:1: TS2322: Type 'string' is not assignable to type 'number'.",
		"cart.ts:2: TS2304: Cannot find name 'missing'.",
	}
	for name, expected := range map[string]expectation{
		"pytest": {FailedTestCount: 2, Problems: []string{
			"test_refund_rounding: assert 1099 == 1100", "TestCoupon.test_before_tax[19]: ValueError: rate is too high",
		}},
		"pytest-verbose": {FailedTestCount: 2, Problems: []string{
			"test_refund_rounding: assert 1099 == 1100", "TestCoupon.test_before_tax[19]: ValueError: rate ...",
		}},
		"pytest-collection": {FailedTestCount: 1, ErrorCount: 1, Problems: []string{
			"tests/test_cart.py: ModuleNotFoundError: No module named 'missing_module'",
		}},
		"go-test":         {FailedTestCount: 2, Problems: goProblems},
		"go-test-verbose": {FailedTestCount: 2, Problems: goProblems},
		"go-build":        {ErrorCount: 1, Problems: []string{"cart.go:2: undefined: missing"}},
		"jest": {FailedTestCount: 1, Problems: []string{
			"tax › rounds refunds: expect(received).toBe(expected), Expected: 1100, Received: 1099",
		}},
		"vitest": {FailedTestCount: 1, Problems: []string{"tax > rounds refunds: AssertionError: expected 1099 to be 1100"}},
		"cargo-test": {FailedTestCount: 1, Problems: []string{
			"tests::rounds_refunds: assertion `left == right` failed, left: 1099, right: 1100",
		}},
		"cargo-build": {ErrorCount: 1, Problems: []string{"src/lib.rs:2: error[E0308]: mismatched types"}},
		"tsc":         {ErrorCount: 2, Problems: tscProblems},
		"tsc-pretty":  {ErrorCount: 2, Problems: tscProblems},
		"eslint": {ErrorCount: 2, Problems: []string{
			"cart.js:1: 'unused' is assigned a value but never used no-unused-vars",
			"cart.js:2: Empty block statement no-empty",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			output := readCapture(t, name)
			assertReport(t, output, expected)
			assertReport(t, strings.ReplaceAll(output, "\n", "\r\n"), expected)
			assertReport(t, "@shop/cart test: "+strings.ReplaceAll(output, "\n", "\n@shop/cart test: "), expected)
		})
	}
}

func TestParse_TailOfCaptures(t *testing.T) {
	for _, test := range []struct {
		name      string
		lineCount int
		expected  expectation
	}{
		{"pytest", 1, expectation{FailedTestCount: 2}},
		{"pytest", 2, expectation{FailedTestCount: 2, Problems: []string{
			"TestCoupon.test_before_tax[19]: ValueError: rate ...",
		}}},
		{"go-test", 3, expectation{}},
		{"jest", 5, expectation{FailedTestCount: 1}},
		{"jest", 20, expectation{FailedTestCount: 1, Problems: []string{
			"tax › rounds refunds: expect(received).toBe(expected), Expected: 1100, Received: 1099",
		}}},
		{"vitest", 6, expectation{FailedTestCount: 1}},
		{"cargo-test", 8, expectation{FailedTestCount: 1, Problems: []string{"tests::rounds_refunds"}}},
		{"cargo-build", 1, expectation{}},
		{"eslint", 3, expectation{ErrorCount: 2}},
	} {
		t.Run(test.name, func(t *testing.T) {
			assertReport(t, takeLastLines(readCapture(t, test.name), test.lineCount), test.expected)
		})
	}
}

func TestParse_OtherTools(t *testing.T) {
	for name, test := range map[string]struct {
		output   string
		expected expectation
	}{
		"bun": {
			"tax.test.ts:\nerror: logged by the test\nerror: " +
				"expect(received).toBe(expected)\n\nExpected: 2\nReceived: 1\n" +
				"(fail) tax > rounds [0.20ms]\n\n 4 pass\n 1 fail\n",
			expectation{FailedTestCount: 1, Problems: []string{
				"tax > rounds: expect(received).toBe(expected), Expected: 2, Received: 1",
			}},
		},
		"biome ignores warnings": {
			"src/a.ts:4:8 lint/style/useConst ━━━━\n\n  ! Use " +
				"const.\n\nsrc/b.ts:1:1 lint/a/b ━━━━\n\n  × Unused import.\n" +
				"Found 1 error.\ncheck ━━━━\n\n  × Some errors were emitted while running checks.\n",
			expectation{ErrorCount: 1, Problems: []string{"src/b.ts:1: Unused import."}},
		},
		"unittest": {
			"FAIL: test_tax (tests.Tax.test_tax)\n---\nTraceback:\nAssertionError: 1 != 2\n\nFAILED (failures=1)\n",
			expectation{FailedTestCount: 1, Problems: []string{"test_tax: AssertionError: 1 != 2"}},
		},
		"tap": {
			"ok 1 - adds\nnot ok 2 - rounds\n# pass 1\n# fail 1\n",
			expectation{FailedTestCount: 1, Problems: []string{"rounds"}},
		},
		"mypy on Windows": {
			"C:\\shop\\tax.py:3: error: Name \"x\" is not defined\nFound 1 error in 1 file\n",
			expectation{ErrorCount: 1, Problems: []string{`C:\shop\tax.py:3: Name "x" is not defined`}},
		},
		"line numbers of grep": {
			"12:--- FAIL: TestTax (0.00s)\n",
			expectation{FailedTestCount: 1, Problems: []string{"TestTax"}},
		},
		"long path": {
			"packages/checkout/src/components/(account)/orders/total.ts(3,1): error TS1005: ';' expected.\n",
			expectation{ErrorCount: 1, Problems: []string{
				"…/src/components/(account)/orders/total.ts:3: TS1005: ';' expected.",
			}},
		},
	} {
		t.Run(name, func(t *testing.T) { assertReport(t, test.output, test.expected) })
	}
}

func TestParse_FindsNoFailureInPassingOutput(t *testing.T) {
	for output, hasPassingTests := range map[string]bool{
		"===== 3 passed, 205 deselected, 1 xfailed in 0.39s =====":                  true,
		"tests/test_a.py::test_reports_FAILED_jobs PASSED [100%]\n1 passed in 0.1s": true,
		"ok  \texample.com/shop\t0.010s":                                            true,
		"Tests:       2 passed, 2 total":                                            true,
		"      Tests  2 passed (2)":                                                 true,
		"error: logged by the test\n 9 pass\n 0 fail":                               true,
		"thread 'tests::rejects' panicked at src/lib.rs:1:1:\nno\ntest result: ok. 1 passed; 0 failed; 0 ignored": true,
		"✖ 1 problem (0 errors, 1 warning)":             false,
		"Found 0 errors. Watching for file changes.":    false,
		"warning: unused variable\n --> src/lib.rs:2:5": false,
		"cart.go:12:\treturn errors.New(\"FAIL\")":      false,
		"3 failures were retried by the scheduler":      false,
		"● nginx.service - web server":                  false,
	} {
		if report := diagnostic.Parse(output); report.HasFailure() || report.HasPassingTests != hasPassingTests {
			t.Errorf("Parse(%q) = %+v, expected no failure and HasPassingTests = %t", output, report, hasPassingTests)
		}
	}
}

func TestFindFailingLines(t *testing.T) {
	for output, expected := range map[string][]diagnostic.LineRange{
		readCapture(t, "go-test-verbose"):        {{6, 8}, {10, 14}},
		readCapture(t, "cargo-build"):            {{1, 3}, {10, 11}},
		"cloning\n\nfatal: no such host\ndone\n": {{2, 3}},
		"nothing is wrong\n":                     nil,
	} {
		if diff := cmp.Diff(expected, diagnostic.FindFailingLines(output)); diff != "" {
			t.Errorf("lines of %q (-expected +actual):\n%s", output, diff)
		}
	}
}

func TestFindErrorLine(t *testing.T) {
	for output, expected := range map[string]string{
		"  12 | throw new Error: quoted source\nfatal: not a repository\n": "fatal: not a repository",
		"cat: illegal option -- A\nusage: cat [file ...]":                  "cat: illegal option -- A",
		"Usage: gh pr diff\n  -w, --web   Open the diff in the browser":    "",
	} {
		if actual := diagnostic.FindErrorLine(output); actual != expected {
			t.Errorf("FindErrorLine(%q) = %q, expected %q", output, actual, expected)
		}
	}
}

func FuzzParse(f *testing.F) {
	names, err := fs.Glob(captures, "testdata/*.txt")
	if err != nil {
		f.Fatal(err)
	}
	for _, name := range names {
		f.Add(readCapture(f, strings.TrimSuffix(strings.TrimPrefix(name, "testdata/"), ".txt")))
	}
	f.Fuzz(func(t *testing.T, output string) {
		report := diagnostic.Parse(output)
		texts := []string{report.FailureSummary, report.LastException, diagnostic.FindErrorLine(output)}
		for _, problem := range report.Problems {
			texts = append(texts, problem.Describe("/shop"))
		}
		for _, text := range texts {
			if !utf8.ValidString(text) || textfmt.Sanitize(text) != text {
				t.Errorf("%q is not one safe line", text)
			}
		}
		previousEnd := -1
		for _, lines := range diagnostic.FindFailingLines(output) {
			if lines.Start <= previousEnd || lines.End <= lines.Start || lines.End > strings.Count(output, "\n")+1 {
				t.Errorf("range %v after line %d is invalid", lines, previousEnd)
			}
			previousEnd = lines.End
		}
	})
}
