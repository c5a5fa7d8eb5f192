package commands

import (
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format/awvfile"
	"github.com/agentic-workflow-viewer/awv/app/text/diagnostic"
	"github.com/agentic-workflow-viewer/awv/app/text/shell"
)

// maxChecks bounds the checks of one command.
const maxChecks = 16

// checkStep is a check with the index of the step that runs it.
type checkStep struct {
	Check
	stepIndex int
}

// judgeChecks finds the checks of the command and decides their verdicts from its exit status and output.
func (c *call) judgeChecks() {
	var checks []*checkStep
	for i, s := range c.steps {
		if check := recognizeCheck(s); check.Kind != notCheck && !s.InBackground && len(checks) < maxChecks {
			checks = append(checks, &checkStep{check, i})
		}
	}
	isDetached := c.body.ExitCode == nil && strings.Contains(strings.ToLower(c.event.Result), "running in ")
	if isDetached && !c.hasFailed() {
		for _, check := range checks {
			check.IsDetached = true
			c.summary.Checks = append(c.summary.Checks, check.Check)
		}
		return
	}
	if len(checks) == 0 && !c.hasFailed() {
		c.addGitHookTests()
		return
	}
	// The output of a successful check may quote failures, so it is read only if the exit status does not decide.
	suspects := slices.DeleteFunc(slices.Clone(checks), c.isProvenByExitStatus)
	var report diagnostic.Report
	if c.hasFailed() || len(suspects) > 0 {
		report = diagnostic.Parse(c.body.Output)
	}
	if c.hasFailed() {
		c.summary.ErrorLine = diagnostic.FindErrorLine(c.body.Output)
	}
	isMisspelled := strings.Contains(c.summary.ErrorLine, "not found")
	if !report.HasFailure() && !report.HasPassingTests && !isMisspelled && hasCheckedNothing(c.body.Output) {
		c.isEmptySelection = true
		suspects = nil
	}
	for _, check := range c.findFailedChecks(suspects, &report) {
		check.Verdict = Failed
		c.failedStepIndex = max(c.failedStepIndex, check.stepIndex)
	}
	for _, check := range checks {
		if check.Verdict != Failed && c.hasPassed(check, &report) {
			check.Verdict = Passed
		}
		c.summary.Checks = append(c.summary.Checks, check.Check)
	}
	if c.hasFailed() || c.summary.HasFailedCheck() {
		c.summary.Report = report
	}
}

func runsGitHooks(subcommand string) bool { return isOneOf(subcommand, "commit", "push") }

// addGitHookTests records the passing tests in the output of `git commit` or `git push` as the project's test task.
func (c *call) addGitHookTests() {
	for _, s := range c.steps {
		program, options := removeLaunchers(s.Command)
		gitOptions, rest := splitSubcommand(program.Arguments, "-C", "-c")
		if program.Name != "git" || len(rest) == 0 || !runsGitHooks(rest[0].Text) {
			continue
		}
		if report := diagnostic.Parse(c.body.Output); report.HasPassingTests && !report.HasFailure() {
			check := Check{Kind: Test, Verdict: Passed, Name: "test", IsTask: true}
			check.setScope(s, append(options, gitOptions...), nil)
			c.summary.Checks = append(c.summary.Checks, check)
		}
		return
	}
}

// hasCheckedNothing reports whether output says that the arguments selected no test or file.
func hasCheckedNothing(output string) bool {
	const maxOutputSize = 4096
	return len(output) <= maxOutputSize && containsAny(output,
		"no tests ran", "no tests collected", "No tests found", "No test files found", "did not match any test",
		"No files were processed", "deselected in ")
}

func (c *call) isProvenByExitStatus(check *checkStep) bool {
	s := c.steps[check.stepIndex]
	return c.isStatusKnown && !c.hasFailed() && s.SetsExitStatus && !s.IsFallback
}

