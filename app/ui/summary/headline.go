package summary

import (
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/price"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// headline is the row of the main metrics, with a note on how they were obtained.
type headline struct {
	snapshot   run.Snapshot
	analysis   *viewer.Analysis
	priceTable *price.Table
	isAtEnd    bool
}

func (v *view) renderHeadline(snapshot run.Snapshot) app.UI {
	key := headline{
		snapshot:   snapshot,
		analysis:   v.runView.Analysis(),
		priceTable: v.prices.Table(),
		isAtEnd:    v.runView.IsAtEnd(),
	}
	return dom.Memo(key, key.render)
}

func (h headline) render() app.UI {
	r := h.snapshot.Run
	totals := h.snapshot.Totals()
	hasUsage := totals.Usage.RequestCount > 0

	var costMetric, tokenMetric, timeMetric app.UI
	if hasUsage {
		tokens := totals.Usage.Tokens
		cachedPercent := textfmt.Number(100 * tokens.CacheRead / max(tokens.Context(), 1))
		costMetric = renderMetric(runfmt.Cost(totals.Usage), textfmt.Count(totals.Usage.RequestCount, "request"))
		tokenMetric = renderMetric(runfmt.Tokens(totals.Usage), cachedPercent+"% of input cached")
	}
	if !r.Untimed {
		wallTime := h.snapshot.Time.Sub(r.Start)
		activeTime := h.analysis.Activity().ActiveUntil(h.snapshot.Time)
		duration := textfmt.Duration(activeTime)
		qualifier := strings.TrimSpace(strings.TrimPrefix(runfmt.WallAndActiveTime(wallTime, activeTime), duration))
		timeMetric = renderMetric(duration, textfmt.Join(qualifier, textfmt.Count(totals.AgentCount, "agent")))
	}
	callMetric := renderMetric(textfmt.Count(totals.CallCount, "tool"), formatFailedCalls(r, totals.ErrorCount))
	return dom.Div("",
		dom.Div("headline", costMetric, tokenMetric, timeMetric, callMetric),
		dom.TextEl("p", "note muted", h.formatNote(hasUsage)))
}

func (h headline) formatNote(hasUsage bool) string {
	note := "This log gives no token counts, so its cost is unknown."
	if hasUsage {
		note = "Cost is an estimate at the API list prices of " + h.priceTable.Date().String() +
			"; a subscription is billed differently."
	}
	if reportedUSD := h.snapshot.Run.ReportedUSD; reportedUSD != nil {
		note += " The log's own total for the whole run is " + textfmt.USD(*reportedUSD) + "."
	}
	if !h.isAtEnd {
		note += " Totals are up to the playhead."
	}
	return note
}

func renderMetric(value, caption string) app.UI {
	return dom.Div("", dom.TextEl("b", "", value), dom.Span("muted", caption))
}

func formatFailedCalls(r *run.Run, failedCount int) string {
	switch {
	case !r.ErrorsUnknown():
		return textfmt.Number(failedCount) + " failed"
	case failedCount == 0:
		return "failures unknown"
	}
	return "at least " + textfmt.Number(failedCount) + " failed"
}
