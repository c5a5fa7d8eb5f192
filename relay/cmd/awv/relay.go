package main

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/relay/cmd/awv/internal/instance"
)

func newRelayCommand(clis []*agentdir.CLI) *cobra.Command {
	var streamsDemo bool
	command := &cobra.Command{
		Use:   "relay",
		Short: "Watch the sessions of " + agentdir.FormatNames(clis, "and") + " live in the browser",
		Example: `  awv relay
  awv relay --detach --no-browser --port 0`,
		Args: cobra.NoArgs,
	}
	launcher := newRelayLauncher(command, clis)
	command.Flags().BoolVar(&streamsDemo, "demo", false, "stream a short synthetic run")
	command.RunE = func(*cobra.Command, []string) error {
		return launcher.launchRelay(func(ctx context.Context, client *instance.Client) (url.Values, error) {
			if streamsDemo {
				return nil, client.StartDemo(ctx)
			}
			return nil, nil
		})
	}
	return command
}

func newDemoCommand(clis []*agentdir.CLI) *cobra.Command {
	command := &cobra.Command{
		Use:     "demo",
		Short:   "Open a recorded run in the browser",
		Example: "  awv demo",
		Args:    cobra.NoArgs,
	}
	launcher := newRelayLauncher(command, clis)
	command.RunE = func(*cobra.Command, []string) error {
		return launcher.launchRelay(func(context.Context, *instance.Client) (url.Values, error) {
			return url.Values{"demo": {"team"}}, nil
		})
	}
	return command
}

func newOpenCommand(clis []*agentdir.CLI) *cobra.Command {
	command := &cobra.Command{
		Use:     "open PATH…",
		Short:   "Open files, directories or archives in the browser, and follow them as they grow",
		Example: "  awv open ~/.claude/projects/-home-me-shop",
		Args:    cobra.MinimumNArgs(1),
	}
	launcher := newRelayLauncher(command, clis)
	command.RunE = func(_ *cobra.Command, paths []string) error {
		absolutePaths, err := resolveExistingPaths(paths)
		if err != nil {
			return err
		}
		return launcher.launchRelay(func(ctx context.Context, client *instance.Client) (url.Values, error) {
			runID, err := client.OpenPaths(ctx, absolutePaths)
			return url.Values{"run": {runID}}, err
		})
	}
	return command
}

// resolveExistingPaths makes paths absolute. It fails if one does not exist.
func resolveExistingPaths(paths []string) ([]string, error) {
	var absolutePaths []string
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return nil, err
		}
		absolutePath, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		absolutePaths = append(absolutePaths, absolutePath)
	}
	return absolutePaths, nil
}

func newStopCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "stop",
		Short:   "Stop the relay",
		Example: "  awv stop",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			dataDir, err := datadir.Locate()
			if err != nil {
				return err
			}
			wasRunning, err := instance.StopRelay(command.Context(), dataDir)
			if err != nil {
				return err
			}
			message := "No relay is running."
			if wasRunning {
				message = "Stopped the relay."
			}
			_, err = fmt.Fprintln(command.OutOrStdout(), message)
			return err
		},
	}
}

func newTokenCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "token",
		Short:   "Print the relay's access token",
		Example: `  curl -H "Authorization: Bearer $(awv token)" http://127.0.0.1:8765/state`,
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			dataDir, err := datadir.Locate()
			if err != nil {
				return err
			}
			token, err := dataDir.EnsureToken()
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(command.OutOrStdout(), token)
			return err
		},
	}
}
