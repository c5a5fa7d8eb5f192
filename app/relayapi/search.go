package relayapi

import (
	"github.com/agentic-workflow-viewer/awv/app/analysis/runindex"
	"github.com/agentic-workflow-viewer/awv/app/analysis/search"
)

// SearchRequest starts a search across runs, and cancels the previous one.
type SearchRequest struct {
	// Serial is repeated in each [SearchUpdate], so that the page can discard those of an earlier search.
	Serial int          `json:"serial"`
	Query  search.Query `json:"query"`
	// RunIDs are the runs to search, in the order of the results. Without any, the request only cancels.
	RunIDs []string `json:"runs,omitempty"`
	// MaxHitsPerRun is 0 for no limit.
	MaxHitsPerRun int `json:"limit,omitempty"`
}

// SearchUpdate holds the results of a search since its previous update.
type SearchUpdate struct {
	Serial int `json:"serial"`
	runindex.SearchReport
	// IsDone is set on the last update. If the search did not complete, Error is the cause.
	IsDone bool   `json:"done,omitempty"`
	Error  string `json:"error,omitempty"`
}

// Search sends request, whose Serial it sets, and has [Subscription.Receive] call onUpdate with the results.
// If the connection is or becomes unavailable, the last update has an error.
func (s *Subscription) Search(request SearchRequest, onUpdate func(SearchUpdate)) {
	s.searchSerial++
	s.onSearchUpdate = onUpdate
	request.Serial = s.searchSerial
	s.sendRequest(Request{Search: &request})
	if !s.IsConnected() {
		s.failSearch()
	}
}

// CancelSearch ends the current search without another update.
func (s *Subscription) CancelSearch() {
	if s.onSearchUpdate != nil {
		s.Search(SearchRequest{}, nil)
	}
}

func (s *Subscription) failSearch() {
	s.handleSearchUpdate(SearchUpdate{Serial: s.searchSerial, IsDone: true, Error: "the relay is not connected"})
}

func (s *Subscription) handleSearchUpdate(update SearchUpdate) {
	onUpdate := s.onSearchUpdate
	if onUpdate == nil || update.Serial != s.searchSerial {
		return
	}
	if update.IsDone {
		s.onSearchUpdate = nil
	}
	onUpdate(update)
}
