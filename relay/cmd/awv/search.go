package main

import (
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentic-workflow-viewer/awv/app/analysis/runindex"
	"github.com/agentic-workflow-viewer/awv/app/analysis/search"
	"github.com/agentic-workflow-viewer/awv/app/export/report"
	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/native/diskindex"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

type searchFlags struct {
	filterFlags
	query      search.Query
	printsJSON bool
}

func newSearchCommand(clis []*agentdir.CLI) *cobra.Command {
	var flags searchFlags
	command := &cobra.Command{
		Use:   "search QUERY [PATH…]",
		Short: "Find text, edits of a file or failed calls in all runs",
		Long: "Search " + describeDefaultInput(clis) + "\n\n" +
			"QUERY is case-insensitive text, with the optional operators file:SUFFIX, tool:NAME and is:failed. " +
			"The exit status is 1 if there are no hits.",
		Example: `  awv search "connection refused" --since 7d
  awv search "file:src/cart.js"
  awv search "tool:Bash is:failed pnpm" --json`,
		Args: func(_ *cobra.Command, args []string) error { return flags.parseArguments(args) },
		RunE: func(command *cobra.Command, args []string) error { return flags.printHits(command, args[1:], clis) },
	}
	flags.addTo(command)
	command.Flags().BoolVar(&flags.printsJSON, "json", false, "print JSON")
	addAgentDirectoryFlags(command, clis)
	return command
}

func (f *searchFlags) parseArguments(args []string) error {
	if len(args) == 0 || strings.TrimSpace(args[0]) == "" {
		return errors.New("QUERY is missing: it is text, with the optional operators file:SUFFIX, tool:NAME and is:failed")
	}
	var err error
	if f.query, err = search.ParseQuery(args[0]); err != nil {
		return err
	}
	return f.compile()
}

func (f *searchFlags) printHits(command *cobra.Command, args []string, clis []*agentdir.CLI) error {
	index, err := resolveIndex(command, diskindex.Request{Paths: args, OmitsFindings: f.query.File == ""}, clis)
	if err != nil {
		return err
	}
	allRuns := index.Summaries()
	selected := f.selector.Select(allRuns)
	encoder := report.HitEncoder{Writer: command.OutOrStdout()}
	writeRun := encoder.WriteRun
	if !f.printsJSON {
		labeler := report.NewRunLabeler(allRuns, f.zone)
		writeRun = func(found runindex.RunHits) error {
			_, err := fmt.Fprintln(command.OutOrStdout(), labeler.FormatHits(index.Summary(found.RunID), found.Hits))
			return err
		}
	}

	problems := index.Problems()
	hitCount := 0
	options := runindex.SearchOptions{WorkerCount: runtime.GOMAXPROCS(0)}
	err = index.Search(command.Context(), f.query, selected, options, func(results runindex.SearchReport) error {
		problems = append(problems, results.Problems...)
		for _, found := range results.Runs {
			hitCount += found.HitCount
			if err := writeRun(found); err != nil {
				return err
			}
		}
		return nil
	})
	if f.printsJSON {
		err = errors.Join(err, encoder.Close(problems))
	} else {
		printProblems(command, problems)
	}
	if err != nil || hitCount > 0 {
		return err
	}
	if err := requireRuns(allRuns); err != nil {
		return err
	}
	return fmt.Errorf("no hits in %s", textfmt.Count(len(selected), "run"))
}
