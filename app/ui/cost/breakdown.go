package cost

import (
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/attribution"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/view/costview"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const (
	contentRowCount = 8
	// allCauses is the selection that does not filter the content.
	allCauses = attribution.CauseCount

	methodNote = "Each request's growth is divided among the events before it by size. " +
		"Content is then paid for in every later request, until a compaction."
)

// Breakdown shows the whole run's cost by cause, and its most expensive content. Selecting a cause filters the content.
type Breakdown struct {
	runView *viewer.RunView
	links   widget.Links

	selectedCause attribution.Cause
	// selectedRunID is the run to which selectedCause applies.
	selectedRunID string
	toggleCause   dom.Action
}

// breakdownKey determines both sections.
type breakdownKey struct {
	run           *run.Run
	selectedCause attribution.Cause
}

// NewBreakdown returns a breakdown of the open run. Call it once, when a view is created.
func NewBreakdown(runView *viewer.RunView) *Breakdown {
	b := &Breakdown{runView: runView, links: widget.NewLinks(runView)}
	b.toggleCause = dom.NewAction(func(e dom.Event) {
		cause := attribution.Cause(e.IntArg())
		if cause == b.key().selectedCause {
			cause = allCauses
		}
		b.selectedCause = cause
		b.selectedRunID = runView.Run().ID
	})
	return b
}

func (b *Breakdown) key() breakdownKey {
	r := b.runView.Run()
	if r.ID != b.selectedRunID {
		return breakdownKey{r, allCauses}
	}
	return breakdownKey{r, b.selectedCause}
}

// RenderCauses returns the section with the share of each cause.
func (b *Breakdown) RenderCauses() app.UI {
	key := b.key()
	return dom.Memo(key, func() app.UI {
		estimate := b.runView.Analysis().Attribution()
		usage := estimate.Usage
		if usage.RequestCount == 0 {
			return renderSection("cost-causes", "Cost", renderNote("This log gives no token counts, so its cost is unknown."))
		}
		var segments, rows []app.UI
		for _, row := range costview.ListCauses(estimate) {
			segments = append(segments, b.renderSegment(row))
			rows = append(rows, b.renderCause(row, row.Cause == key.selectedCause))
		}
		total := dom.ChooseString(usage.USD > 0, textfmt.USD(usage.USD), runfmt.Tokens(usage))
		return renderSection("cost-causes", "Where the "+total+" went · estimated",
			dom.Div("cause-bar", segments...).Attr("aria-hidden", true),
			dom.Div("", rows...),
			renderNote(costview.DescribeLimits(key.run, usage)))
	})
}

func (b *Breakdown) renderSegment(row costview.CauseRow) app.UI {
	return dom.Div(costview.CauseClass(row.Cause)).
		Style("width", dom.FormatPercent(row.Fraction)).
		Attr("title", textfmt.Join(row.Cause.Label(), row.Percent, row.Amount)).
		Attr(b.toggleCause.Click(strconv.Itoa(int(row.Cause))))
}

func (b *Breakdown) renderCause(row costview.CauseRow, isSelected bool) app.UI {
	class := "cost-row swatch " + costview.CauseClass(row.Cause)
	return widget.Button(class, b.toggleCause, strconv.Itoa(int(row.Cause)),
		dom.Span("name", row.Cause.Label()),
		dom.Span("muted", row.Percent),
		dom.Span("amount", row.Amount),
	).Attr("aria-pressed", isSelected).Attr("data-cause", row.Cause.String())
}

// RenderContent returns the section with the most expensive content of the selected cause, or of all causes.
func (b *Breakdown) RenderContent() app.UI {
	key := b.key()
	return dom.Memo(key, func() app.UI {
		estimate := b.runView.Analysis().Attribution()
		if estimate.Usage.RequestCount == 0 {
			return nil
		}
		title, rows := listContent(key, estimate)
		elements := make([]app.UI, len(rows))
		for i, row := range rows {
			elements[i] = b.renderContentRow(key.run, row)
		}
		return renderSection("costly-content", title, dom.Div("", elements...), renderNote(explainContent(key, len(rows))))
	})
}

func listContent(key breakdownKey, estimate *attribution.Attribution) (title string, rows []costview.ContentRow) {
	switch key.selectedCause {
	case allCauses:
		return "Most expensive content", costview.ListContent(key.run, estimate, contentRowCount)
	case attribution.CacheMisses:
		rows = costview.ListCacheMisses(key.run, estimate, contentRowCount)
	default:
		rows = costview.ListContent(key.run, estimate, contentRowCount, key.selectedCause)
	}
	return "Most expensive · " + key.selectedCause.Label(), rows
}

func explainContent(key breakdownKey, rowCount int) string {
	switch {
	case key.selectedCause == attribution.SystemPrompt:
		return "Input that no event shows: the system prompt, tool definitions, memory files, skills and reminders."
	case key.selectedCause == attribution.CacheMisses:
		return "The surcharge for sending earlier content again without reading it from the cache."
	case rowCount == 0:
		return "The log does not show which events this input consisted of."
	}
	return methodNote
}

func (b *Breakdown) renderContentRow(r *run.Run, row costview.ContentRow) app.UI {
	eventArg := widget.FormatEventArg(r.Agents[row.Target.Agent], int(row.Target.Event))
	return widget.Button("cost-row", b.links.ShowEvent, eventArg,
		dom.Span("name kind", row.Kind),
		dom.El("span", dom.ClassIf("name mono link", row.IsPath, "path"), dom.TextEl("bdi", "", row.Title)),
		dom.Span("muted", row.Size),
		dom.Span("amount", row.Amount),
	).Attr("title", row.Description)
}

func renderNote(text string) app.UI {
	return dom.If(text != "", func() app.UI { return dom.TextEl("p", "cost-note muted", text) })
}
