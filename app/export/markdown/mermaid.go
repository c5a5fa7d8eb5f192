package markdown

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// writeGraph writes the first maxAgents agents as a Mermaid flowchart, with one subgraph per phase.
func writeGraph(output *strings.Builder, snapshot run.Snapshot) {
	type phaseKey struct{ workflowID, phase string }
	r := snapshot.Run
	agents := r.Agents[:min(len(r.Agents), maxAgents)]
	var groups []phaseKey
	members := map[phaseKey][]*run.Agent{}
	for _, agent := range agents {
		group := phaseKey{workflowID: agent.WorkflowID, phase: agent.Phase}
		if members[group] == nil {
			groups = append(groups, group)
		}
		members[group] = append(members[group], agent)
	}
	output.WriteString("\n### Graph\n\n```mermaid\nflowchart LR\n")
	for i, group := range groups {
		if group.phase != "" {
			fmt.Fprintf(output, "  subgraph p%d[%s]\n    direction LR\n", i, quoteMermaid(textfmt.SingleLine(group.phase)))
		}
		for _, agent := range members[group] {
			writeNode(output, agent, snapshot.State(agent).Status)
		}
		if group.phase != "" {
			output.WriteString("  end\n")
		}
	}
	// As in the page, one edge connects consecutive phases, instead of one edge per agent.
	lastPhaseIndexes := map[string]int{}
	for i, group := range groups {
		if previousIndex, ok := lastPhaseIndexes[group.workflowID]; ok && group.phase != "" {
			fmt.Fprintf(output, "  p%d --> p%d\n", previousIndex, i)
		} else if parent := members[group][0].Parent; parent != nil && group.phase != "" {
			fmt.Fprintf(output, "  a%d --> p%d\n", parent.Index, i)
		}
		if group.phase != "" {
			lastPhaseIndexes[group.workflowID] = i
		}
		for _, agent := range members[group] {
			writeEdges(output, r, agent)
		}
	}
	output.WriteString("  classDef failed stroke:#d1242f,stroke-width:2px\n```\n")
	if len(agents) < len(r.Agents) {
		fmt.Fprintf(output, "\nThe graph shows the first %d of %s.\n", len(agents), textfmt.Count(len(r.Agents), "agent"))
	}
}

func writeNode(output *strings.Builder, agent *run.Agent, status run.Status) {
	name := formatLabel(agent)
	class := ""
	if status != run.Complete {
		name += " (" + string(status) + ")"
	}
	if status == run.Failed {
		class = ":::failed"
	}
	fmt.Fprintf(output, "  a%d[%s]%s\n", agent.Index, quoteMermaid(name), class)
}

// writeEdges writes an edge to agent from each agent whose output it consumed. If there is none, it writes the edge
// from the parent, unless the edge to the agent's phase represents it.
func writeEdges(output *strings.Builder, r *run.Run, agent *run.Agent) {
	const maxInputEdges = 6
	edgeCount := 0
	for _, id := range agent.InputAgentIDs {
		if input := r.Agent(id); input != nil && input.Index < maxAgents && edgeCount < maxInputEdges {
			fmt.Fprintf(output, "  a%d --> a%d\n", input.Index, agent.Index)
			edgeCount++
		}
	}
	if edgeCount > 0 || agent.Parent == nil {
		return
	}
	isParentInPhase := agent.Parent.WorkflowID == agent.WorkflowID && agent.Parent.Phase != ""
	if agent.Phase == "" || isParentInPhase {
		fmt.Fprintf(output, "  a%d --> a%d\n", agent.Parent.Index, agent.Index)
	}
}

// quoteMermaid quotes label and replaces each character that Mermaid could parse as markup with an entity.
func quoteMermaid(label string) string {
	var output strings.Builder
	for _, r := range label {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,-_/()…", r) {
			output.WriteRune(r)
		} else {
			fmt.Fprintf(&output, "#%d;", r)
		}
	}
	return `"` + cmp.Or(output.String(), " ") + `"`
}
