package scene

import (
	"github.com/agentic-workflow-viewer/awv/app/analysis/handoff"
	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// LinkKind is the relation that an edge represents. It is also the edge's CSS class.
type LinkKind string

// The kinds of edges.
const (
	// LinkSpawn leads from a parent to its child.
	LinkSpawn LinkKind = "spawn"
	// LinkFlow means that the log records the output of one agent as the input of the other.
	LinkFlow LinkKind = "flow"
	// LinkInferred is a data flow that [handoff.InferLinks] found.
	LinkInferred LinkKind = "inferred"
	// LinkMessage leads from the sender of a message to its recipient.
	LinkMessage LinkKind = "message"
)

// Link is a relation between two agents other than parent and child.
type Link struct {
	From, To *run.Agent
	Kind     LinkKind
	// StartTime is the time at which the edge becomes visible.
	StartTime run.Time
}

// AgentPair holds the source and the target of an edge.
type AgentPair = [2]*run.Agent

// Overlay holds the analysis results that are rendered on top of the agent tree.
type Overlay struct {
	Links []Link
	// CriticalAgents is the set of sub-agents on the critical path. Their cards are marked.
	CriticalAgents map[*run.Agent]bool
	// CriticalPairs is the set of consecutive agents on the critical path. An edge between them is highlighted.
	// Siblings that only ran one after the other get none, because an edge means that data flowed.
	CriticalPairs map[AgentPair]bool
}

// NewOverlay returns the overlay for the messages of r, its criticalPath and the inferredLinks of [handoff.InferLinks].
func NewOverlay(r *run.Run, criticalPath []timing.Step, inferredLinks []handoff.Link) Overlay {
	overlay := Overlay{CriticalAgents: map[*run.Agent]bool{}, CriticalPairs: map[AgentPair]bool{}}
	overlay.addLinks(r, LinkInferred, inferredLinks)
	overlay.addLinks(r, LinkMessage, handoff.FindMessageLinks(r))
	for i, step := range criticalPath {
		if step.Agent.Parent != nil {
			overlay.CriticalAgents[step.Agent] = true
		}
		if i > 0 {
			overlay.CriticalPairs[AgentPair{criticalPath[i-1].Agent, step.Agent}] = true
		}
	}
	return overlay
}

// addLinks adds those of links whose agents are both in r.
func (o *Overlay) addLinks(r *run.Run, kind LinkKind, links []handoff.Link) {
	for _, link := range links {
		if source, target := r.Agent(link.From), r.Agent(link.To); source != nil && target != nil {
			o.Links = append(o.Links, Link{From: source, To: target, Kind: kind, StartTime: link.Time})
		}
	}
}
