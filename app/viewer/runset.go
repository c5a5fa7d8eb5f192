package viewer

import (
	"context"

	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/price"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// runSet is one build of a loader's runs.
type runSet struct {
	// listed is all without the housekeeping threads.
	listed, all []*run.Run
	// priceTable is the table that was current when the build began.
	priceTable *price.Table
	// precomputed is the analysis of the run that is about to open, or nil.
	precomputed *Analysis
}

func buildRunSet(ctx context.Context, logs *loader.Loader, prices *Prices) runSet {
	priceTable := prices.Table()
	all := logs.BuildRuns(ctx)
	return runSet{listed: loader.WithoutInternal(all), all: all, priceTable: priceTable}
}

// withOnly returns the set with only the run of the given id listed.
func (s runSet) withOnly(id string) runSet {
	only := findRun(s.listed, id)
	s.listed = nil
	if only != nil {
		s.listed = []*run.Run{only}
	}
	return s
}

func (s runSet) analysisOf(r *run.Run) *Analysis {
	if s.precomputed != nil && s.precomputed.run == r {
		return s.precomputed
	}
	return newAnalysis(r)
}
