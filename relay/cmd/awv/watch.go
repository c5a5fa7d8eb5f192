package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/app/tui"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
	"github.com/agentic-workflow-viewer/awv/relay"
	"github.com/agentic-workflow-viewer/awv/relay/catalog"
	"github.com/agentic-workflow-viewer/awv/relay/cmd/awv/internal/localrelay"
	"github.com/agentic-workflow-viewer/awv/relay/cmd/awv/internal/supervisor"
)

func newWatchCommand(clis []*agentdir.CLI) *cobra.Command {
	command := &cobra.Command{
		Use:   "watch [RUN]",
		Short: "Watch running agents in the terminal",
		Long: "Show the working agents of a run side by side, as its logs grow. RUN is a path, an id or its prefix, " +
			"or - for standard input. Without it, awv opens the most recently active run and moves on to the next " +
			"live one. Press ? for the keys.",
		Example: `  awv watch
  awv watch 45ebe66f
  awv watch path/to/wf_4e46bf20-83a
  codex exec --json "Fix the tests" | awv watch -`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if supervisor.IsChild() {
				return watchRuns(command, getRunArgument(args), clis)
			}
			return superviseWatch(getRunArgument(args))
		},
	}
	addAgentDirectoryFlags(command, clis)
	return command
}

func superviseWatch(argument string) error {
	if !isTerminal(os.Stdout) || os.Getenv("TERM") == "dumb" {
		return newUsageError(errors.New("awv watch needs a terminal: to print a run as text, use awv show"))
	}
	if argument == diskfs.StdinPath && isTerminal(os.Stdin) {
		return newUsageError(errors.New("awv watch - needs a pipe or a file as its standard input"))
	}
	err := supervisor.Run()
	if errors.Is(err, supervisor.ErrFailed) {
		return exitError{status: exitFailed}
	}
	return err
}

func watchRuns(command *cobra.Command, argument string, clis []*agentdir.CLI) error {
	dataDir, dataDirErr := datadir.Locate()
	locations, locationsErr := locateAgents(command, clis)
	workingDirectory, workingDirectoryErr := os.Getwd()
	if err := cmp.Or(dataDirErr, locationsErr, workingDirectoryErr); err != nil {
		return err
	}
	catalogConfig := relay.Config{
		DataDir:        dataDir,
		AgentLocations: locations,
		WorkDir:        workingDirectory,
		RunsDir:        dataDir.RunsDirectory(),
	}.CatalogConfig()
	config := tui.Config{ColorProfile: detectColorProfile()}
	for _, location := range locations {
		config.WatchedPaths = append(config.WatchedPaths, location.Directory)
	}
	// A closed terminal must also end the viewer in order, so that it removes its temporary file.
	signalCtx, stopNotifying := signal.NotifyContext(command.Context(), syscall.SIGHUP)
	defer stopNotifying()
	ctx, cancel := context.WithCancelCause(signalCtx)
	defer cancel(nil)
	if argument == diskfs.StdinPath {
		path, remove, err := copyStdinToFile(cancel)
		if err != nil {
			return err
		}
		defer remove()
		catalogConfig = catalog.Config{ListRoots: func() []string { return []string{path} }}
		config.WatchedPaths = []string{"standard input"}
		argument = ""
	}
	runCatalog := catalog.Start(ctx, catalogConfig)
	defer func() {
		cancel(nil)
		runCatalog.Wait()
	}()
	config.FollowsLiveRuns = argument == ""
	var err error
	config.RunID, err = findWatchedRun(ctx, runCatalog, argument, clis)
	if err != nil {
		return err
	}
	config.Connect = func(scheduler viewer.Scheduler) viewer.Relay {
		return localrelay.Relay{
			Catalog:          runCatalog,
			DataDir:          dataDir,
			Scheduler:        scheduler,
			AwaitsNewestRuns: config.RunID == "",
		}
	}
	err = tui.Run(ctx, config)
	if signalCtx.Err() != nil {
		return err
	}
	return cmp.Or(err, context.Cause(ctx))
}

// copyStdinToFile copies standard input to a private temporary file in the background, where it can be followed.
func copyStdinToFile(onError func(error)) (path string, remove func(), err error) {
	file, err := os.CreateTemp("", "awv-stdin-*.jsonl")
	if err != nil {
		return "", nil, err
	}
	go func() {
		if _, err := io.Copy(file, os.Stdin); err != nil {
			onError(fmt.Errorf("copying standard input: %w", err))
		}
	}()
	remove = func() {
		// The copy is no longer needed, and the system removes leftover temporary files.
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
	return file.Name(), remove, nil
}

// findWatchedRun returns the ID of the run that argument names. For "", the result is the most recently
// active run if that is large, and otherwise "", which leaves the choice to the viewer.
func findWatchedRun(
	ctx context.Context, runCatalog *catalog.Catalog, argument string, clis []*agentdir.CLI,
) (runID string, err error) {
	switch {
	case argument == "":
		return runCatalog.PreviewRun(ctx, nil), nil
	case isPathArgument(argument):
		paths, err := resolveExistingPaths(addSidecarDirectories([]string{argument}, clis))
		if err != nil {
			return "", err
		}
		if runID := runCatalog.PreviewRun(ctx, paths); runID != "" {
			return runID, nil
		}
		return runCatalog.OpenPaths(ctx, paths)
	}
	summary, err := runCatalog.FindRun(ctx, argument)
	if errors.Is(err, history.ErrNoRun) {
		return "", newUnknownRunError(argument)
	}
	if err != nil {
		return "", err
	}
	return summary.ID, nil
}
