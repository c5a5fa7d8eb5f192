package claude

import (
	"cmp"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// resolveStatus applies the status changes of target that depend on the records of other agents.
func (s *session) resolveStatus(target *agent) {
	if target.isStatusResolved {
		return
	}
	target.isStatusResolved = true
	target.Statuses = slices.Clip(target.Statuses)
	for _, child := range target.children {
		s.resolveStatus(child)
	}
	s.deferCompletion(target)
	if target.isRoot() {
		return
	}

	external, isAwaited := s.findExternalStatus(target)
	switch ownStatus := target.Status(); {
	case external.Status == "" && !isAwaited:
	case external.Status == "" || external.Status == run.Running:
		if target.isStatusInferred && ownStatus == run.Complete {
			target.Statuses = target.Statuses[:len(target.Statuses)-1]
		}
	case ownStatus == run.Complete && external.Status == run.Failed:
		target.Statuses = slices.Clip(target.Statuses[:len(target.Statuses)-1])
		target.applyFinalStatus(external)
	case !ownStatus.HasEnded():
		target.applyFinalStatus(external)
	}
}

// findExternalStatus returns the status of target according to other files, which is empty if they have none.
// isAwaited is set if the parent is still blocked in the call that spawned target.
func (s *session) findExternalStatus(target *agent) (external run.StatusChange, isAwaited bool) {
	external = target.externalStatus
	isAwaited = target.spawnTask != nil && !target.spawnTask.isBackground
	for _, id := range [...]string{target.ID, target.SpawnCallID} {
		results := s.taskResults[id]
		if len(results) == 0 {
			continue
		}
		isAwaited = false
		// Ignore a task result older than the agent's last event: it belongs to a previous turn.
		if last := results[len(results)-1]; last.Time >= max(target.lastEvent().Time, external.Time) {
			external = last
		}
	}
	if external.Status == "" || !external.Status.HasEnded() {
		external = cmp.Or(s.findExitStatus(target.latestTime), external)
	}
	return external, isAwaited
}

// findExitStatus returns an interruption if the process exited at or after lastActivity, and the zero value otherwise.
func (s *session) findExitStatus(lastActivity run.Time) run.StatusChange {
	if s.root == nil || s.root.ExitTime == 0 || s.root.ExitTime < lastActivity {
		return run.StatusChange{}
	}
	return run.StatusChange{Time: s.root.ExitTime, Status: run.Interrupted, Reason: reasonSessionEnded}
}

// applyFinalStatus ends an agent whose own records have no final status, and aborts its pending calls.
func (a *agent) applyFinalStatus(change run.StatusChange) {
	// A resumed session may report a crash days later. That delay is not part of the agent's duration.
	const maxReportDelayMillis = 10 * 60 * 1000
	isReportedLate := change.Status == run.Interrupted && change.Time > a.latestTime+maxReportDelayMillis
	if change.Time < a.latestTime || isReportedLate {
		change.Time = a.latestTime
	}
	a.SetStatus(change.Time, change.Status, change.Reason)
	if len(a.openCalls) == 0 {
		return
	}
	a.Events = slices.Clone(a.Events)
	for i := range a.Events {
		if isPendingCall(&a.Events[i]) {
			a.Events[i].Outcome = run.OutcomeAborted
		}
	}
}

// deferCompletion delays the end of each turn of owner until its background agents and workflows have ended.
func (s *session) deferCompletion(owner *agent) {
	tasks := owner.tasks
	if !slices.ContainsFunc(tasks, func(started *task) bool { return started.isBackground }) {
		return
	}
	changes := owner.Statuses
	owner.Statuses = nil
	var lastTaskEnd run.StatusChange
	for i, change := range changes {
		for ; len(tasks) > 0 && tasks[0].startTime <= change.Time; tasks = tasks[1:] {
			if !tasks[0].isBackground {
				continue
			}
			if end := s.findTaskEnd(owner, tasks[0]); end.Time > lastTaskEnd.Time {
				lastTaskEnd = end
			}
		}
		if change.Status == run.Complete && lastTaskEnd.Time > change.Time {
			isSuperseded := i+1 < len(changes) && changes[i+1].Time <= lastTaskEnd.Time
			if isSuperseded || lastTaskEnd.Time == run.Forever {
				continue
			}
			change.Time = lastTaskEnd.Time
			if lastTaskEnd.Status == run.Interrupted {
				change = lastTaskEnd
			}
		}
		owner.SetStatus(change.Time, change.Status, change.Reason)
	}
}

// findTaskEnd returns the final status of a background task. Its Time is [run.Forever] if the task is running.
func (s *session) findTaskEnd(owner *agent, started *task) run.StatusChange {
	start := run.StatusChange{Time: started.startTime}
	for _, id := range [...]string{started.id, started.callID} {
		results := s.taskResults[id]
		if index, _ := slices.BinarySearchFunc(results, start, compareByTime); index < len(results) {
			return results[index]
		}
	}
	if end, hasEnded := s.workflowResults[started.workflowID]; hasEnded {
		return end
	}
	stillRunning := run.StatusChange{Time: run.Forever}
	if child := s.agentsByID[started.id]; child != nil {
		if child.Status().HasEnded() && child.latestTime >= started.startTime {
			return child.lastStatusChange()
		}
		return cmp.Or(s.findExitStatus(max(started.startTime, child.latestTime)), stillRunning)
	}
	if started.kind != taskWorkflow && (started.id == "" || owner.ExitTime > started.startTime) {
		// Without the child's log, there is no evidence that it was interrupted.
		return start
	}
	return stillRunning
}
