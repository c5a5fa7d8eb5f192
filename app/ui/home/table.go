package home

import (
	"cmp"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/view/overview"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const rowHeight = 35

// runTable is the sortable list of the runs that match the filter.
type runTable struct {
	workspace *viewer.Workspace
	home      *viewer.Home
	list      *widget.List
	selection *runSelection
	// renderedOptions detects a change of the filter or the order, which scrolls to the top.
	renderedOptions viewer.HomeOptions
	openRun, sortBy dom.Action
}

func newRunTable(workspace *viewer.Workspace, openRun dom.Action) *runTable {
	home := workspace.Home()
	sortBy := dom.NewAction(func(e dom.Event) { home.SortBy(history.SortKey(e.Arg)) })
	return &runTable{
		workspace: workspace,
		home:      home,
		list:      widget.NewList(rowHeight),
		selection: newRunSelection(home),
		openRun:   openRun,
		sortBy:    sortBy,
	}
}

func (t *runTable) describe(report *viewer.Report) string {
	progress := dom.ChooseString(t.home.IsReading(), "reading the logs…", "")
	return textfmt.Join("History", textfmt.Count(len(report.Runs), "run"), progress)
}

func (t *runTable) render(report *viewer.Report) app.UI {
	options := t.home.Options()
	options.Grouping = ""
	if options != t.renderedOptions {
		t.renderedOptions = options
		t.list.ScrollTo(0)
	}
	renderRow := func(i int) app.UI {
		summary := report.Runs[i]
		return dom.Div("run-item", renderRunRow(summary, report, t.openRun), t.selection.renderCheckbox(summary))
	}
	return dom.Div("run-table",
		dom.Memo(options, func() app.UI { return t.renderHeadings(options) }),
		widget.RenderEmptyState(len(report.Runs) == 0 && report.FilterErr == nil, t.describeEmptyState()),
		t.list.Render("Runs", len(report.Runs), renderRow))
}

func (t *runTable) describeEmptyState() string {
	switch {
	case t.home.HasRuns():
		return "No run matches the filters."
	case t.home.IsShowingRelay():
		return t.workspace.Live().DescribeEmptyList()
	case t.home.IsReading():
		return "Looking for runs…"
	}
	return "No runs yet. They appear here when an agent writes its log to this directory."
}

func (t *runTable) renderHeadings(options viewer.HomeOptions) app.UI {
	renderHeading := func(key history.SortKey, label string) app.UI {
		button := widget.Button("cell-"+string(key), t.sortBy, string(key), app.Text(label))
		if key != options.SortKey {
			return button.Attr("title", "Sort by "+label)
		}
		order := dom.ChooseString(options.IsAscending, "ascending", "descending")
		arrow := widget.CustomIcon(order, "M8 3v10M4.5 9.5L8 13l3.5-3.5")
		return button.Body(app.Text(label), arrow).Attr("aria-label", label+", sorted "+order)
	}
	return dom.Div("run-headings",
		renderHeading(history.SortByTitle, "Run"),
		renderHeading(history.SortByProject, "Project · branch"),
		renderHeading(history.SortByFormat, "Tool"),
		renderHeading(history.SortByAgents, "Agents"),
		renderHeading(history.SortByActive, "Active"),
		renderHeading(history.SortByCost, "Cost"),
		renderHeading(history.SortByStarted, "Started"))
}

func renderRunRow(summary *history.Summary, report *viewer.Report, openRun dom.Action) app.UI {
	type memoKey struct {
		summary      *history.Summary
		now          run.Time
		projectLabel string
	}
	projectLabel := report.ProjectLabels[summary.Cwd]
	return dom.Memo(memoKey{summary, report.Now, projectLabel}, func() app.UI {
		var activeTime, started, startTime string
		if summary.Start != 0 {
			activeTime = textfmt.Duration(summary.ActiveTime)
			started = overview.FormatStart(platform.LocalTime(summary.Start), platform.LocalTime(report.Now))
			startTime = platform.FormatLocalTime(summary.Start)
		}
		status := summary.StatusAt(report.Now)
		costHint := textfmt.Join(append([]string{runfmt.Tokens(summary.Usage)}, summary.Notices...)...)
		return widget.Button("run-row", openRun, summary.ID,
			renderTitleCell(summary, status),
			dom.Span("cell-project name", textfmt.Join(projectLabel, summary.Branch)).
				Attr("title", textfmt.Join(summary.Cwd, summary.Branch)),
			dom.Span("cell-format name", builtin.FormatName(&run.Run{Format: summary.Format})),
			dom.Span("cell-agents", textfmt.Number(summary.AgentCount)),
			dom.Span("cell-active", activeTime),
			dom.Span("cell-cost", formatCompactCost(summary.Usage)).Attr("title", costHint),
			dom.Span("cell-started", started).Attr("title", startTime),
		).Attr("data-run-id", summary.ID).Attr("data-status", string(status))
	})
}

func renderTitleCell(summary *history.Summary, status run.Status) app.UI {
	title := cmp.Or(summary.Title, summary.ID)
	badge, isFailure := overview.ChooseBadge(summary)
	badgeClass := dom.ClassIf("pill name", isFailure, "status-failed")
	return dom.El("span", "cell-title",
		widget.StatusIcon(status),
		dom.Span("name", title).Attr("title", title),
		dom.If(badge != "", func() app.UI { return dom.Span(badgeClass, badge).Attr("title", badge) }))
}
