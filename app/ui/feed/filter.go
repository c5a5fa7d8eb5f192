package feed

import (
	"cmp"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
)

// The values of the categories that match every event, and every failure.
const (
	allCategories    = "all"
	failuresCategory = "failures"
)

// category is one option of the filter by kind of event.
type category struct {
	option  widget.Option
	matches func(*run.Event) bool
}

func newCategory(value, label string, matches func(*run.Event) bool) category {
	return category{widget.Option{Value: value, Label: label}, matches}
}

func matchKinds(kinds ...run.Kind) func(*run.Event) bool {
	return func(event *run.Event) bool { return slices.Contains(kinds, event.Kind) }
}

func matchActions(actions ...run.Action) func(*run.Event) bool {
	return func(event *run.Event) bool { return slices.Contains(actions, event.Action) }
}

func isMessage(event *run.Event) bool {
	return event.Kind == run.KindAgentMessage || event.Action == run.ActionMessage
}

func listCategories() []category {
	return []category{
		newCategory(allCategories, "All events", func(*run.Event) bool { return true }),
		newCategory(failuresCategory, "Failures", (*run.Event).HasFailed),
		newCategory("prompts", "Prompts", matchKinds(run.KindPrompt, run.KindTask)),
		newCategory("answers", "Answers", matchKinds(run.KindAnswer)),
		newCategory("thinking", "Thinking", matchKinds(run.KindThinking)),
		newCategory("calls", "Tool calls", matchKinds(run.KindCall)),
		newCategory("commands", "Commands", matchActions(run.ActionCommand)),
		newCategory("edits", "Edits", matchActions(run.ActionEdit)),
		newCategory("reads", "Reads and searches", matchActions(run.ActionRead, run.ActionSearch)),
		newCategory("spawns", "Spawns and waits", matchActions(run.ActionSpawn, run.ActionWait)),
		newCategory("messages", "Messages", isMessage),
		newCategory("notices", "Compactions and notices", matchKinds(run.KindCompaction, run.KindNotice)),
	}
}

// filter selects events of a run.
type filter struct {
	run *run.Run
	// agentID may be [widget.NoFilter].
	agentID  string
	category string
}

// eventTime returns the time from which the event id is listed. A call is a failure only from its result.
func (f filter) eventTime(id run.EventID) run.Time {
	if f.category == failuresCategory {
		return f.run.Agents[id.Agent].ResultTime(int(id.Event))
	}
	return f.run.EventTime(id)
}

// selectEvents returns the matching events, sorted by [filter.eventTime].
func (f filter) selectEvents() []run.EventID {
	matchesAllAgents := f.agentID == widget.NoFilter
	if matchesAllAgents && f.category == allCategories {
		return f.run.EventsByTime()
	}
	categories := listCategories()
	selected := categories[slices.IndexFunc(categories, func(c category) bool { return c.option.Value == f.category })]
	var eventIDs []run.EventID
	for _, id := range f.run.EventsByTime() {
		agent, event := f.run.Event(id)
		if (matchesAllAgents || agent.ID == f.agentID) && selected.matches(event) {
			eventIDs = append(eventIDs, id)
		}
	}
	slices.SortStableFunc(eventIDs, func(a, b run.EventID) int { return cmp.Compare(f.eventTime(a), f.eventTime(b)) })
	return eventIDs
}
