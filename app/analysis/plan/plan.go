// Package plan reconstructs the checklists that agents maintain with their todo, task and plan tools.
package plan

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// Item is a step of a checklist.
type Item struct {
	run.PlanItem
	// AgentID and EventIndex identify the call that last changed the step.
	AgentID    string
	EventIndex int
}

// Checklist is an agent's plan at one time.
type Checklist []Item

// CompletedCount returns the number of completed steps.
func (c Checklist) CompletedCount() int {
	count := 0
	for _, item := range c {
		if item.Status == run.PlanCompleted {
			count++
		}
	}
	return count
}

// FindCurrentStep returns the first step in progress or else the first pending one, or false if all are completed.
func (c Checklist) FindCurrentStep() (Item, bool) {
	for _, status := range []run.PlanStatus{run.PlanInProgress, run.PlanPending} {
		if index := slices.IndexFunc(c, func(item Item) bool { return item.Status == status }); index >= 0 {
			return c[index], true
		}
	}
	return Item{}, false
}

// History holds the updates of every checklist of a run. It stays valid for later builds of the run.
// The zero value has no checklists.
type History struct {
	updatesByAgentID map[string][]update
}

type update struct {
	*run.PlanUpdate
	time       run.Time
	agentID    string
	eventIndex int
}

// IsUpdate reports whether event changes a checklist.
func IsUpdate(event *run.Event) bool {
	return event.Action == run.ActionPlan && (event.Outcome == run.OutcomeOK || event.Outcome == run.OutcomePending)
}

// Load reads the plan calls of r from logs, so it may block on storage.
func Load(ctx context.Context, logs *loader.Loader, r *run.Run) (History, error) {
	updates := map[run.EventID]*run.PlanUpdate{}
	isSelected := func(id run.EventID) bool {
		_, event := r.Event(id)
		return IsUpdate(event)
	}
	err := logs.ForEachStoredEvent(r, isSelected, func(stored *loader.StoredEvent) error {
		if decoded := stored.DecodeBody().Plan; decoded != nil {
			updates[stored.ID] = decoded
		}
		timeslice.Yield(ctx)
		return ctx.Err()
	})
	return NewHistory(r, updates), err
}

// NewHistory returns the history of updates, which maps plan calls of r to the plans in their bodies.
func NewHistory(r *run.Run, updates map[run.EventID]*run.PlanUpdate) History {
	ids := make([]run.EventID, 0, len(updates))
	for id := range updates {
		ids = append(ids, id)
	}
	r.SortByTime(ids)
	history := History{updatesByAgentID: map[string][]update{}}
	owners := itemOwners{}
	for _, id := range ids {
		agent := r.Agents[id.Agent]
		ownerID := owners.resolveOwner(agent, updates[id]).ID
		history.updatesByAgentID[ownerID] = append(history.updatesByAgentID[ownerID],
			update{PlanUpdate: updates[id], time: r.EventTime(id), agentID: agent.ID, eventIndex: int(id.Event)})
	}
	return history
}

// itemOwners is the set of the item IDs on each agent's checklist.
type itemOwners map[ownedItem]bool

type ownedItem struct {
	agent  *run.Agent
	itemID string
}

// resolveOwner returns the agent whose checklist planUpdate changes. A sub-agent may update its ancestors' items.
func (o itemOwners) resolveOwner(agent *run.Agent, planUpdate *run.PlanUpdate) *run.Agent {
	if planUpdate.IsPartial && len(planUpdate.Items) == 1 && planUpdate.Items[0].ID != "" {
		for candidate := agent; candidate != nil; candidate = candidate.Parent {
			if o[ownedItem{candidate, planUpdate.Items[0].ID}] {
				return candidate
			}
		}
	}
	for _, item := range planUpdate.Items {
		o[ownedItem{agent, item.ID}] = true
	}
	return agent
}

// UpdateCountAt returns the number of updates of an agent's checklist up to t. Equal counts give equal checklists.
func (h History) UpdateCountAt(agentID string, t run.Time) int {
	updates := h.updatesByAgentID[agentID]
	return sort.Search(len(updates), func(i int) bool { return updates[i].time > t })
}

// ChecklistAt returns the checklist of an agent at t. It is empty if the agent has none.
func (h History) ChecklistAt(agentID string, t run.Time) Checklist {
	updates := h.updatesByAgentID[agentID][:h.UpdateCountAt(agentID, t)]
	firstIndex := max(len(updates)-1, 0)
	for firstIndex > 0 && updates[firstIndex].IsPartial {
		firstIndex--
	}
	var checklist Checklist
	indexByID := map[string]int{}
	for _, change := range updates[firstIndex:] {
		for _, changed := range change.Items {
			index, isKnown := indexByID[changed.ID]
			if !isKnown || changed.ID == "" {
				index = len(checklist)
				indexByID[changed.ID] = index
				checklist = append(checklist, Item{})
			}
			checklist[index] = checklist[index].withChange(changed, change)
		}
	}
	return slices.DeleteFunc(checklist, func(item Item) bool { return item.Status == run.PlanRemoved })
}

func (item Item) withChange(changed run.PlanItem, change update) Item {
	item.ID = changed.ID
	// The log lacks the text of a task that an earlier session created.
	item.Text = cmp.Or(changed.Text, item.Text, "Task "+changed.ID)
	item.Status = cmp.Or(changed.Status, item.Status, run.PlanPending)
	item.AgentID = change.agentID
	item.EventIndex = change.eventIndex
	return item
}
