package history

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/analysis/plan"
	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// Summarize returns the summary of each of runs, without prices. A request that several exports contain counts once.
// It reads commands and plans from logs, so it may block on storage.
func Summarize(ctx context.Context, logs *loader.Loader, runs []*run.Run) []*Summary {
	return CommandCache{}.Summarize(ctx, logs, runs)
}

// SummarizeTotals is [Summarize] without Progress, Badge and Failures. It reads nothing.
func SummarizeTotals(runs []*run.Run) []*Summary {
	duplicates := findDuplicateRequests(runs)
	summaries := make([]*Summary, len(runs))
	for i, r := range runs {
		summaries[i] = summarizeRun(r)
		summaries[i].Requests = packRequests(r, duplicates)
	}
	return summaries
}

// CommandCache holds the commands of runs by ID, so that the next summary of a growing run reads only the new ones.
type CommandCache map[string]*commands.Index

// Summarize is the function [Summarize]. It updates the entries of runs.
func (c CommandCache) Summarize(ctx context.Context, logs *loader.Loader, runs []*run.Run) []*Summary {
	summaries := SummarizeTotals(runs)
	for i, r := range runs {
		timeslice.Yield(ctx)
		c[r.ID] = commands.Read(ctx, r, logs, c[r.ID])
		summaries[i].describeFailures(ctx, r, c[r.ID])
		if !summaries[i].Status.HasEnded() {
			summaries[i].Progress = cmp.Or(describeWorkingAgents(r), describeCurrentStep(ctx, logs, r))
		}
	}
	return summaries
}

func summarizeRun(r *run.Run) *Summary {
	totals := r.FinalTotals()
	s := &Summary{
		ID:           r.ID,
		Format:       r.Format,
		Title:        r.Title,
		Cwd:          r.Cwd,
		Branch:       r.Branch,
		Status:       totals.Status,
		AgentCount:   totals.AgentCount,
		CallCount:    totals.CallCount,
		Notices:      runfmt.MissingLogNotices(r),
		IsIncomplete: r.MissingAgentCount > 0 || !r.HasRoot(),
		IsInternal:   r.Internal,
		HasWorkflows: len(r.Workflows) > 0,
		HasExited:    r.HasExited(),
	}
	for _, agent := range r.Agents {
		s.addAgent(r, agent)
	}
	if !r.Untimed {
		s.Start = r.Start
		s.End = r.End
		s.LastWrite = r.End
		s.ActiveTime = timing.ComputeActiveTime(r)
	}
	s.describeStatus(r)
	return s
}

func (s *Summary) addAgent(r *run.Run, agent *run.Agent) {
	s.MayIncludeInheritedTokens = s.MayIncludeInheritedTokens || agent.MayIncludeInheritedTokens
	if agent.Status() == run.Failed {
		s.FailedAgentCount++
	}
	for i := range agent.Events {
		binIndex := (agent.EventTime(i) - r.Start) * ActivityBinCount / (r.End - r.Start + 1)
		s.Activity[min(max(binIndex, 0), ActivityBinCount-1)]++
		if agent.Events[i].HasFailed() {
			s.ErrorCount++
		}
	}
}

// describeStatus sets the fields that explain Status.
func (s *Summary) describeStatus(r *run.Run) {
	agent := findCurrentAgent(r, s.Status)
	if statusCount := len(agent.Statuses); statusCount > 0 && agent.Status() == s.Status {
		s.StatusReason = agent.Statuses[statusCount-1].Reason
		s.StatusTime = agent.StatusTime(statusCount - 1)
	}
	s.StatusTime = cmp.Or(s.StatusTime, r.Start)
	if r.Untimed {
		s.StatusTime = 0
	}
	if event := findCurrentEvent(agent); event != nil {
		s.CurrentCall = runfmt.Event(r, event)
	}
	// A hook reports the call that needs permission before the transcript records it.
	if call, isPermission := strings.CutPrefix(s.StatusReason, run.PermissionReasonPrefix); isPermission {
		s.CurrentCall = textfmt.RelativePath(call, r.Cwd)
	}
}

// findCurrentAgent returns the agent that explains status: of a run that has not ended,
// the agent with that status that acted last, and otherwise the root.
func findCurrentAgent(r *run.Run, status run.Status) *run.Agent {
	current := r.Roots[0]
	if status.HasEnded() {
		return current
	}
	for _, agent := range r.Agents {
		if agent.Status() == status && (current.Status() != status || agent.End >= current.End) {
			current = agent
		}
	}
	return current
}

// findCurrentEvent returns the last pending call of the agent's current turn,
// or else its last event that is neither a notice nor an error, or nil.
func findCurrentEvent(agent *run.Agent) *run.Event {
	if call := agent.FindCurrentCall(); call != nil {
		return call
	}
	for i := range slices.Backward(agent.Events) {
		if event := &agent.Events[i]; event.Kind != run.KindNotice && event.Kind != run.KindError {
			return event
		}
	}
	return nil
}

// describeWorkingAgents returns the state of the sub-agents of r, or "" if none is working.
func describeWorkingAgents(r *run.Run) string {
	var phase string
	var workingCount, childCount int
	for _, agent := range r.Agents {
		if agent.ParentID == "" {
			continue
		}
		childCount++
		if !agent.Status().HasEnded() {
			workingCount++
			phase = cmp.Or(agent.Phase, phase)
		}
	}
	if workingCount == 0 {
		return ""
	}
	return textfmt.Join(phase, textfmt.Number(workingCount)+" of "+textfmt.Count(childCount, "agent")+" working")
}

// describeCurrentStep returns the current step of the root's plan, or "" if there is none.
func describeCurrentStep(ctx context.Context, logs *loader.Loader, r *run.Run) string {
	plans, err := plan.Load(ctx, logs, r)
	checklist := plans.ChecklistAt(r.Roots[0].ID, r.End)
	step, hasStep := checklist.FindCurrentStep()
	if err != nil || !hasStep {
		return ""
	}
	stepNumber := slices.Index(checklist, step) + 1
	return textfmt.SingleLine(fmt.Sprintf("Step %d of %d: %s", stepNumber, len(checklist), step.Text))
}
