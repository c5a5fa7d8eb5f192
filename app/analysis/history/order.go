package history

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// SortKey is a column by which runs are sorted.
type SortKey string

// The sort keys.
const (
	SortByStarted SortKey = "started"
	SortByCost    SortKey = "cost"
	SortByActive  SortKey = "active"
	SortByAgents  SortKey = "agents"
	SortByTitle   SortKey = "title"
	SortByProject SortKey = "project"
	SortByFormat  SortKey = "format"
)

// SortKeys returns all values of [SortKey].
func SortKeys() []SortKey {
	return []SortKey{SortByStarted, SortByCost, SortByActive, SortByAgents, SortByTitle, SortByProject, SortByFormat}
}

// IsAscendingByDefault reports whether the key is text. Numbers and times descend by default.
func (k SortKey) IsAscendingByDefault() bool {
	return k == SortByTitle || k == SortByProject || k == SortByFormat
}

// sortValue is the value of one summary in the sorted column.
type sortValue struct {
	summary *Summary
	number  float64
	text    string
	isKnown bool
}

func (k SortKey) extractValue(s *Summary) sortValue {
	value := sortValue{summary: s}
	switch k {
	case SortByStarted:
		value.number = float64(s.Start)
		value.isKnown = s.Start != 0
	case SortByCost:
		value.number = s.Usage.USD
		value.isKnown = s.Usage.HasPrice()
	case SortByActive:
		value.number = float64(s.ActiveTime)
		value.isKnown = s.Start != 0
	case SortByAgents:
		value.number = float64(s.AgentCount)
		value.isKnown = true
	case SortByTitle:
		value.text = strings.ToLower(s.Title)
	case SortByProject:
		value.text = strings.ToLower((&run.Run{Cwd: s.Cwd}).Project()) + s.Cwd + s.Branch
	case SortByFormat:
		value.text = s.Format
	}
	value.isKnown = value.isKnown || value.text != ""
	return value
}

// Sort sorts summaries by key. Unknown values are always last, and ties are newest first.
func Sort(summaries []*Summary, key SortKey, isAscending bool) {
	values := make([]sortValue, len(summaries))
	for i, s := range summaries {
		values[i] = key.extractValue(s)
	}
	slices.SortFunc(values, func(a, b sortValue) int {
		order := cmp.Or(cmp.Compare(a.number, b.number), strings.Compare(a.text, b.text))
		switch {
		case a.isKnown && !b.isKnown:
			return -1
		case b.isKnown && !a.isKnown:
			return 1
		case order == 0:
			return cmp.Or(cmp.Compare(b.summary.Start, a.summary.Start), strings.Compare(a.summary.ID, b.summary.ID))
		case isAscending:
			return order
		}
		return -order
	})
	for i, value := range values {
		summaries[i] = value.summary
	}
}

// Attention ranks how much a run needs the user.
type Attention uint8

// The levels of attention, lowest first.
const (
	AttentionNone Attention = iota
	AttentionWorking
	// AttentionFinished is a finished turn that the user has not seen.
	AttentionFinished
	AttentionFailed
	AttentionWaiting
)

// maxUnseenDuration is how long an ended turn that the user has not seen needs attention.
const maxUnseenDuration = 12 * time.Hour

// NeedsUser reports whether the run makes no progress without the user.
func (a Attention) NeedsUser() bool { return a > AttentionWorking }

// AttentionAt returns the attention that the run needs at now. The user has seen it up to seenTime.
func (s *Summary) AttentionAt(now, seenTime run.Time) Attention {
	isUnseen := s.LastWrite > seenTime && now.Sub(s.LastWrite).Abs() < maxUnseenDuration
	switch {
	case s.IsInternal:
	case s.IsLiveAt(now) && s.Status == run.Waiting:
		return AttentionWaiting
	case s.IsLiveAt(now):
		return AttentionWorking
	case isUnseen && s.Status == run.Failed:
		return AttentionFailed
	case isUnseen && s.Status == run.Complete && !s.HasExited:
		return AttentionFinished
	}
	return AttentionNone
}

// RankedRun is a run with the attention that it needs.
type RankedRun struct {
	*Summary
	Attention Attention
}

// RankByAttention returns the runs that are live or need the user, the most urgent first.
// Within a level the newest run is first, so that the order does not change with each write.
func RankByAttention(summaries []*Summary, now run.Time, getSeenTime func(runID string) run.Time) []RankedRun {
	var ranked []RankedRun
	for _, s := range summaries {
		if s.AttentionAt(now, 0) == AttentionNone {
			continue
		}
		if attention := s.AttentionAt(now, getSeenTime(s.ID)); attention != AttentionNone {
			ranked = append(ranked, RankedRun{Summary: s, Attention: attention})
		}
	}
	slices.SortFunc(ranked, func(a, b RankedRun) int {
		return cmp.Or(cmp.Compare(b.Attention, a.Attention), cmp.Compare(b.Start, a.Start), strings.Compare(a.ID, b.ID))
	})
	return ranked
}
