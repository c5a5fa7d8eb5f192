package codex

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// linkStreams joins the streams that belong to one thread, because each `codex exec resume` writes a new stream.
func linkStreams(streamThreads []*thread, rollouts []*run.Thread, titles titleIndex) []*run.Thread {
	var ids []string
	var rolloutIDs map[string]string
	parts := map[string][]*thread{}
	isSeen := map[string]bool{}
	for _, t := range streamThreads {
		id := t.ID
		if id == "" {
			if len(t.Events) == 0 {
				continue
			}
			if rolloutIDs == nil {
				rolloutIDs = indexByRunKey(rollouts)
			}
			id = cmp.Or(rolloutIDs[deriveRunKey(&t.Thread)], deriveStreamID(t))
		}
		copyKey := id + computeFingerprint(t)
		if isSeen[copyKey] {
			continue
		}
		isSeen[copyKey] = true
		if len(parts[id]) == 0 {
			ids = append(ids, id)
		}
		parts[id] = append(parts[id], t)
	}
	threads := make([]*run.Thread, len(ids))
	for i, id := range ids {
		threads[i] = joinStreams(parts[id])
		threads[i].ID = id
		threads[i].Title = titles[id]
	}
	markPossibleForks(threads, rollouts)
	return threads
}

// deriveStreamID returns the ID of a stream that records none and matches no rollout.
func deriveStreamID(t *thread) string { return "exec-" + computeFingerprint(t) }

// markPossibleForks flags the streams whose first total may include the total of another stream. A fork's stream is
// indistinguishable from that of an unrelated larger run, so nothing is subtracted.
func markPossibleForks(streams, rollouts []*run.Thread) {
	if len(streams) < 2 {
		return
	}
	hasRollout := make(map[string]bool, len(rollouts))
	for _, t := range rollouts {
		hasRollout[t.ID] = true
	}
	for _, fork := range streams {
		if !hasRollout[fork.ID] {
			fork.MayIncludeInheritedTokens = slices.ContainsFunc(streams, func(parent *run.Thread) bool {
				return mayContinueTotal(fork, parent)
			})
		}
	}
}

func mayContinueTotal(fork, parent *run.Thread) bool {
	haveRequests := len(fork.Requests) > 0 && len(parent.Requests) > 0
	if !haveRequests || !fork.Requests[0].IsAggregate || isOlderUUID(fork.ID, parent.ID) {
		return false
	}
	growth, isMonotonic := subtractTokens(fork.Requests[0].Tokens, parent.Requests[0].Tokens)
	return isMonotonic && growth.Total() > 0
}

// indexByRunKey maps run keys to thread IDs, so that a stream without an ID can be matched with its rollout.
func indexByRunKey(rollouts []*run.Thread) map[string]string {
	rolloutIDs := map[string]string{}
	for _, t := range rollouts {
		if runKey := deriveRunKey(t); runKey != "" {
			rolloutIDs[runKey] = t.ID
		}
	}
	return rolloutIDs
}

// deriveRunKey returns a key that the rollout and the stream of one run share: the first call ID or, if there is no
// call, the prompt and the answer.
func deriveRunKey(t *run.Thread) string {
	var texts []string
	for i := range t.Events {
		switch event := &t.Events[i]; {
		case event.CallID != "":
			return event.CallID
		case event.Kind != run.KindThinking && len(texts) < 2:
			texts = append(texts, event.Title)
		}
	}
	if len(texts) < 2 {
		return ""
	}
	return texts[0] + "\n" + texts[1]
}

// computeFingerprint distinguishes a second copy of a stream from another run of the same thread.
func computeFingerprint(t *thread) string {
	var buffer []byte
	hash := fnv.New64a()
	for i := range t.Events {
		buffer = append(buffer[:0], t.Events[i].Title...)
		buffer = append(buffer, t.Events[i].CallID...)
		_, _ = hash.Write(buffer) // Hash.Write never returns an error.
	}
	return fmt.Sprintf("%016x", hash.Sum64()+uint64(countFinalTokens(t)))
}

func countFinalTokens(t *thread) int64 {
	if len(t.Requests) == 0 {
		return 0
	}
	return t.Requests[len(t.Requests)-1].Tokens.Total()
}

// sortByRunningTotal returns parts in order of their token totals, which is more reliable than the order of file names.
// A part without a total keeps its index.
func sortByRunningTotal(parts []*thread) []*thread {
	withTotals := slices.DeleteFunc(slices.Clone(parts), func(t *thread) bool { return countFinalTokens(t) == 0 })
	slices.SortStableFunc(withTotals, func(a, b *thread) int {
		return cmp.Compare(countFinalTokens(a), countFinalTokens(b))
	})
	sorted := slices.Clone(parts)
	for i, part := range parts {
		if countFinalTokens(part) > 0 {
			sorted[i] = withTotals[0]
			withTotals = withTotals[1:]
		}
	}
	return sorted
}

// joinStreams concatenates the streams of one thread and converts their running totals to the usage of each turn.
func joinStreams(parts []*thread) *run.Thread {
	joined := new(parts[0].Thread)
	joined.Events = nil
	joined.Requests = nil
	joined.Statuses = nil
	if len(parts) > 1 {
		eventCount := 0
		for _, part := range parts {
			eventCount += len(part.Events)
		}
		joined.Events = make([]run.Event, 0, eventCount)
	}
	var lastStep run.Time
	var runningTotal run.Tokens
	for _, part := range sortByRunningTotal(parts) {
		snapshot := part.snapshot()
		offset := lastStep + 1 - part.startTime
		joined.SetStatus(offset+part.startTime, run.Running, "")
		for _, change := range snapshot.Statuses {
			joined.SetStatus(offset+change.Time, change.Status, change.Reason)
		}
		for _, request := range snapshot.Requests {
			request.Time += offset
			if request.IsAggregate && part.hasTurnRecords {
				delta, isMonotonic := subtractTokens(request.Tokens, runningTotal)
				runningTotal = request.Tokens
				if isMonotonic {
					request.Tokens = delta
				}
			}
			joined.Requests = append(joined.Requests, request)
		}
		joined.Events = appendShifted(joined.Events, snapshot.Events, offset)
		lastStep = offset + part.recordTime
	}
	return joined
}

func appendShifted(events, added []run.Event, offset run.Time) []run.Event {
	if offset == 0 && cap(events) == 0 {
		return slices.Clip(added)
	}
	for _, event := range added {
		event.Time += offset
		if event.End != 0 {
			event.End += offset
		}
		events = append(events, event)
	}
	return events
}
