package socket

import (
	"context"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/runindex"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
)

// searchProgressInterval is the minimum time between an update and the next one that has no results.
const searchProgressInterval = 100 * time.Millisecond

// runSearch passes the results of request to the send loop, until they end or ctx is canceled.
func (s *session) runSearch(ctx context.Context, request relayapi.SearchRequest) {
	enqueueUpdate := func(update relayapi.SearchUpdate) error {
		update.Serial = request.Serial
		select {
		case s.searchUpdates <- update:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	lastUpdateTime := time.Now()
	err := s.subscription.Search(ctx, request, func(report runindex.SearchReport) error {
		hasResults := len(report.Runs) > 0 || len(report.Problems) > 0
		if !hasResults && time.Since(lastUpdateTime) < searchProgressInterval {
			return nil
		}
		lastUpdateTime = time.Now()
		return enqueueUpdate(relayapi.SearchUpdate{SearchReport: report})
	})
	// Both fail only if ctx is canceled, when the page expects no further update.
	if err == nil {
		_ = enqueueUpdate(relayapi.SearchUpdate{SearchReport: runindex.SearchReport{Progress: 1}, IsDone: true})
	}
}
