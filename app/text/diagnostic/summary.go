package diagnostic

import "strings"

// maxExceptionDistance excludes the errors that passing tests have logged long before the summary.
const maxExceptionDistance = 6

// parseSummary parses the totals that tools print last. It reports whether text summarizes a failure.
func (p *parser) parseSummary(text string) bool {
	if hasAnyPrefix(text, "ok  \t", "ok \t", "ok\t", "OK (") || text == "PASS" || text == "OK" {
		p.hasPassingTests = true
		return false
	}
	if rest, ok := strings.CutPrefix(text, "FAIL\t"); ok {
		p.assignGoPackage(rest)
	}
	previousTestCount := p.summaryTestCount
	isFailure := p.parseCounts(text) || isToolFailure(text)
	if isFailure {
		p.incomplete = nil
		if p.failureSummary == "" && p.lineIndex-p.lastExceptionIndex <= maxExceptionDistance {
			p.summaryException = p.lastException
		}
		// A count of failed tests says more than a count of errors or an exit status.
		if p.failureSummary == "" || p.summaryTestCount > previousTestCount {
			p.failureSummary = strings.Trim(text, "= ")
		}
	}
	return isFailure
}

// isToolFailure accepts the lines with which go test, unittest, Cargo and task runners report a failure.
func isToolFailure(text string) bool {
	if text == "FAIL" || strings.HasPrefix(text, "make") && strings.Contains(text, ": *** ") {
		return true
	}
	if strings.HasPrefix(text, "error: script ") && strings.Contains(text, " exited with code ") {
		return true
	}
	return strings.HasSuffix(text, "ERROR task failed") || hasAnyPrefix(
		strings.TrimLeft(text, "\u2009"),
		"FAIL\t",
		"FAILED (failures=",
		"FAILED (errors=",
		"error: could not compile",
		"error: test failed",
		"npm ERR! code ELIFECYCLE",
		"npm error Lifecycle script",
		"ELIFECYCLE",
		"error Command failed with exit code",
		"BUILD FAILED",
		"[INFO] BUILD FAILURE",
		"Build FAILED",
		"Failed to compile",
		"error during build",
		"== Compilation error",
	)
}

// counts are the totals of one summary line.
type counts struct {
	failed, errors int
	hasTests       bool
}

// parseCounts parses lines such as "2 failed, 40 passed in 0.09s", "Tests: 1 failed, 3 total" and "Found 4 errors.".
func (p *parser) parseCounts(text string) (isFailure bool) {
	if rest, ok := cutAnyPrefix(text, "# fail ", "ℹ fail "); ok {
		text = rest + " fail"
	}
	text, isFileTotal := cutAnyPrefix(strings.TrimLeft(text, "= "), "Test Suites:", "Test Files ")
	text, _ = cutAnyPrefix(text, "Tests:", "Tests ", "test result: ok.", "test result: FAILED.", "Found ", "✖ ")
	totals, ok := sumCounts(strings.TrimLeft(text, " "))
	if !ok {
		return false
	}
	if !isFileTotal {
		p.summaryTestCount += totals.failed
		p.summaryErrorCount += totals.errors
	}
	isFailure = totals.failed+totals.errors > 0
	p.hasPassingTests = p.hasPassingTests || totals.hasTests && !isFailure
	return isFailure
}

// sumCounts reads a list of numbers with their nouns. It rejects sentences that only start with a number.
func sumCounts(text string) (totals counts, ok bool) {
	for {
		number, rest, hasNumber := cutNumber(text)
		rest, hasSpace := strings.CutPrefix(rest, " ")
		if !hasNumber || !hasSpace {
			return totals, ok && (text == "" || hasNumber || hasAnyPrefix(text, "in ", "finished in"))
		}
		noun := rest[:len(rest)-len(strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyz"))]
		switch noun {
		case "failed", "fail", "failing", "failure", "failures":
			totals.failed += number
			totals.hasTests = true
		case "passed", "pass", "passing":
			totals.hasTests = true
		case "error", "errors":
			totals.errors += number
		case "filtered":
			noun += " out"
		case "":
			return totals, ok
		}
		ok = true
		text = strings.TrimLeft(strings.TrimPrefix(rest, noun), " ,;|().=:")
	}
}
