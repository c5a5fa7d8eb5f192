package opencode

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// linker builds one thread per session. It reuses the thread of a session that has not changed.
type linker struct{ cache map[*session]cachedThread }

type cachedThread struct {
	revision int
	thread   *run.Thread
}

func (l *linker) Link(ctx context.Context, sources format.Sources) []*run.Thread {
	threadsByID := map[string]*run.Thread{}
	addCopy := func(thread *run.Thread) {
		if other := threadsByID[thread.ID]; other == nil || compareCopies(thread, other) > 0 {
			threadsByID[thread.ID] = thread
		}
	}
	previousCache := l.cache
	l.cache = map[*session]cachedThread{}
	// The storage directory and streams spread one session over several sources.
	mergedByID := map[string]*session{}
	for _, source := range sources.Readers {
		for _, current := range source.(*reader).sessions {
			timeslice.Yield(ctx)
			if current.info == nil || len(current.messages) == 0 {
				mergedByID[current.id] = appendFragment(mergedByID[current.id], current)
				continue
			}
			cached := previousCache[current]
			if cached.revision != current.revision {
				cached = cachedThread{revision: current.revision, thread: buildThread(ctx, current)}
			}
			l.cache[current] = cached
			addCopy(cached.thread)
		}
	}
	for _, merged := range mergedByID {
		addCopy(buildThread(ctx, merged))
	}

	var threads []*run.Thread
	for _, id := range slices.Sorted(maps.Keys(threadsByID)) {
		// OpenCode creates a session before its first prompt, which may never follow.
		if thread := threadsByID[id]; len(thread.Events) > 0 || thread.ParentID != "" {
			threads = append(threads, thread)
		}
	}
	return threads
}

// appendFragment adds the objects of fragment to merged, which may be nil.
func appendFragment(merged, fragment *session) *session {
	if merged == nil {
		merged = &session{id: fragment.id}
	}
	merged.info = cmp.Or(merged.info, fragment.info)
	merged.messages = append(merged.messages, fragment.messages...)
	merged.parts = append(merged.parts, fragment.parts...)
	return merged
}

// compareCopies orders two copies of one session so that the more recent one is greater.
// It can be the shorter one, because an undo deletes messages.
func compareCopies(a, b *run.Thread) int {
	return cmp.Or(
		cmp.Compare(a.Priority, b.Priority),
		cmp.Compare(findLastTime(a), findLastTime(b)),
		cmp.Compare(len(a.Events), len(b.Events)),
	)
}

func findLastTime(thread *run.Thread) (lastTime run.Time) {
	if len(thread.Events) > 0 {
		last := &thread.Events[len(thread.Events)-1]
		lastTime = max(last.Time, last.End)
	}
	if len(thread.Statuses) > 0 {
		lastTime = max(lastTime, thread.Statuses[len(thread.Statuses)-1].Time)
	}
	return lastTime
}

// resolvedMessage is the last version of a message, with the last versions of its parts in order.
type resolvedMessage struct {
	*message
	parts []*part
}

// resolveMessages returns the messages of s in order. Parts without a message get one, as in a stream.
func resolveMessages(s *session) []resolvedMessage {
	resolved := make([]resolvedMessage, 0, len(s.messages))
	indexByID := make(map[string]int, len(s.messages))
	setMessage := func(current *message) int {
		index, exists := indexByID[current.id]
		if !exists {
			index = len(resolved)
			indexByID[current.id] = index
			resolved = append(resolved, resolvedMessage{})
		}
		resolved[index].message = current
		return index
	}
	for _, current := range s.messages {
		setMessage(current)
	}
	// Later versions come first, so that the stable sort and the compaction retain them.
	for _, current := range slices.Backward(s.parts) {
		index, exists := indexByID[current.messageID]
		if !exists {
			index = setMessage(&message{id: current.messageID, role: roleAssistant, isImplied: true})
		}
		owner := &resolved[index]
		if owner.isImplied && current.event.Time != 0 {
			owner.created = min(cmp.Or(owner.created, run.Forever), current.event.Time)
		}
		owner.parts = append(owner.parts, current)
	}
	for i := range resolved {
		current := &resolved[i]
		slices.SortStableFunc(current.parts, func(a, b *part) int { return cmp.Compare(a.id, b.id) })
		current.parts = slices.CompactFunc(current.parts, func(a, b *part) bool { return a.id == b.id })
		for j := range current.message.parts {
			current.parts = append(current.parts, &current.message.parts[j])
		}
	}
	slices.SortStableFunc(resolved, func(a, b resolvedMessage) int {
		return cmp.Or(cmp.Compare(a.sequence, b.sequence), cmp.Compare(a.created, b.created))
	})
	return resolved
}
