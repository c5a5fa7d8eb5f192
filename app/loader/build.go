package loader

import (
	"context"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// BuildRuns builds the runs of all data read so far, newest first and including internal runs.
// ctx supplies the yield function; its cancellation does not stop the build.
func (l *Loader) BuildRuns(ctx context.Context) []*run.Run { return l.buildRuns(ctx, "") }

// BuildRun returns the run of [Loader.BuildRuns] that has runID, or nil. It skips the other runs where a format can.
func (l *Loader) BuildRun(ctx context.Context, runID string) *run.Run {
	for _, r := range l.buildRuns(ctx, runID) {
		if r.ID == runID {
			return r
		}
	}
	return nil
}

// buildRuns builds at least the run with runID, or all runs if it is "".
func (l *Loader) buildRuns(ctx context.Context, runID string) []*run.Run {
	l.readerMutex.Lock()
	defer l.readerMutex.Unlock()
	timeslice.Yield(ctx)
	sources := l.Sources()
	var threads []*run.Thread
	for _, builder := range l.builders {
		threads = append(threads, builder.buildThreads(ctx, sources, runID)...)
	}
	for _, s := range sources {
		s.correctTimestamps(threads)
	}
	timeslice.Yield(ctx)
	return run.Reduce(ctx, threads, l.config.Price)
}

// ListedRuns builds the runs that are listed to users, without yielding.
func (l *Loader) ListedRuns() []*run.Run { return WithoutInternal(l.BuildRuns(context.Background())) }

// WithoutInternal returns a copy of runs without those that have Internal set.
func WithoutInternal(runs []*run.Run) []*run.Run {
	return slices.DeleteFunc(slices.Clone(runs), func(r *run.Run) bool { return r.Internal })
}

// threadBuilder produces the immutable threads of one format.
type threadBuilder struct {
	format *format.Format
	linker format.Linker
	// snapshots holds the copies of the previous build, so that unchanged slices are not copied again.
	snapshots map[threadKey]*run.Thread
}

// threadKey identifies a thread across builds.
type threadKey struct{ format, sessionID, id string }

// buildThreads links the sources that have the builder's format. Later writes do not change the result.
func (b *threadBuilder) buildThreads(ctx context.Context, sources []*Source, runID string) []*run.Thread {
	var input format.Sources
	isOpen := map[run.SourceID]bool{}
	for _, s := range sources {
		if s.format != b.format {
			continue
		}
		if s.reader == nil {
			input.Sidecars = append(input.Sidecars, s.sidecarFile())
			continue
		}
		input.Readers = append(input.Readers, s.reader)
		if !s.isClosed {
			isOpen[s.id] = true
		}
	}
	var threads []*run.Thread
	switch runLinker, canLinkRun := b.linker.(format.RunLinker); {
	case len(input.Readers) == 0:
	case canLinkRun && runID != "":
		threads = runLinker.LinkRun(ctx, input, runID)
	default:
		threads = b.linker.Link(ctx, input)
	}
	if len(isOpen) == 0 {
		b.snapshots = nil
		return threads
	}
	return b.snapshotThreads(ctx, threads, isOpen)
}

// snapshotThreads returns copies of threads that share no memory that a write to an open source can modify.
func (b *threadBuilder) snapshotThreads(
	ctx context.Context, threads []*run.Thread, isOpen map[run.SourceID]bool,
) []*run.Thread {
	previousSnapshots := b.snapshots
	b.snapshots = make(map[threadKey]*run.Thread, len(threads))
	snapshots := make([]*run.Thread, len(threads))
	for i, thread := range threads {
		timeslice.Yield(ctx)
		key := threadKey{format: thread.Format, sessionID: thread.SessionID, id: thread.ID}
		previous := previousSnapshots[key]
		// Two threads with the same key must not append to the same slice.
		delete(previousSnapshots, key)

		hasFinalEvents := !hasEventFromAny(thread.Events, isOpen)
		snapshots[i] = snapshotThread(thread, previous, hasFinalEvents)
		b.snapshots[key] = snapshots[i]
	}
	return snapshots
}

func hasEventFromAny(events []run.Event, sourceIDs map[run.SourceID]bool) bool {
	var checkedID run.SourceID
	for i := range events {
		id := events[i].InputRef.Source
		if id != checkedID && sourceIDs[id] {
			return true
		}
		checkedID = id
	}
	return false
}
