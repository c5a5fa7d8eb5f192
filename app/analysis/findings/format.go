package findings

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

func formatAgentLabel(agent *run.Agent) string {
	return textfmt.Truncate(textfmt.SingleLine(agent.Label), 48)
}

// formatSubject returns the label of the finding's only agent, or the number of its agents.
func (f Finding) formatSubject() string {
	if len(f.Agents) == 1 {
		return formatAgentLabel(f.Agents[0])
	}
	return textfmt.Count(len(f.Agents), "agent")
}

// formatAgentList returns the labels of the finding's first agents, followed by the number of the others.
func (f Finding) formatAgentList() string {
	const maxLabels = 3
	var labels []string
	for _, agent := range f.Agents[:min(len(f.Agents), maxLabels)] {
		labels = append(labels, formatAgentLabel(agent))
	}
	if len(f.Agents) > maxLabels {
		return strings.Join(labels, ", ") + " and " + textfmt.Number(len(f.Agents)-maxLabels) + " more"
	}
	return strings.Join(labels, ", ")
}

// formatSubjectDetail returns the agent list, or "" if formatSubject already names the only agent.
func (f Finding) formatSubjectDetail() string {
	if len(f.Agents) == 1 {
		return ""
	}
	return f.formatAgentList()
}

// formatAgentsOf returns the agent list, or "" if r has only one agent.
func (f Finding) formatAgentsOf(r *run.Run) string {
	if len(r.Agents) == 1 {
		return ""
	}
	return f.formatAgentList()
}

// formatCountSuffix returns a suffix such as " 3 times", or "" for a single occurrence.
func (f Finding) formatCountSuffix() string {
	if f.Count() == 1 {
		return ""
	}
	return " " + textfmt.Count(f.Count(), "time")
}

func describeCall(r *run.Run, event *run.Event) string {
	return strings.TrimSpace(event.Tool + " " + textfmt.Truncate(textfmt.ShortenPaths(event.Title, r.Cwd), 80))
}
