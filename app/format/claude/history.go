package claude

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// historySet holds the keys of the events and requests that have been assigned to an agent.
type historySet map[hashKey]bool

// iterateKeys yields the non-zero keys of all events and requests.
func (c *conversation) iterateKeys(yield func(hashKey) bool) {
	for i := range c.eventIDs {
		if key := c.eventKey(i); key != 0 && !yield(key) {
			return
		}
	}
	for _, key := range c.requestKeys {
		if key != 0 && !yield(key) {
			return
		}
	}
}

func (h historySet) addAgent(source *agent) {
	for key := range source.iterateKeys {
		h[key] = true
	}
	for i := range source.eventIDs {
		if key := source.contentKey(i); key != 0 {
			h[key] = true
		}
	}
}

// clearEventsAndRequests drops the slices without modifying their elements, which another copy may share.
func (c *conversation) clearEventsAndRequests() {
	c.Events = nil
	c.eventIDs = nil
	c.Requests = nil
	c.requestKeys = nil
}

// removeHistory removes the events and requests that are in seen, and reports whether any remain.
func (a *agent) removeHistory(seen historySet) bool {
	unfiltered := a.conversation
	a.clearEventsAndRequests()
	var copyEndTime run.Time
	for i := range unfiltered.Events {
		event := &unfiltered.Events[i]
		if seen[unfiltered.eventKey(i)] || seen[unfiltered.contentKey(i)] {
			copyEndTime = max(copyEndTime, event.Time, event.End)
			continue
		}
		a.Events = append(a.Events, *event)
		a.eventIDs = append(a.eventIDs, unfiltered.eventIDs[i])
	}
	for i, key := range unfiltered.requestKeys {
		if !seen[key] {
			a.Requests = append(a.Requests, unfiltered.Requests[i])
			a.requestKeys = append(a.requestKeys, key)
		}
	}
	if len(a.Events) == 0 {
		return len(a.Requests) > 0
	}
	if copyEndTime == 0 {
		return true
	}
	isCopied := func(started *task) bool { return started.startTime <= copyEndTime }
	a.tasks = slices.DeleteFunc(slices.Clone(a.tasks), isCopied)
	// The last status of the copied history applies until the agent's first own event changes it.
	for len(a.Statuses) > 1 && a.Statuses[1].Time <= a.Events[0].Time {
		a.Statuses = a.Statuses[1:]
	}
	if len(a.Statuses) > 0 && a.Statuses[0].Status == run.Running {
		a.Statuses = a.Statuses[1:]
	}
	// A fork's reported cost includes that of the original.
	a.ReportedUSD = nil
	return true
}

// dropCopiedHistory assigns the records that several files share to the original, and removes agents that become empty.
// A forked session has no reference to its original, so copies are detected by their record ids.
func dropCopiedHistory(ctx context.Context, agents []*agent) []*agent {
	related := findAgentsSharingHistory(ctx, agents)
	sortByOriginality(related, agents)
	seen := historySet{}
	isEmpty := map[*agent]bool{}
	// sessionsByLastEvent indexes each root by the keys of the last event of its last turn.
	sessionsByLastEvent := map[hashKey]*agent{}
	for i, current := range related {
		timeslice.Yield(ctx)
		unfiltered := current.conversation
		if i > 0 {
			hasOwnData := current.removeHistory(seen)
			isEmpty[current] = !hasOwnData
		}
		seen.addAgent(current)
		if !current.isRoot() || isEmpty[current] {
			continue
		}
		original := findCopiedSession(&unfiltered, sessionsByLastEvent)
		if original != nil && current.isSuccessorOf(original, &unfiltered) {
			original.linkSuccessor(current, &unfiltered)
		}
		if lastIndex := current.findLastTurnEvent(); lastIndex >= 0 {
			sessionsByLastEvent[current.eventKey(lastIndex)] = current
			sessionsByLastEvent[current.contentKey(lastIndex)] = current
			delete(sessionsByLastEvent, 0)
		}
	}
	return slices.DeleteFunc(agents, func(candidate *agent) bool { return isEmpty[candidate] })
}

// findCopiedSession returns the latest session in sessionsByLastEvent whose last event conv contains, or nil.
func findCopiedSession(conv *conversation, sessionsByLastEvent map[hashKey]*agent) *agent {
	for i := range slices.Backward(conv.Events) {
		original := cmp.Or(sessionsByLastEvent[conv.eventKey(i)], sessionsByLastEvent[conv.contentKey(i)])
		if original != nil {
			return original
		}
	}
	return nil
}

// sortByOriginality sorts related so that originals precede their copies.
// Copies of a sub-agent are ordered like their roots, which are looked up in allAgents.
func sortByOriginality(related, allAgents []*agent) {
	roots := map[string]*agent{}
	for _, candidate := range allAgents {
		if candidate.isRoot() {
			roots[candidate.ID] = candidate
		}
	}
	slices.SortFunc(related, func(a, b *agent) int {
		return cmp.Or(
			cmp.Compare(a.ownershipPriority(), b.ownershipPriority()),
			compareOriginality(cmp.Or(roots[a.SessionID], a), cmp.Or(roots[b.SessionID], b)),
			compareOriginality(a, b),
		)
	})
}

func compareOriginality(a, b *agent) int {
	return cmp.Or(
		cmp.Compare(a.ownershipPriority(), b.ownershipPriority()),
		cmp.Compare(a.firstTime, b.firstTime),
		compareFlags(a.isBackground, b.isBackground),
		cmp.Compare(a.latestTime, b.latestTime),
		cmp.Compare(a.ID, b.ID),
		cmp.Compare(a.SessionID, b.SessionID),
	)
}

// ownershipPriority is lowest for the agents that are most likely to be the original of shared records.
func (a *agent) ownershipPriority() int {
	switch {
	case a.isMirror:
		return 3
	case !a.isRoot():
		return 2
	case a.isCopy:
		return 1
	}
	return 0
}

// findAgentsSharingHistory returns both agents of each pair in which one contains the other's first event or request.
// Indexing only the first keys makes the map's size proportional to the number of agents.
func findAgentsSharingHistory(ctx context.Context, agents []*agent) []*agent {
	if len(agents) < 2 {
		return nil
	}
	byFirstKey := make(map[hashKey]*agent, 2*len(agents))
	for _, current := range agents {
		if len(current.Events) > 0 {
			byFirstKey[current.eventKey(0)] = current
		}
		if len(current.Requests) > 0 {
			byFirstKey[current.requestKeys[0]] = current
		}
	}
	related := map[*agent]bool{}
	for _, current := range agents {
		timeslice.Yield(ctx)
		for key := range current.iterateKeys {
			if other := byFirstKey[key]; other != nil && other != current {
				related[current] = true
				related[other] = true
			}
		}
	}
	return slices.Collect(maps.Keys(related))
}
