package home

import (
	"cmp"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/analysis/runindex"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/view/overview"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// collapsedRunCount is the number of runs with a matching title that are shown above the events at first.
const collapsedRunCount = 5

type resultRowKind uint8

const (
	rowCaption resultRowKind = iota
	// rowMatchingRun is a run whose own fields match, and rowFoundRun the heading of a run's hits.
	rowMatchingRun
	rowShowAllRuns
	rowFoundRun
	rowHit
)

type resultRow struct {
	kind    resultRowKind
	text    string
	summary *history.Summary
	hit     *runindex.Hit
}

type resultRowsKey struct {
	report  *viewer.Report
	results *viewer.SearchResults
	text    string
	// isExpanded is set if all matching runs are shown.
	isExpanded bool
}

// resultList shows the results of the search across runs.
type resultList struct {
	home *viewer.Home
	list *widget.List
	// expandedText is the query for which the user has asked for all matching runs.
	expandedText string
	renderedText string
	rowCache     dom.Cached[resultRowsKey, []resultRow]
	rows         []resultRow

	openRun, openHit, expand dom.Action
}

func newResultList(home *viewer.Home, openRun dom.Action) *resultList {
	l := &resultList{home: home, list: widget.NewList(rowHeight), openRun: openRun}
	l.expand = dom.NewSimpleAction(func() { l.expandedText = home.Search().Text() })
	l.openHit = dom.NewAction(func(e dom.Event) {
		if index := e.IntArg(); index < len(l.rows) && l.rows[index].hit != nil {
			home.OpenHit(l.rows[index].summary.ID, *l.rows[index].hit)
		}
	})
	return l
}

func (l *resultList) describe() string {
	results := l.home.Search().Results()
	counts := textfmt.Count(results.HitCount, "hit") + " in " + textfmt.Count(len(results.Runs), "run")
	if results.IsDone {
		return textfmt.Join("Search", counts)
	}
	return textfmt.Join("Searching", counts, strconv.Itoa(int(100*results.Progress))+"%")
}

func (l *resultList) render(report *viewer.Report) app.UI {
	search := l.home.Search()
	results := search.Results()
	if search.Text() != l.renderedText {
		l.renderedText = search.Text()
		l.list.ScrollTo(0)
	}
	key := resultRowsKey{report, results, search.Text(), search.Text() == l.expandedText}
	l.rows = l.rowCache.Get(key, func() []resultRow { return buildResultRows(key) })
	isEmpty := results.IsDone && results.Err == nil && len(l.rows) == 0
	return dom.Div("run-table",
		dom.If(results.Err != nil && report.FilterErr == nil, func() app.UI { return renderError("", results.Err) }),
		widget.RenderEmptyState(isEmpty, "No run matches. "+
			"Confirmations of edits, system reminders and log metadata are not searched."),
		l.list.Render("Search results", len(l.rows), func(i int) app.UI { return l.renderRow(i, report) }),
	).Attr("data-search", dom.ChooseString(results.IsDone, "done", "running"))
}

func buildResultRows(key resultRowsKey) []resultRow {
	var rows []resultRow
	for _, problem := range key.results.Problems {
		rows = append(rows, resultRow{kind: rowCaption, text: "Not searched: " + problem.String()})
	}
	matchingRuns := key.report.FindRuns(key.text)
	if len(matchingRuns) > 0 {
		caption := "By title, project or status · " + textfmt.Count(len(matchingRuns), "run")
		rows = append(rows, resultRow{kind: rowCaption, text: caption})
	}
	for i, summary := range matchingRuns {
		if i == collapsedRunCount && !key.isExpanded {
			rows = append(rows, resultRow{kind: rowShowAllRuns, text: "Show all " + textfmt.Number(len(matchingRuns))})
			break
		}
		rows = append(rows, resultRow{kind: rowMatchingRun, summary: summary})
	}
	if len(matchingRuns) > 0 && len(key.results.Runs) > 0 {
		rows = append(rows, resultRow{kind: rowCaption, text: "In events"})
	}
	for _, found := range key.results.Runs {
		counts := textfmt.Count(found.HitCount, "hit")
		if found.HitCount > len(found.Hits) {
			counts = "first " + textfmt.Number(len(found.Hits)) + " of " + counts
		}
		rows = append(rows, resultRow{kind: rowFoundRun, summary: found.Summary, text: counts})
		for i := range found.Hits {
			rows = append(rows, resultRow{kind: rowHit, summary: found.Summary, hit: &found.Hits[i]})
		}
	}
	return rows
}

func (l *resultList) renderRow(rowIndex int, report *viewer.Report) app.UI {
	type memoKey struct {
		row      resultRow
		rowIndex int
	}
	row := l.rows[rowIndex]
	if row.kind == rowMatchingRun {
		return renderRunRow(row.summary, report, l.openRun)
	}
	return dom.Memo(memoKey{row, rowIndex}, func() app.UI {
		switch row.kind {
		case rowShowAllRuns:
			return widget.TextButton("link found-more", l.expand, "", row.text)
		case rowFoundRun:
			return l.renderFoundRun(row, report)
		case rowHit:
			return l.renderHit(row, rowIndex)
		case rowCaption, rowMatchingRun:
		}
		return dom.TextEl("div", "found-caption muted", row.text)
	})
}

func (l *resultList) renderFoundRun(row resultRow, report *viewer.Report) app.UI {
	summary := row.summary
	var started string
	if summary.Start != 0 {
		started = overview.FormatStart(platform.LocalTime(summary.Start), platform.LocalTime(report.Now))
	}
	return widget.Button("found-run", l.openRun, summary.ID,
		widget.StatusIcon(summary.StatusAt(report.Now)),
		dom.TextEl("b", "name", cmp.Or(summary.Title, summary.ID)),
		dom.Span("name muted", textfmt.Join(row.text, report.ProjectLabels[summary.Cwd], started)),
	).Attr("data-run-id", summary.ID)
}

func (l *resultList) renderHit(row resultRow, rowIndex int) app.UI {
	hit := row.hit
	var agentLabel, eventTime string
	if row.summary.AgentCount > 1 {
		agentLabel = textfmt.Truncate(hit.AgentLabel, 24)
	}
	if hit.Time != 0 {
		eventTime = platform.LocalTime(hit.Time).Format("15:04")
	}
	return widget.Button("found-event", l.openHit, strconv.Itoa(rowIndex),
		dom.Span("what name "+dom.ChooseString(hit.HasFailed, "status-failed", "muted"), cmp.Or(hit.Tool, hit.Kind.String())),
		dom.El("span", "mono name",
			app.Text(hit.Before),
			dom.If(hit.Match != "", func() app.UI { return dom.TextEl("mark", "", hit.Match) }),
			app.Text(hit.After)),
		dom.Span("when muted", textfmt.Join(agentLabel, eventTime)))
}
