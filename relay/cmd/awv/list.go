package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/export/report"
	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/native/diskindex"
)

type listFlags struct {
	filterFlags
	sortKey    string
	printsJSON bool
}

func newListCommand(clis []*agentdir.CLI) *cobra.Command {
	var flags listFlags
	command := &cobra.Command{
		Use:   "list [PATH…]",
		Short: "List runs with their status and cost",
		Long:  "List " + describeDefaultInput(clis),
		Example: `  awv list --since 7d --sort cost
  awv list --project shop --status failed --json`,
		Args: func(*cobra.Command, []string) error {
			if !slices.Contains(history.SortKeys(), history.SortKey(flags.sortKey)) {
				return fmt.Errorf("--sort must be %s, not %q", formatChoices(history.SortKeys()), flags.sortKey)
			}
			return flags.compile()
		},
		RunE: func(command *cobra.Command, args []string) error { return flags.printList(command, args, clis) },
	}
	flags.addTo(command)
	sortHelp := "sort by `KEY`: " + formatChoices(history.SortKeys())
	command.Flags().StringVar(&flags.sortKey, "sort", string(history.SortByStarted), sortHelp)
	command.Flags().BoolVar(&flags.printsJSON, "json", false, "print JSON")
	addAgentDirectoryFlags(command, clis)
	return command
}

func (f *listFlags) printList(command *cobra.Command, args []string, clis []*agentdir.CLI) error {
	index, err := resolveIndex(command, diskindex.Request{Paths: args}, clis)
	if err != nil {
		return err
	}
	allRuns := index.Summaries()
	selected := f.selector.Select(allRuns)
	sortKey := history.SortKey(f.sortKey)
	history.Sort(selected, sortKey, sortKey.IsAscendingByDefault())
	if f.printsJSON {
		err = printJSON(command.OutOrStdout(), report.NewList(selected, f.now, index.Problems()))
		return errors.Join(err, requireRuns(allRuns))
	}
	printProblems(command, index.Problems())
	if err := requireRuns(allRuns); err != nil {
		return err
	}
	if len(selected) == 0 {
		command.PrintErrln("No run matches the filters.")
		return nil
	}
	_, err = fmt.Fprint(command.OutOrStdout(), report.NewRunLabeler(allRuns, f.zone).FormatListTable(selected, f.now))
	return err
}
