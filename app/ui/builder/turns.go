package builder

import (
	"slices"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/console"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
)

const (
	// maxVisibleTurns limits the console to the latest turns of a run. The viewer displays all of them.
	maxVisibleTurns = 120
	// collapsedLineCount is the number of lines of a reply that are visible before it is expanded.
	collapsedLineCount = 30
)

func (c *consolePane) renderTurns() app.UI {
	record := c.session.Record()
	view := c.session.View()
	if view == nil {
		return dom.Div("flow-turns idle",
			renderTypeBadge(flow.Start),
			dom.El("b", "", app.Text("Try the workflow")),
			renderHint("Type what it should begin with, and press Run. Each node lights up as the run reaches it."))
	}
	input := record.Workflow.Input()
	rows := []app.UI{dom.If(input != "", func() app.UI { return dom.Div("flow-user-message verbatim", app.Text(input)) })}
	hiddenCount := max(len(view.Turns)-maxVisibleTurns, 0)
	if hiddenCount > 0 {
		label := "Replay the run to see its first " + textfmt.Count(hiddenCount, "turn")
		rows = append(rows, widget.Button("link", c.onReplay, "", app.Text(label)))
	}
	var approvalPrompt app.UI
	remaining := view.Turns[hiddenCount:]
	for len(remaining) > 0 {
		turn := remaining[0]
		subAgentTurns := takeSubAgentTurns(remaining[1:])
		remaining = remaining[1+len(subAgentTurns):]
		if turn.Step == record.PendingApproval() {
			approvalPrompt = dom.Keyed(strconv.Itoa(int(turn.Step)), c.renderApprovalPrompt(turn))
		} else {
			rows = append(rows, c.renderTurn(turn, subAgentTurns))
		}
	}
	for _, notice := range view.Notices[:min(len(view.Notices), maxVisibleTurns)] {
		class := dom.ClassIf("flow-aside", notice.Type == flow.Error, "flow-error")
		rows = append(rows, dom.Div(class, dom.Span("verbatim", notice.Content)))
	}
	log := dom.Div("flow-turns", dom.Div("slot", rows...), approvalPrompt, c.renderRunStatus(record, view))
	return dom.Keyed(record.RunID, log.Attr("role", "log"))
}

// takeSubAgentTurns returns the prefix of turns that precedes the first top-level turn.
func takeSubAgentTurns(turns []console.Turn) []console.Turn {
	if index := slices.IndexFunc(turns, func(turn console.Turn) bool { return turn.Depth == 0 }); index >= 0 {
		return turns[:index]
	}
	return turns
}

func (c *consolePane) renderTurn(turn console.Turn, subAgentTurns []console.Turn) app.UI {
	switch turn.Type {
	case flow.If:
		return dom.Div("flow-aside", renderIcon(string(flow.If)), dom.Span("", turn.Name+": "+turn.Text))
	case flow.Approval:
		text := textfmt.Join(turn.Name, formatDecision(turn.Decision), turn.Decision.Note)
		return dom.Div("flow-aside", renderIcon(string(flow.Approval)), dom.Span("verbatim", text))
	}
	return dom.Div("flow-turn",
		renderAgentHeader(turn),
		dom.If(len(subAgentTurns) > 0, func() app.UI { return c.renderSubAgentTurns(subAgentTurns) }),
		c.renderTurnText(turn))
}

func formatDecision(decision flow.Decision) string {
	switch decision.Port {
	case flow.Approve:
		return "Approved"
	case flow.Reject:
		return "Rejected"
	}
	return "Not answered"
}

func renderAgentHeader(turn console.Turn) app.UI {
	return dom.Div("flow-turn-head",
		renderStatusIcon(turn.Status),
		dom.El("b", "name", app.Text(turn.Name)),
		renderMetrics(turn.Metrics))
}

// renderMetrics opts out of the log's live region, because the elapsed time changes every second.
func renderMetrics(text string) app.UI {
	return dom.Span("muted name", text).Attr("title", text).Attr("aria-live", "off")
}

