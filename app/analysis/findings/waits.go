package findings

import (
	"cmp"
	"context"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// minLongWait is the shortest wait for the user that is reported.
const minLongWait = 2 * time.Minute

// wait is an interval in which an agent was blocked on the user. The end of an unanswered wait is run.Forever.
type wait struct {
	id         run.EventID
	start, end run.Time
	reason     string
}

// newWaitFinder reports the agents that were blocked on the user. The time between turns does not count.
func newWaitFinder(_ context.Context, input *Input) finder {
	var waits []wait
	for _, agent := range input.Run.Agents {
		if !agent.Untimed {
			waits = appendWaitingStatuses(waits, agent)
			waits = appendQuestions(waits, agent)
		}
	}
	return func(at playhead) []Finding { return findLongWaits(input.Run, waits, at) }
}

func findLongWaits(r *run.Run, candidates []wait, at playhead) []Finding {
	waits := waitCollector{now: at.now}
	for _, candidate := range candidates {
		if candidate.end > at.time {
			candidate.end = run.Forever
		}
		waits.addWait(candidate)
	}
	if len(waits.occurrences) == 0 {
		return nil
	}
	finding := newFinding(r, LongWait, Note, waits.occurrences)
	finding.Headline = "Waited " + textfmt.Duration(waits.totalDuration) + " for a person"
	finding.Detail = textfmt.Join(finding.formatAgentList(), waits.reason)
	finding.IsMinor = true
	if waits.hasOngoingWait {
		finding.Severity = Warning
		finding.Headline = "Still waiting for a person"
		finding.IsMinor = false
	} else if finding.Count() > 1 {
		finding.Headline += ", in " + textfmt.Count(finding.Count(), "wait")
	}
	return []Finding{finding}
}

// waitCollector accumulates the waits of at least minLongWait.
type waitCollector struct {
	now            run.Time
	occurrences    []run.EventID
	totalDuration  time.Duration
	maxDuration    time.Duration
	hasOngoingWait bool
	// reason is that of an ongoing wait if there is one, and otherwise that of the longest wait.
	reason string
}

func appendWaitingStatuses(waits []wait, agent *run.Agent) []wait {
	for i, change := range agent.Statuses {
		if change.Status != run.Waiting {
			continue
		}
		start := agent.StatusTime(i)
		end := run.Forever
		if i+1 < len(agent.Statuses) {
			end = agent.StatusTime(i + 1)
		}
		waits = append(waits, wait{findLastEvent(agent, start), start, end, textfmt.SingleLine(change.Reason)})
	}
	return waits
}

// appendQuestions adds the agent's questions to the user, except those that a Waiting status already covers.
func appendQuestions(waits []wait, agent *run.Agent) []wait {
	for i := range agent.Events {
		event := &agent.Events[i]
		if event.Action != run.ActionAsk {
			continue
		}
		start := agent.EventTime(i)
		end := agent.ResultTime(i)
		isAbandoned := end == run.Forever && (i < len(agent.Events)-1 || agent.Status().HasEnded())
		midpoint := start + (min(end, run.Forever-1)-start)/2
		if !isAbandoned && agent.StateAt(midpoint).Status != run.Waiting {
			waits = append(waits, wait{agent.EventID(i), start, end, cmp.Or(event.Title, event.Tool)})
		}
	}
	return waits
}

// addWait records one wait. An ongoing wait has the end run.Forever, and adds nothing to totalDuration.
func (c *waitCollector) addWait(w wait) {
	if min(w.end, c.now).Sub(w.start) < minLongWait {
		return
	}
	c.occurrences = append(c.occurrences, w.id)
	if w.end == run.Forever {
		c.hasOngoingWait = true
		c.reason = w.reason
		return
	}
	duration := w.end.Sub(w.start)
	c.totalDuration += duration
	if duration > c.maxDuration && !c.hasOngoingWait {
		c.maxDuration = duration
		c.reason = w.reason
	}
}
