package history_test

import (
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/export/report"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/price"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func priceRuns(runs []*run.Run, pricer run.Pricer) []*history.Summary {
	summaries := history.SummarizeTotals(runs)
	for i, s := range summaries {
		summaries[i] = s.WithPrices(pricer)
	}
	return summaries
}

func formatTables(t *testing.T, files []source.File) string {
	t.Helper()
	summaries := priceRuns(fixture.Load(t, files...).BuildRuns(t.Context()), price.Embedded().Price)
	var output strings.Builder
	for _, grouping := range history.Groupings() {
		spend := history.SelectAll().SumSpend(summaries, grouping)
		output.WriteString(report.FormatUsageTable(spend, price.Embedded().Date()) + "\n")
	}
	return output.String()
}

func TestSumSpend_CountsForksAndCopiesOnce(t *testing.T) {
	files := slices.Concat(fixture.Files(t, "claude-code/*/resume-fork-compact"), fixture.Files(t, "codex/*/legacy-fork"))
	expected := formatTables(t, files)
	fixture.AssertGolden(t, "forks", expected)
	for _, file := range files {
		file.Path = "copy/" + file.Path
		files = append(files, file)
	}
	if diff := cmp.Diff(expected, formatTables(t, files)); diff != "" {
		t.Errorf("tables (-original +with copies):\n%s", diff)
	}
}

func parseTime(t *testing.T, text string) run.Time {
	t.Helper()
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return run.TimeOf(parsed)
}

var tokyo = history.NewZone(time.FixedZone("Tokyo", 9*3600))

// buildSampleRuns returns runs in which each request costs $1. Midnight in Tokyo is 15:00 UTC.
func buildSampleRuns(t *testing.T) []*history.Summary {
	newRequest := func(model, timestamp string) run.Request {
		return run.Request{Time: parseTime(t, timestamp), Model: model, Tokens: run.Tokens{Input: 1}}
	}
	pricer := func(request run.Request) (float64, bool) { return 1, request.Model != "new" }
	return priceRuns(run.Reduce(t.Context(), []*run.Thread{
		{ID: "overnight", Cwd: "/work/Shop", Branch: "main", Requests: []run.Request{
			newRequest("large", "2027-01-02T14:59:59Z"), newRequest("small", "2027-01-02T15:00:00Z"),
		}},
		{ID: "warm-up", Cwd: "/work/Shop", Internal: true, Requests: []run.Request{
			newRequest("small", "2027-01-02T16:00:00Z"),
		}},
		{
			ID: "failed", Cwd: "/work/shop-api", Requests: []run.Request{newRequest("new", "2027-01-05T00:00:00Z")},
			Statuses: []run.StatusChange{{Time: parseTime(t, "2027-01-05T00:00:00Z"), Status: run.Failed}},
		},
		{ID: "untimed", Untimed: true, Requests: []run.Request{{Time: 1, Model: "small"}}},
	}, pricer), pricer)
}

func compileFilter(t *testing.T, filter history.Filter) *history.Selector {
	t.Helper()
	selector, err := history.DecodeFilter(filter.Encode()).Compile(parseTime(t, "2027-01-06T00:00:00Z"), tokyo)
	if err != nil {
		t.Fatal(err)
	}
	return selector
}

func TestSelector_SelectsRunsAndTheirRequests(t *testing.T) {
	summaries := buildSampleRuns(t)
	for _, test := range []struct {
		filter       history.Filter
		expectedIDs  string
		requestCount int
	}{
		{history.Filter{}, "failed overnight untimed", 5},
		{history.Filter{Until: "2027-01-02"}, "overnight", 1},
		{history.Filter{Since: "2027-01-03"}, "failed overnight", 3},
		{history.Filter{Since: "1d"}, "failed", 1},
		{history.Filter{Since: "23h"}, "", 0},
		{history.Filter{Since: "1w", Until: "2d"}, "overnight", 3},
		{history.Filter{Project: "SHOP"}, "failed overnight", 4},
		{history.Filter{Status: "failed"}, "failed", 1},
		{history.Filter{Status: "live"}, "", 0},
		{history.Filter{}.Narrow(history.ByDay, "2027-01-03"), "overnight", 2},
		{history.Filter{}.Narrow(history.ByProject, "/work/Shop"), "overnight", 3},
		{history.Filter{}.Narrow(history.ByProject, ""), "untimed", 1},
		{history.Filter{}.Narrow(history.ByBranch, "main"), "overnight", 2},
		{history.Filter{}.Narrow(history.ByModel, "large"), "overnight", 1},
	} {
		selector := compileFilter(t, test.filter)
		ids := strings.Join(listIDs(selector.Select(summaries)), " ")
		requestCount := selector.SumSpend(summaries, history.ByRun).Total.RequestCount
		if ids != test.expectedIDs || requestCount != test.requestCount {
			t.Errorf("%+v: runs %q with %d requests, expected %q with %d",
				test.filter, ids, requestCount, test.expectedIDs, test.requestCount)
		}
	}
}

func TestSumSpend_UsesLocalDatesAndCountsWhatIsMissing(t *testing.T) {
	spend := compileFilter(t, history.Filter{Since: "30d"}).SumSpend(buildSampleRuns(t), history.ByDay)
	newDay := func(date string, usage run.Usage) history.SpendGroup {
		return history.SpendGroup{Key: date, Label: date, RunCount: 1, Usage: usage}
	}
	expected := []history.SpendGroup{
		newDay("2027-01-02", run.Usage{RequestCount: 1, Tokens: run.Tokens{Input: 1}, USD: 1}),
		newDay("2027-01-03", run.Usage{RequestCount: 2, Tokens: run.Tokens{Input: 2}, USD: 2}),
		newDay("2027-01-05", run.Usage{RequestCount: 1, Tokens: run.Tokens{Input: 1}, UnpricedCount: 1}),
	}
	if diff := cmp.Diff(expected, spend.Groups); diff != "" {
		t.Errorf("groups differ (-expected +actual):\n%s", diff)
	}
	if spend.UnpricedRunCount != 1 || spend.UndatedRunCount != 1 {
		t.Errorf("%d unpriced and %d undated runs, expected 1 of each", spend.UnpricedRunCount, spend.UndatedRunCount)
	}
}

func TestCompile_StartsDayAfterSkippedMidnight(t *testing.T) {
	santiago, err := time.LoadLocation("America/Santiago")
	if err != nil {
		t.Fatal(err)
	}
	selector, err := history.Filter{Since: "2024-09-08", Until: "2024-09-08"}.Compile(0, history.NewZone(santiago))
	if err != nil {
		t.Fatal(err)
	}
	since, until := selector.Period()
	if since != parseTime(t, "2024-09-08T01:00:00-03:00") || until+1 != parseTime(t, "2024-09-09T00:00:00-03:00") {
		t.Errorf("period = %s to %s, expected the 23 hours of that day", since.UTC(), until.UTC())
	}
}

func TestCompile_ErrorsShowAcceptedForms(t *testing.T) {
	for filter, expected := range map[history.Filter]string{
		{Since: "yesterday"}:  "(YYYY-MM-DD, such as 1970-01-01) nor an age (such as 30m, 12h, 7d or 2w)",
		{Until: "2027-02-30"}: `until "2027-02-30" is neither`,
		{Since: "-7d"}:        "7d",
		{Since: "d"}:          "7d",
		{Since: "7é"}:         "7d",
		{Status: "broken"}:    "live, running, waiting, complete, failed, interrupted, unfinished",
		{Since: "2027-01-03", Until: "2027-01-02"}: "is later than until",
	} {
		if _, err := filter.Compile(0, tokyo); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%+v: error = %v, expected %q", filter, err, expected)
		}
	}
}
