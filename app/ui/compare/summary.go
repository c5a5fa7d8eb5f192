package compare

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/compare"
	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
)

func (s *screen) renderRunHeading(side int) app.UI {
	state := s.comparison.Side(side)
	title, facts := dom.TextEl("b", "name muted", cmp.Or(state.RequestedID(), "Not chosen")), ""
	r := state.View.Run()
	switch {
	case r != nil:
		title = dom.TextEl("b", "name", cmp.Or(r.Title, r.ID)).Attr("title", r.Title)
		facts = describeRun(r)
	case state.Err != nil:
		title = dom.TextEl("b", "status-failed", state.Err.Error()).Attr("role", "alert")
	case state.IsLoading():
		facts = "Reading…"
	}
	return dom.Div("compare-run",
		dom.Span("compare-side", compare.NameSide(side)),
		dom.Div("compare-title", title, dom.Span("name muted", facts).Attr("title", facts)),
		dom.If(side == compare.B && r != nil, func() app.UI {
			return widget.TextButton("link", s.changeSecondRun, "", "Change")
		}))
}

func describeRun(r *run.Run) string {
	var startTime string
	if !r.Untimed {
		startTime = platform.FormatLocalTime(r.Start)
	}
	model := runfmt.Model(r.Agents[0].FinalState().Model)
	return textfmt.Join(strings.Join(runfmt.MissingLogNotices(r), " "), builtin.FormatName(r), model, r.Branch, startTime)
}

func (s *screen) renderSidebar(current selection) app.UI {
	const maxVisiblePairCount = 7
	result := current.result
	pairs := s.pairList.Render("Agents", len(result.Pairs), func(i int) app.UI { return s.renderPair(current, i) })
	return widget.WithFocusableGroup(dom.Div("compare-sidebar",
		dom.Memo(result, func() app.UI { return renderMetrics(result) }),
		dom.El("section", "side-section",
			dom.TextEl("h2", "caption", "Agents"),
			dom.Div("compare-list", pairs).
				Style("height", dom.FormatPixels(pairHeight*min(len(result.Pairs), maxVisiblePairCount)))),
		dom.Memo(result, func() app.UI {
			return dom.Div("", renderFiles(result, compare.A), renderFiles(result, compare.B))
		})), "Differences")
}

func renderMetrics(result *compare.Comparison) app.UI {
	renderHeading := func(text string) app.UI { return dom.TextEl("th", "", text).Attr("scope", "col") }
	header := dom.El("tr", "", dom.El("td", ""), renderHeading("A"), renderHeading("B"), renderHeading("Difference"))
	rows := []app.UI{header}
	for _, metric := range result.Metrics {
		class := dom.ClassIf(dom.ClassIf("", metric.IsCause, "cause"), !metric.IsDifferent(), "muted")
		rows = append(rows, dom.El("tr", class,
			dom.TextEl("th", "", metric.Label).Attr("scope", "row"),
			dom.TextEl("td", "", metric.Texts[compare.A]),
			dom.TextEl("td", "", metric.Texts[compare.B]),
			dom.TextEl("td", "", metric.Difference),
		).Attr("data-metric", metric.Key))
	}
	return dom.El("section", "side-section",
		dom.TextEl("h1", "caption", "Totals · causes are estimated"),
		dom.If(!result.IsDifferent(), func() app.UI {
			return dom.Div("compare-equal", widget.StatusIcon(run.Complete), app.Text(compare.NoDifferenceMessage))
		}),
		dom.El("table", "compare-metrics", dom.El("tbody", "", rows...)))
}

func (s *screen) renderPair(current selection, pairIndex int) app.UI {
	const indentWidth, maxIndentDepth = 12, 6
	type memoKey struct {
		pair      *compare.Pair
		isCurrent bool
	}
	key := memoKey{&current.result.Pairs[pairIndex], pairIndex == current.pairIndex}
	return dom.Memo(key, func() app.UI {
		pair := key.pair
		cells := []app.UI{dom.El("span", "compare-title",
			dom.Span("name", pair.Label()),
			dom.Span("name "+dom.ChooseString(pair.IsDifferent(), "different", "muted"), pair.Describe()),
		).Style("padding-left", dom.FormatPixels(indentWidth*min(pair.Depth, maxIndentDepth)))}
		for side, agent := range pair.Agents {
			cell := dom.Span("compare-status muted", "–")
			if agent != nil {
				cell = dom.El("span", "compare-status", widget.StatusIcon(agent.Status()))
			}
			cells = append(cells, cell.Attr("title", textfmt.Join(compare.NameSide(side), pair.DescribeAgent(side))))
		}
		return widget.Button("compare-pair", s.selectPair, strconv.Itoa(pairIndex), cells...).
			Attr("aria-current", key.isCurrent)
	})
}

func renderFiles(result *compare.Comparison, side int) app.UI {
	const maxFileCount = 500
	paths := result.ExclusiveFiles[side]
	if len(paths) == 0 {
		return nil
	}
	caption := "Changed only by " + compare.NameSide(side) + " · " + textfmt.Number(len(paths))
	items := []app.UI{dom.TextEl("h2", "caption", caption)}
	for _, path := range paths[:min(len(paths), maxFileCount)] {
		items = append(items, dom.TextEl("div", "compare-file mono", path))
	}
	if len(paths) > maxFileCount {
		items = append(items, dom.TextEl("div", "muted", textfmt.Count(len(paths)-maxFileCount, "more file")))
	}
	return dom.El("section", "side-section", items...)
}
