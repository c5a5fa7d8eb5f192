package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/app/native/userpath"
	"github.com/agentic-workflow-viewer/awv/relay/cmd/awv/internal/flowcli"
	"github.com/agentic-workflow-viewer/awv/relay/flowapi"
	"github.com/agentic-workflow-viewer/awv/relay/flowapi/runstore"
)

const runsDirectoryFlag = "runs-dir"

type runFlags struct {
	input         string
	runsDirectory string
	decisions     []string
	usesMock      bool
	printsJSON    bool
}

func newRunCommand() *cobra.Command {
	var f runFlags
	command := &cobra.Command{
		Use:   "run FILE",
		Short: "Run a builder workflow, or resume a paused run",
		Long: `Run the workflow in a graph file or a run record. An unfinished record is resumed, unless --input is given.
Without OPENAI_API_KEY in the environment or in .env, a mock model is used.
The exit status is 0 if the run completed, 1 if it failed or was cancelled, and 3 if it is paused.`,
		Example: `  awv run review.json --input "Announce the new opening hours"
  awv run ~/.awv/runs/run_1798894452497.json --decide approve`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return f.runWorkflow(command, args[0]) },
	}
	flags := command.Flags()
	flags.StringVar(&f.input, "input", "", "the run's input `text` (default: the Start node's input)")
	flags.StringSliceVar(&f.decisions, "decide", nil,
		"the `decisions` for the approvals, in order, such as approve,reject")
	flags.BoolVar(&f.usesMock, "mock", false, "use the mock model even if an API key is set")
	flags.BoolVar(&f.printsJSON, "json", false, "print the run record")
	addRunsDirectoryFlag(command, &f.runsDirectory)
	return command
}

func (f *runFlags) runWorkflow(command *cobra.Command, path string) error {
	decisions, err := parseDecisions(f.decisions)
	if err != nil {
		return err
	}
	file, err := openWorkflow(path)
	if err != nil {
		return err
	}
	if command.Flags().Changed("input") {
		file = flow.File{Graph: file.Graph.WithInput(f.input)}
	}
	runsDirectory, err := resolveRunsDirectory(f.runsDirectory)
	if err != nil {
		return err
	}
	session := flowcli.Session{
		Runner:     flowapi.NewRunner(runsDirectory, "."),
		RecordPath: runstore.Dir(runsDirectory).Path,
		Decisions:  decisions,
		UseMock:    f.usesMock,
		IsQuiet:    f.printsJSON,
		Stdout:     command.OutOrStdout(),
		Stderr:     command.ErrOrStderr(),
	}
	if term.IsTerminal(int(os.Stdin.Fd())) {
		session.Terminal = os.Stdin
	}

	record, runErr := session.Run(command.Context(), file)
	if record != nil && f.printsJSON {
		if err := printJSON(command.OutOrStdout(), record); err != nil {
			return err
		}
	}
	switch {
	case runErr != nil || record.Status == flow.Completed:
		return runErr
	case record.Status == flow.Paused:
		return exitError{status: exitPaused}
	default:
		return exitError{status: exitFailed}
	}
}

func parseDecisions(texts []string) ([]flow.Decision, error) {
	var decisions []flow.Decision
	for _, text := range texts {
		decision, err := flow.ParseDecision(text)
		if err != nil {
			return nil, newUsageError(fmt.Errorf("--decide: %w", err))
		}
		decisions = append(decisions, decision)
	}
	return decisions, nil
}

func openWorkflow(path string) (flow.File, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return flow.File{}, fmt.Errorf("%s is a directory: name a workflow or a run record in it", path)
	}
	files, err := diskfs.ListFiles(path)
	if err != nil {
		return flow.File{}, err
	}
	return flow.Open(files[0], diskfs.NewSpoolFactory())
}

func addRunsDirectoryFlag(command *cobra.Command, directory *string) {
	const help = "the `directory` of the builder's run records (default $AWV_HOME/runs)"
	command.Flags().StringVar(directory, runsDirectoryFlag, "", help)
}

func resolveRunsDirectory(flagValue string) (string, error) {
	if flagValue != "" {
		return userpath.Expand(flagValue)
	}
	dataDir, err := datadir.Locate()
	return dataDir.RunsDirectory(), err
}
