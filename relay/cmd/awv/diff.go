package main

import (
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"github.com/agentic-workflow-viewer/awv/app/analysis/compare"
	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/export/report"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/tui/rundiff"
)

type diffFlags struct {
	isJSON, isMarkdown bool
}

func newDiffCommand(clis []*agentdir.CLI) *cobra.Command {
	var f diffFlags
	command := &cobra.Command{
		Use:   "diff RUN RUN",
		Short: "Compare two runs: totals, agents, calls and changed files",
		Long:  "Compare two runs: totals, agents, calls and changed files. Each RUN is a path, or an id or its prefix.",
		Example: `  awv diff 45ebe66f 9c01d2aa
  awv diff before.awv after.awv --markdown > comparison.md`,
		Args: cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error { return f.compareRuns(command, args, clis) },
	}
	command.Flags().BoolVar(&f.isJSON, "json", false, "print JSON")
	command.Flags().BoolVar(&f.isMarkdown, "markdown", false, "print Markdown, with secrets redacted")
	command.MarkFlagsMutuallyExclusive("json", "markdown")
	addAgentDirectoryFlags(command, clis)
	return command
}

func (f *diffFlags) compareRuns(command *cobra.Command, args []string, clis []*agentdir.CLI) error {
	ctx := command.Context()
	sides, loaders, err := loadSides(command, args, clis)
	if err != nil {
		return err
	}
	problems := append(loaders[compare.A].Problems(), loaders[compare.B].Problems()...)
	comparison, err := compare.Runs(ctx, sides)
	if err != nil {
		return err
	}
	if f.isJSON {
		return printJSON(command.OutOrStdout(), report.NewComparison(comparison, problems))
	}
	printProblems(command, problems)
	if f.isMarkdown {
		checkCanceled := func(float64) error { return ctx.Err() }
		return export.WriteComparison(ctx, command.OutOrStdout(), comparison, loaders, checkCanceled)
	}
	lines := rundiff.Format(comparison, measureOutputWidth())
	_, err = fmt.Fprintln(command.OutOrStdout(), newOutputTheme().Render(lines...))
	return err
}

// loadSides loads the two runs of args concurrently. One loader would merge two runs with the same ID.
func loadSides(
	command *cobra.Command, args []string, clis []*agentdir.CLI,
) (sides [2]compare.Side, loaders [2]*loader.Loader, err error) {
	var errs [2]error
	var readers sync.WaitGroup
	for side, argument := range args {
		summary, files, err := findRun(command, argument, clis)
		if err != nil {
			errs[side] = err
			break
		}
		readers.Go(func() {
			var r *run.Run
			r, loaders[side], errs[side] = loadRunFiles(command, summary.ID, files)
			if errs[side] == nil {
				sides[side] = compare.ReadSide(command.Context(), loaders[side], r)
			}
		})
	}
	readers.Wait()
	for side, err := range errs {
		if err != nil {
			return sides, loaders, fmt.Errorf("run %s: %w", compare.NameSide(side), err)
		}
	}
	return sides, loaders, nil
}
