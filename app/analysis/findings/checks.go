package findings

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/analysis/failures"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// maxListedProblems is the number of failing tests or errors that a finding names.
const maxListedProblems = 3

// checkGroup holds the failing checks that form one finding, the latest first.
type checkGroup []*failures.CheckFailure

// newCheckFinder reports the tests, builds and linters whose last execution failed, grouped by kind and language.
func newCheckFinder(_ context.Context, input *Input) finder {
	var checks []*failures.CheckFailure
	for _, failure := range input.Failures.List() {
		checks = append(checks, failure.Checks...)
	}
	return func(at playhead) []Finding {
		var groups []checkGroup
		for _, check := range slices.Backward(checks) {
			if !check.IsLatestAt(at.time) {
				continue
			}
			groupIndex := slices.IndexFunc(groups, func(group checkGroup) bool {
				return group[0].Kind == check.Kind && group[0].Language == check.Language
			})
			if groupIndex < 0 {
				groupIndex = len(groups)
				groups = append(groups, nil)
			}
			groups[groupIndex] = append(groups[groupIndex], check)
		}
		slices.SortStableFunc(groups, func(a, b checkGroup) int { return cmp.Compare(a[0].Kind, b[0].Kind) })
		results := make([]Finding, len(groups))
		for i, group := range groups {
			results[i] = newCheckFinding(input.Run, group, at)
		}
		return results
	}
}

func newCheckFinding(r *run.Run, group checkGroup, at playhead) Finding {
	var occurrences []run.EventID
	for _, check := range group {
		occurrences = append(occurrences, check.Call.ID)
	}
	finding := newFinding(r, UnresolvedFailure, Warning, slices.Compact(occurrences))
	subject := [...]string{
		commands.Test: "Tests", commands.Build: "The build", commands.TypeCheck: "The type check", commands.Lint: "Lint",
	}[group[0].Kind]
	isOver := at.isAtEnd() && (r.FinalTotals().Status.HasEnded() || r.IsIdle(at.now))
	switch isPlural := group[0].Kind == commands.Test; {
	case !slices.ContainsFunc(group, (*failures.CheckFailure).HasStarted):
		finding.Headline = subject + " could not be run"
	case isPlural && isOver:
		finding.Headline = subject + " were failing at the end"
	case isPlural:
		finding.Headline = subject + " are failing"
	case isOver:
		finding.Headline = subject + " was failing at the end"
	default:
		finding.Headline = subject + " is failing"
	}
	descriptions, problemCount := group.describeProblems(r)
	if remainingCount := problemCount - len(descriptions); remainingCount > 0 {
		descriptions = append(descriptions, "and "+textfmt.Number(remainingCount)+" more")
	}
	finding.Detail = textfmt.Join(append(descriptions, finding.formatAgentsOf(r))...)
	finding.Badge = strings.ToLower(strings.TrimPrefix(subject, "The ")) + " failing"
	if testCount := group.countFailedTests(problemCount); group[0].Kind == commands.Test && testCount > 0 {
		finding.Badge = textfmt.Count(testCount, "test") + " failing"
	}
	return finding
}

// countFailedTests returns problemCount if all problems are tests, and otherwise the largest count of one check.
func (g checkGroup) countFailedTests(problemCount int) int {
	maxCount := 0
	areAllNamed := true
	for _, check := range g {
		maxCount = max(maxCount, check.Report.FailedTestCount)
		areAllNamed = areAllNamed && check.Report.FailedTestCount > 0 && len(check.Report.Problems) > 0
	}
	if areAllNamed {
		return problemCount
	}
	return maxCount
}

// describeProblems returns the first problems, which it takes from each check in turn, and the number of all.
func (g checkGroup) describeProblems(r *run.Run) (descriptions []string, problemCount int) {
	var lists [][]string
	var unnamed []string
	isListed := map[string]bool{}
	for _, check := range g {
		var list []string
		problems := check.ListProblems()
		for _, problem := range problems {
			if key := cmp.Or(problem.Test, problem.Describe("")); !isListed[key] {
				isListed[key] = true
				list = append(list, problem.Describe(r.Cwd))
			}
		}
		if len(problems) == 0 {
			list = append(list, describeUnparsedCheck(r, check))
		} else if len(check.Call.Checks) == 1 && len(list) > 0 {
			problemCount += max(cmp.Or(check.Report.FailedTestCount, check.Report.ErrorCount)-len(problems), 0)
		}
		problemCount += len(list)
		if len(problems) == 0 {
			unnamed = append(unnamed, list...)
		} else {
			lists = append(lists, list)
		}
	}
	lists = append(lists, unnamed)
	for rank := range maxListedProblems {
		for _, list := range lists {
			if rank < len(list) && len(descriptions) < maxListedProblems {
				descriptions = append(descriptions, list[rank])
			}
		}
	}
	return descriptions, problemCount
}

// describeUnparsedCheck describes a check whose output names no test and no location.
func describeUnparsedCheck(r *run.Run, check *failures.CheckFailure) string {
	_, event := r.Event(check.Call.ID)
	command := textfmt.Truncate(textfmt.RelativePath(event.Title, r.Cwd), 48)
	if count := check.Report.FailedTestCount; count > 0 && check.Report.LastException != "" {
		return textfmt.Number(count) + " failed in " + command + ", the last with " + check.Call.Cause
	}
	if check.Call.Cause == "" {
		return describeFailure(r, check.Call)
	}
	return command + ": " + check.Call.Cause
}
