package scene

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/view/layout"
)

const (
	textX     = 13
	textWidth = layout.CardWidth - 22
	separator = " · "
)

// The styles of a card's lines, as in the style sheets.
var (
	actionStyle  = layout.TextStyle{Size: 12}
	metricsStyle = layout.TextStyle{Size: 11}
)

// RenderCard renders an agent's card: its label, status, last action and metrics. isCritical adds the mark of the
// critical path.
func RenderCard(r *run.Run, card *layout.Card, state run.State, font layout.Font, isCritical bool) Shape {
	agent := card.Agent
	lastAction := font.Truncate(runfmt.LastAction(r, agent, state), textWidth, actionStyle)
	iconAttrs := []string{"d", StatusIconPath(state.Status), "transform", "translate(11 9) scale(.9)"}
	shape := Shape{
		Tag:   "g",
		Class: "card",
		Attrs: buildAgentAttrs(agent, state.Status, "transform", FormatTranslation(card.X, card.Y)),
		Children: []Shape{
			{Tag: "title", Text: textfmt.Join(agent.Label, agent.Role, string(state.Status))},
			newRect("face", layout.Rect{W: card.W, H: card.H}, 8),
			{Tag: "path", Class: "mark", Attrs: iconAttrs},
			renderLabel(card, textX+19),
			newText("action", textX, card.H-45, lastAction),
			renderCallMetrics(card, state, font),
			newText("metrics", textX, card.H-11, formatUsage(state, font)),
		},
	}
	if isCritical {
		shape.Children = append(shape.Children, newRect("critical-mark", layout.Rect{X: 3, Y: 8, W: 3, H: card.H - 16}, 1.5))
	}
	if len(agent.Children) > 0 {
		shape.Children = append(shape.Children, renderFoldButton(card))
	}
	return shape
}

func renderCallMetrics(card *layout.Card, state run.State, font layout.Font) Shape {
	shape := newText("metrics", textX, card.H-27, "")
	metrics := textfmt.Join(runfmt.Elapsed(card.Agent, state), textfmt.Count(state.CallCount, "tool"))
	shape.Children = []Shape{{Tag: "tspan", Text: metrics}}
	if state.ErrorCount > 0 {
		failures := textfmt.Number(state.ErrorCount) + " failed"
		shape.Children = []Shape{
			{Tag: "tspan", Text: truncateBefore(font, metrics, failures)},
			{Tag: "tspan", Text: separator},
			{Tag: "tspan", Class: "errors", Text: failures},
		}
	}
	return shape
}

// formatUsage returns the model, tokens and cost. A line that is too long is shortened before the cost.
func formatUsage(state run.State, font layout.Font) string {
	model, tokens := runfmt.Model(state.Model), runfmt.Tokens(state.Usage)
	cost := ""
	if state.Usage.HasPrice() {
		cost = runfmt.Cost(state.Usage)
	}
	if font.Measure(textfmt.Join(model, tokens, cost), metricsStyle) > textWidth {
		tokens = strings.TrimSuffix(tokens, " tokens")
	}
	return textfmt.Join(truncateBefore(font, textfmt.Join(model, tokens), cost), cost)
}

// truncateBefore shortens text so that suffix fits after it on a line of metrics.
func truncateBefore(font layout.Font, text, suffix string) string {
	if suffix != "" {
		suffix = separator + suffix
	}
	return font.Truncate(text, textWidth-font.Measure(suffix, metricsStyle), metricsStyle)
}

func renderLabel(card *layout.Card, x float64) Shape {
	const baselineY = 21
	if len(card.LabelLines) == 1 {
		return newText("name", x, baselineY, card.LabelLines[0])
	}
	lineHeight := card.H - layout.CardHeight
	shape := newText("name", x, baselineY, "")
	shape.Children = []Shape{
		{Tag: "tspan", Text: card.LabelLines[0]},
		{Tag: "tspan", Attrs: []string{"x", FormatNumber(x), "dy", FormatNumber(lineHeight)}, Text: card.LabelLines[1]},
	}
	return shape
}

// RenderPlaceholder renders a card for low zoom levels, as a rectangle that shows only the status.
func RenderPlaceholder(card *layout.Card, status run.Status) Shape {
	shape := newRect("block", card.Rect, 12)
	shape.Attrs = buildAgentAttrs(card.Agent, status, shape.Attrs...)
	return shape
}

func buildAgentAttrs(agent *run.Agent, status run.Status, extraAttrs ...string) []string {
	return append([]string{"data-agent-id", agent.ID, "data-status", string(status)}, extraAttrs...)
}

func renderFoldButton(card *layout.Card) Shape {
	label := "−"
	width := 18.0
	if card.IsFolded {
		label = "+" + textfmt.Number(len(card.Agent.Children))
		width = 12 + 7*float64(len(label))
	}
	return Shape{Tag: "g", Class: "fold", Attrs: []string{"data-fold", card.Agent.ID}, Children: []Shape{
		newRect("", layout.Rect{X: card.W - 9, Y: card.H/2 - 9, W: width, H: 18}, 9),
		newText("", card.W-9+width/2, card.H/2+4, label),
	}}
}
