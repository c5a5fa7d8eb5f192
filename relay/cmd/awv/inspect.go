package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/export/report"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/tui/runtree"
)

func newInspectCommand(clis []*agentdir.CLI) *cobra.Command {
	var printsJSON bool
	command := &cobra.Command{
		Use:   "inspect [PATH…|RUN]",
		Short: "Print the agents, findings and cost of runs",
		Long: "Print the agents, findings and cost of " + describeDefaultInput(clis) +
			" RUN is an id or its prefix, and - is standard input.",
		Example: `  awv inspect ~/.codex/sessions/2027/01/02
  awv inspect 45ebe66f
  awv inspect logs.zip --json`,
		RunE: func(command *cobra.Command, args []string) error { return inspectRuns(command, args, clis, printsJSON) },
	}
	command.Flags().BoolVar(&printsJSON, "json", false, "print JSON")
	addAgentDirectoryFlags(command, clis)
	return command
}

func inspectRuns(command *cobra.Command, args []string, clis []*agentdir.CLI, printsJSON bool) error {
	runs, logLoader, err := loadInspectedRuns(command, args, clis)
	if err != nil {
		return err
	}
	inputs := make([]findings.Input, len(runs))
	for i, r := range runs {
		inputs[i] = findings.ReadInput(command.Context(), logLoader, r)
	}
	if printsJSON {
		output := report.New(inputs, logLoader.Problems())
		output.BookkeepingRecordCount = logLoader.BookkeepingCount()
		return errors.Join(printJSON(command.OutOrStdout(), output), requireRuns(runs))
	}
	err = printRunTrees(command.Context(), command.OutOrStdout(), inputs)
	printProblems(command, logLoader.Problems())
	return errors.Join(err, requireRuns(runs))
}

func loadInspectedRuns(
	command *cobra.Command, args []string, clis []*agentdir.CLI,
) ([]*run.Run, *loader.Loader, error) {
	if len(args) == 1 && !isPathArgument(args[0]) {
		r, logLoader, err := loadRun(command, args[0], clis)
		return []*run.Run{r}, logLoader, err
	}
	paths, err := resolvePaths(command, args, clis)
	if err != nil {
		return nil, nil, err
	}
	logLoader, err := loadPaths(command, paths, clis)
	if err != nil {
		return nil, nil, err
	}
	return logLoader.ListedRuns(), logLoader, nil
}

func printRunTrees(ctx context.Context, w io.Writer, inputs []findings.Input) error {
	output := bufio.NewWriter(w)
	theme, width, now := newOutputTheme(), measureOutputWidth(), run.TimeOf(time.Now())
	for i, input := range inputs {
		lines := runtree.Render(ctx, input, now, width)
		if i > 0 {
			lines = slices.Insert(lines, 0, nil)
		}
		if _, err := output.WriteString(theme.Render(lines...) + "\n"); err != nil {
			return err
		}
	}
	return output.Flush()
}
