// Package commands derives what the shell commands of a run did: which checks they ran, how those ended,
// and which files they wrote. It works on events and bodies, so it is the same for every log format.
// It never executes anything.
package commands

import (
	"cmp"
	"context"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// BodyVisitor receives the body of one event.
type BodyVisitor = func(run.EventID, run.Body) error

// BodySource calls visit with the body of each event that isIncluded accepts. It may also visit other events.
type BodySource func(isIncluded func(run.EventID) bool, visit BodyVisitor) error

// Index holds the summaries of the commands of one run. It is immutable, and stays valid for later builds
// of the run, whose new commands are pending. A nil Index has no summaries and no pending commands.
type Index struct {
	// entries has one element per event of the agent with each ID.
	entries map[string][]entry
	// Err is the error that prevented some bodies from being read, or nil.
	Err error
}

// entry is the summary of one call. Its other fields detect a call that has changed since.
type entry struct {
	summary     *Summary
	inputOffset int64
	outputRef   run.Ref
	outcome     run.Outcome
}

func newEntry(event *run.Event) entry {
	return entry{inputOffset: event.InputRef.Offset, outputRef: event.OutputRef, outcome: event.Outcome}
}

func (e *entry) describes(event *run.Event) bool {
	return e.outcome == event.Outcome && e.outputRef == event.OutputRef && e.inputOffset == event.InputRef.Offset
}

// Read summarizes the commands of r, whose records are in logs. It blocks on storage.
// previous may be nil, or an index from the same loader, whose calls are not read again.
func Read(ctx context.Context, r *run.Run, logs *loader.Loader, previous *Index) *Index {
	source := func(isIncluded func(run.EventID) bool, visit BodyVisitor) error {
		return logs.ForEachStoredEvent(r, isIncluded, func(stored *loader.StoredEvent) error {
			return visit(stored.ID, stored.DecodeBody())
		})
	}
	return ReadFrom(ctx, r, source, previous)
}

// ReadFrom is like [Read] for any source of bodies, such as a redacted copy.
func ReadFrom(ctx context.Context, r *run.Run, source BodySource, previous *Index) *Index {
	index := &Index{entries: make(map[string][]entry, len(r.Agents))}
	if previous == nil {
		previous = &Index{}
	}
	index.Err = previous.Err
	neededIDs := map[run.EventID]bool{}
	for _, agent := range r.Agents {
		index.entries[agent.ID] = updateEntries(ctx, agent, previous.entries[agent.ID], neededIDs)
	}
	if len(neededIDs) == 0 {
		return index
	}
	isNeeded := func(id run.EventID) bool { return neededIDs[id] }
	err := source(isNeeded, func(id run.EventID, body run.Body) error {
		if isNeeded(id) {
			agent, event := r.Event(id)
			index.entries[agent.ID][id.Event].summary = summarize(newCall(r, agent, event, &body))
		}
		timeslice.Yield(ctx)
		return ctx.Err()
	})
	index.Err = cmp.Or(err, index.Err)
	return index
}

// updateEntries returns previous, or a copy with an entry for each new command of agent.
// It adds the commands whose bodies must be read to neededIDs.
func updateEntries(ctx context.Context, agent *run.Agent, previous []entry, neededIDs map[run.EventID]bool) []entry {
	entries := previous
	isCopied := false
	for i := range agent.Events {
		event := &agent.Events[i]
		if !isPending(previous, i, event) {
			continue
		}
		if !isCopied {
			entries = make([]entry, len(agent.Events))
			copy(entries, previous)
			isCopied = true
		}
		entries[i] = newEntry(event)
		if needsBody(event) {
			neededIDs[agent.EventID(i)] = true
		}
		timeslice.Yield(ctx)
	}
	return entries
}

func isPending(entries []entry, eventIndex int, event *run.Event) bool {
	return isFinishedCommand(event) && (eventIndex >= len(entries) || !entries[eventIndex].describes(event))
}

func isFinishedCommand(event *run.Event) bool {
	return event.Action == run.ActionCommand && (event.Outcome == run.OutcomeOK || event.Outcome == run.OutcomeFailed)
}

// needsBody accepts failed calls, and calls whose title is truncated or names a check or a write.
func needsBody(event *run.Event) bool {
	return event.Outcome == run.OutcomeFailed || strings.HasSuffix(event.Title, "…") || mayCheckOrWrite(event.Title)
}

// DescribeError returns a sentence if some commands could not be read, and otherwise "".
func (x *Index) DescribeError() string {
	if x == nil || x.Err == nil {
		return ""
	}
	return "Findings and changed files may be incomplete: " + textfmt.SingleLine(x.Err.Error())
}

// IsPending reports whether the event at eventIndex is a command that finished after the index was built.
func (x *Index) IsPending(agent *run.Agent, eventIndex int) bool {
	event := &agent.Events[eventIndex]
	return x != nil && isFinishedCommand(event) && isPending(x.entries[agent.ID], eventIndex, event)
}

// HasPending reports whether r has a command that finished after the index was built.
func (x *Index) HasPending(r *run.Run) bool {
	for _, agent := range r.Agents {
		entries := x.entries[agent.ID]
		for i := range agent.Events {
			if isPending(entries, i, &agent.Events[i]) {
				return true
			}
		}
	}
	return false
}

// Summary returns the summary of the event at eventIndex, or nil unless it is a command that failed, checked or wrote.
func (x *Index) Summary(agent *run.Agent, eventIndex int) *Summary {
	event := &agent.Events[eventIndex]
	if x == nil || !isFinishedCommand(event) {
		return nil
	}
	entries := x.entries[agent.ID]
	if isPending(entries, eventIndex, event) {
		return nil
	}
	return entries[eventIndex].summary
}
