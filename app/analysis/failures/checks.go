package failures

import (
	"path"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runpath"
	"github.com/agentic-workflow-viewer/awv/app/text/diagnostic"
)

// maxComparedFailures is the number of recent open failures that each execution is compared with.
// An older one is closed only by the identical check.
const maxComparedFailures = 64

// maxComparedPaths bounds the paths of one command that are compared one by one.
const maxComparedPaths = 64

// CheckFailure is one failed execution of a test, build or lint command.
type CheckFailure struct {
	commands.Check
	// Call is the call that ran the check.
	Call *Failure
	// Report holds the failing tests and errors of the call's output.
	Report *diagnostic.Report

	execution  execution
	hasStarted bool
	// endTime is the time of the next execution that passed or repeated the failure, or run.Forever.
	endTime run.Time
	// successor is the execution that repeated the failure, or nil.
	successor *CheckFailure
	// recoveryTime is the time at which the last successor passed, or run.Forever.
	recoveryTime run.Time
	// pendingProblems are the problems that no narrower execution has passed since.
	pendingProblems []diagnostic.Problem
}

// IsLatestAt reports whether this was the check's last execution at t.
func (f *CheckFailure) IsLatestAt(t run.Time) bool {
	return f.Call.Time <= t && (t < f.endTime || f.endTime == run.Forever)
}

// HasStarted is false if the command itself was wrong, such as a missing program or an unknown option.
func (f *CheckFailure) HasStarted() bool { return f.hasStarted }

// ListProblems returns the failing tests or errors of this check, without those of the call's other checks.
func (f *CheckFailure) ListProblems() []diagnostic.Problem {
	if len(f.Call.Checks) == 1 {
		return f.Report.Problems
	}
	return slices.DeleteFunc(slices.Clone(f.Report.Problems), func(problem diagnostic.Problem) bool {
		return !slices.Contains(f.Sources, problem.Source)
	})
}

// checkTracker matches the executions of checks with the earlier failures of all agents.
type checkTracker struct {
	run       *run.Run
	recent    []*CheckFailure
	openByKey map[checkKey]*CheckFailure
	// editCount is the number of calls so far that may have changed a file.
	editCount int
}

// addExecutions records the checks of a call that ended at endTime. call is nil if none of them failed.
func (t *checkTracker) addExecutions(agent *run.Agent, summary *commands.Summary, endTime run.Time, call *Failure) {
	for _, check := range summary.Checks {
		if check.Verdict != commands.Failed && len(t.openByKey) == 0 {
			continue
		}
		current := newExecution(t.run, agent, check)
		current.editCount = t.editCount
		if check.IsDetached {
			t.closeTimeouts(current, endTime)
		}
		if check.Verdict == commands.Unknown {
			continue
		}
		var failure *CheckFailure
		if check.Verdict == commands.Failed {
			failure = newCheckFailure(current, call, &summary.Report)
			call.Checks = append(call.Checks, failure)
		}
		t.closeMatches(current, endTime, failure)
		if failure != nil {
			t.openByKey[current.key] = failure
			t.recent = append(t.recent[max(len(t.recent)-maxComparedFailures+1, 0):], failure)
		}
	}
}

// closeTimeouts closes the failures that are only a timeout of a check that restarted runs again in the background.
func (t *checkTracker) closeTimeouts(restarted execution, endTime run.Time) {
	for _, open := range t.recent {
		if open.endTime != run.Forever || !open.isTimeout() {
			continue
		}
		if restarted.runsSameTool(open.execution) && restarted.includesScope(open.execution) {
			t.closeFailure(open, endTime)
		}
	}
}

// isTimeout reports whether the CLI stopped the check before it reported any failure.
func (f *CheckFailure) isTimeout() bool {
	return !f.Report.HasFailure() && strings.Contains(strings.ToLower(f.Call.Cause), "command timed out")
}

func (t *checkTracker) closeFailure(open *CheckFailure, endTime run.Time) {
	open.endTime = endTime
	delete(t.openByKey, open.execution.key)
}

// addDeletions closes the failures whose remaining problems are all in files below paths.
func (t *checkTracker) addDeletions(agent *run.Agent, paths []string, endTime run.Time) {
	for _, deletedPath := range paths[:min(len(paths), maxComparedPaths)] {
		deletedPath = resolvePath(t.run, agent, deletedPath)
		for _, open := range t.recent {
			if open.endTime == run.Forever && open.applyDeletion(deletedPath) {
				t.closeFailure(open, endTime)
			}
		}
	}
}

