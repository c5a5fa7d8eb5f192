package main

import (
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/hooks/doctor"
	"github.com/agentic-workflow-viewer/awv/hooks/install"
)

func newDoctorCommand(clis []*agentdir.CLI) *cobra.Command {
	return &cobra.Command{
		Use:     "doctor",
		Short:   "Check directories, hooks and the relay",
		Example: "  awv doctor",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return runDoctor(command, clis) },
	}
}

func runDoctor(command *cobra.Command, clis []*agentdir.CLI) error {
	program, err := install.LocateProgram(true)
	if err != nil {
		return err
	}
	projectDirectory, err := os.Getwd()
	if err != nil {
		return err
	}
	setup := doctor.Setup{Program: program, ProjectDirectory: projectDirectory, CLIs: clis}
	table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
	var exitErr error
	for _, finding := range doctor.RunChecks(command.Context(), setup) {
		// Flush returns any write error.
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\n", finding.Severity, finding.Subject, textfmt.Sanitize(finding.Message))
		if finding.Severity == doctor.Problem {
			exitErr = exitError{status: exitFailed}
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return exitErr
}
