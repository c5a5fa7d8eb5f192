package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentic-workflow-viewer/awv/app/analysis/notes"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/relay/cmd/awv/internal/publish"
)

// Limits of the run list in the error message of selectRun.
const (
	maxListedRunCount    = 20
	maxListedTitleLength = 60
)

type exportFlags struct {
	copyFlags
	destinationFlags
	runIDPrefix   string
	noteArguments []string
}

func newExportCommand() *cobra.Command {
	var f exportFlags
	command := &cobra.Command{
		Use:   "export PATH… -o FILE",
		Short: "Write a run as one file to share, with its secrets redacted",
		Example: `  awv export session.jsonl session/ -o run.html
  awv export logs/ --run 45ebe66f -o report.md
  awv export logs/ -o http://localhost:4318`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.exportRun,
	}
	f.addCopyFlags(command)
	f.addDestinationFlags(command)
	flags := command.Flags()
	flags.StringVar(&f.runIDPrefix, "run", "", "the run's `ID` or a prefix of it, if the input has several runs")
	flags.StringArrayVar(&f.ExcludedAgentIDs, "without", nil,
		"exclude the agent with this `ID` and its sub-agents (repeatable)")
	flags.StringVar(&f.InitialViewState, "at", "", "open at this `FRAGMENT` of the page's URL")
	flags.StringArrayVar(&f.noteArguments, "note", nil,
		"add a Markdown note to an event, as `AGENT:EVENT=TEXT` (repeatable)")
	return command
}

func (f *exportFlags) exportRun(command *cobra.Command, paths []string) error {
	destination, err := f.resolveDestination(command)
	if err != nil {
		return newUsageError(err)
	}
	if err := cmp.Or(f.validateRedaction(), f.checkOverwrite(command.Context(), paths)); err != nil {
		return err
	}
	logLoader, err := diskfs.Load(command.Context(), paths...)
	if err != nil {
		return err
	}
	printProblems(command, logLoader.Problems())
	selectedRun, err := selectRun(logLoader.ListedRuns(), f.runIDPrefix)
	if err != nil {
		return err
	}
	if err := publish.CheckPrunedCopies(logLoader, []*run.Run{selectedRun}, f.IncludeImages); err != nil {
		return err
	}
	for _, notice := range runfmt.MissingLogNotices(selectedRun) {
		command.PrintErrln(notice)
	}
	addedNotes, err := notes.ParseArguments(selectedRun, f.noteArguments, run.TimeOf(time.Now()))
	if err != nil {
		return newUsageError(fmt.Errorf("--note: %w", err))
	}
	f.OpensAtFirstNote = len(addedNotes) > 0 && f.InitialViewState == ""
	draft, runCopy, err := f.copyRun(command.Context(), logLoader, selectedRun, addedNotes)
	if err != nil {
		return err
	}
	if err := destination.writeCopy(runCopy); err != nil {
		return err
	}
	imageCount := 0
	if destination.format.IsComplete {
		imageCount = draft.ImageCount()
	}
	f.printRedactionSummary(command, draft.Secrets(), imageCount)
	return nil
}

// selectRun returns the run whose ID is idPrefix, or else the only run whose ID starts with it.
// An ambiguous prefix is an error, because exporting the wrong run would disclose it.
func selectRun(runs []*run.Run, idPrefix string) (*run.Run, error) {
	if err := requireRuns(runs); err != nil {
		return nil, err
	}
	if index := slices.IndexFunc(runs, func(r *run.Run) bool { return r.ID == idPrefix }); index >= 0 {
		return runs[index], nil
	}
	matches := slices.DeleteFunc(slices.Clone(runs), func(r *run.Run) bool { return !strings.HasPrefix(r.ID, idPrefix) })
	switch len(matches) {
	case 0:
		return nil, fmt.Errorf("no run has the id %q. The input has%s", idPrefix, formatRunList(runs))
	case 1:
		return matches[0], nil
	default:
		message := textfmt.Count(len(matches), "run") + " found: choose one with --run" + formatRunList(matches)
		return nil, newUsageError(errors.New(message))
	}
}

// formatRunList returns the ID and title of each run, each after a newline.
func formatRunList(runs []*run.Run) string {
	var list strings.Builder
	for _, r := range runs[:min(len(runs), maxListedRunCount)] {
		title := textfmt.Truncate(textfmt.SingleLine(r.Title), maxListedTitleLength)
		list.WriteString("\n  " + textfmt.SingleLine(r.ID) + "  " + title)
	}
	if len(runs) > maxListedRunCount {
		list.WriteString("\n  … (awv inspect lists them all)")
	}
	return list.String()
}