// applyDeletion removes the pending problems below deletedPath, and reports whether they were the last.
func (f *CheckFailure) applyDeletion(deletedPath string) bool {
	previousCount := len(f.pendingProblems)
	f.pendingProblems = slices.DeleteFunc(f.pendingProblems, func(problem diagnostic.Problem) bool {
		if f.execution.isGoTestFile(deletedPath, problem) {
			return true
		}
		filePath := problem.File
		if !runpath.IsAbsolute(filePath) {
			filePath = path.Join(f.execution.directory, filePath)
		}
		return problem.File != "" && isWithin(filePath, deletedPath)
	})
	return previousCount > 0 && len(f.pendingProblems) == 0
}

// isGoTestFile reports whether filePath is the file of the Go test of problem, whose File is an import path.
func (e execution) isGoTestFile(filePath string, problem diagnostic.Problem) bool {
	if path.Base(filePath) != problem.GoFileName {
		return false
	}
	directory := path.Dir(filePath)
	if slices.Equal(e.paths, []string{path.Join(directory, commands.GoPackageSuffix)}) {
		return true
	}
	relativeDirectory, isBelow := strings.CutPrefix(directory, e.directory+"/")
	if !isBelow {
		relativeDirectory = path.Base(directory)
	}
	return isWithin(directory, e.directory) && strings.HasSuffix("/"+problem.File, "/"+relativeDirectory)
}

func newCheckFailure(current execution, call *Failure, report *diagnostic.Report) *CheckFailure {
	failure := &CheckFailure{
		Check:        current.Check,
		Call:         call,
		Report:       report,
		execution:    current,
		hasStarted:   len(report.Problems)+report.FailedTestCount > 0 || !isUsageError(call.Cause),
		endTime:      run.Forever,
		recoveryTime: run.Forever,
	}
	if len(report.Problems) >= report.FailedTestCount+report.ErrorCount {
		failure.pendingProblems = slices.Clone(report.Problems)
	}
	return failure
}

// inheritProblems takes the names of the failing tests from earlier, if the output of f was cut to the same count.
func (f *CheckFailure) inheritProblems(earlier *CheckFailure) {
	hasSameCount := f.Report.FailedTestCount > 0 && f.Report.FailedTestCount == earlier.Report.FailedTestCount
	if len(f.Report.Problems) == 0 && hasSameCount {
		f.Report = earlier.Report
		f.Sources = earlier.Sources
	}
}

// closeMatches ends the open failures that current replaces. successor is nil if current passed.
func (t *checkTracker) closeMatches(current execution, endTime run.Time, successor *CheckFailure) {
	replaceFailure := func(open *CheckFailure) {
		t.closeFailure(open, endTime)
		open.successor = successor
		if successor != nil {
			successor.inheritProblems(open)
		}
	}
	if open := t.openByKey[current.key]; open != nil {
		replaceFailure(open)
	}
	for _, open := range t.recent {
		if open.endTime == run.Forever && (open.applyExecution(current) || open.isReproducedBy(successor)) {
			replaceFailure(open)
		}
	}
	t.recent = slices.DeleteFunc(t.recent, func(open *CheckFailure) bool { return open.endTime != run.Forever })
}

// isReproducedBy reports whether later, which may be nil, accounts for all failures of f, whose output named none.
// That holds if a part of the same tests has as many failures, and no file has changed in between.
func (f *CheckFailure) isReproducedBy(later *CheckFailure) bool {
	if later == nil || len(f.Report.Problems) > 0 || f.Report.FailedTestCount == 0 {
		return false
	}
	hasSameCounts := later.Report.FailedTestCount == f.Report.FailedTestCount &&
		later.Report.ErrorCount == f.Report.ErrorCount
	return hasSameCounts && later.execution.editCount == f.execution.editCount &&
		later.execution.runsSameTool(f.execution) && f.execution.includesScope(later.execution)
}

// applyExecution removes the pending problems that later passed, and reports whether later replaces f.
func (f *CheckFailure) applyExecution(later execution) bool {
	if later.Kind == f.Kind && !f.HasStarted() {
		return true // Any other way to run the check is a retry.
	}
	if !later.runsSameTool(f.execution) {
		return false
	}
	if later.includesScope(f.execution) {
		return true
	}
	if later.Verdict != commands.Passed || len(f.pendingProblems) == 0 || !later.sharesTree(f.execution) {
		return false
	}
	f.pendingProblems = slices.DeleteFunc(f.pendingProblems, later.includesProblem)
	return len(f.pendingProblems) == 0
}

func isUsageError(cause string) bool {
	return containsAny(strings.ToLower(cause),
		"not found", "no such file", "unrecognized", "unknown flag", "unknown option", "unknown command", "missing script",
		"unexpected argument", "no rule to make", "no module named", "main module")
}

