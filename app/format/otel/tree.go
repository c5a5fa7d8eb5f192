package otel

import (
	"cmp"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// agent is a span that owns requests and calls.
type agent struct {
	id string
	// span is an agent span or, for requests outside any agent, the topmost span. It is nil if it has not arrived.
	span *span
	// members are the agent's steps, requests and calls, ordered by their start.
	members []*span
	parent  *agent
	// spawnSpan is the parent's call that started the agent, and workflow the workflow that did. Both may be nil.
	spawnSpan, workflow *span
	// enclosing is the agent that stands for the spans above an agent span, even if it has no members.
	enclosing *agent
	thread    *run.Thread
}

// position describes the ancestors of a span's children, up to the nearest agent.
type position struct {
	owner *agent
	// call and workflow are the nearest such spans, or nil.
	call, workflow *span
	// isInRequest is set below a request with tokens, where another instrumentation may record it again.
	isInRequest bool
}

// node is a span ID with what is known about it.
type node struct {
	id string
	// span is nil if it has not arrived.
	span *span
	// position applies to the children. Its owner is nil until it has been resolved.
	position  position
	isVisited bool
}

// spanTree assigns the spans of one trace to agents.
type spanTree struct {
	nodesByID map[string]*node
	agents    []*agent
}

// findAgents returns the agents of one trace, with their parents. It uses the last copy of a span that was sent twice.
func findAgents(received []*span) []*agent {
	tree := spanTree{nodesByID: make(map[string]*node, len(received))}
	nodes := make([]*node, 0, len(received))
	for _, s := range received {
		current := tree.getOrAddNode(s.id)
		if current.span == nil {
			nodes = append(nodes, current)
		}
		current.span = s
	}
	for _, current := range nodes {
		s := current.span
		switch {
		case s.kind == spanAgent:
			tree.resolvePosition(current)
		case s.kind == spanOther || s.kind == spanWorkflow:
		case s.parentID == "" || s.hasRemoteParent && tree.getOrAddNode(s.parentID).span == nil:
			owner := tree.resolvePosition(current).owner
			owner.members = append(owner.members, s)
		default:
			above := tree.resolvePosition(tree.getOrAddNode(s.parentID))
			if s.kind != spanRequest || !above.isInRequest {
				above.owner.members = append(above.owner.members, s)
			}
		}
	}
	for _, current := range tree.agents {
		slices.SortStableFunc(current.members, func(a, b *span) int { return cmp.Compare(a.start, b.start) })
	}
	return linkAgents(tree.agents)
}

func (t *spanTree) getOrAddNode(spanID string) *node {
	found := t.nodesByID[spanID]
	if found == nil {
		found = &node{id: spanID}
		t.nodesByID[spanID] = found
	}
	return found
}

// resolvePosition returns the position of the children of start.
func (t *spanTree) resolvePosition(start *node) position {
	// The loop replaces recursion, because a damaged trace can have a very long chain or a cycle.
	chain := make([]*node, 0, 4)
	top := start
	for !top.isVisited && top.span != nil {
		top.isVisited = true
		chain = append(chain, top)
		if top.span.parentID == "" {
			break
		}
		parent := t.getOrAddNode(top.span.parentID)
		if top.span.hasRemoteParent && parent.span == nil {
			break
		}
		top = parent
	}
	if top.position.owner == nil {
		top.position.owner = &agent{id: top.id, span: top.span}
		t.agents = append(t.agents, top.position.owner)
	}
	current := top.position
	for _, link := range slices.Backward(chain) {
		current = t.enterSpan(current, link.span)
		link.position = current
	}
	return current
}

func (t *spanTree) enterSpan(above position, s *span) position {
	switch s.kind {
	case spanAgent:
		added := &agent{id: s.id, span: s, enclosing: above.owner, spawnSpan: above.call, workflow: above.workflow}
		t.agents = append(t.agents, added)
		return position{owner: added}
	case spanWorkflow:
		above.workflow = s
	case spanTool:
		above.call = s
		above.isInRequest = false
	case spanRequest:
		above.isInRequest = above.isInRequest || s.tokens != run.Tokens{}
	default:
	}
	return above
}

// isInferred reports whether a has no agent span.
func (a *agent) isInferred() bool { return a.enclosing == nil }

// linkAgents removes the inferred agents that own nothing, and sets the parents of the others.
func linkAgents(agents []*agent) []*agent {
	isEmpty := func(a *agent) bool { return a.isInferred() && len(a.members) == 0 }
	agents = mergeOpenSteps(slices.DeleteFunc(agents, isEmpty))
	for _, current := range agents {
		if !current.isInferred() && !isEmpty(current.enclosing) {
			current.parent = current.enclosing
		}
	}
	linkOrphans(agents)
	return agents
}
