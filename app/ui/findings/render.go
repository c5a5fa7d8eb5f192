package findings

import (
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
)

func renderEmptyState(state viewState) app.UI {
	switch {
	case !state.hasFindings:
		return dom.TextEl("div", "no-findings muted", "Reading commands…")
	case !state.isAtEnd:
		return dom.TextEl("div", "no-findings muted", "None so far")
	case state.run.ErrorsUnknown():
		return dom.TextEl("div", "no-findings muted", "None found, but hooks do not report every failed call")
	}
	message := "None"
	if failedCount := state.run.FinalTotals().ErrorCount; failedCount > 0 {
		message = "None, beyond " + textfmt.Count(failedCount, "failed call")
	}
	return dom.Div("no-findings muted", widget.StatusIcon(run.Complete), app.Text(message))
}

func (p *panel) renderReadError() app.UI {
	notice := p.runView.Analysis().DescribeReadError()
	return dom.If(notice != "", func() app.UI { return dom.TextEl("div", "no-findings muted", notice) })
}

func (p *panel) renderList(state viewState) app.UI {
	visible := p.rendered[:min(len(p.rendered), state.maxFindingCount)]
	items := make([]app.UI, 0, len(visible)+1)
	for i, finding := range visible {
		if finding.IsMinor {
			items = append(items, p.renderFold(i, finding, state))
		} else {
			items = append(items, dom.Div("finding-card",
				p.renderCard(i, finding, state.cursor),
				widget.TextButton("copy-brief", p.copyBrief, strconv.Itoa(i), "Copy brief").
					Attr("title", "Copy the task, the failure and the changed files for another agent")))
		}
	}
	return dom.Div("finding-list", append(items, renderMoreButton(len(p.rendered)-len(visible), p.showMoreFindings))...)
}

func renderMoreButton(hiddenCount int, action dom.Action) app.UI {
	return dom.If(hiddenCount > 0, func() app.UI {
		return widget.TextButton("link", action, "", textfmt.Number(hiddenCount)+" more")
	})
}

func (p *panel) renderCard(findingIndex int, finding findings.Finding, current cursor) app.UI {
	isCurrent := current.findingIndex == findingIndex
	var occurrenceLabel app.UI
	if isCurrent && finding.Count() > 1 {
		position := textfmt.Number(current.occurrenceIndex+1) + " of " + textfmt.Number(finding.Count())
		occurrenceLabel = dom.Span("step", position+" · press for the next")
	}
	return widget.Button("finding "+finding.Severity.String(), p.openFinding, strconv.Itoa(findingIndex),
		dom.TextEl("b", "", finding.Headline),
		dom.Span("muted", finding.Detail),
		occurrenceLabel,
	).Attr("title", finding.Message()).Attr("data-kind", string(finding.Kind)).Attr("aria-current", isCurrent)
}

// renderFold renders a minor finding as one line, which expands to its detail and occurrences.
func (p *panel) renderFold(findingIndex int, finding findings.Finding, state viewState) app.UI {
	isExpanded := p.newExpansion(finding) == state.expanded
	header := widget.Button("finding minor "+finding.Severity.String(), p.toggleFinding, strconv.Itoa(findingIndex),
		widget.Icon(dom.ChooseString(isExpanded, "down", "right")),
		dom.Span("", finding.Headline),
	).Attr("title", finding.Message()).Attr("data-kind", string(finding.Kind)).
		Attr("aria-expanded", isExpanded).Attr("aria-current", state.cursor.findingIndex == findingIndex)
	return dom.Div(
		"finding-fold",
		header,
		dom.If(isExpanded, func() app.UI { return p.renderOccurrences(finding, state) }),
	)
}

func (p *panel) renderOccurrences(finding findings.Finding, state viewState) app.UI {
	r := state.run
	visible := finding.Occurrences[:min(finding.Count(), state.maxOccurrenceCount)]
	rows := []app.UI{dom.If(finding.Detail != "", func() app.UI { return dom.TextEl("p", "muted", finding.Detail) })}
	for _, id := range visible {
		if id.Event < 0 {
			continue
		}
		agent, event := r.Event(id)
		title := runfmt.Event(r, event)
		var cause string
		if failure := p.runView.Analysis().FailureIndex().Find(id); failure != nil {
			cause = failure.Cause
		}
		rows = append(rows, widget.Button("occurrence", p.links.ShowEvent, widget.FormatEventArg(agent, int(id.Event)),
			dom.Span("name", title),
			dom.Span("muted", runfmt.Position(r, r.EventTime(id))),
			dom.If(cause != "", func() app.UI { return dom.Span("name muted cause", cause) }),
		).Attr("title", textfmt.Join(agent.Label, title, cause)))
	}
	return dom.Div("occurrences", append(rows, renderMoreButton(finding.Count()-len(visible), p.showMoreOccurrences))...)
}
