package export

import (
	"net/url"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// exclusion removes from a run the parts that Options exclude, and the text that was derived from them.
// It works on unredacted text, before the filter.
type exclusion struct {
	run     *run.Run
	options Options
	// isAgentExcluded is indexed by Agent.Index.
	isAgentExcluded []bool
	copies          copyDetector
	// summaries indexes the one-line fields that a reader may have taken from any record of the log.
	summaries *textIndex[occurrence]
	// changedEvents holds the events whose one-line fields differ from the original's.
	changedEvents map[run.EventID]run.Event
}

// occurrence records which parts of the run contain a fragment of a one-line field.
type occurrence struct{ isInExcluded, isInIncluded bool }

func (e *exclusion) isActive() bool {
	return e.options.NoOutputs || e.options.NoThinking || slices.Contains(e.isAgentExcluded, true)
}

// findExcludedPeer returns the excluded agent that an event spawns, addresses or originates from, or nil.
func (e *exclusion) findExcludedPeer(id run.EventID) *run.Agent {
	if peer := e.run.Peer(id); peer != nil && e.isAgentExcluded[peer.Index] {
		return peer
	}
	return nil
}

// excludesEvent reports whether all the text of an event is excluded.
func (e *exclusion) excludesEvent(id run.EventID) bool {
	agent, event := e.run.Event(id)
	switch {
	case e.isAgentExcluded[agent.Index] || e.findExcludedPeer(id) != nil:
		return true
	case event.Kind == run.KindThinking:
		return e.options.NoThinking
	case event.Kind == run.KindAgentMessage && e.options.NoOutputs:
		// A message whose sender is not an agent is the output of a background task. In a sub-agent, a message without a
		// sender is from the parent.
		return e.run.Peer(id) == nil && (event.Peer != "" || agent.ParentID == "")
	}
	return false
}

// applyToEvent returns an event and its body without excluded text.
func (e *exclusion) applyToEvent(id run.EventID, body run.Body) (run.Event, run.Body) {
	agent, original := e.run.Event(id)
	event := *original
	if e.excludesEvent(id) {
		event.Title = ExcludedPlaceholder
		event.Result = ""
		event.Files = nil
		if e.findExcludedPeer(id) != nil {
			event.Peer = ExcludedPlaceholder // An alias is the name of the agent's task.
		}
		return event, run.Body{Text: ExcludedPlaceholder}
	}

	if role, isGenerated := e.classifyText(id, agent, body); isGenerated {
		if copies := e.copies.findCopies(body.Text, role); len(copies) > 0 {
			event.Title = textfmt.SingleLine(body.Text[:copies[0].start] + ExcludedPlaceholder)
			body.Text = replaceSpans(body.Text, copies)
		} else if len(e.copies.findCopies(event.Title, role)) > 0 {
			event.Title = ExcludedPlaceholder
		}
	}

	outputCopies := e.findExcludedOutput(id, body)
	if len(outputCopies) > 0 {
		event.Result = ""
		hasOutputImages := event.Kind == run.KindCall && len(body.Images) > 0
		if body.Output != "" || hasOutputImages {
			body.Output = replaceSpans(body.Output, outputCopies)
		}
		if hasOutputImages {
			body.Images = nil
		}
	}
	return event, body
}

// classifyText reports whether a program generated an event's text, and its role if so. Text written by the user or by
// an included agent is never modified.
func (e *exclusion) classifyText(id run.EventID, agent *run.Agent, body run.Body) (role textRole, isGenerated bool) {
	switch agent.Events[id.Event].Kind {
	case run.KindTask:
		return roleTemplate, agent.SpawnEventIndex < 0
	case run.KindCompaction:
		return roleTemplate, true
	case run.KindAgentMessage:
		return roleDelivery, e.run.Peer(id) == nil
	case run.KindNotice:
		// The text of a notice with output is the command that the user typed.
		return roleDelivery, body.Output == ""
	case run.KindError:
		// A script repeats its agents' errors. The error of any other agent is its own, even if a sibling had the same
		// error.
		return roleDelivery, len(agent.Children) > 0 && len(agent.Requests) == 0
	default:
		return roleDelivery, false
	}
}

// findExcludedOutput returns the ranges of body.Output to remove. If there are any, the caller also removes the
// event's Result.
func (e *exclusion) findExcludedOutput(id run.EventID, body run.Body) []span {
	_, event := e.run.Event(id)
	wholeOutput := []span{{0, len(body.Output)}}
	if e.options.NoOutputs {
		return wholeOutput
	}
	if event.Action == run.ActionSpawn && e.run.Peer(id) != nil {
		return nil // The output is the included child's own answer.
	}
	role := roleDelivery
	if usesWorkspace(event) {
		role = roleWorkspace
	}
	for _, argument := range []string{event.Title, body.Command, body.Input} {
		if event.Kind == run.KindCall && e.copies.namesExcludedAgent(argument, role) {
			return wholeOutput
		}
	}
	if copies := e.copies.findCopies(body.Output, role); len(copies) > 0 {
		return copies
	}
	if len(e.copies.findCopies(event.Result, role)) > 0 {
		return wholeOutput
	}
	return nil
}

func usesWorkspace(event *run.Event) bool {
	actions := []run.Action{run.ActionCommand, run.ActionRead, run.ActionSearch, run.ActionEdit}
	return slices.Contains(actions, event.Action)
}

// applyToThread returns a copy of the thread of the agent at agentIndex without excluded text.
func (e *exclusion) applyToThread(agentIndex int, original *run.Thread) *run.Thread {
	if !e.isActive() {
		return original
	}
	thread := *original
	thread.Events = slices.Clone(thread.Events)
	for i := range thread.Events {
		event := &thread.Events[i]
		if changedEvent, isChanged := e.changedEvents[e.run.Agents[agentIndex].EventID(i)]; isChanged {
			if event.Kind == run.KindTask && thread.Label == event.Title {
				thread.Label = changedEvent.Title
			}
			*event = changedEvent
		}
		if e.options.NoOutputs {
			event.Result = "" // A live call may have ended since the analysis.
		}
	}
	thread.Statuses = slices.Clone(thread.Statuses)
	thread.Workflows = slices.Clone(thread.Workflows)
	for _, field := range listSummaryFields(&thread) {
		if e.isExcludedSummary(*field) {
			*field = ExcludedPlaceholder
		}
	}
	thread.InputAgentIDs = slices.DeleteFunc(slices.Clone(thread.InputAgentIDs), func(id string) bool {
		predecessor := e.run.Agent(id)
		return predecessor != nil && e.isAgentExcluded[predecessor.Index]
	})
	return &thread
}

// applyToViewState removes the selection of an excluded agent from a URL fragment, because its event index would
// otherwise apply to another agent.
func (e *exclusion) applyToViewState(fragment string) string {
	values, _ := url.ParseQuery(strings.TrimPrefix(fragment, "#")) // Pairs that cannot be parsed are dropped.
	if selected := e.run.Agent(values.Get("agent")); selected != nil && e.isAgentExcluded[selected.Index] {
		values.Del("agent")
		values.Del("event")
	}
	return values.Encode()
}

// listSummaryFields returns the one-line fields of thread whose source the model does not record.
func listSummaryFields(thread *run.Thread) []*string {
	var fields []*string
	for i := range thread.Statuses {
		fields = append(fields, &thread.Statuses[i].Reason)
	}
	for i := range thread.Workflows {
		fields = append(fields, &thread.Workflows[i].Error)
	}
	for i := range thread.Events {
		if event := &thread.Events[i]; hasSummaryTitle(event) {
			fields = append(fields, &event.Title)
		}
	}
	return fields
}

func hasSummaryTitle(event *run.Event) bool {
	return event.Kind == run.KindNotice || event.Kind == run.KindError
}

func (e *exclusion) isExcludedSummary(text string) bool {
	isIncluded := true
	for found := range e.summaries.search(text) {
		if found.value.isInExcluded && !found.value.isInIncluded {
			return true
		}
		isIncluded = isIncluded && found.value.isInIncluded
	}
	return !isIncluded && len(e.copies.findCopies(text, roleDelivery)) > 0
}
