package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/native/userpath"
)

func addAgentDirectoryFlags(command *cobra.Command, clis []*agentdir.CLI) {
	for _, cli := range clis {
		help := fmt.Sprintf("%s's directory (default %s)", cli.Name, cli.DescribeDefaults())
		command.Flags().String(cli.DirectoryFlag(), "", help)
	}
}

// locateAgents returns the location of each CLI in clis. A directory flag of command overrides the environment.
func locateAgents(command *cobra.Command, clis []*agentdir.CLI) ([]agentdir.Location, error) {
	var locations []agentdir.Location
	for _, cli := range clis {
		location, err := locateAgent(command, cli)
		if err != nil {
			return nil, err
		}
		locations = append(locations, location)
	}
	return locations, nil
}

func locateAgent(command *cobra.Command, cli *agentdir.CLI) (agentdir.Location, error) {
	flag := command.Flags().Lookup(cli.DirectoryFlag())
	if flag == nil || flag.Value.String() == "" {
		return cli.Locate()
	}
	directory, err := userpath.Expand(flag.Value.String())
	return agentdir.Location{CLI: cli, Directory: directory}, err
}
