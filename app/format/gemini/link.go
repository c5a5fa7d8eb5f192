package gemini

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// shortIDLength is the length of the prefix of a session ID that is part of its files' names.
const shortIDLength = 8

// session is the files of one root agent and of its sub-agents.
type session struct{ rootFiles, childFiles []*reader }

func linkThreads(ctx context.Context, sources format.Sources) []*run.Thread {
	var threads []*run.Thread
	workspaces := map[string]string{}
	for _, sidecar := range sources.Sidecars {
		workspaces[path.Dir(sidecar.Path)] = strings.TrimSpace(strings.TrimPrefix(sidecar.Text, "\uFEFF"))
	}
	sessions := groupBySession(sources.Readers)
	for _, sessionID := range slices.Sorted(maps.Keys(sessions)) {
		timeslice.Yield(ctx)
		rootFiles := removeCopies(sessions[sessionID].rootFiles)
		if len(rootFiles) > 0 {
			root := mergeFiles(rootFiles)
			root.ID = sessionID
			root.Cwd = cmp.Or(root.Cwd, workspaces[path.Dir(path.Dir(rootFiles[0].path))])
			threads = append(threads, root)
		}
		threads = append(threads, linkChildren(sessionID, rootFiles, sessions[sessionID].childFiles)...)
	}
	return threads
}

// listMemberIDs returns the IDs of files that belong to the session of r but may not name it: the short ID
// of a file without a header, and those of sub-agents, whose files may be loaded without their directory.
func (r *reader) listMemberIDs() []string {
	if !r.hasHeader || r.isSubagent {
		return nil
	}
	ids := []string{r.ID[:min(len(r.ID), shortIDLength)]}
	for _, call := range r.spawns {
		if childID := r.Events[call.eventIndex].Peer; childID != "" {
			ids = append(ids, childID)
		}
	}
	return ids
}

// ListRelations implements [format.RelationLister].
func (r *reader) ListRelations() []format.Relation {
	return []format.Relation{{IDs: append(r.listMemberIDs(), r.ID)}}
}

// groupBySession omits the files without events. The CLI creates one at each start.
func groupBySession(readers []format.Reader) map[string]session {
	sessionIDs := map[string]string{}
	var files []*reader
	for _, source := range readers {
		file, ok := source.(*reader)
		if !ok || len(file.Events) == 0 {
			continue
		}
		files = append(files, file)
		for _, id := range file.listMemberIDs() {
			sessionIDs[id] = file.ID
		}
	}
	slices.SortStableFunc(files, func(a, b *reader) int { return cmp.Compare(a.Events[0].Time, b.Events[0].Time) })
	sessions := map[string]session{}
	for _, file := range files {
		sessionID := cmp.Or(file.ParentID, sessionIDs[file.ID], file.ID)
		group := sessions[sessionID]
		if file.isSubagent && sessionID != file.ID {
			group.childFiles = append(group.childFiles, file)
		} else {
			group.rootFiles = append(group.rootFiles, file)
		}
		sessions[sessionID] = group
	}
	return sessions
}

// removeCopies returns files without those that another one continues, as the .jsonl of a resumed .json does.
func removeCopies(files []*reader) []*reader {
	var uniqueFiles []*reader
	for _, file := range files {
		isRelated := func(other *reader) bool {
			return other.messages[file.lastMessageID] != nil || file.messages[other.lastMessageID] != nil
		}
		if i := slices.IndexFunc(uniqueFiles, isRelated); i < 0 {
			uniqueFiles = append(uniqueFiles, file)
		} else if len(file.Events) >= len(uniqueFiles[i].Events) {
			uniqueFiles[i] = file
		}
	}
	return uniqueFiles
}

