package console

import (
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/runner"
)

// RunHistory is the paginated list of stored runs, newest first.
type RunHistory struct {
	backend Backend
	post    PostFunc

	runs      []runner.Summary
	isLoading bool
	hasMore   bool
	err       error
}

// NewRunHistory returns an empty list. Reload fetches its first page from backend.
func NewRunHistory(backend Backend, post PostFunc) *RunHistory {
	return &RunHistory{backend: backend, post: post}
}

// Runs returns the runs of all loaded pages.
func (h *RunHistory) Runs() []runner.Summary { return h.runs }

// IsLoading reports whether a page request is pending.
func (h *RunHistory) IsLoading() bool { return h.isLoading }

// HasMore reports whether older runs may exist.
func (h *RunHistory) HasMore() bool { return h.hasMore && len(h.runs) > 0 }

// Err returns the error of the latest operation.
func (h *RunHistory) Err() error { return h.err }

// Reload discards the loaded pages and fetches the first one.
func (h *RunHistory) Reload() {
	h.runs = nil
	h.hasMore = false
	h.LoadNextPage()
}

// LoadNextPage appends the runs that are older than the loaded ones, unless a request is pending.
func (h *RunHistory) LoadNextPage() {
	if h.isLoading {
		return
	}
	h.isLoading = true
	beforeID := ""
	if len(h.runs) > 0 {
		beforeID = h.runs[len(h.runs)-1].RunID
	}
	listRuns := func() ([]runner.Summary, error) { return h.backend.ListRuns(beforeID) }
	runInBackground(h.post, listRuns, func(page []runner.Summary, err error) {
		h.runs = append(h.runs, page...)
		h.hasMore = len(page) == runner.PageSize
		h.isLoading = false
		h.err = err
	})
}

// FetchRecord fetches the record of runID and passes it to onSuccess.
func (h *RunHistory) FetchRecord(runID string, onSuccess func(*flow.Record)) {
	getRecord := func() (*flow.Record, error) { return h.backend.GetRecord(runID) }
	runInBackground(h.post, getRecord, func(record *flow.Record, err error) {
		h.err = err
		if err == nil {
			onSuccess(record)
		}
	})
}

// DeleteRun calls deleteRecord in the background. If that succeeds, it removes runID from the list and calls onSuccess.
func (h *RunHistory) DeleteRun(runID string, deleteRecord func(runID string) error, onSuccess func()) {
	task := func() (struct{}, error) { return struct{}{}, deleteRecord(runID) }
	runInBackground(h.post, task, func(_ struct{}, err error) {
		h.err = err
		if err == nil {
			h.runs = slices.DeleteFunc(h.runs, func(summary runner.Summary) bool { return summary.RunID == runID })
			onSuccess()
		}
	})
}
