package follow

import (
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/format/hooklog/demo"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// RunSwitcher decides when the page switches from the current run to a live one. Use a new one for each run.
type RunSwitcher struct {
	// IsPinned disables switching. It is set for a run that the user specified or selected.
	IsPinned bool

	// wasLive is set once the current run has been observed to be live.
	wasLive           bool
	isWorkflowRunning bool
	// workflowPromptTime is the time of the run's last prompt when a workflow was last observed to run.
	workflowPromptTime run.Time
	// hasWorkflowEnded is set from the end of a workflow until the next prompt.
	hasWorkflowEnded bool
	// finishTime is when the run was first observed to be finished, or 0 while it is not.
	finishTime run.Time
}

// NextRunID returns the ID of the run to switch to, or "" for no switch. summaries must be sorted by
// [history.CompareByLastWrite]. current and r describe the current run.
func (s *RunSwitcher) NextRunID(
	summaries []*history.Summary, current *history.Summary, r *run.Run, now run.Time,
) string {
	s.wasLive = s.wasLive || current.IsLiveAt(now)
	isIdle := run.IsIdle(current.LastWrite, now)
	hasDemoEnded := demo.IsRunID(current.ID) && current.Status.HasEnded()
	s.updateWorkflowState(r, isIdle)
	// The end of a turn does not finish a run, because the user is expected to reply.
	s.updateFinishTime(s.hasWorkflowEnded || hasDemoEnded || r.HasExited(), now)

	isFinished := s.finishTime != 0 && now.Sub(s.finishTime) >= GracePeriod
	isAbandoned := isIdle && current.Status == run.Running
	if s.IsPinned || s.wasLive && !isFinished && !isAbandoned {
		return ""
	}
	// A demo, or a run that ended before the page opened it, is replaced by a live run of any project.
	isPlaceholder := !s.wasLive || hasDemoEnded
	var newest *history.Summary
	for _, candidate := range summaries {
		isEligible := candidate.IsLiveAt(now) && (isPlaceholder || candidate.Cwd == current.Cwd)
		if isEligible && (newest == nil || candidate.Start > newest.Start) {
			newest = candidate
		}
	}
	if newest == nil || newest.ID == current.ID {
		return ""
	}
	return newest.ID
}

func (s *RunSwitcher) updateWorkflowState(r *run.Run, isIdle bool) {
	wasRunning := s.isWorkflowRunning
	s.isWorkflowRunning = !isIdle && hasRunningWorkflow(r)
	switch {
	case s.isWorkflowRunning:
		s.workflowPromptTime = findLastPromptTime(r)
		s.hasWorkflowEnded = false
	case wasRunning || s.hasWorkflowEnded:
		s.hasWorkflowEnded = findLastPromptTime(r) == s.workflowPromptTime
	}
}

func (s *RunSwitcher) updateFinishTime(isFinished bool, now run.Time) {
	if !isFinished {
		s.finishTime = 0
	} else if s.finishTime == 0 {
		s.finishTime = now
	}
}

func hasRunningWorkflow(r *run.Run) bool {
	return slices.ContainsFunc(r.Workflows, func(workflow run.Workflow) bool { return !workflow.Status.HasEnded() })
}

// findLastPromptTime returns the time of the user's last prompt in r, or 0.
func findLastPromptTime(r *run.Run) run.Time {
	events := r.Roots[0].Events
	for i := range slices.Backward(events) {
		if events[i].Kind == run.KindPrompt {
			return events[i].Time
		}
	}
	return 0
}
