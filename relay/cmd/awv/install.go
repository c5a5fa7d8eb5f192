package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/hooks/install"
)

// settingsScope selects the user's or a project's settings, and the program that their hooks run.
type settingsScope struct {
	program install.Program
	// projectDirectory is "" for the user's settings.
	projectDirectory string
}

// settingsEditor edits the settings files of one CLI and returns a message that describes the result.
type settingsEditor func(ctx context.Context, scope settingsScope, files []install.File) (message string, err error)

func newInstallCommand(clis []*agentdir.CLI) *cobra.Command {
	return newSettingsCommand("install", "Add awv's hooks to ", clis, installHooks)
}

func newUninstallCommand(clis []*agentdir.CLI) *cobra.Command {
	return newSettingsCommand("uninstall", "Remove awv's hooks from ", clis, uninstallHooks)
}

// newSettingsCommand returns a command that applies editor to the CLIs that its flags select.
func newSettingsCommand(name, summaryPrefix string, clis []*agentdir.CLI, editor settingsEditor) *cobra.Command {
	hookCLIs := agentdir.FilterWithHooks(clis)
	var isForProject bool
	command := &cobra.Command{
		Use:     name,
		Short:   summaryPrefix + agentdir.FormatNames(hookCLIs, "and"),
		Example: fmt.Sprintf("  awv %s\n  awv %[1]s --claude --project", name),
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			scope, err := resolveSettingsScope(isForProject)
			if err != nil {
				return err
			}
			return editSettings(command, scope, selectCLIs(command, hookCLIs), editor)
		},
	}
	for _, cli := range hookCLIs {
		command.Flags().Bool(cli.ID, false, "only for "+cli.Name)
	}
	command.Flags().BoolVar(&isForProject, "project", false, "for the project in this directory instead of the user")
	return command
}

func resolveSettingsScope(isForProject bool) (settingsScope, error) {
	program, err := install.LocateProgram(isForProject)
	if err != nil || !isForProject {
		return settingsScope{program: program}, err
	}
	projectDirectory, err := os.Getwd()
	return settingsScope{program: program, projectDirectory: projectDirectory}, err
}

// selectCLIs returns the CLIs whose flag is set, or all of clis if none is.
func selectCLIs(command *cobra.Command, clis []*agentdir.CLI) []*agentdir.CLI {
	selected := slices.DeleteFunc(slices.Clone(clis), func(cli *agentdir.CLI) bool {
		isSet, _ := command.Flags().GetBool(cli.ID) // newSettingsCommand has defined the flag.
		return !isSet
	})
	if len(selected) == 0 {
		return clis
	}
	return selected
}

// editSettings applies editor to each of clis, and continues after a failure.
func editSettings(command *cobra.Command, scope settingsScope, clis []*agentdir.CLI, editor settingsEditor) error {
	var lastErr error
	for _, cli := range clis {
		var message string
		files, err := install.ListFiles(cli, scope.projectDirectory)
		if err == nil {
			message, err = editor(command.Context(), scope, files)
		}
		if err != nil {
			command.PrintErrf("awv: %s: %v. The file was left as it is.\n", cli.Name, err)
			lastErr = exitError{status: exitFailed}
			continue
		}
		if _, err := fmt.Fprintf(command.OutOrStdout(), "%s: %s\n", cli.Name, message); err != nil {
			lastErr = err
		}
	}
	return lastErr
}

func installHooks(ctx context.Context, scope settingsScope, files []install.File) (message string, err error) {
	file := files[0]
	events := install.DetectEventSupport(ctx, file.CLI)
	isChanged, err := scope.program.Install(file, events)
	if err != nil {
		return "", err
	}
	message = "hooks are already in " + file.Path
	if isChanged {
		message = "added hooks to " + file.Path
	}
	if len(events.Unsupported) > 0 {
		message += "\n  Omitted for this version: " + strings.Join(events.Unsupported, ", ") +
			". Run `awv install` again after upgrading it."
	}
	if file.CLI.Hooks.Dialect.TrustFile != "" {
		message += "\n  " + file.CLI.Name + " skips hooks until you trust them: start it and accept them, or use /hooks."
	}
	if scope.projectDirectory == "" {
		return message, nil
	}
	captureDirectory, err := install.CreateProjectLogs(scope.projectDirectory, file.CLI)
	if err != nil {
		return fmt.Sprintf("%s\n  Offline captures go to $AWV_HOME: %v", message, err), nil
	}
	return message + "\n  Offline captures go to " + captureDirectory, nil
}

func uninstallHooks(_ context.Context, scope settingsScope, files []install.File) (message string, err error) {
	var changedPaths []string
	for _, file := range files {
		isChanged, err := scope.program.Uninstall(file)
		if err != nil {
			return "", err
		}
		if isChanged {
			changedPaths = append(changedPaths, file.Path)
		}
	}
	if len(changedPaths) == 0 {
		return "no hooks of awv in " + files[0].Path, nil
	}
	return "removed hooks from " + textfmt.Join(changedPaths...), nil
}