// findFailedChecks returns the suspects that the report or the exit status shows to have failed.
func (c *call) findFailedChecks(suspects []*checkStep, report *diagnostic.Report) []*checkStep {
	var failed []*checkStep
	for _, source := range []diagnostic.Source{diagnostic.TestRunner, diagnostic.Compiler, diagnostic.Linter} {
		hasSource := func(problem diagnostic.Problem) bool { return problem.Source == source }
		if slices.ContainsFunc(report.Problems, hasSource) || source == diagnostic.TestRunner && report.FailedTestCount > 0 {
			failed = appendLikeliestCheck(failed, suspects, source)
		}
	}
	if len(failed) > 0 || len(suspects) == 0 {
		return failed
	}
	if strings.HasPrefix(report.FailureSummary, "FAIL") {
		return appendLikeliestCheck(nil, suspects, diagnostic.TestRunner)
	}
	if report.FailureSummary == "" && !c.canOnlyChecksFail(suspects) {
		return nil
	}
	isNamed := func(check *checkStep) bool {
		return strings.Contains(report.FailureSummary+c.summary.ErrorLine, check.Name)
	}
	if index := slices.IndexFunc(suspects, isNamed); index >= 0 {
		return suspects[index : index+1]
	}
	isUnproven := func(check *checkStep) bool {
		hasPassingTests := check.Kind == Test && report.HasPassingTests
		return !hasPassingTests && (c.steps[check.stepIndex].SetsExitStatus || !c.hasFailed())
	}
	if index := slices.IndexFunc(suspects, isUnproven); index >= 0 {
		return suspects[index : index+1]
	}
	return suspects[len(suspects)-1:]
}

// listLikelyKinds returns the kinds of check that print the problems of source, the most likely first.
func listLikelyKinds(source diagnostic.Source) []CheckKind {
	switch source {
	case diagnostic.TestRunner:
		return []CheckKind{Test, Lint, Build}
	case diagnostic.Compiler:
		return []CheckKind{TypeCheck, Build, Lint, Test}
	default:
		return []CheckKind{Lint, Build, TypeCheck, Test}
	}
}

func appendLikeliestCheck(failed, suspects []*checkStep, source diagnostic.Source) []*checkStep {
	for _, kind := range listLikelyKinds(source) {
		if index := slices.IndexFunc(suspects, func(check *checkStep) bool { return check.Kind == kind }); index >= 0 {
			suspects[index].Sources = append(suspects[index].Sources, source)
			return append(failed, suspects[index])
		}
	}
	return failed
}

// canOnlyChecksFail reports whether the call failed and no command other than checks explains its exit status.
func (c *call) canOnlyChecksFail(checks []*checkStep) bool {
	if !c.hasFailed() || c.parseErr != nil {
		return false
	}
	for i, s := range c.steps {
		isCheck := slices.ContainsFunc(checks, func(check *checkStep) bool { return check.stepIndex == i })
		if s.SetsExitStatus && !isCheck && !c.isUnlikelyToFail(s) {
			return false
		}
	}
	return true
}

func (c *call) isUnlikelyToFail(s step) bool {
	if isOneOf(s.Name, "cd", "source", ".") {
		return !strings.Contains(c.summary.ErrorLine, s.Name+":")
	}
	isFilter := s.PipelineIndex > 0 && isOneOf(s.Name, "tail", "head", "tee", "cat", "sed", "sort", "wc", "cut")
	return isFilter || isOneOf(s.Name, "", "echo", "printf", "export", "set", "true", "sleep", "pwd", "date", "exit")
}

