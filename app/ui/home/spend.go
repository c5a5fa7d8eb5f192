package home

import (
	"cmp"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const (
	collapsedGroupCount = 8
	// maxGroupCount bounds the elements on screen.
	maxGroupCount   = 200
	maxFailureCount = 6
)

// spendPanel shows the spend and the recurring failures of the runs that match the filter.
type spendPanel struct {
	workspace  *viewer.Workspace
	home       *viewer.Home
	chart      *spendChart
	isExpanded bool

	selectGrouping, selectGroup, selectFailure, toggleExpanded dom.Action
}

func newSpendPanel(workspace *viewer.Workspace) *spendPanel {
	home := workspace.Home()
	p := &spendPanel{workspace: workspace, home: home, chart: newSpendChart(home)}
	p.selectGrouping = dom.NewAction(func(e dom.Event) { home.SetGrouping(history.Grouping(e.Arg)) })
	p.selectGroup = dom.NewAction(func(e dom.Event) {
		options := home.Options()
		home.SetFilter(options.Filter.Narrow(options.Grouping, e.Arg))
	})
	p.selectFailure = dom.NewAction(func(e dom.Event) {
		filter := home.Options().Filter
		filter.Failure = dom.ChooseString(filter.Failure == e.Arg, "", e.Arg)
		home.SetFilter(filter)
	})
	p.toggleExpanded = dom.NewSimpleAction(func() { p.isExpanded = !p.isExpanded })
	return p
}

func (p *spendPanel) render(report *viewer.Report) app.UI {
	type memoKey struct {
		report     *viewer.Report
		isExpanded bool
	}
	options := p.home.Options()
	return dom.El("aside", "home-spend",
		dom.Memo(report, func() app.UI { return p.renderTotal(report.Spend, options.Filter) }),
		p.chart.render(report),
		dom.Memo(memoKey{report, p.isExpanded}, func() app.UI {
			return dom.Div("",
				dom.If(len(report.Spend.Groups) > 0, func() app.UI { return p.renderGroups(report.Spend) }),
				p.renderFailures(report.Failures, options.Filter.Failure),
				dom.TextEl("p", "note scope", p.describeScope()))
		}),
	).Attr("aria-label", "Spend").TabIndex(0)
}

func (p *spendPanel) renderTotal(spend history.Spend, filter history.Filter) app.UI {
	note := "Estimate at list prices"
	switch count := spend.UnpricedRunCount; {
	case spend.Total.RequestCount == 0:
		note = "These runs have no token counts"
	case count > 0:
		note = textfmt.Join(note, textfmt.Count(count, "run")+dom.ChooseString(count == 1, " uses", " use")+
			" a model with no price")
	}
	priceDate := p.workspace.Prices().Table().Date().String()
	hint := runfmt.Tokens(spend.Total.Usage) + " at the API list prices of " + priceDate + ". Forks and copies count once."
	notices := strings.TrimSpace(spend.IncompleteNotice() + " " + spend.UndatedNotice())
	return dom.Div("",
		dom.TextEl("h2", "caption", textfmt.Join("Spend", describePeriod(filter).Label)),
		dom.TextEl("p", "total", cmp.Or(runfmt.Cost(spend.Total.Usage), "–")).Attr("title", hint),
		dom.TextEl("p", "note", note),
		dom.If(notices != "", func() app.UI { return dom.TextEl("p", "note", notices) }))
}

func (p *spendPanel) describeScope() string {
	if p.home.IsShowingRelay() {
		return "Covers all logs that the relay watches, including hook journals and opened paths."
	}
	return "Covers the logs that are open in this page."
}

func (p *spendPanel) renderGroups(spend history.Spend) app.UI {
	var buttons []app.UI
	for _, grouping := range viewer.HomeGroupings() {
		button := widget.TextButton("chip", p.selectGrouping, string(grouping), grouping.Title())
		buttons = append(buttons, button.Attr("aria-pressed", grouping == spend.Grouping))
	}
	var rows []app.UI
	shownCount := min(len(spend.Groups), collapsedGroupCount)
	if p.isExpanded {
		shownCount = min(len(spend.Groups), maxGroupCount)
	}
	for _, group := range spend.Groups[:shownCount] {
		rows = append(rows, p.renderGroup(group, spend.Groups[0].USD))
	}
	renderToggle := func() app.UI {
		label := dom.ChooseString(p.isExpanded, "Show fewer", describeRemainder(spend.Groups[shownCount:]))
		return widget.TextButton("link", p.toggleExpanded, "", label)
	}
	return dom.Div("",
		dom.Div("groupings", buttons...),
		dom.Div("spend-groups", rows...),
		dom.If(len(spend.Groups) > collapsedGroupCount, renderToggle))
}

// formatCompactCost is [runfmt.Cost] for a narrow column.
func formatCompactCost(usage run.Usage) string {
	return strings.Replace(runfmt.Cost(usage), "at least", "≥", 1)
}

func describeRemainder(groups []history.SpendGroup) string {
	var total history.SpendGroup
	for _, group := range groups {
		total.Usage = total.Plus(group.Usage)
	}
	return textfmt.Join(textfmt.Number(len(groups))+" more", runfmt.Cost(total.Usage))
}

func (p *spendPanel) renderGroup(group history.SpendGroup, maxUSD float64) app.UI {
	var bar app.UI
	if group.USD > 0 {
		bar = dom.Span("bar", "").Style("width", dom.FormatPercent(group.USD/maxUSD))
	}
	hint := textfmt.Join(group.Key, textfmt.Count(group.RunCount, "run"), runfmt.Tokens(group.Usage))
	return widget.Button("spend-group", p.selectGroup, group.Key,
		dom.Span("name", group.Label), dom.El("span", "", bar), dom.Span("", formatCompactCost(group.Usage)),
	).Attr("title", hint)
}

func (p *spendPanel) renderFailures(failures []history.RecurringFailure, selectedKey string) app.UI {
	if len(failures) == 0 {
		return nil
	}
	rows := []app.UI{dom.TextEl("h2", "caption", "Recurring failures")}
	for _, failure := range failures[:min(len(failures), maxFailureCount)] {
		button := widget.Button("", p.selectFailure, failure.Key,
			dom.Span("cause", failure.Cause), dom.Span("muted", failure.Describe()))
		rows = append(rows, button.Attr("title", failure.Cause).Attr("aria-pressed", failure.Key == selectedKey))
	}
	return dom.El("section", "recurring", rows...)
}
