package hooklog

import (
	"cmp"
	"context"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// linker caches the last builder, so that the next call of Link processes only new entries.
type linker struct{ builder *sessionBuilder }

// Link implements [format.Linker]. Later calls do not modify the returned threads, even if a source grows.
func (l *linker) Link(ctx context.Context, sources format.Sources) []*run.Thread {
	l.updateBuilder(ctx, sources)
	var threads []*run.Thread
	for _, current := range l.builder.sessions {
		threads = current.appendThreads(threads)
	}
	return threads
}

// LinkRun implements [format.RunLinker].
func (l *linker) LinkRun(ctx context.Context, sources format.Sources, runID string) []*run.Thread {
	l.updateBuilder(ctx, sources)
	if found := l.builder.sessionsByID[runID]; found != nil {
		return found.appendThreads(nil)
	}
	return nil
}

func (l *linker) updateBuilder(ctx context.Context, sources format.Sources) {
	readers := deduplicateReaders(sources.Readers)
	if l.builder == nil || !l.builder.applyNewEntries(ctx, readers) {
		l.builder = newSessionBuilder(readers)
		l.builder.applyNewEntries(ctx, readers)
	}
}

// deduplicateReaders omits each source that is empty, equal to another source, or a prefix of one.
func deduplicateReaders(formatReaders []format.Reader) []*reader {
	var distinct []*reader
	indexesByFirstDigest := map[uint64][]int{}
	for _, formatReader := range formatReaders {
		candidate := formatReader.(*reader)
		if len(candidate.entries) == 0 {
			continue
		}
		firstDigest := candidate.entries[0].digest
		indexes := indexesByFirstDigest[firstDigest]
		position := slices.IndexFunc(indexes, func(index int) bool { return haveEqualPrefix(candidate, distinct[index]) })
		if position < 0 {
			indexesByFirstDigest[firstDigest] = append(indexes, len(distinct))
			distinct = append(distinct, candidate)
		} else if index := indexes[position]; len(candidate.entries) > len(distinct[index].entries) {
			distinct[index] = candidate
		}
	}
	return distinct
}

// haveEqualPrefix reports whether the entries of the shorter reader are a prefix of the other's.
func haveEqualPrefix(first, second *reader) bool {
	lastIndex := min(len(first.entries), len(second.entries)) - 1
	return first.entries[lastIndex].digest == second.entries[lastIndex].digest
}

// sessionBuilder applies the entries of several sources to sessions, in the order in which they were written.
// It works incrementally as long as new entries sort after the applied ones.
type sessionBuilder struct {
	router
	cursors     []cursor
	lastApplied orderedEntry
	// hasCallHooks is false if no log has a PreToolUse. Each result then also creates its call.
	hasCallHooks bool

	sessions     []*session
	sessionsByID map[string]*session
	// onRoute, if set, is called with each entry that is not a duplicate.
	onRoute func(routed *entry, sessionID string)
}

// cursor is the builder's position in one source.
type cursor struct {
	reader        *reader
	hasTimestamps bool
	appliedCount  int
}

// orderedEntry is an entry with its sort key across all sources.
type orderedEntry struct {
	entry       *entry
	sortTime    run.Time
	sourceIndex int
}

func compareEntries(a, b orderedEntry) int {
	return cmp.Or(cmp.Compare(a.sortTime, b.sortTime), cmp.Compare(a.sourceIndex, b.sourceIndex))
}

func newSessionBuilder(readers []*reader) *sessionBuilder {
	builder := &sessionBuilder{sessionsByID: map[string]*session{}, hasCallHooks: containsCallHooks(readers)}
	for _, source := range readers {
		builder.cursors = append(builder.cursors, cursor{reader: source, hasTimestamps: source.hasTimestamps})
	}
	return builder
}

func containsCallHooks(readers []*reader) bool {
	return slices.ContainsFunc(readers, func(source *reader) bool { return source.hasCallHooks })
}

// applyNewEntries applies the entries that were read since the last call.
// It returns false if they invalidate the applied ones. The builder must then be discarded.
func (b *sessionBuilder) applyNewEntries(ctx context.Context, readers []*reader) bool {
	hasSameSources := slices.EqualFunc(b.cursors, readers, func(position cursor, source *reader) bool {
		return position.reader == source && position.hasTimestamps == source.hasTimestamps
	})
	if !hasSameSources || b.hasCallHooks != containsCallHooks(readers) {
		return false
	}
	newEntries := b.advanceCursors()
	if len(newEntries) > 0 && compareEntries(newEntries[0], b.lastApplied) < 0 {
		return false
	}
	for _, next := range newEntries {
		timeslice.Yield(ctx)
		b.applyEntry(next.entry, next.sourceIndex)
		b.lastApplied = next
	}
	return true
}

// advanceCursors moves each cursor to the end of its source and returns the entries that it passed, sorted.
func (b *sessionBuilder) advanceCursors() []orderedEntry {
	var newEntries []orderedEntry
	for sourceIndex := range b.cursors {
		position := &b.cursors[sourceIndex]
		unapplied := position.reader.entries[position.appliedCount:]
		newEntries = slices.Grow(newEntries, len(unapplied))
		for _, next := range unapplied {
			ordered := orderedEntry{entry: next, sortTime: next.writeTime, sourceIndex: sourceIndex}
			if !position.hasTimestamps {
				ordered.sortTime = run.Forever
			}
			newEntries = append(newEntries, ordered)
		}
		position.appliedCount += len(unapplied)
	}
	if len(b.cursors) > 1 {
		slices.SortStableFunc(newEntries, compareEntries)
	}
	return newEntries
}

func (b *sessionBuilder) applyEntry(entry *entry, sourceIndex int) {
	sessionID, isNew := b.routeEntry(entry, sourceIndex)
	if !isNew {
		return
	}
	if b.onRoute != nil {
		b.onRoute(entry, sessionID)
	}
	hasTimestamps := b.cursors[sourceIndex].hasTimestamps
	target := b.sessionsByID[sessionID]
	if target == nil {
		target = newSession(sessionID, !hasTimestamps, b.hasCallHooks)
		b.sessions = append(b.sessions, target)
		b.sessionsByID[sessionID] = target
	}
	// Hook payloads without timestamps duplicate a session that a journal or capture has already provided.
	if hasTimestamps || !entry.isHook || target.root.Untimed {
		target.applyEntry(entry)
	}
}
