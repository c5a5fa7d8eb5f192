package viewer

import (
	"context"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/analysis/runindex"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// loadedRuns is the [summarySource] of opened files and archives, whose runs are all in the workspace's loader.
type loadedRuns struct {
	workspace *Workspace
	list      *summaryList
	// runsByID holds the runs that list describes.
	runsByID map[string]*run.Run
	// isStale is set when the runs have been rebuilt. They are summarized only when Home needs them.
	isStale, isSummarizing bool
}

func newLoadedRuns(workspace *Workspace) *loadedRuns {
	return &loadedRuns{workspace: workspace, list: new(summaryList)}
}

func (s *loadedRuns) isFollowed() bool { return false }

func (s *loadedRuns) listSummaries() *summaryList {
	isMissingLastRuns := !s.list.isComplete && s.workspace.load == nil
	if (s.isStale || isMissingLastRuns) && !s.isSummarizing {
		s.startSummarizing()
	}
	return s.list
}

func (s *loadedRuns) startSummarizing() {
	w := s.workspace
	s.isStale = false
	s.isSummarizing = true
	logs := w.loader
	runs := w.runs.all
	list := &summaryList{problems: w.problems, isComplete: w.load == nil || w.load.loader != logs}
	summarize := func(ctx context.Context) (map[string]*run.Run, error) {
		runsByID := make(map[string]*run.Run, len(runs))
		for i, summary := range history.Summarize(ctx, logs, runs) {
			list.summaries = append(list.summaries, summary.WithPrices(w.prices.Price))
			runsByID[summary.ID] = runs[i]
		}
		return runsByID, nil
	}
	runInBackground(w.env.Scheduler, summarize, func(runsByID map[string]*run.Run, _ error) {
		s.isSummarizing = false
		s.list = list
		s.runsByID = runsByID
	})
}

func (s *loadedRuns) startSearch(job searchJob, report func(searchUpdate)) (stop func()) {
	logs := s.workspace.loader
	runsByID := s.runsByID
	find := func(ctx context.Context, report func(runindex.SearchReport) error) error {
		for i, summary := range job.runs {
			hits, err := runindex.SearchRun(ctx, logs, runsByID[summary.ID], job.query, maxHitsPerRun)
			if err == nil && hits.HitCount > 0 {
				progress := float64(i+1) / float64(len(job.runs))
				err = report(runindex.SearchReport{Runs: []runindex.RunHits{hits}, Progress: progress})
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return startLocalSearch(s.workspace.env, find, report)
}
