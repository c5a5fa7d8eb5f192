package relaytest

import (
	"path/filepath"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/relay"
)

func locateAgentsUnder(directory string) []agentdir.Location {
	var locations []agentdir.Location
	for _, cli := range agentdir.All() {
		locations = append(locations, agentdir.Location{CLI: cli, Directory: filepath.Join(directory, cli.ID)})
	}
	return locations
}

// CodexDir returns the directory of Codex in config.
func CodexDir(config relay.Config) string { return findAgentDirectory(config, agentdir.Codex().ID) }

// ClaudeDir returns the directory of Claude Code in config.
func ClaudeDir(config relay.Config) string { return findAgentDirectory(config, agentdir.Claude().ID) }

// FindFixtureDirectory returns the directory of the CLI that wrote a fixture, such as "gemini-cli/0.72.0/simple".
func FindFixtureDirectory(config relay.Config, fixtureName string) string {
	cliID := fixtureName[:strings.IndexAny(fixtureName, "-/")]
	return findAgentDirectory(config, cliID)
}

func findAgentDirectory(config relay.Config, cliID string) string {
	for _, location := range config.AgentLocations {
		if location.CLI.ID == cliID {
			return location.Directory
		}
	}
	panic("config has no location for CLI " + cliID)
}
