package home

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/view/overview"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// maxCardCount bounds the elements on screen. The status filter lists the remaining runs.
const maxCardCount = 40

// cardGrid shows the runs that are live or need the user.
type cardGrid struct {
	home             *viewer.Home
	openRun, dismiss dom.Action
}

func newCardGrid(workspace *viewer.Workspace, openRun dom.Action) *cardGrid {
	g := &cardGrid{home: workspace.Home(), openRun: openRun}
	g.dismiss = dom.NewAction(func(e dom.Event) {
		for _, ranked := range g.home.Cards() {
			if ranked.ID == e.Arg {
				workspace.Attention().Dismiss(ranked.Summary)
			}
		}
	})
	return g
}

func (g *cardGrid) render(report *viewer.Report) app.UI {
	runs := g.home.Cards()
	if len(runs) == 0 {
		return nil
	}
	var cards []app.UI
	for _, ranked := range runs[:min(len(runs), maxCardCount)] {
		cards = append(cards, g.renderCard(ranked, report))
	}
	if hiddenCount := len(runs) - len(cards); hiddenCount > 0 {
		cards = append(cards, dom.TextEl("p", "muted", "and "+textfmt.Count(hiddenCount, "more run")))
	}
	return dom.El("section", "live-runs", renderCardCounts(runs), dom.Div("live-cards", cards...)).
		Attr("aria-label", "Live runs")
}

func renderCardCounts(runs []history.RankedRun) app.UI {
	pendingCount := 0
	for _, ranked := range runs {
		if ranked.Attention.NeedsUser() {
			pendingCount++
		}
	}
	renderCount := func(label string, count int) app.UI {
		return dom.If(count > 0, func() app.UI { return dom.Span("", label+" · "+textfmt.Number(count)) })
	}
	return dom.El("h2", "caption", renderCount("Needs you", pendingCount), renderCount("Working", len(runs)-pendingCount))
}

func (g *cardGrid) renderCard(ranked history.RankedRun, report *viewer.Report) app.UI {
	type memoKey struct {
		ranked history.RankedRun
		now    run.Time
	}
	return dom.Memo(memoKey{ranked, report.Now}, func() app.UI {
		title := cmp.Or(ranked.Title, ranked.ID)
		state := overview.DescribeState(ranked, report.Now)
		totals := textfmt.Join(report.ProjectLabels[ranked.Cwd], overview.DescribeTotals(ranked.Summary, report.Now))
		body := widget.Button("live-card-body", g.openRun, ranked.ID,
			dom.El("span", "title-line", widget.StatusIcon(ranked.Status), dom.Span("name", title)),
			dom.Span("name state", state).Attr("title", state),
			dom.Span("name mono muted", ranked.CurrentCall).Attr("title", ranked.CurrentCall),
			dom.El("span", "totals-line", dom.Span("name muted", totals), renderActivity(ranked.Activity[:])))
		return dom.Div("live-card", body, dom.If(ranked.Attention.NeedsUser(), func() app.UI {
			return widget.IconButton("close", "Dismiss", g.dismiss, ranked.ID)
		})).Attr("data-run-id", ranked.ID).Attr("data-status", string(ranked.Status))
	})
}

// renderActivity renders the event counts of a run over time as a sparkline.
func renderActivity(counts []int32) app.UI {
	const barPitch, height = 5, 14
	maxCount := max(slices.Max(counts), 1)
	var pathData strings.Builder
	for i, count := range counts {
		barHeight := 1 + int(count)*(height-1)/int(maxCount)
		fmt.Fprintf(&pathData, "M%d %dh3v-%dh-3z", i*barPitch, height, barHeight)
	}
	width := strconv.Itoa(len(counts) * barPitch)
	return dom.SVG("svg", "activity", "width", width, "height", strconv.Itoa(height), "aria-hidden", "true").
		Body(dom.SVG("path", "", "d", pathData.String()))
}
