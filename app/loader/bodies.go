package loader

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// ErrSourceRemoved is the error for an event whose source has been removed.
var ErrSourceRemoved = errors.New("the file is no longer loaded")

// ReadRecord returns the bytes at ref, or nil if ref has no source. It may block on storage.
func (l *Loader) ReadRecord(ref run.Ref) ([]byte, error) {
	if ref.Size == 0 || ref.Source == 0 {
		return nil, nil
	}
	data := make([]byte, ref.Size)
	if err := l.readInto(data, ref); err != nil {
		return nil, err
	}
	return data, nil
}

func (l *Loader) readInto(buffer []byte, ref run.Ref) error {
	s := l.Source(ref.Source)
	if s == nil {
		return ErrSourceRemoved
	}
	if byteCount, err := s.storage.ReadAt(buffer, ref.Offset); byteCount < len(buffer) {
		return fmt.Errorf("reading %s again: %w", s.path, err)
	}
	return nil
}

// ReadBody decodes the body of event. It may block on storage.
func (l *Loader) ReadBody(event *run.Event) (run.Body, error) {
	s := l.Source(event.InputRef.Source)
	if s == nil {
		return run.Body{}, ErrSourceRemoved
	}
	input, inputErr := l.ReadRecord(event.InputRef)
	output, outputErr := l.ReadRecord(event.OutputRef)
	if err := cmp.Or(inputErr, outputErr); err != nil {
		return run.Body{}, err
	}
	return s.format.Decode(event, &format.CachedRecord{Bytes: input}, &format.CachedRecord{Bytes: output}), nil
}

// StoredEvent is an event with its records, which are valid only during the call that receives it.
type StoredEvent struct {
	ID            run.EventID
	Event         run.Event
	Input, Output *format.CachedRecord

	format *format.Format
}

// DecodeBody decodes the event's records.
func (s *StoredEvent) DecodeBody() run.Body { return s.format.Decode(&s.Event, s.Input, s.Output) }

// ForEachBody calls visit with the body of every event of r, each agent's in order. Unlike [Loader.ReadBody],
// it reads storage in large batches. It stops at the first error of a read or of visit.
func (l *Loader) ForEachBody(r *run.Run, visit func(run.EventID, run.Body) error) error {
	includeAll := func(run.EventID) bool { return true }
	return l.ForEachStoredEvent(
		r,
		includeAll,
		func(stored *StoredEvent) error { return visit(stored.ID, stored.DecodeBody()) },
	)
}

// ForEachStoredEvent is like [Loader.ForEachBody], but visits only the events for which isIncluded
// returns true, and does not decode them.
func (l *Loader) ForEachStoredEvent(
	r *run.Run, isIncluded func(run.EventID) bool, visit func(*StoredEvent) error,
) error {
	remainingIDs := slices.DeleteFunc(listInStorageOrder(r), func(id run.EventID) bool { return !isIncluded(id) })
	// The next batch is read while the current one is visited.
	current := newBatch(l)
	defer current.release()
	next := newBatch(l)
	defer next.release()
	remainingIDs = next.startFetch(r, remainingIDs, firstBatchSize)
	for len(next.events) > 0 {
		current, next = next, current
		if err := current.wait(); err != nil {
			return err
		}
		remainingIDs = next.startFetch(r, remainingIDs, batchSize)
		for i := range current.events {
			if err := visit(&current.events[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// listInStorageOrder lists the events of r by source. The events of agents that share a source
// are merged by time, which is the order of their records.
func listInStorageOrder(r *run.Run) []run.EventID {
	var sourceIDs []run.SourceID
	eventsBySource := map[run.SourceID][]run.EventID{}
	for _, agent := range r.Agents {
		if len(agent.Events) == 0 {
			continue
		}
		sourceID := agent.Events[0].InputRef.Source
		eventIDs := eventsBySource[sourceID]
		if eventIDs == nil {
			sourceIDs = append(sourceIDs, sourceID)
		}
		for i := range agent.Events {
			eventIDs = append(eventIDs, agent.EventID(i))
		}
		eventsBySource[sourceID] = eventIDs
	}
	var orderedIDs []run.EventID
	for _, sourceID := range sourceIDs {
		eventIDs := eventsBySource[sourceID]
		hasSeveralAgents := eventIDs[0].Agent != eventIDs[len(eventIDs)-1].Agent
		if hasSeveralAgents {
			r.SortByTime(eventIDs)
		}
		orderedIDs = append(orderedIDs, eventIDs...)
	}
	return orderedIDs
}
