// Package handoff finds the links between agents other than parent-child links: the messages that
// they exchange, and the results that a workflow passes from one agent to another.
//
// A workflow's log does not record which result went into which prompt, so that link is inferred.
// A prompt quotes a result if it contains word n-grams that occur in the result of exactly one
// earlier agent, and not in that agent's own prompt.
package handoff

import (
	"cmp"
	"context"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// Link is a directed edge between two agents.
type Link struct {
	// From and To are agent IDs.
	From, To string
	// Time is the time of the link's first occurrence.
	Time run.Time
}

// FindMessageLinks returns one link per sender and recipient of messages, except between parent and child.
func FindMessageLinks(r *run.Run) []Link {
	var links []Link
	seen := map[[2]*run.Agent]bool{}
	for _, agent := range r.Agents {
		for i := range agent.Events {
			event := &agent.Events[i]
			isOutgoing := event.Action == run.ActionMessage && event.Outcome != run.OutcomeFailed
			if !isOutgoing && event.Kind != run.KindAgentMessage {
				continue
			}
			peer := r.Peer(agent.EventID(i))
			if peer == nil || peer == agent || peer == agent.Parent || peer.Parent == agent {
				continue
			}
			endpoints := [2]*run.Agent{peer, agent}
			if isOutgoing {
				endpoints = [2]*run.Agent{agent, peer}
			}
			if !seen[endpoints] {
				seen[endpoints] = true
				links = append(links, Link{From: endpoints[0].ID, To: endpoints[1].ID, Time: agent.EventTime(i)})
			}
		}
	}
	return links
}

// InferLinks returns the hand-offs between the agents of the workflows in r.
// It reads event bodies from logs, so it may block on storage.
func InferLinks(ctx context.Context, logs *loader.Loader, r *run.Run) ([]Link, error) {
	isPrompt := map[run.EventID]bool{}
	isResult := map[run.EventID]bool{}
	for _, agent := range r.Agents {
		promptIndex, resultIndex := findPromptAndResult(agent)
		if agent.WorkflowID == "" || promptIndex < 0 {
			continue
		}
		isPrompt[agent.EventID(promptIndex)] = true
		if resultIndex >= 0 {
			isResult[agent.EventID(resultIndex)] = true
		}
	}
	if len(isPrompt) == 0 {
		return nil, nil
	}
	index := newNgramIndex()
	isSelected := func(id run.EventID) bool { return isPrompt[id] || isResult[id] }
	err := logs.ForEachStoredEvent(r, isSelected, func(stored *loader.StoredEvent) error {
		agent := r.Agents[stored.ID.Agent]
		body := stored.DecodeBody()
		if isPrompt[stored.ID] {
			index.addPrompt(agent, body.Text)
		} else {
			index.addResult(agent, cmp.Or(body.Text, body.Input))
		}
		timeslice.Yield(ctx)
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	var links []Link
	for _, agent := range r.Agents {
		links = append(links, index.findLinksTo(agent)...)
	}
	return links, nil
}

// findPromptAndResult returns the event indexes of the agent's prompt and result, or -1 for one that is absent.
// The result is the last answer or, if the workflow requested structured output, the input of the last call.
func findPromptAndResult(agent *run.Agent) (promptIndex, resultIndex int) {
	promptIndex = slices.IndexFunc(agent.Events, func(event run.Event) bool {
		return event.Kind == run.KindTask || event.Kind == run.KindPrompt
	})
	if agent.Status() != run.Complete {
		return promptIndex, -1
	}
	for i := len(agent.Events) - 1; i > promptIndex; i-- {
		event := &agent.Events[i]
		if event.Kind == run.KindAnswer || event.Kind == run.KindCall && event.Action == run.ActionOther {
			return promptIndex, i
		}
	}
	return promptIndex, -1
}
