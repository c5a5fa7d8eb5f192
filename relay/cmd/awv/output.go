package main

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

func printJSON[T any](w io.Writer, value T) error {
	document, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	_, err = w.Write(append(textfmt.EscapeJSONControls(document), '\n'))
	return err
}

func printProblems(command *cobra.Command, problems []loader.Problem) {
	for _, problem := range problems {
		command.PrintErrln(textfmt.Sanitize(problem.String()))
	}
}

// requireRuns returns an error that lists the supported formats if runs is empty.
func requireRuns[Run *run.Run | *history.Summary](runs []Run) error {
	if len(runs) == 0 {
		return newNoRunError()
	}
	return nil
}

func newNoRunError() error { return errors.New("no run found. " + builtin.DescribeFormats()) }

// formatChoices returns values as "a, b or c".
func formatChoices[T ~string](values []T) string {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(value)
	}
	lastIndex := len(names) - 1
	return strings.Join(names[:lastIndex], ", ") + " or " + names[lastIndex]
}
