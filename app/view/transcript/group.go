package transcript

import (
	"slices"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/failures"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// GroupSummary is the one line that stands for a group at one time.
type GroupSummary struct {
	// Text is a phrase such as "Read 9 files, searched 4 times, ran 3 commands".
	Text string
	// Detail is the call that is running, or else the title of the group's only call or of its thinking. It may be "".
	Detail    string
	CallCount int
	// IsRunning is set if a call of the group has no result yet.
	IsRunning bool
	// Duration is 0 in an untimed log.
	Duration time.Duration
}

// groupCounts counts the calls of a group by what they did.
type groupCounts struct {
	readFiles      map[string]bool
	countsByAction map[run.Action]int
	countsByClass  map[failures.Class]int
	// otherTools are the distinct tools of the calls whose action has no phrase.
	otherTools []string
	otherCount int
}

// SummarizeGroup describes the events of row that have occurred at t.
func (m *Model) SummarizeGroup(row Row, t run.Time) GroupSummary {
	agent := m.source.Agent
	counts := groupCounts{
		readFiles:      map[string]bool{},
		countsByAction: map[run.Action]int{},
		countsByClass:  map[failures.Class]int{},
	}
	var summary GroupSummary
	var lastCall *run.Event
	startTime := agent.EventTime(row.Start)
	endTime := startTime
	for i := row.Start; i < min(row.End, agent.EventCountAt(t)); i++ {
		event := &agent.Events[i]
		endTime = max(endTime, min(agent.ResultTime(i), t))
		if event.Kind != run.KindCall {
			continue
		}
		summary.CallCount++
		lastCall = event
		counts.addCall(event, m.source.ClassifyFailure(i, t))
		if agent.OutcomeAt(i, t) == run.OutcomePending {
			summary.IsRunning = true
			summary.Detail = runfmt.Event(m.source.Run, event)
		}
	}
	summary.Text = counts.describe()
	switch summary.CallCount {
	case 0:
		summary.Detail = textfmt.StripMarkdown(agent.Events[row.Start].Title)
	case 1:
		summary.Detail = textfmt.RelativePath(lastCall.Title, m.source.Run.Cwd)
	}
	if !agent.Untimed {
		summary.Duration = endTime.Sub(startTime)
	}
	return summary
}

func (c *groupCounts) addCall(event *run.Event, class failures.Class) {
	c.countsByClass[class]++
	switch event.Action {
	case run.ActionRead:
		c.readFiles[event.Title] = true
	case run.ActionSearch, run.ActionCommand, run.ActionEdit, run.ActionPlan, run.ActionWait, run.ActionPoll:
		c.countsByAction[event.Action]++
	default:
		c.otherCount++
		if !slices.Contains(c.otherTools, event.Tool) {
			c.otherTools = append(c.otherTools, event.Tool)
		}
	}
}

func (c *groupCounts) describe() string {
	var phrases []string
	add := func(count int, phrase string) {
		if count > 0 {
			phrases = append(phrases, phrase)
		}
	}
	addCount := func(count int, verb, noun string) { add(count, verb+" "+textfmt.Count(count, noun)) }
	addRepeated := func(count int, phrase string) { add(count, phrase+formatRepetitions(count)) }
	addCount(len(c.readFiles), "read", "file")
	addRepeated(c.countsByAction[run.ActionSearch], "searched")
	addCount(c.countsByAction[run.ActionCommand], "ran", "command")
	addRepeated(c.countsByAction[run.ActionPoll], "polled for output")
	// Only edits that failed are folded.
	addCount(c.countsByAction[run.ActionEdit], "tried", "edit")
	add(c.countsByAction[run.ActionPlan], "updated the plan")
	addRepeated(c.countsByAction[run.ActionWait], "waited for agents")
	if len(c.otherTools) == 1 {
		addRepeated(c.otherCount, "called "+c.otherTools[0])
	} else {
		addCount(c.otherCount, "made", "tool call")
	}
	if len(phrases) == 0 {
		return "Thinking"
	}
	addOutcome := func(class failures.Class, singular, plural string) {
		if count := c.countsByClass[class]; count == 1 {
			add(count, "1 "+singular)
		} else {
			add(count, textfmt.Number(count)+" "+plural)
		}
	}
	addOutcome(failures.Unresolved, "failed", "failed")
	addOutcome(failures.Recovered, "failed and was recovered", "failed and were recovered")
	addOutcome(failures.Refused, "was refused", "were refused")
	addOutcome(failures.Cancelled, "was cancelled", "were cancelled")
	text := strings.Join(phrases, ", ")
	return strings.ToUpper(text[:1]) + text[1:]
}

func formatRepetitions(count int) string {
	if count == 1 {
		return ""
	}
	return " " + textfmt.Count(count, "time")
}
