package codex

import (
	"cmp"
	"slices"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// maxCopyGap is the maximum interval between two requests that Codex copies into a fork. A real response takes longer.
const maxCopyGap = 500 * time.Millisecond

// forkIndex finds the history that was copied into forks whose files do not mark where the copy ends.
type forkIndex struct {
	files map[string][]*thread
	// families groups such forks by their oldest known ancestor, oldest fork first.
	families map[string][]*thread
}

func newForkIndex(files map[string][]*thread) forkIndex {
	index := forkIndex{files: files, families: map[string][]*thread{}}
	for id, threadFiles := range files {
		if file := deduplicateFiles(threadFiles)[0]; file.isUnmarkedFork(id) {
			ancestorID := file.findOldestAncestorID()
			index.families[ancestorID] = append(index.families[ancestorID], file)
		}
	}
	for _, family := range index.families {
		slices.SortFunc(family, compareByAge)
	}
	return index
}

func compareByAge(a, b *thread) int {
	return cmp.Or(cmp.Compare(a.startTime, b.startTime), cmp.Compare(a.ID, b.ID))
}

func (t *thread) isUnmarkedFork(id string) bool {
	return t.history == unknownHistory && t.forkedFromID != id
}

func (t *thread) findOldestAncestorID() string {
	if len(t.ancestorIDs) == 0 {
		return t.forkedFromID
	}
	return t.ancestorIDs[len(t.ancestorIDs)-1]
}

// prefixLength is the size of the history that two threads share.
type prefixLength struct{ eventCount, requestCount int }

func (p prefixLength) max(other prefixLength) prefixLength {
	return prefixLength{
		eventCount:   max(p.eventCount, other.eventCount),
		requestCount: max(p.requestCount, other.requestCount),
	}
}

// removeCopiedHistory removes from fork, a snapshot of file, the prefix that it shares with an ancestor or with an
// older fork of the same family.
func (x forkIndex) removeCopiedHistory(fork *run.Thread, file *thread) {
	var copied prefixLength
	for _, id := range append([]string{file.forkedFromID}, file.ancestorIDs...) {
		if ancestorFiles := x.files[id]; len(ancestorFiles) > 0 {
			copied = copied.max(measureSharedPrefix(fork, &slices.MaxFunc(ancestorFiles, compareBySize).Thread))
		}
	}
	isParentLoaded := len(x.files[file.forkedFromID]) > 0
	if !isParentLoaded {
		family := x.families[file.findOldestAncestorID()]
		position, _ := slices.BinarySearchFunc(family, file, compareByAge)
		candidate := limitToCopy(file)
		for _, older := range family[max(position-maxSearchLength, 0):position] {
			copied = copied.max(measureSharedPrefix(&candidate, &older.Thread))
		}
	}
	removePrefix(fork, copied)
	if !isParentLoaded && len(fork.Events)+len(fork.Requests) > 0 {
		fork.MayIncludeInheritedTokens = true
		title := "The totals may include history copied from session " + file.forkedFromID + ": open its log too"
		fork.Events = slices.Concat([]run.Event{file.newHeaderNotice(title)}, fork.Events)
	}
}

// limitToCopy returns the prefix of file whose timestamps are consistent with a copy. Identical work that two forks
// did independently is then counted in both.
func limitToCopy(file *thread) run.Thread {
	end := file.startTime
	requestCount := 0
	for requestCount < len(file.Requests) && file.Requests[requestCount].Time.Sub(end) < maxCopyGap {
		end = max(end, file.Requests[requestCount].Time)
		requestCount++
	}
	if requestCount == 0 {
		return file.Thread
	}
	eventCount := 0
	for eventCount < len(file.Events) && file.Events[eventCount].Time.Sub(end) < maxCopyGap {
		eventCount++
	}
	return run.Thread{Events: file.Events[:eventCount], Requests: file.Requests[:requestCount]}
}

func measureSharedPrefix(a, b *run.Thread) prefixLength {
	isSameEvent := func(a, b *run.Event) bool { return a.Title == b.Title && a.CallID == b.CallID }
	isSameRequest := func(a, b *run.Request) bool { return a.Tokens == b.Tokens }
	return prefixLength{
		eventCount:   countSharedPrefix(a.Events, b.Events, isSameEvent),
		requestCount: countSharedPrefix(a.Requests, b.Requests, isSameRequest),
	}
}

func countSharedPrefix[T any](a, b []T, isEqual func(a, b *T) bool) int {
	count := 0
	for count < min(len(a), len(b)) && isEqual(&a[count], &b[count]) {
		count++
	}
	return count
}

func removePrefix(fork *run.Thread, length prefixLength) {
	fork.Requests = fork.Requests[length.requestCount:]
	if length.eventCount == 0 {
		return
	}
	for len(fork.Statuses) > 1 && fork.Statuses[0].Time <= fork.Events[length.eventCount-1].Time {
		fork.Statuses = fork.Statuses[1:]
	}
	fork.Events = fork.Events[length.eventCount:]
}
