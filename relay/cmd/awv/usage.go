package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/export/report"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/native/diskindex"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

type usageFlags struct {
	filterFlags
	grouping   string
	printsJSON bool
}

func newUsageCommand(clis []*agentdir.CLI) *cobra.Command {
	var flags usageFlags
	command := &cobra.Command{
		Use:   "usage [PATH…]",
		Short: "Sum tokens and cost across runs",
		Long:  "Sum tokens and cost across " + describeDefaultInput(clis),
		Example: `  awv usage --by day --since 7d
  awv usage --by branch --project shop
  awv usage logs.zip --by model --json`,
		Args: func(*cobra.Command, []string) error {
			if !slices.Contains(history.Groupings(), history.Grouping(flags.grouping)) {
				return fmt.Errorf("--by must be %s, not %q", formatChoices(history.Groupings()), flags.grouping)
			}
			return flags.compile()
		},
		RunE: func(command *cobra.Command, args []string) error { return flags.printUsage(command, args, clis) },
	}
	flags.addTo(command)
	groupingHelp := "group by " + formatChoices(history.Groupings())
	command.Flags().StringVar(&flags.grouping, "by", string(history.ByProject), groupingHelp)
	command.Flags().BoolVar(&flags.printsJSON, "json", false, "print JSON")
	addAgentDirectoryFlags(command, clis)
	return command
}

func (f *usageFlags) printUsage(command *cobra.Command, args []string, clis []*agentdir.CLI) error {
	paths, err := resolvePaths(command, args, clis)
	if err != nil {
		return err
	}
	index, err := loadIndex(command, requestTotals(paths), clis)
	if err != nil {
		return err
	}
	allRuns := index.Summaries()
	spend := f.selector.SumSpend(allRuns, history.Grouping(f.grouping))
	missingLogs := listMissingLogs(index, f.selector.Select(allRuns))
	if f.printsJSON {
		problems := slices.Concat(index.Problems(), missingLogs)
		err = printJSON(command.OutOrStdout(), report.NewUsage(spend, paths, index.Prices.Date(), problems))
		return errors.Join(err, requireRuns(allRuns))
	}
	printProblems(command, index.Problems())
	if err := requireRuns(allRuns); err != nil {
		return err
	}
	var text strings.Builder
	text.WriteString(report.FormatUsageTable(spend, index.Prices.Date()))
	if len(args) == 0 {
		text.WriteString(describeDefaultScope(paths))
	}
	for _, notice := range missingLogs {
		text.WriteString(textfmt.Sanitize(notice.String()) + "\n")
	}
	_, err = fmt.Fprint(command.OutOrStdout(), text.String())
	return err
}

// listMissingLogs returns one problem per notice of a run that lacks logs, because totals omit their requests.
func listMissingLogs(index diskindex.Result, runs []*history.Summary) []loader.Problem {
	var problems []loader.Problem
	for _, summary := range runs {
		for _, notice := range summary.Notices {
			problems = append(problems, loader.Problem{File: index.FindLogPath(summary.ID), Message: notice})
		}
	}
	return problems
}

// describeDefaultScope explains why the total for the default paths can differ from the total on a relay's page.
func describeDefaultScope(paths []string) string {
	return "Covers the logs in " + textfmt.Sanitize(strings.Join(paths, ", ")) + ".\n" +
		"Builder runs and paths given to awv open are not included; the relay's page includes them.\n"
}
