package overview_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/view/overview"
)

func TestBinSpend(t *testing.T) {
	now := time.Date(2027, 1, 10, 12, 0, 0, 0, time.UTC)
	for name, test := range map[string]struct {
		dates        []string
		since, until time.Time
		// expected has the bin count, the first bin, and the last bin with its cost.
		expected string
	}{
		"pads one day to a week": {dates: []string{"", "2027-01-05"}, expected: "7 2026-12-30 Tue 5 Jan 2027 $1"},
		"covers the period": {
			dates: []string{"2027-01-05"}, since: now.AddDate(0, 0, -30), until: now,
			expected: "31 2026-12-11 Sun 10 Jan 2027 $0",
		},
		"includes days older than 90 in weeks": {
			dates:    []string{"2026-09-02", "2027-01-04", "2027-01-10"},
			expected: "19 2026-08-31 Week of 4 Jan 2027 $2",
		},
		"uses months": {dates: []string{"2025-06-30", "2027-01-01"}, expected: "20 2025-06-01 January 2027 $1"},
		"uses years":  {dates: []string{"1970-01-02", "2027-01-01"}, expected: "58 1970-01-01 2027 $1"},
	} {
		var days []history.SpendGroup
		for _, date := range test.dates {
			days = append(days, history.SpendGroup{Key: date, Usage: run.Usage{RequestCount: 1, USD: 1}})
		}
		bins := overview.BinSpend(days, test.since, test.until)
		last := bins[len(bins)-1]
		actual := fmt.Sprintf("%d %s %s $%g", len(bins), bins[0].FirstDate, last.Title, last.Usage.USD)
		if actual != test.expected {
			t.Errorf("%s: bins = %q, expected %q", name, actual, test.expected)
		}
	}
}

func TestDescribeState(t *testing.T) {
	summary := &history.Summary{StatusTime: 1000, StatusReason: "the reason", Progress: "Step 1 of 2"}
	for attention, expected := range map[history.Attention]string{
		history.AttentionWaiting:  "Waiting for you · 4m · the reason",
		history.AttentionFailed:   "Failed 4m ago: the reason",
		history.AttentionFinished: "Turn finished 4m ago",
		history.AttentionWorking:  "Step 1 of 2",
	} {
		actual := overview.DescribeState(history.RankedRun{Summary: summary, Attention: attention}, 270_000)
		if actual != expected {
			t.Errorf("state = %q, expected %q", actual, expected)
		}
	}
}

func TestFormatStart_UsesLocalDates(t *testing.T) {
	zone := time.FixedZone("", -8*60*60)
	now := time.Date(2027, 1, 10, 0, 30, 0, 0, zone)
	for age, expected := range map[time.Duration]string{
		time.Minute:     "Today 00:29",
		time.Hour:       "Yesterday 23:30",
		72 * time.Hour:  "Thu 00:30",
		168 * time.Hour: "3 Jan 2027",
		-48 * time.Hour: "12 Jan 2027",
	} {
		if actual := overview.FormatStart(now.Add(-age), now); actual != expected {
			t.Errorf("age %s: label = %q, expected %q", age, actual, expected)
		}
	}
}
