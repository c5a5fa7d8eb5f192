// Command awv shows what coding agents did. This package contains only its flags and wiring.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/hooks"
	"github.com/agentic-workflow-viewer/awv/web"
)

// Nonzero exit statuses.
const (
	exitFailed = 1
	exitUsage  = 2
	exitPaused = 3
)

// exitError ends the program with status. If cause is nil, no message is printed.
type exitError struct {
	status int
	cause  error
}

func (e exitError) Error() string { return fmt.Sprint(e.cause) }

func newUsageError(cause error) error { return exitError{status: exitUsage, cause: cause} }

func main() { os.Exit(runCommandLine(os.Args[1:], agentdir.All())) }

// runCommandLine runs the command in args, with support for the agent CLIs in clis, and returns the exit status.
func runCommandLine(args []string, clis []*agentdir.CLI) int {
	// Hooks bypass cobra: a usage error would exit with status 2, which blocks the agent that runs the hook.
	if len(args) > 0 && args[0] == "hook" {
		hooks.Run(args[1:], os.Stdin, clis)
		return 0
	}
	ctx, stopNotifying := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stopNotifying()
	// Restoring the default handler lets a second Ctrl-C terminate a command that ignores ctx.
	context.AfterFunc(ctx, stopNotifying)

	root := newRootCommand(clis)
	root.SetArgs(args)
	// Cobra validates flags and arguments before this function, so any earlier error is a usage error.
	isUsageValid := false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		err := command.ValidateRequiredFlags()
		isUsageValid = err == nil
		return err
	}
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	exitErr := toExitError(err)
	if !isUsageValid {
		exitErr.status = exitUsage
	}
	if exitErr.cause != nil {
		fmt.Fprintln(os.Stderr, "awv:", exitErr.cause)
	}
	if exitErr.status == exitUsage {
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", command.CommandPath())
	}
	return exitErr.status
}

func toExitError(err error) exitError {
	if errors.Is(err, context.Canceled) {
		return exitError{status: exitFailed, cause: errors.New("interrupted")}
	}
	if exitErr, ok := errors.AsType[exitError](err); ok {
		return exitErr
	}
	return exitError{status: exitFailed, cause: err}
}

func newRootCommand(clis []*agentdir.CLI) *cobra.Command {
	root := &cobra.Command{
		Use:     "awv",
		Short:   "See what coding agents did: which failed, why, and what it cost",
		Version: web.ReadModuleVersion(),
		Example: `  awv relay                        watch running agents
  awv watch                        watch them in the terminal
  awv open ~/.codex/sessions       replay logs in the browser
  awv inspect session.jsonl        print a run's agents, failures and cost
  awv list --since 7d              list the runs of the last week
  awv search "connection refused"  find text in all runs
  awv usage --by day               sum the cost of all runs
  awv export logs/ -o run.html     write a run as one redacted file`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		newRelayCommand(clis),
		newDemoCommand(clis),
		newOpenCommand(clis),
		newStopCommand(),
		newTokenCommand(),
		newInspectCommand(clis),
		newShowCommand(clis),
		newWatchCommand(clis),
		newCheckCommand(clis),
		newDiffCommand(clis),
		newExportCommand(),
		newListCommand(clis),
		newSearchCommand(clis),
		newUsageCommand(clis),
		newPricesCommand(clis),
		newSiteCommand(),
		newInstallCommand(clis),
		newUninstallCommand(clis),
		newDoctorCommand(clis),
		newHookCommand(clis),
		newRunCommand(),
	)
	return root
}
