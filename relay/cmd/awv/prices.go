package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/agentic-workflow-viewer/awv/app/export/report"
	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/price/genai"
)

func newPricesCommand(clis []*agentdir.CLI) *cobra.Command {
	var updateLocation string
	command := &cobra.Command{
		Use:   "prices [PATH…]",
		Short: "Print the price table's date and the unpriced models, or update the table",
		Long: "Print the date of the price table and the models that have no price in the given logs, " +
			"by default all sessions of " + agentdir.FormatNames(clis, "and") + ".",
		Example: "  awv prices\n  awv prices --update " + genai.URL,
		Args: func(command *cobra.Command, paths []string) error {
			if command.Flags().Changed("update") && (updateLocation == "" || len(paths) > 0) {
				return errors.New("--update requires one FILE or URL and takes no PATH")
			}
			return nil
		},
		RunE: func(command *cobra.Command, paths []string) error {
			if updateLocation != "" {
				return updatePrices(command.Context(), command.OutOrStdout(), updateLocation)
			}
			return printPriceStatus(command, paths, clis)
		},
	}
	command.Flags().StringVar(&updateLocation, "update", "", "install the pydantic/genai-prices data in `FILE|URL`")
	return command
}

func printPriceStatus(command *cobra.Command, args []string, clis []*agentdir.CLI) error {
	paths, err := resolvePaths(command, args, clis)
	if err != nil && !errors.Is(err, errNoSessions) {
		return err
	}
	loaded, err := loadIndex(command, requestTotals(paths), clis)
	if err != nil {
		return err
	}
	printProblems(command, loaded.Problems())
	_, err = fmt.Fprint(command.OutOrStdout(), report.FormatPriceStatus(loaded.Prices, loaded.Summaries()))
	return err
}
