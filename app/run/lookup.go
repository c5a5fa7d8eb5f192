package run

import (
	"fmt"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// FindAgent resolves a name that a user typed: an ID, an alias, a label or a prefix of an ID.
// It fails unless exactly one agent matches.
func (r *Run) FindAgent(name string) (*Agent, error) {
	if agent := r.Agent(name); agent != nil {
		return agent, nil
	}
	var labeled, prefixed []*Agent
	for _, agent := range r.Agents {
		if agent.Label == name {
			labeled = append(labeled, agent)
		} else if name != "" && strings.HasPrefix(agent.ID, name) {
			prefixed = append(prefixed, agent)
		}
	}
	matches := labeled
	if len(matches) == 0 {
		matches = prefixed
	}
	switch len(matches) {
	case 0:
		return nil, fmt.Errorf("the run has no agent %q. Its agents are:%s", name, formatAgentList(r.Agents))
	case 1:
		return matches[0], nil
	}
	return nil, fmt.Errorf("%q matches %d agents:%s", name, len(matches), formatAgentList(matches))
}

// formatAgentList returns the ID and label of each agent, each after a newline.
func formatAgentList(agents []*Agent) string {
	const maxListedCount = 20
	var list strings.Builder
	for _, agent := range agents[:min(len(agents), maxListedCount)] {
		list.WriteString("\n  " + textfmt.SingleLine(agent.ID) + "  " + textfmt.SingleLine(agent.Label))
	}
	if len(agents) > maxListedCount {
		list.WriteString("\n  … (awv inspect --json lists them all)")
	}
	return list.String()
}
