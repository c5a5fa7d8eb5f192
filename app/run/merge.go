package run

import (
	"cmp"
	"slices"
	"sort"
)

// mergeByID creates one agent from all threads with the same ID. The thread with the highest priority,
// and then the longest, supplies the content; the others only fill in missing fields.
func mergeByID(threads []*Thread) map[string]*Agent {
	threads = dropRedundantTraces(threads)
	slices.SortStableFunc(threads, func(a, b *Thread) int {
		return cmp.Or(
			cmp.Compare(b.Priority, a.Priority),
			cmp.Compare(len(b.Events), len(a.Events)),
			cmp.Compare(len(b.Requests), len(a.Requests)),
		)
	})
	isGlobalID := make(map[string]bool, len(threads))
	for _, thread := range threads {
		// A root overrides a child with the same session-scoped ID only if it comes from a transcript.
		isAuthoritative := thread.ParentID != "" || thread.Priority == PriorityTranscript
		if !thread.HasSessionScopedID && isAuthoritative {
			isGlobalID[thread.ID] = true
		}
	}
	agents := make(map[string]*Agent, len(threads))
	for _, thread := range threads {
		key := thread.ID
		if thread.HasSessionScopedID && !isGlobalID[key] {
			key = makeScopedKey(thread.SessionID, thread.ID)
		}
		if agent := agents[key]; agent != nil {
			agent.fillMissingFields(thread)
		} else {
			agents[key] = &Agent{Thread: *thread, Start: thread.findFirstTime()}
		}
	}
	return agents
}

// dropRedundantTraces returns a copy of threads without the telemetry about sessions whose transcript it has.
func dropRedundantTraces(threads []*Thread) []*Thread {
	hasTranscript := map[string]bool{}
	for _, thread := range threads {
		if thread.Priority == PriorityTranscript && thread.ParentID == "" {
			hasTranscript[thread.ID] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(threads), func(thread *Thread) bool {
		return thread.TracedSessionID != "" && hasTranscript[thread.TracedSessionID]
	})
}

// makeScopedKey returns the map key of an agent whose ID is unique only within its session.
func makeScopedKey(sessionID, id string) string { return id + "\x00" + sessionID }

func (t *Thread) fillMissingFields(fallback *Thread) {
	t.Title = cmp.Or(t.Title, fallback.Title)
	t.Cwd = cmp.Or(t.Cwd, fallback.Cwd)
	t.Branch = cmp.Or(t.Branch, fallback.Branch)
	t.ExitTime = max(t.ExitTime, fallback.ExitTime)
	t.Model = cmp.Or(t.Model, fallback.Model)
	t.ReportedUSD = cmp.Or(t.ReportedUSD, fallback.ReportedUSD)
	t.Notes = MergeNotes(t.Notes, fallback.Notes)
	isTranscriptWithHooks := t.Priority == PriorityTranscript && fallback.Priority == PriorityHooks
	if isTranscriptWithHooks && !t.Untimed && !fallback.Untimed {
		t.mergeWaits(fallback.Statuses)
	}
}

// mergeWaits inserts the Waiting periods of hookStatuses, which transcripts do not record.
func (t *Thread) mergeWaits(hookStatuses []StatusChange) {
	var merged []StatusChange
	remaining := t.Statuses
	for i, change := range hookStatuses {
		if change.Status != Waiting {
			continue
		}
		for len(remaining) > 0 && remaining[0].Time <= change.Time {
			merged = append(merged, remaining[0])
			remaining = remaining[1:]
		}
		// A denied permission fires no hook, so the next transcript event also ends the wait.
		waitEnd := t.findNextNonCallTime(change.Time)
		if i+1 < len(hookStatuses) {
			waitEnd = min(waitEnd, hookStatuses[i+1].Time)
		}
		merged = append(merged, change)
		endsBeforeNextStatus := len(remaining) == 0 || waitEnd < remaining[0].Time
		if waitEnd != Forever && endsBeforeNextStatus {
			merged = append(merged, StatusChange{Time: waitEnd, Status: Running})
		}
	}
	t.Statuses = slices.Concat(merged, remaining)
}

// findNextNonCallTime returns the time of the first event later than after that is not a call, or [Forever].
func (t *Thread) findNextNonCallTime(after Time) Time {
	firstIndex := sort.Search(len(t.Events), func(i int) bool { return t.Events[i].Time > after })
	for i := firstIndex; i < len(t.Events); i++ {
		if event := &t.Events[i]; event.Kind != KindCall && event.Time > after {
			return event.Time
		}
	}
	return Forever
}
