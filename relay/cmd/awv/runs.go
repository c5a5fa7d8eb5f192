package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/app/native/diskindex"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

var errNoSessions = errors.New("no sessions")

// filterFlags holds the flags that select runs.
type filterFlags struct {
	filter history.Filter
	// compile sets the remaining fields.
	selector *history.Selector
	now      run.Time
	zone     history.Zone
}

func (f *filterFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.filter.Since, "since", "", "start of the period: a local `DATE` (YYYY-MM-DD), or an age such as 7d")
	flags.StringVar(&f.filter.Until, "until", "", "end of the period: a local `DATE`, which is included, or an age")
	flags.StringVar(&f.filter.Project, "project", "", "only runs whose working directory contains `TEXT`")
	flags.StringVar(&f.filter.Status, "status", "", "only runs with `STATUS`: "+strings.Join(history.Statuses(), ", "))
}

// compile validates the flags.
func (f *filterFlags) compile() error {
	f.now = run.TimeOf(time.Now())
	f.zone = history.NewZone(time.Local)
	var err error
	f.selector, err = f.filter.Compile(f.now, f.zone)
	if err != nil {
		return fmt.Errorf("--%w", err)
	}
	return nil
}

// describeDefaultInput is the end of the help text of a command that calls [resolvePaths].
func describeDefaultInput(clis []*agentdir.CLI) string {
	return "the runs in files, directories and archives, by default all sessions of " +
		agentdir.FormatNames(clis, "and") + " and all stored hooks."
}

// resolvePaths returns args or, if that is empty, the log directories of clis in ID order and the hook logs.
func resolvePaths(command *cobra.Command, args []string, clis []*agentdir.CLI) ([]string, error) {
	if len(args) > 0 {
		return args, nil
	}
	locations, err := locateAgents(command, clis)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(locations, func(a, b agentdir.Location) int { return strings.Compare(a.CLI.ID, b.CLI.ID) })
	var candidates []string
	for _, location := range locations {
		candidates = append(candidates, location.ListLogDirectories()...)
		candidates = append(candidates, location.ListIndexFiles()...)
	}
	candidates = append(candidates, diskfs.LocateDataDir().ListHookLogPaths()...)
	paths := diskfs.FilterExisting(candidates)
	if len(paths) == 0 {
		directories := agentdir.FormatDirectories(locations, "or")
		return nil, fmt.Errorf("%w under %s: name the files or directories to read", errNoSessions, directories)
	}
	return paths, nil
}

// newPathFilter returns the filter that excludes the files in the log directories of clis that are not logs.
func newPathFilter(command *cobra.Command, clis []*agentdir.CLI) agentdir.PathFilter {
	locations, _ := locateAgents(command, clis) // It fails only if paths are arguments, which need no locations.
	return agentdir.NewPathFilter(locations)
}

// requestTotals returns the fastest request for paths, whose summaries may lack badges and failures.
func requestTotals(paths []string) diskindex.Request {
	return diskindex.Request{Paths: paths, DefersSearchData: true, OmitsFindings: true}
}

// loadIndex summarizes the runs under the paths of request, whose other inputs it sets.
// It shows its progress if files must be read.
func loadIndex(command *cobra.Command, request diskindex.Request, clis []*agentdir.CLI) (diskindex.Result, error) {
	var progress progressLine
	defer progress.stop()
	request.DataDir = diskfs.LocateDataDir()
	request.Filter = newPathFilter(command, clis)
	request.OnStart = progress.start
	request.OnProgress = progress.addBytes
	return diskindex.Load(command.Context(), request)
}

// resolveIndex is [loadIndex] for the result of [resolvePaths].
func resolveIndex(command *cobra.Command, request diskindex.Request, clis []*agentdir.CLI) (diskindex.Result, error) {
	var err error
	if request.Paths, err = resolvePaths(command, request.Paths, clis); err != nil {
		return diskindex.Result{}, err
	}
	return loadIndex(command, request, clis)
}

// loadPaths reads all logs under paths, with their events.
func loadPaths(command *cobra.Command, paths []string, clis []*agentdir.CLI) (*loader.Loader, error) {
	files, err := diskfs.ListFiltered(paths, newPathFilter(command, clis))
	if err != nil {
		return nil, err
	}
	return diskfs.LoadFiles(command.Context(), files)
}

// isPathArgument reports whether the RUN argument of a command is a path, and not an ID.
func isPathArgument(argument string) bool {
	_, err := os.Stat(argument)
	return err == nil || argument == diskfs.StdinPath
}

func newUnknownRunError(argument string) error {
	return fmt.Errorf("%q is neither a path nor the start of a run ID: awv list prints the IDs", argument)
}

// findRun returns the run that the RUN argument of a command names, and the files that it is built from.
// argument is a path, whose most recently active run is selected, an ID or its unique prefix, or "" for
// the most recently active run of all agent CLIs.
func findRun(command *cobra.Command, argument string, clis []*agentdir.CLI) (*history.Summary, []source.File, error) {
	var paths []string
	idPrefix := argument
	if isPathArgument(argument) {
		paths = addSidecarDirectories([]string{argument}, clis)
		idPrefix = ""
	}
	index, err := resolveIndex(command, requestTotals(paths), clis)
	if err != nil && (idPrefix == "" || !errors.Is(err, errNoSessions)) {
		return nil, nil, err
	}
	var summaries []*history.Summary
	if err == nil {
		summaries = index.Summaries()
	}
	summary, err := history.FindRun(summaries, idPrefix)
	switch {
	case errors.Is(err, history.ErrNoRun) && idPrefix != "":
		return nil, nil, newUnknownRunError(argument)
	case errors.Is(err, history.ErrNoRun):
		printProblems(command, index.Problems())
		return nil, nil, newNoRunError()
	case err != nil:
		return nil, nil, err
	}
	return summary, index.ListFiles(summary.ID), nil
}

// loadRun loads the run that argument names, as in [findRun]. The loader has its bodies and the problems of its files.
func loadRun(command *cobra.Command, argument string, clis []*agentdir.CLI) (*run.Run, *loader.Loader, error) {
	summary, files, err := findRun(command, argument, clis)
	if err != nil {
		return nil, nil, err
	}
	return loadRunFiles(command, summary.ID, files)
}

// loadRunFiles loads the run with runID from files, which [findRun] has returned.
func loadRunFiles(command *cobra.Command, runID string, files []source.File) (*run.Run, *loader.Loader, error) {
	logLoader, err := diskfs.LoadFiles(command.Context(), files)
	if err != nil {
		return nil, nil, err
	}
	if r := logLoader.BuildRun(command.Context(), runID); r != nil {
		return r, logLoader, nil
	}
	printProblems(command, logLoader.Problems())
	return nil, nil, fmt.Errorf("run %q is no longer in its files", runID)
}
