package loader

import (
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// snapshotThread returns a deep copy of thread. It reuses the slices of previous, an earlier snapshot
// or nil, where they are unchanged. If hasFinalEvents is set, the events are shared instead of copied.
func snapshotThread(thread, previous *run.Thread, hasFinalEvents bool) *run.Thread {
	if previous == nil {
		previous = new(run.Thread)
	}
	snapshot := *thread
	if hasFinalEvents {
		// Clipping keeps a later snapshot from appending to the reader's array.
		snapshot.Events = slices.Clip(thread.Events)
	} else {
		snapshot.Events = snapshotEvents(thread.Events, previous.Events)
	}
	snapshot.Requests = snapshotSlice(thread.Requests, previous.Requests)
	snapshot.Statuses = snapshotSlice(thread.Statuses, previous.Statuses)
	snapshot.InputAgentIDs = snapshotSlice(thread.InputAgentIDs, previous.InputAgentIDs)
	snapshot.Workflows = slices.Clone(thread.Workflows)
	for i := range snapshot.Workflows {
		snapshot.Workflows[i].Phases = slices.Clone(thread.Workflows[i].Phases)
	}
	snapshot.Notes = slices.Clone(thread.Notes)
	for i := range snapshot.Notes {
		snapshot.Notes[i].ReplacedIDs = slices.Clone(thread.Notes[i].ReplacedIDs)
	}
	if thread.ReportedUSD != nil {
		snapshot.ReportedUSD = new(*thread.ReportedUSD)
	}
	return &snapshot
}

// snapshotSlice returns a copy of current. If previous is a prefix of current, it appends to previous,
// which does not affect the elements that earlier runs see.
func snapshotSlice[T comparable](current, previous []T) []T {
	if len(previous) <= len(current) && slices.Equal(current[:len(previous)], previous) {
		return append(previous, current[len(previous):]...)
	}
	return slices.Clone(current)
}

// snapshotEvents is [snapshotSlice] for events, which are not comparable.
func snapshotEvents(current, previous []run.Event) []run.Event {
	commonCount := min(len(current), len(previous))
	unchangedCount := 0
	for unchangedCount < commonCount && areEventsEqual(&current[unchangedCount], &previous[unchangedCount]) {
		unchangedCount++
	}
	events := previous
	if unchangedCount < len(previous) {
		events = append(make([]run.Event, 0, len(current)), previous[:unchangedCount]...)
	}
	events = append(events, current[unchangedCount:]...)
	for i := unchangedCount; i < len(events); i++ {
		events[i].Files = slices.Clone(events[i].Files)
	}
	return events
}

func areEventsEqual(a, b *run.Event) bool {
	return a.Time == b.Time && a.End == b.End &&
		a.InputRef == b.InputRef && a.OutputRef == b.OutputRef &&
		a.Kind == b.Kind && a.Action == b.Action && a.Outcome == b.Outcome &&
		a.ArgumentsHash == b.ArgumentsHash && a.MayFollowRequest == b.MayFollowRequest &&
		a.InputSize == b.InputSize && a.OutputSize == b.OutputSize &&
		a.Title == b.Title && a.Tool == b.Tool && a.CallID == b.CallID &&
		a.Result == b.Result && a.Peer == b.Peer &&
		slices.Equal(a.Files, b.Files)
}