// hasPassed decides on a check that did not fail.
func (c *call) hasPassed(check *checkStep, report *diagnostic.Report) bool {
	s := c.steps[check.stepIndex]
	switch {
	case c.isProvenByExitStatus(check):
		return true
	case s.IsFallback, c.body.Output == awvfile.OmittedText:
		return false
	case check.Kind == Test:
		return report.FailedTestCount == 0 && c.hasTestPassed(check, report)
	case check.stepIndex < c.failedStepIndex:
		return true
	case c.hasFailed() && s.SetsExitStatus, c.failedStepIndex >= 0 && s.FollowsAnd:
		return false
	}
	// Compilers and linters print nothing on success.
	return !slices.ContainsFunc(s.Redirections, shell.Redirection.WritesStdout) && !s.InSubstitution
}

func (c *call) hasTestPassed(check *checkStep, report *diagnostic.Report) bool {
	if report.HasFailure() {
		return report.HasPassingTests && c.failedStepIndex >= 0 && !strings.HasPrefix(report.FailureSummary, "FAIL")
	}
	if report.HasPassingTests {
		return true
	}
	const maxSearchResultSize = 200
	showsEnd := false
	for _, s := range c.steps[check.stepIndex+1:] {
		switch {
		case s.PipelineID != c.steps[check.stepIndex].PipelineID, s.Name == "tee":
		case isSearch(s.Name):
			return len(c.body.Output) <= maxSearchResultSize && slices.ContainsFunc(s.Arguments, mentionsFailure)
		case s.Name == "tail":
			showsEnd = true
		default:
			return false
		}
	}
	// Test runners summarize their failures last.
	return showsEnd && strings.Contains(c.body.Output, "\n") && diagnostic.FindErrorLine(c.body.Output) == ""
}

func mentionsFailure(word shell.Word) bool {
	return strings.Contains(strings.ToLower(word.Text), "fail")
}

func isSearch(name string) bool {
	return isOneOf(name, "grep", "egrep", "fgrep", "rg", "ag", "ack", "pgrep")
}

// isProbe reports whether the failed call's exit status answers a question: whether text matches,
// files differ, a path or program exists, or a filter selects a test.
func (c *call) isProbe() bool {
	if c.isEmptySelection {
		return true
	}
	isMissingPath := containsAny(strings.ToLower(c.summary.ErrorLine), "no such file", "does not exist")
	// `gh pr checks` exits with 8 while checks are pending.
	hasOtherStatus := c.body.ExitCode != nil && *c.body.ExitCode != 1 && *c.body.ExitCode != 8
	if !isMissingPath && (hasOtherStatus || c.hasOwnErrorMessage()) {
		return false
	}
	hasProbe := false
	for _, s := range c.steps {
		switch {
		case isMissingPath && isReader(s.Name) && strings.HasPrefix(c.summary.ErrorLine, s.Name+":"):
			return true
		case !s.SetsExitStatus:
		case isPredicate(s):
			hasProbe = true
		case !c.isUnlikelyToFail(s) && !isReader(s.Name) && !isOneOf(s.Name, "git", "gh"):
			return false
		}
	}
	return hasProbe
}

// hasOwnErrorMessage distinguishes an error of the command from a matched line that contains an error keyword.
func (c *call) hasOwnErrorMessage() bool {
	program, _, _ := strings.Cut(c.summary.ErrorLine, ":")
	isProgram := func(s step) bool { return s.Name == program }
	isShell := strings.HasSuffix(program, "sh") || isOneOf(program, "(eval)", "fatal", "error")
	return program != "" && (isShell || slices.ContainsFunc(c.steps, isProgram))
}

func isReader(name string) bool {
	return isSearch(name) || isOneOf(name, "ls", "cat", "head", "tail", "sed", "nl", "wc", "stat", "find", "file", "du")
}

func isPredicate(s step) bool {
	if s.Name == "git" {
		return hasArgument(s.Arguments, "grep", "diff", "check-ignore", "--is-ancestor", "--verify", "--get", "show-ref")
	}
	if s.Name == "gh" {
		return hasArgument(s.Arguments, "checks")
	}
	return isSearch(s.Name) ||
		isOneOf(s.Name, "test", "[", "[[", "diff", "cmp", "which", "type", "command", "lsof", "ls", "find")
}
