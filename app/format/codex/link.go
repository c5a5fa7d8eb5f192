package codex

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

func linkThreads(ctx context.Context, sources format.Sources) []*run.Thread {
	var ids []string
	var streamThreads []*thread
	files := map[string][]*thread{}
	titles := titleIndex{}
	for _, reader := range sources.Readers {
		switch typedReader := reader.(type) {
		case *rolloutReader:
			for _, t := range typedReader.threads {
				id := t.ID
				if id == "" {
					id = typedReader.deriveThreadID(t)
				}
				if len(files[id]) == 0 {
					ids = append(ids, id)
				}
				files[id] = append(files[id], t)
			}
		case *streamReader:
			streamThreads = append(streamThreads, typedReader.threads...)
		case titleIndex:
			maps.Copy(titles, typedReader)
		}
	}
	forks := newForkIndex(files)
	threads := make([]*run.Thread, len(ids))
	for i, id := range ids {
		timeslice.Yield(ctx)
		threadFiles := deduplicateFiles(files[id])
		joined := threadFiles[0].snapshot()
		if first := threadFiles[0]; first.isUnmarkedFork(id) {
			forks.removeCopiedHistory(joined, first)
		}
		appendRevertedFiles(joined, threadFiles[1:])
		joined.ID = id
		joined.Title = cmp.Or(titles[id], joined.Title)
		threads[i] = joined
	}
	return append(threads, linkStreams(streamThreads, threads, titles)...)
}

func compareBySize(a, b *thread) int {
	return cmp.Or(
		cmp.Compare(len(a.Events), len(b.Events)),
		cmp.Compare(len(a.Requests), len(b.Requests)),
		cmp.Compare(len(a.Statuses), len(b.Statuses)),
	)
}

// compareByPosition orders the files of one thread. It returns 0 for copies of the same file.
func compareByPosition(a, b *thread) int {
	return cmp.Or(cmp.Compare(a.resumeTime(), b.resumeTime()), cmp.Compare(a.resumeOrdinal, b.resumeOrdinal))
}

// resumeTime returns the start of a file that continues an earlier file, or 0 for a thread's first file.
func (h *fileHeader) resumeTime() run.Time {
	if h.resumeOrdinal == 0 {
		return 0
	}
	return h.startTime
}

// deduplicateFiles sorts the files of one thread and retains the longest copy of each.
func deduplicateFiles(files []*thread) []*thread {
	if len(files) == 1 {
		return files
	}
	files = slices.Clone(files)
	slices.SortStableFunc(files, func(a, b *thread) int { return cmp.Or(compareByPosition(a, b), compareBySize(b, a)) })
	return slices.CompactFunc(files, func(a, b *thread) bool { return compareByPosition(a, b) == 0 })
}

// appendRevertedFiles appends the files in which a thread continued from an earlier point.
// The reverted events stay, because they ran and were billed.
func appendRevertedFiles(joined *run.Thread, laterFiles []*thread) {
	// Clipping makes append copy the slices, which the reader and earlier snapshots share.
	joined.Events = slices.Clip(joined.Events)
	joined.Requests = slices.Clip(joined.Requests)
	joined.Statuses = slices.Clip(joined.Statuses)
	for _, file := range laterFiles {
		joined.Events = append(joined.Events, file.newHeaderNotice("Reverted to an earlier point"))
		joined.Events = append(joined.Events, file.Events...)
		joined.Requests = append(joined.Requests, file.Requests...)
		if len(file.Events) > 0 {
			joined.SetStatus(file.Events[0].Time, run.Running, "")
		}
		for _, change := range file.Statuses {
			joined.SetStatus(change.Time, change.Status, change.Reason)
		}
		joined.Title = cmp.Or(file.Title, joined.Title)
	}
}
