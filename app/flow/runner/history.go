package runner

import (
	"cmp"
	"errors"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

var errProcessExited = errors.New("awv was stopped before the run ended")

// GetRecord returns the latest saved record of runID. A running record whose process has exited is reported as failed.
func (r *Runner) GetRecord(runID string) (*flow.Record, error) {
	record, err := r.loadRecord(runID)
	if err != nil || record.Status != flow.Running {
		return record, err
	}
	// If the lock is free, no process is executing the run. It may have ended since the first read.
	reloaded, unlock, err := r.lockAndLoad(runID)
	if errors.Is(err, ErrBusy) {
		return record, nil
	}
	if err != nil {
		return nil, err
	}
	unlock()
	if reloaded.Status == flow.Running {
		r.mutex.Lock()
		cause := cmp.Or(r.saveErrors[runID], errProcessExited)
		r.mutex.Unlock()
		reloaded.Stop(flow.Failed, cause.Error(), reloaded.LastUpdateTime())
	}
	return reloaded, nil
}

// Summary is a row of the run history.
type Summary struct {
	RunID     string      `json:"runId"`
	Name      string      `json:"name"`
	Input     string      `json:"input"`
	Status    flow.Status `json:"status"`
	Mock      bool        `json:"mock"`
	StartedAt flow.Time   `json:"startedAt,omitzero"`
	EndedAt   flow.Time   `json:"endedAt,omitzero"`
	StepCount int         `json:"steps"`
	CostUSD   *float64    `json:"costUsd"`
	// Error is set if the record cannot be read.
	Error string `json:"error,omitempty"`
}

// PageSize is the maximum number of runs that [Runner.ListRuns] returns.
const PageSize = 50

// ListRuns returns one page of the runs older than beforeID, newest first. An empty beforeID selects the first page.
func (r *Runner) ListRuns(beforeID string) ([]Summary, error) {
	runIDs, err := r.Store.IDs()
	if err != nil {
		return nil, err
	}
	compareNewestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(b, a)) }
	if beforeID != "" {
		runIDs = slices.DeleteFunc(runIDs, func(runID string) bool { return compareNewestFirst(runID, beforeID) <= 0 })
	}
	slices.SortFunc(runIDs, compareNewestFirst)
	summaries := make([]Summary, min(len(runIDs), PageSize))
	for i := range summaries {
		record, err := r.GetRecord(runIDs[i])
		if err != nil {
			summaries[i] = Summary{RunID: runIDs[i], Status: flow.Failed, Error: err.Error()}
			continue
		}
		summaries[i] = Summary{
			RunID:     record.RunID,
			Name:      textfmt.SingleLine(record.Workflow.Name),
			Input:     textfmt.SingleLine(record.Workflow.Input()),
			Status:    record.Status,
			Mock:      record.Mock,
			StartedAt: record.StartedAt,
			EndedAt:   record.EndedAt,
			StepCount: len(record.Steps),
			CostUSD:   record.CostUSD,
		}
	}
	return summaries, nil
}
