package export

import (
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// newExclusion scans the run for the text that occurs only in the parts that options exclude.
func (d *Draft) newExclusion(options Options, onProgress ProgressFunc) (*exclusion, error) {
	isAgentExcluded, err := resolveExcludedAgents(d.Run, options.ExcludedAgentIDs)
	if err != nil {
		return nil, err
	}
	e := &exclusion{
		run:             d.Run,
		options:         options,
		isAgentExcluded: isAgentExcluded,
		copies:          copyDetector{newTextIndex[provenance]()},
		summaries:       newTextIndex[occurrence](),
		changedEvents:   map[run.EventID]run.Event{},
	}
	if !e.isActive() {
		return e, nil
	}
	for _, agent := range d.Run.Agents {
		if isAgentExcluded[agent.Index] {
			e.copies.addAgent(agent)
			continue
		}
		for _, field := range listSummaryFields(&agent.Thread) {
			e.summaries.add(*field)
		}
	}

	err = d.logs.ForEachStoredEvent(d.Run, e.excludesEvent, func(stored *loader.StoredEvent) error {
		e.indexExcludedEvent(stored.ID, stored.DecodeBody())
		return onProgress(0)
	})
	if err != nil {
		return nil, err
	}
	if !e.copies.index.isEmpty() {
		if err := d.forEachBody(onProgress, e.markIndependentText); err != nil {
			return nil, err
		}
	}
	return e, d.forEachBody(onProgress, e.recordChanges)
}

// indexExcludedEvent adds to e.copies the text of an excluded event that a tool may have delivered elsewhere.
func (e *exclusion) indexExcludedEvent(id run.EventID, body run.Body) {
	agent, event := e.run.Event(id)
	peer := e.findExcludedPeer(id)
	switch {
	case event.Kind == run.KindThinking:
		e.copies.addThinking(body.Text, e.run.EventTime(id))
	case !e.isAgentExcluded[agent.Index]:
		if peer != nil && event.Kind == run.KindAgentMessage {
			e.copies.addMessage(body.Text, peer)
		} else if peer != nil {
			e.copies.addInstruction(body.Text, peer)
		}
	case event.Kind == run.KindTask || event.Kind == run.KindPrompt || event.Kind == run.KindAgentMessage:
		e.copies.addInstruction(body.Text, agent)
	case event.Kind == run.KindAnswer || event.Kind == run.KindError || event.Kind == run.KindCall:
		e.copies.addMessage(body.Text, agent)
		// A structured answer is the input of the agent's last call.
		isCall := func(other run.Event) bool { return other.Kind == run.KindCall }
		if !usesWorkspace(event) && !slices.ContainsFunc(agent.Events[id.Event+1:], isCall) {
			e.copies.addMessage(body.Input, agent)
		}
	}
}

// markIndependentText marks the fragments in e.copies that have a source other than the excluded messages.
func (e *exclusion) markIndependentText(id run.EventID, body run.Body) error {
	agent, event := e.run.Event(id)
	if e.excludesEvent(id) {
		if usesWorkspace(event) {
			e.copies.markWorkspaceText(event.Title + "\n" + joinInputs(body))
			e.copies.markWorkspaceText(body.Output)
		}
		return nil
	}
	if _, isGenerated := e.classifyText(id, agent, body); !isGenerated {
		e.copies.markIncludedText(joinInputs(body), e.run.EventTime(id), true)
	}
	if event.End != 0 && !agent.Untimed && !e.options.NoOutputs {
		e.copies.markIncludedText(body.Output, agent.ResultTime(int(id.Event)), false)
	}
	return nil
}

// recordChanges stores an event's new one-line fields, and marks the summaries that occur in its removed and in its
// remaining text.
func (e *exclusion) recordChanges(id run.EventID, original run.Body) error {
	_, originalEvent := e.run.Event(id)
	event, body := e.applyToEvent(id, original)
	isChanged := event.Title != originalEvent.Title ||
		event.Result != originalEvent.Result ||
		event.Peer != originalEvent.Peer
	if isChanged && !e.isAgentExcluded[id.Agent] {
		e.changedEvents[id] = event
	}

	e.markSummaries(joinInputs(original), joinInputs(body))
	e.markSummaries(original.Output, body.Output)
	e.markSummaries(originalEvent.Result, event.Result)
	if !hasSummaryTitle(&event) {
		e.markSummaries(originalEvent.Title, event.Title)
	}
	return nil
}

func (e *exclusion) markSummaries(original, remaining string) {
	if original != remaining {
		for found := range e.summaries.search(original) {
			found.value.isInExcluded = true
		}
	}
	for found := range e.summaries.search(remaining) {
		found.value.isInIncluded = true
	}
}

// joinInputs returns all the text of body except its output.
func joinInputs(body run.Body) string {
	parts := []string{body.Text, body.Command, body.Input}
	for _, edit := range body.Edits {
		parts = append(parts, edit.Path)
		for _, hunk := range edit.Hunks {
			parts = append(parts, hunk.Lines...)
		}
	}
	return strings.Join(parts, "\n")
}
