package notes

import (
	"sort"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// identify returns the anchor of event without its ordinal, and without the fields that do not identify it.
func identify(callID string, kind run.Kind, eventTime run.Time) run.Anchor {
	if callID != "" {
		return run.Anchor{CallID: callID}
	}
	return run.Anchor{Kind: kind, Time: eventTime}
}

func identifyEvent(event *run.Event) run.Anchor {
	return identify(event.CallID, event.Kind, event.Time)
}

// newAnchor returns the anchor of the event of agent at eventIndex.
func newAnchor(agent *run.Agent, eventIndex int) run.Anchor {
	event := &agent.Events[eventIndex]
	anchor := run.Anchor{CallID: event.CallID, Kind: event.Kind, Time: event.Time}
	identity := identifyEvent(event)
	for i := range eventIndex {
		if identifyEvent(&agent.Events[i]) == identity {
			anchor.Ordinal++
		}
	}
	return anchor
}

// resolveAnchors returns the event index of each of revisions. agent must have events.
// An anchor whose event no longer exists resolves to the last event before its time, so that no note is lost.
func resolveAnchors(agent *run.Agent, revisions []run.Note) []int {
	candidates := make(map[run.Anchor][]int, len(revisions))
	for _, note := range revisions {
		candidates[identify(note.Anchor.CallID, note.Anchor.Kind, note.Anchor.Time)] = nil
	}
	for i := range agent.Events {
		identity := identifyEvent(&agent.Events[i])
		if indexes, isRequested := candidates[identity]; isRequested {
			candidates[identity] = append(indexes, i)
		}
	}
	eventIndexes := make([]int, len(revisions))
	for i, note := range revisions {
		anchor := note.Anchor
		if indexes := candidates[identify(anchor.CallID, anchor.Kind, anchor.Time)]; len(indexes) > 0 {
			eventIndexes[i] = indexes[min(max(anchor.Ordinal, 0), len(indexes)-1)]
			continue
		}
		earlierCount := sort.Search(len(agent.Events), func(n int) bool { return agent.EventTime(n) > anchor.Time })
		eventIndexes[i] = max(earlierCount-1, 0)
	}
	return eventIndexes
}
