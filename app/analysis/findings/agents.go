package findings

import (
	"cmp"
	"context"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

func newAgentFinder(_ context.Context, input *Input) finder {
	return func(at playhead) []Finding {
		r := input.Run
		return slices.Concat(findFailedWorkflows(r, at), findAbnormalExits(r, at), findUnfinishedAgents(r, at))
	}
}

func findFailedWorkflows(r *run.Run, at playhead) []Finding {
	var results []Finding
	for _, workflow := range r.Workflows {
		if workflow.Status != run.Failed {
			continue
		}
		owner := r.Agents[slices.IndexFunc(r.Agents, func(agent *run.Agent) bool {
			return slices.ContainsFunc(agent.Workflows, func(other run.Workflow) bool { return other.ID == workflow.ID })
		})]
		endTime := owner.Start
		for _, agent := range r.Agents {
			if agent.WorkflowID == workflow.ID {
				endTime = max(endTime, agent.End)
			}
		}
		hasAgents := endTime > owner.Start
		if !at.isAtEnd() && (at.time < endTime || !hasAgents) {
			continue
		}
		finding := newFinding(r, WorkflowFailed, Failure, []run.EventID{findLastEvent(owner, endTime)})
		finding.Headline = "Workflow " + textfmt.SingleLine(cmp.Or(workflow.Name, workflow.ID)) + " failed"
		finding.Detail = textfmt.SingleLine(workflow.Error)
		finding.Badge = "workflow failed"
		results = append(results, finding)
	}
	return results
}

// exitKey groups the failures or interruptions that form one finding.
type exitKey struct {
	status    run.Status
	reason    string
	isResumed bool
	// isByUser is set for an interruption that the user knows about, having caused it.
	isByUser bool
}

// findAbnormalExits reports the agents that failed or were interrupted, grouped by reason.
func findAbnormalExits(r *run.Run, at playhead) []Finding {
	var groups eventGroups[exitKey]
	for _, agent := range r.Agents {
		for i, change := range agent.Statuses {
			if change.Status != run.Failed && change.Status != run.Interrupted || agent.StatusTime(i) > at.time {
				continue
			}
			lastEvent := findLastEvent(agent, agent.StatusTime(i))
			key := exitKey{
				status:    change.Status,
				reason:    inferExitReason(r, agent, i, lastEvent),
				isResumed: i < len(agent.Statuses)-1 && agent.StatusTime(i+1) <= at.time,
			}
			namesUser := containsAny(key.reason, "by the user", "by user")
			key.isByUser = change.Status == run.Interrupted && (namesUser || agent.ID == r.ID)
			groups.add(key, lastEvent)
		}
	}
	var results []Finding
	for _, key := range groups.keys {
		results = append(results, newExitFinding(r, key, groups.events[key]))
	}
	return results
}

func newExitFinding(r *run.Run, key exitKey, occurrences []run.EventID) Finding {
	finding := newFinding(r, AgentFailed, Failure, occurrences)
	verb := " failed"
	if key.status == run.Interrupted {
		finding.Kind = AgentInterrupted
		finding.Severity = Warning
		finding.IsIncomplete = !key.isResumed
		verb = " was interrupted"
		if len(finding.Agents) > 1 {
			verb = " were interrupted"
		}
	}
	finding.Headline = finding.formatSubject() + verb
	finding.Detail = textfmt.Join(key.reason, finding.formatSubjectDetail())
	if key.isResumed {
		finding.Headline += finding.formatCountSuffix() + ", then went on"
		finding.Severity = Note // If the agent fails again, that failure has its own finding.
	} else if key.status == run.Failed {
		finding.Badge = textfmt.Count(len(finding.Agents), "agent") + " failed"
	}
	// A usage limit has a finding of its own, which gives the cause and the duration.
	if key.status == run.Failed && isUsageLimit(key.reason) {
		finding.IsMinor = true
		if !key.isResumed {
			finding.Badge = usageLimitBadge
		}
	}
	if key.isByUser {
		finding.Severity = Note
	}
	finding.IsMinor = finding.IsMinor || finding.Severity == Note
	return finding
}

// inferExitReason returns the reason for the agent's status change at statusIndex, which follows lastEvent.
func inferExitReason(r *run.Run, agent *run.Agent, statusIndex int, lastEvent run.EventID) string {
	change := agent.Statuses[statusIndex]
	if change.Reason != "" {
		return textfmt.SingleLine(change.Reason)
	}
	if agent.Parent != nil && change.Status == run.Interrupted {
		if call := findStopCall(r, agent, agent.StatusTime(statusIndex)); call != nil {
			return "Stopped by " + formatAgentLabel(agent.Parent) + " with " + call.Tool
		}
	}
	events := agent.Events[:lastEvent.Event+1]
	// Two events are checked, because a notice of the interruption may follow the aborted call.
	for _, event := range slices.Backward(events[max(len(events)-2, 0):]) {
		switch {
		case event.Kind == run.KindError:
			return event.Title
		case event.Kind == run.KindCall && (event.Outcome == run.OutcomeAborted || event.Outcome == run.OutcomePending):
			return "During " + describeCall(r, &event)
		}
	}
	return "The log gives no reason"
}

// findStopCall returns the call with which the agent's parent interrupted it shortly before t, or nil.
func findStopCall(r *run.Run, agent *run.Agent, t run.Time) *run.Event {
	const maxLookbackEvents = 8
	parent := agent.Parent
	eventCount := parent.EventCountAt(t)
	for i := eventCount - 1; i >= max(eventCount-maxLookbackEvents, 0); i-- {
		event := &parent.Events[i]
		if event.Kind == run.KindCall && event.Action == run.ActionOther && r.Peer(parent.EventID(i)) == agent {
			return event
		}
	}
	return nil
}

// findUnfinishedAgents reports the agents whose logs end without a final status: all running agents
// of an idle run, and the idle agents whose parent has ended.
func findUnfinishedAgents(r *run.Run, at playhead) []Finding {
	if r.Untimed || !at.isAtEnd() {
		return nil
	}
	// Both slices aggregate over subtrees, because an agent that waits for its children writes no records.
	lastActivity := make([]run.Time, len(r.Agents))
	isWaiting := make([]bool, len(r.Agents))
	var occurrences []run.EventID
	for i, agent := range slices.Backward(r.Agents) {
		lastActivity[i] = max(lastActivity[i], agent.End)
		isWaiting[i] = isWaiting[i] || agent.Status() == run.Waiting
		isOrphaned := false
		if parent := agent.Parent; parent != nil {
			lastActivity[parent.Index] = max(lastActivity[parent.Index], lastActivity[i])
			isWaiting[parent.Index] = isWaiting[parent.Index] || isWaiting[i]
			isOrphaned = parent.Status().HasEnded() && run.IsIdle(lastActivity[i], r.End)
		}
		if agent.Status() == run.Running && !isWaiting[i] && (isOrphaned || r.IsIdle(at.now)) {
			occurrences = append(occurrences, findLastEvent(agent, agent.End))
		}
	}
	if len(occurrences) == 0 {
		return nil
	}
	finding := newFinding(r, AgentUnfinished, Warning, occurrences)
	finding.IsIncomplete = true
	// The log of a session also stops when it is copied or its terminal is closed, and the run's status says so.
	if len(finding.Agents) == 1 && finding.Agents[0].ID == r.ID {
		finding.Severity = Note
		finding.IsMinor = true
	}
	finding.Headline = finding.formatSubject() + " never finished"
	finding.Detail = describeUnfinishedLogs(r, finding)
	return []Finding{finding}
}

func describeUnfinishedLogs(r *run.Run, finding Finding) string {
	id := finding.Occurrences[0]
	position := "with no ending"
	if id.Event >= 0 {
		switch _, event := r.Event(id); {
		case event.Kind == run.KindCall && event.Outcome == run.OutcomePending:
			position = "during " + describeCall(r, event)
		case event.Kind == run.KindCall:
			position = "after " + describeCall(r, event)
		case event.Title != "":
			position = "after “" + textfmt.Truncate(runfmt.Event(r, event), 80) + "”"
		}
	}
	if finding.Count() > 1 {
		return textfmt.Join(finding.formatAgentList(), "The first log stops "+position)
	}
	return "Its log stops " + position
}