func (c *consolePane) renderTurnText(turn console.Turn) app.UI {
	type textKey struct {
		turn       console.Turn
		isExpanded bool
	}
	if turn.Text == "" {
		return nil
	}
	isExpanded := c.expandedStepID == turn.Step
	return dom.Memo(textKey{turn, isExpanded}, func() app.UI {
		if turn.Status == flow.Failed {
			return dom.Div("flow-error verbatim", app.Text(turn.Text))
		}
		excerpt := transcript.CutExcerpt(turn.Text, 0, collapsedLineCount, 0)
		if excerpt.LinesAfter == 0 || isExpanded {
			return dom.Div("flow-reply", widget.RenderMarkdown(turn.Text, nil))
		}
		return dom.Div("flow-reply",
			widget.RenderMarkdown(excerpt.Text, nil),
			widget.Button("link", c.onExpandTurn, strconv.Itoa(int(turn.Step)), app.Text("Show all")))
	})
}

func (c *consolePane) renderSubAgentTurns(turns []console.Turn) app.UI {
	countByStatus := map[flow.Status]int{}
	rows := make([]app.UI, len(turns))
	for i, turn := range turns {
		countByStatus[turn.Status]++
		rows[i] = dom.Div("flow-turn", renderAgentHeader(turn), c.renderTurnText(turn)).
			Style("margin-left", dom.FormatPixels(16*min(turn.Depth-1, 6)))
	}
	summary := textfmt.Count(len(turns), "sub-agent call")
	for _, status := range []flow.Status{flow.Running, flow.Completed, flow.Failed} {
		if count := countByStatus[status]; count > 0 {
			summary = textfmt.Join(summary, textfmt.Number(count)+" "+string(status))
		}
	}
	return dom.El("details", "flow-calls",
		dom.El("summary", "muted", app.Text(summary)),
		dom.Div("flow-call-list", rows...))
}

func (c *consolePane) renderApprovalPrompt(turn console.Turn) app.UI {
	argumentPrefix := strconv.Itoa(int(turn.Step)) + " "
	noteField := dom.El("input", "field").
		ID(noteFieldID).
		Attr("aria-label", "Note").
		Attr("placeholder", "A note for the record (optional)").
		Attr("autocomplete", "off").
		Attr(c.onInputNote.On("input", ""))
	return dom.Div("flow-question",
		dom.Div("flow-turn-head", renderStatusIcon(flow.Paused), dom.El("b", "verbatim", app.Text(turn.Name))),
		c.renderTurnText(turn),
		noteField,
		dom.Div("flow-row",
			widget.Button("button primary", c.onDecide, argumentPrefix+string(flow.Approve), app.Text("Approve")),
			widget.Button("button", c.onDecide, argumentPrefix+string(flow.Reject), app.Text("Reject"))))
}

func formatStatus(status flow.Status) string {
	return map[flow.Status]string{
		flow.Running:   "Running",
		flow.Paused:    "Paused",
		flow.Completed: "Completed",
		flow.Failed:    "Failed",
		flow.Cancelled: "Cancelled",
	}[status]
}

func (c *consolePane) renderRunStatus(record *flow.Record, view *console.View) app.UI {
	statusLabel := dom.El("b", "", app.Text(formatStatus(record.Status)))
	if record.Status == flow.Running {
		return dom.Div("flow-aside flow-progress", statusLabel, renderMetrics(view.Metrics))
	}
	metrics := view.Metrics
	if record.Mock {
		metrics = textfmt.Join(metrics, "mock")
	}
	return dom.Div("flow-outcome",
		renderStatusIcon(record.Status),
		statusLabel,
		dom.Span("muted name spacer", metrics),
		widget.Button("button", c.onReplay, "", widget.Icon("play"), app.Text("Replay")),
		renderIconButton("download", "Download the record", c.onDownload, ""))
}
