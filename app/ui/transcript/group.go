package transcript

import (
	"strconv"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
)

func (p *Pane) renderTurnHeading(turnIndex int) app.UI {
	source := p.model.Source()
	turn := &source.Turns[turnIndex]
	activity := p.runView.Analysis().Activity()
	return dom.Memo(turn, func() app.UI {
		return dom.TextEl("h2", "turn-heading", textfmt.Join(
			"Turn "+textfmt.Number(turnIndex+1),
			platform.FormatTurnStart(source.Run, source.Turns, turnIndex),
			transcript.FormatTurnWork(source.Run, turn, activity),
			runfmt.Cost(turn.Usage)))
	})
}

// groupRow determines the appearance of a group of routine calls.
type groupRow struct {
	row     transcript.Row
	summary transcript.GroupSummary
	toggle  dom.Action
}

func (p *Pane) renderGroup(modelRow transcript.Row) app.UI {
	summary := p.model.SummarizeGroup(modelRow, p.snapshot.Time)
	key := groupRow{row: modelRow, summary: summary, toggle: p.actions.expandGroup}
	if modelRow.IsExpanded {
		key.toggle = p.actions.collapseGroup
	}
	return dom.Memo(key, key.render)
}

func (g groupRow) render() app.UI {
	var duration string
	if g.summary.Duration >= time.Second {
		duration = textfmt.Duration(g.summary.Duration)
	}
	class := dom.ClassIf("group-line", g.summary.CallCount == 0, "without-calls")
	button := widget.Button(dom.ClassIf(class, g.summary.IsRunning, "running"), g.toggle, strconv.Itoa(g.row.Start),
		widget.Icon("right"),
		dom.Span("group-text", g.summary.Text),
		dom.Span(dom.ClassIf("name", g.summary.CallCount > 0, "mono"), g.summary.Detail),
		dom.Span("timing", duration))
	return dom.Div("group", button.Attr("aria-expanded", g.row.IsExpanded))
}
