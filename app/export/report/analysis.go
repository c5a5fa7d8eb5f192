package report

import (
	"context"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// File is a file that a run changed, with the IDs of the agents that edited it.
type File struct {
	Path   string   `json:"path"`
	Agents []string `json:"agents"`
	// IsInferred is set if only shell commands changed the file.
	IsInferred bool `json:"inferred"`
}

// Finding is a problem detected in a run, with the IDs of the affected agents.
type Finding struct {
	Kind     findings.Kind `json:"kind"`
	Severity string        `json:"severity"`
	Message  string        `json:"message"`
	Count    int           `json:"count"`
	Agents   []string      `json:"agents"`
}

func convertFiles(input findings.Input) []File {
	files := []File{}
	for _, file := range input.Files {
		agentIDs := listAgentIDs(file.Agents(input.Run))
		files = append(files, File{Path: file.Path, Agents: agentIDs, IsInferred: file.IsInferred()})
	}
	return files
}

func convertFindings(input findings.Input) []Finding {
	reported := []Finding{}
	for _, finding := range findings.Find(context.Background(), input, run.TimeOf(time.Now())) {
		reported = append(reported, Finding{
			Kind:     finding.Kind,
			Severity: finding.Severity.String(),
			Message:  finding.Message(),
			Count:    finding.Count(),
			Agents:   listAgentIDs(finding.Agents),
		})
	}
	return reported
}

func listAgentIDs(agents []*run.Agent) []string {
	ids := make([]string, len(agents))
	for i, agent := range agents {
		ids[i] = agent.ID
	}
	return ids
}
