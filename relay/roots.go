package relay

import (
	"path/filepath"

	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/relay/catalog"
)

// CatalogConfig returns the configuration of the catalog that indexes the relay's roots.
func (c Config) CatalogConfig() catalog.Config {
	return catalog.Config{
		ListRoots:       c.listRoots,
		DataDir:         c.DataDir,
		AgentLocations:  c.AgentLocations,
		SidecarSuffixes: c.listSidecarSuffixes(),
	}
}

// listRoots returns the paths that may hold the logs of agent CLIs, hooks and builder runs.
func (c Config) listRoots() []string {
	roots, _ := c.DataDir.ListCaptures() // An unreadable capture registry does not invalidate the other roots.
	for _, location := range c.AgentLocations {
		roots = append(roots, location.ListLogDirectories()...)
		roots = append(roots, location.ListIndexFiles()...)
	}
	return append(roots, c.DataDir.LogsDirectory(), filepath.Join(c.WorkDir, datadir.ProjectLogsDirectory), c.RunsDir)
}

func (c Config) listSidecarSuffixes() []string {
	var suffixes []string
	for _, location := range c.AgentLocations {
		if location.CLI.SidecarSuffix != "" {
			suffixes = append(suffixes, location.CLI.SidecarSuffix)
		}
	}
	return suffixes
}