// setCheckRecoveryTimes propagates each recovery to the executions that led to it.
func setCheckRecoveryTimes(failures []*Failure) {
	for _, failure := range slices.Backward(failures) {
		if len(failure.Checks) == 0 {
			continue
		}
		failure.recoveryTime = 0
		for _, check := range slices.Backward(failure.Checks) {
			check.recoveryTime = check.endTime
			if check.successor != nil {
				check.recoveryTime = check.successor.recoveryTime
			}
			failure.recoveryTime = max(failure.recoveryTime, check.recoveryTime)
		}
	}
}

// execution is a check with its paths resolved. They use forward slashes.
type execution struct {
	commands.Check
	directory string
	paths     []string
	key       checkKey
	// editCount is equal for executions without an edit in between.
	editCount int
}

// checkKey is equal for identical checks.
type checkKey struct {
	kind                          commands.CheckKind
	name, language, filter, paths string
}

func resolvePath(r *run.Run, agent *run.Agent, filePath string) string {
	return strings.ReplaceAll(runpath.Resolve(r, agent, filePath), `\`, "/")
}

func newExecution(r *run.Run, agent *run.Agent, check commands.Check) execution {
	result := execution{Check: check, directory: resolvePath(r, agent, check.Directory)}
	for _, target := range check.Targets {
		switch {
		case target == ".":
			target = result.directory
		case runpath.IsAbsolute(target):
			target = resolvePath(r, agent, target)
		default:
			target = resolvePath(r, agent, path.Join(check.Directory, target))
		}
		result.paths = append(result.paths, target)
	}
	result.key = checkKey{check.Kind, check.Name, check.Language, check.Filter, strings.Join(result.paths, "\n")}
	return result
}

// runsSameTool reports whether e runs the tool of earlier, judging by their names.
func (e execution) runsSameTool(earlier execution) bool {
	if e.Language != earlier.Language && e.Language != "" && earlier.Language != "" {
		return false
	}
	if e.Kind != earlier.Kind {
		compilesFirst := e.Language == commands.Go || e.Language == commands.Rust
		return compilesFirst && earlier.Kind == commands.Build && e.Verdict == commands.Passed
	}
	if e.Kind == commands.Build && e.Language == commands.Rust {
		return true
	}
	return e.Name == earlier.Name || e.isGeneralTask() || earlier.isGeneralTask() && !e.IsTask
}

// isGeneralTask accepts tasks such as "test" and "lint:fix", but not "test:unit".
func (e execution) isGeneralTask() bool {
	_, variant, _ := strings.Cut(e.Name, ":")
	return e.IsTask && (variant == "" || variant == "fix" || variant == "ci" || variant == "all") &&
		!strings.ContainsAny(strings.Replace(e.Name, "type-check", "", 1), "-_") && e.Name != "e2e"
}

func isWithin(filePath, directory string) bool {
	rest, hasPrefix := strings.CutPrefix(filePath, strings.TrimSuffix(directory, "/"))
	return hasPrefix && (rest == "" || rest[0] == '/') || directory == "."
}

// includesScope reports whether e checks everything that earlier checked.
func (e execution) includesScope(earlier execution) bool {
	if e.Filter != "" && e.Filter != earlier.Filter {
		return false
	}
	if len(earlier.paths) > maxComparedPaths {
		return slices.ContainsFunc(e.paths, func(own string) bool { return isWithin(earlier.directory, own) })
	}
	for _, filePath := range earlier.paths {
		if !slices.ContainsFunc(e.paths, func(own string) bool { return isWithin(filePath, own) }) {
			return false
		}
	}
	return true
}

func (e execution) sharesTree(other execution) bool {
	return isWithin(e.directory, other.directory) || isWithin(other.directory, e.directory)
}

// includesProblem reports whether e checks the test or file of problem.
func (e execution) includesProblem(problem diagnostic.Problem) bool {
	if e.Filter != "" && !matchesFilter(problem.Test, e.Filter) {
		return false
	}
	if problem.File == "" {
		return e.Filter != ""
	}
	// Tools print paths relative to various directories, so only their ends are compared.
	file := "/" + strings.TrimPrefix(problem.File, "./") + "/"
	return slices.ContainsFunc(e.Targets, func(target string) bool {
		target = strings.TrimSuffix(target, "/"+commands.GoPackageSuffix)
		isWholeDirectory := target == "." || target == commands.GoPackageSuffix
		return isWholeDirectory && e.Filter != "" ||
			strings.Contains(file, "/"+target+"/") || strings.HasSuffix("/"+target+"/", file)
	})
}

func matchesFilter(testName, filter string) bool {
	for alternative := range strings.SplitSeq(filter, "|") {
		if alternative = strings.Trim(alternative, "^$()"); alternative != "" && strings.Contains(testName, alternative) {
			return true
		}
	}
	return false
}
