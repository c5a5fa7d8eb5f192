// Package check decides whether runs pass a CI gate, and writes the result as text, GitHub annotations or JUnit.
//
// A [Result] holds only redacted text, because CI logs are often public.
package check

import (
	"context"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/export/redact"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// Options configures [Evaluate].
type Options struct {
	// FailOn is the lowest severity of a finding that fails the check.
	FailOn findings.Severity
	// MaxCostUSD is the budget for all runs together, or nil.
	MaxCostUSD *float64
	// RedactedTerms are redacted in addition to the detected secrets.
	RedactedTerms []string
}

// Result is the outcome of a check.
type Result struct {
	Runs []RunResult
	// Budget is nil without [Options.MaxCostUSD].
	Budget *BudgetResult
	// Problems describe the input that could not be read.
	Problems []string
}

// RunResult is the outcome for one run.
type RunResult struct {
	// Run is the redacted copy.
	Run *run.Run
	// Findings are the run's failures and warnings, the most severe first.
	Findings []Finding
	// Notices describe the logs that the run refers to but that were not given.
	Notices []string
}

// Finding is a finding with its effect on the check.
type Finding struct {
	findings.Finding
	FailsCheck bool
}

// Evaluate checks the runs of logs. It treats the logs as final: an agent without an ending is unfinished,
// however recent its last record.
func Evaluate(ctx context.Context, logs *loader.Loader, options Options) (Result, error) {
	var result Result
	allRuns := logs.BuildRuns(ctx)
	for _, original := range loader.WithoutInternal(allRuns) {
		draft := export.NewDraft(logs, original)
		for _, term := range options.RedactedTerms {
			draft.AddTerm(term)
		}
		runCopy, err := draft.BuildCopy(export.Options{IncludeImages: true}, func(float64) error { return ctx.Err() })
		if err != nil {
			return Result{}, err
		}
		summaries, err := runCopy.ReadCommands(ctx)
		if err != nil {
			return Result{}, err
		}
		runResult := evaluateRun(ctx, findings.NewInput(ctx, runCopy.Run, summaries), options.FailOn)
		runResult.Notices = runfmt.MissingLogNotices(original)
		result.Runs = append(result.Runs, runResult)
	}
	if options.MaxCostUSD != nil {
		result.Budget = new(evaluateBudget(allRuns, result.Runs, logs.MayLackRecords(), *options.MaxCostUSD))
	}
	result.Problems = redactProblems(logs.Problems(), allRuns, options.RedactedTerms)
	return result, nil
}

func evaluateRun(ctx context.Context, input findings.Input, failOn findings.Severity) RunResult {
	r := input.Run
	result := RunResult{Run: r}
	for _, finding := range findings.Find(ctx, input, r.End.Add(run.IdleTimeout)) {
		// Nobody attends the run that a check examines, so it matters that the run did not reach its end.
		if finding.IsIncomplete {
			finding.Severity = findings.Warning
		}
		// A smaller value is more severe.
		if finding.Severity <= findings.Warning {
			result.Findings = append(result.Findings, Finding{Finding: finding, FailsCheck: finding.Severity <= failOn})
		}
	}
	return result
}

func redactProblems(problems []loader.Problem, runs []*run.Run, terms []string) []string {
	redactor := redact.New()
	for _, r := range runs {
		redactor.AddWorkingDirectory(r.Cwd)
	}
	for _, term := range terms {
		redactor.AddTerm(term)
	}
	var lines []string
	for _, problem := range problems {
		lines = append(lines, redactor.Line(textfmt.Sanitize(problem.String())))
	}
	return lines
}

// HasPassed reports whether no finding and no budget fails the check.
func (r Result) HasPassed() bool {
	hasFailedRun := slices.ContainsFunc(r.Runs, func(runResult RunResult) bool { return !runResult.HasPassed() })
	return !hasFailedRun && (r.Budget == nil || r.Budget.HasPassed)
}

// HasPassed reports whether none of the run's findings fails the check.
func (r RunResult) HasPassed() bool {
	return !slices.ContainsFunc(r.Findings, func(finding Finding) bool { return finding.FailsCheck })
}

// snapshot returns the run at its end, with the agents that have no ending as unfinished.
func (r RunResult) snapshot() run.Snapshot {
	return run.Snapshot{Run: r.Run, Time: r.Run.End, IsIdle: true}
}