// mergeFiles returns the thread of a root agent. Old versions continue in a new file after a compression.
func mergeFiles(files []*reader) *run.Thread {
	thread := files[0].Thread
	if len(files) == 1 {
		return &thread
	}
	thread.Events = nil
	thread.Requests = nil
	var statuses []run.StatusChange
	for _, file := range files {
		thread.Title = cmp.Or(file.Title, thread.Title)
		thread.Cwd = cmp.Or(thread.Cwd, file.Cwd)
		thread.Events = append(thread.Events, file.Events...)
		thread.Requests = append(thread.Requests, file.Requests...)
		statuses = append(statuses, run.StatusChange{Time: file.Events[0].Time, Status: run.Running})
		statuses = append(statuses, file.Statuses...)
	}
	slices.SortStableFunc(thread.Events, func(a, b run.Event) int { return cmp.Compare(a.Time, b.Time) })
	slices.SortStableFunc(thread.Requests, func(a, b run.Request) int { return cmp.Compare(a.Time, b.Time) })
	slices.SortStableFunc(statuses, func(a, b run.StatusChange) int { return cmp.Compare(a.Time, b.Time) })
	thread.Statuses = nil
	for _, change := range statuses {
		thread.SetStatus(change.Time, change.Status, change.Reason)
	}
	return &thread
}

// spawnCall is a call of a root agent that starts a sub-agent.
type spawnCall struct {
	role    string
	event   *run.Event
	isTaken bool
}

// linkChildren returns the threads of childFiles, with the role and final status that their parent's calls record.
func linkChildren(sessionID string, rootFiles, childFiles []*reader) []*run.Thread {
	if len(childFiles) == 0 {
		return nil
	}
	var calls []*spawnCall
	for _, file := range rootFiles {
		for _, fileSpawn := range file.spawns {
			calls = append(calls, &spawnCall{role: fileSpawn.role, event: &file.Events[fileSpawn.eventIndex]})
		}
	}
	threads := make([]*run.Thread, len(childFiles))
	for i, call := range matchCalls(calls, childFiles) {
		threads[i] = applyCall(childFiles[i].Tracker, call)
		threads[i].ParentID = sessionID
		threads[i].SessionID = sessionID
	}
	return threads
}

// matchCalls returns the call of each of childFiles, or nil. Both arguments are sorted by time. A call names its
// child only after all parallel calls have returned; until then, and in old versions, the task or the time decides.
func matchCalls(calls []*spawnCall, childFiles []*reader) []*spawnCall {
	callsByChildID := map[string]*spawnCall{}
	callsByTask := map[string][]*spawnCall{}
	for _, call := range calls {
		if call.event.Peer != "" {
			callsByChildID[call.event.Peer] = call
			call.isTaken = true
		} else {
			callsByTask[call.event.Title] = append(callsByTask[call.event.Title], call)
		}
	}
	matches := make([]*spawnCall, len(childFiles))
	for i, child := range childFiles {
		task := child.Events[0]
		matches[i] = callsByChildID[child.ID]
		if matches[i] == nil {
			matches[i], callsByTask[task.Title] = takeActiveCall(callsByTask[task.Title], task.Time)
		}
	}
	for i, child := range childFiles {
		if matches[i] == nil {
			matches[i], calls = takeActiveCall(calls, child.Events[0].Time)
		}
	}
	return matches
}

// takeActiveCall takes the first free call that was running at startTime. It returns the calls that remain candidates
// for later times.
func takeActiveCall(calls []*spawnCall, startTime run.Time) (match *spawnCall, remainingCalls []*spawnCall) {
	for i, call := range calls {
		// A call that was aborted without a result has no real end.
		hasEnded := call.event.OutputRef != (run.Ref{}) && call.event.End < startTime
		switch {
		case call.isTaken || hasEnded:
		case call.event.Time > startTime:
			return nil, calls[i:]
		default:
			call.isTaken = true
			return call, calls[i+1:]
		}
	}
	return nil, nil
}

// applyCall returns the thread of child. Its own file does not record a failure or an interruption. call may be nil.
func applyCall(child toolcall.Tracker, call *spawnCall) *run.Thread {
	child.Title = "" // A sub-agent's summary is its result.
	if call == nil {
		return &child.Thread
	}
	child.SpawnCallID = call.event.CallID
	child.Role = cmp.Or(child.Role, call.role)
	if call.event.Outcome == run.OutcomePending || child.Status().HasEnded() {
		return &child.Thread
	}
	stopped := child.Clone()
	// The call's own end is that of the slowest parallel call, so the child ends at its last record.
	switch call.event.Outcome {
	case run.OutcomeFailed:
		stopped.Stop(child.LastTime, run.Failed, call.event.Result)
	case run.OutcomeAborted:
		stopped.Stop(child.LastTime, run.Interrupted, "its call was cancelled")
	default:
		stopped.Stop(child.LastTime, run.Complete, "")
	}
	return &stopped.Thread
}
