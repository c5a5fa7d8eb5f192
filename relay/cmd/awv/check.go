package main

import (
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/export/check"
	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
)

type checkFlags struct {
	maxCostUSD    float64
	failOn        string
	format        string
	redactedTerms []string
}

type checkWriter = func(io.Writer, check.Result) error

func newCheckCommand(clis []*agentdir.CLI) *cobra.Command {
	var f checkFlags
	command := &cobra.Command{
		Use:   "check PATH…",
		Short: "Fail a CI job on failed agents or on a cost over the budget",
		Long: "Exit with status 1 if an agent or a workflow in the given logs failed, or if the cost of all runs " +
			"is over --max-cost or unknown. The output is redacted like an export.",
		Example: `  awv check logs/ --max-cost 5
  awv check logs/ --fail-on warning --format github
  awv check logs/ --format junit > agents.xml`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error { return f.checkRuns(command, paths, clis) },
	}
	flags := command.Flags()
	flags.Float64Var(&f.maxCostUSD, "max-cost", 0, "the budget in `USD` for all runs together")
	flags.StringVar(&f.failOn, "fail-on", findings.Failure.String(), "fail on this `SEVERITY`: failure or warning")
	flags.StringVar(&f.format, "format", "text", "the output `FORMAT`: text, github or junit")
	flags.StringArrayVar(&f.redactedTerms, "term", nil, "also redact this `TEXT` (repeatable)")
	return command
}

func (f *checkFlags) checkRuns(command *cobra.Command, paths []string, clis []*agentdir.CLI) error {
	options, err := f.parseOptions(command)
	if err != nil {
		return newUsageError(err)
	}
	writeResult, err := f.selectWriter()
	if err != nil {
		return newUsageError(err)
	}
	logLoader, err := loadPaths(command, addSidecarDirectories(paths, clis), clis)
	if err != nil {
		return err
	}
	result, err := check.Evaluate(command.Context(), logLoader, options)
	if err != nil {
		return err
	}
	if len(result.Runs) == 0 {
		for _, problem := range result.Problems {
			command.PrintErrln("awv:", problem)
		}
		return newNoRunError()
	}
	if err := writeResult(command.OutOrStdout(), result); err != nil {
		return err
	}
	if !result.HasPassed() {
		return exitError{status: exitFailed}
	}
	return nil
}

func (f *checkFlags) parseOptions(command *cobra.Command) (check.Options, error) {
	options := check.Options{RedactedTerms: f.redactedTerms}
	switch f.failOn {
	case findings.Failure.String():
		options.FailOn = findings.Failure
	case findings.Warning.String():
		options.FailOn = findings.Warning
	default:
		return options, fmt.Errorf("--fail-on must be failure or warning, not %q", f.failOn)
	}
	if f.maxCostUSD < 0 || math.IsNaN(f.maxCostUSD) || math.IsInf(f.maxCostUSD, 0) {
		return options, fmt.Errorf("--max-cost must be an amount of 0 or more, not %v", f.maxCostUSD)
	}
	if command.Flags().Changed("max-cost") {
		options.MaxCostUSD = &f.maxCostUSD
	}
	return options, nil
}

func (f *checkFlags) selectWriter() (checkWriter, error) {
	switch f.format {
	case "text":
		return check.WriteText, nil
	case "github":
		return check.WriteGitHub, nil
	case "junit":
		return check.WriteJUnit, nil
	}
	return nil, fmt.Errorf("--format must be text, github or junit, not %q", f.format)
}
