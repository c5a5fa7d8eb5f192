package claude

import (
	"cmp"
	"maps"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// mergeParts merges the agents that have the same key. They come from a duplicate file,
// an older copy of a file, or a log that is split across files.
func mergeParts(parts []*agent) []*agent {
	assignContinuations(parts)
	slices.SortStableFunc(parts, compareParts)
	merged := parts[:0]
	var seen historySet
	for _, part := range parts {
		if len(merged) == 0 || merged[len(merged)-1].key() != part.key() {
			merged = append(merged, part)
			seen = nil
			continue
		}
		target := merged[len(merged)-1]
		target.SpawnCallID = cmp.Or(target.SpawnCallID, part.SpawnCallID)
		if part.isMirror && part.latestTime <= target.latestTime {
			continue
		}
		target.copyMissingResults(&part.conversation)
		if seen == nil {
			seen = historySet{}
			seen.addAgent(target)
			target.prepareForAppend()
		}
		// Records without a uuid cannot be compared, so only a later part extends them.
		if len(seen) == 0 && part.latestTime <= target.latestTime {
			continue
		}
		reportedUSD := part.ReportedUSD
		if hasNewData := part.removeHistory(seen); hasNewData {
			part.ReportedUSD = reportedUSD
			seen.addAgent(part)
			target.appendPart(part)
		}
	}
	return merged
}

// compareParts groups parts by key. Within a group, the earliest and most complete part is first.
func compareParts(a, b *agent) int {
	if order := cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.SessionID, b.SessionID)); order != 0 {
		return order
	}
	return cmp.Or(
		compareFlags(a.isMirror, b.isMirror),
		cmp.Compare(a.firstTime, b.firstTime),
		cmp.Compare(len(b.seenKeys), len(a.seenKeys)),
		cmp.Compare(b.ExitTime, a.ExitTime),
	)
}

// compareFlags orders false before true.
func compareFlags(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// assignContinuations moves each part that continues a sub-agent's history to the session in which that history began.
func assignContinuations(parts []*agent) {
	firstPartsByID := map[string][]*agent{}
	for _, part := range parts {
		if !part.isContinuation && !part.isRoot() {
			firstPartsByID[part.ID] = append(firstPartsByID[part.ID], part)
		}
	}
	for _, part := range parts {
		candidates := firstPartsByID[part.ID]
		isInSameSession := func(candidate *agent) bool { return candidate.SessionID == part.SessionID }
		if !part.isContinuation || slices.ContainsFunc(candidates, isInSameSession) {
			continue
		}
		var latestStart run.Time
		for _, candidate := range candidates {
			if latestStart < candidate.firstTime && candidate.firstTime <= part.firstTime {
				latestStart = candidate.firstTime
				part.SessionID = candidate.SessionID
			}
		}
	}
}

// copyMissingResults completes the agent's open calls from other, which is a copy or a later part of its log.
func (a *agent) copyMissingResults(other *conversation) {
	if len(a.openCalls) == 0 {
		return
	}
	finishedCalls := map[string]*run.Event{}
	for i := range other.Events {
		event := &other.Events[i]
		if _, isOpen := a.openCalls[event.CallID]; isOpen && hasOutput(event) {
			finishedCalls[event.CallID] = event
		}
	}
	a.Events = slices.Clone(a.Events)
	for i := range a.Events {
		event := &a.Events[i]
		if event.CallID == "" || hasOutput(event) {
			continue
		}
		if finished := finishedCalls[event.CallID]; finished != nil {
			event.End = finished.End
			event.OutputRef = finished.OutputRef
			event.OutputSize = finished.OutputSize
			event.Outcome = finished.Outcome
			event.Result = finished.Result
			event.Peer = cmp.Or(finished.Peer, event.Peer)
		} else if early, isFound := other.earlyResults.byCallID[event.CallID]; isFound {
			finishCall(event, &early.message, newToolResult(early.block, early.details))
		}
	}
}

// prepareForAppend ensures that appendPart does not write to memory that the reader owns.
func (a *agent) prepareForAppend() {
	a.Events = slices.Clip(a.Events)
	a.eventIDs = slices.Clip(a.eventIDs)
	a.Statuses = slices.Clip(a.Statuses)
	a.Requests = slices.Clip(a.Requests)
	a.requestKeys = slices.Clip(a.requestKeys)
	a.tasks = slices.Clip(a.tasks)
	a.taskResults = slices.Clip(a.taskResults)
	outputFileNames := map[string]string{}
	maps.Copy(outputFileNames, a.outputFileNames)
	a.outputFileNames = outputFileNames
}

func (a *agent) appendPart(part *agent) {
	if len(part.Events) > 0 {
		a.SetStatus(part.Events[0].Time, run.Running, "")
	}
	for _, change := range part.Statuses {
		a.SetStatus(change.Time, change.Status, change.Reason)
	}
	a.Events = append(a.Events, part.Events...)
	a.eventIDs = append(a.eventIDs, part.eventIDs...)
	a.Requests = append(a.Requests, part.Requests...)
	a.requestKeys = append(a.requestKeys, part.requestKeys...)
	a.tasks = append(a.tasks, part.tasks...)
	a.taskResults = append(a.taskResults, part.taskResults...)
	a.queuedTaskResults = slices.Concat(a.queuedTaskResults, part.queuedTaskResults)
	a.teammateSpawns = slices.Concat(a.teammateSpawns, part.teammateSpawns)
	maps.Copy(a.outputFileNames, part.outputFileNames)
	a.ExitTime = max(a.ExitTime, part.ExitTime)
	a.latestTime = max(a.latestTime, part.latestTime)
	a.isStatusInferred = part.isStatusInferred
	a.Title = cmp.Or(part.Title, a.Title)
	a.customTitle = cmp.Or(part.customTitle, a.customTitle)
	if a.ReportedUSD != nil && part.ReportedUSD != nil && a.Format == streamFormat {
		// Each stream reports only the cost of its own process.
		a.ReportedUSD = new(*a.ReportedUSD + *part.ReportedUSD)
	} else if part.ReportedUSD != nil {
		a.ReportedUSD = part.ReportedUSD
		a.costStart = part.costStart
		a.costEnd = part.costEnd
	}
}
