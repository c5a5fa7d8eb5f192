package viewer

import (
	"errors"

	"github.com/agentic-workflow-viewer/awv/app/relayapi"
)

// This file makes [Live] the [summarySource] of a relay.

func (l *Live) isFollowed() bool { return true }

func (l *Live) listSummaries() *summaryList {
	if l.list == nil {
		subscription := &l.connection.subscription
		l.list = &summaryList{
			summaries:  subscription.RunsWithInternal(),
			problems:   subscription.Problems(),
			isComplete: l.isIndexed,
		}
	}
	return l.list
}

func (l *Live) startSearch(job searchJob, report func(searchUpdate)) (stop func()) {
	request := relayapi.SearchRequest{Query: job.query, MaxHitsPerRun: maxHitsPerRun}
	for _, summary := range job.runs {
		request.RunIDs = append(request.RunIDs, summary.ID)
	}
	l.connection.subscription.Search(request, func(received relayapi.SearchUpdate) {
		update := searchUpdate{SearchReport: received.SearchReport, isDone: received.IsDone}
		if received.Error != "" {
			update.err = errors.New(received.Error)
		}
		report(update)
	})
	return l.connection.subscription.CancelSearch
}

// DescribeEmptyList returns why the relay's list has no runs.
func (l *Live) DescribeEmptyList() string {
	switch state := l.connection.state; {
	case state == Unauthorized:
		return "This page does not have the relay's token. Run `awv relay` and open the address that it prints."
	case !l.hasRunList && state == Offline:
		return "The relay does not answer. Start it with `awv relay`."
	case !l.listSummaries().isComplete:
		return "Looking for runs…"
	}
	return "No runs yet. Start a coding agent and its sessions appear here, or try the demo."
}
