package viewer

import (
	"slices"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/view/overview"
)

// reportCooldownFactor limits recomputing the report for changing summaries to a tenth of the time.
const reportCooldownFactor = 9

// Report is what Home derives from the summaries and the options. It is immutable.
type Report struct {
	// Now is the time to which ages and statuses refer.
	Now run.Time
	// FilterErr says why the filter is invalid. The report then has no runs.
	FilterErr error
	// Runs match the filter, in the order of the table.
	Runs []*history.Summary
	// ProjectLabels has a distinct label for every working directory, whatever the filter.
	ProjectLabels map[string]string
	// Spend is grouped by [HomeOptions.Grouping], and SpendBins by time.
	Spend     history.Spend
	SpendBins []overview.SpendBin
	Failures  []history.RecurringFailure
}

type reportCache struct {
	report  *Report
	list    *summaryList
	options HomeOptions
	// nextBuildTime is the earliest time at which changed summaries cause a new report.
	nextBuildTime time.Time
	rebuildTimer  timer
}

// Report returns the table, spend and failures. A new result is a new pointer.
func (h *Home) Report() *Report {
	env := h.workspace.env
	cache := &h.report
	list := h.listSummaries()
	start := env.Scheduler.Now()
	isReusable := cache.report != nil && cache.options == h.options && cache.list.isComplete == list.isComplete
	switch {
	case isReusable && cache.list == list && env.now().Sub(cache.report.Now).Abs() < clockInterval:
	case isReusable && start.Before(cache.nextBuildTime):
		cache.rebuildTimer.start(env.Scheduler, cache.nextBuildTime.Sub(start), env.Scheduler.RequestFrame)
	default:
		cache.report = buildReport(list.summaries, h.options, env.now(), env.zone())
		cache.list = list
		cache.options = h.options
		end := env.Scheduler.Now()
		cache.nextBuildTime = end.Add(reportCooldownFactor * end.Sub(start))
	}
	return cache.report
}

func buildReport(summaries []*history.Summary, options HomeOptions, now run.Time, zone history.Zone) *Report {
	report := &Report{Now: now, ProjectLabels: history.LabelProjects(summaries)}
	selector, err := options.Filter.Compile(now, zone)
	if err != nil {
		report.FilterErr = err
		return report
	}
	report.Runs = selector.Select(summaries)
	history.Sort(report.Runs, options.SortKey, options.IsAscending)
	report.Spend = selector.SumSpend(summaries, options.Grouping)
	report.Failures = history.FindRecurringFailures(report.Runs)

	var firstDay, lastDay time.Time
	if options.Filter.Since != "" {
		since, until := selector.Period()
		firstDay = zone(since)
		lastDay = zone(min(until, now))
	}
	report.SpendBins = overview.BinSpend(selector.SumSpend(summaries, history.ByDay).Groups, firstDay, lastDay)
	return report
}

// FindRuns returns the runs whose title, project, branch or status contain every word of text.
func (r *Report) FindRuns(text string) []*history.Summary {
	query := textfmt.ParseQuery(text)
	isMismatch := func(summary *history.Summary) bool { return !summary.MatchesText(query, r.Now) }
	return slices.DeleteFunc(slices.Clone(r.Runs), isMismatch)
}
