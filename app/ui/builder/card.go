package builder

import (
	"cmp"
	"slices"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/console"
	"github.com/agentic-workflow-viewer/awv/app/flow/edit"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
)

// cardProps is the memoization key of a card, so that an edit re-renders only the cards that it changed.
type cardProps struct {
	nodeID   string
	name     string
	nodeType flow.NodeType
	x, y     float64
	// previewLines and portTitles are newline-terminated lists, because a key cannot contain a slice.
	previewLines string
	portTitles   string
	status       flow.Status
	problem      string

	isSelected   bool
	isDragged    bool
	isDropTarget bool
}

func newCardProps(layer layerProps, node *flow.Node) cardProps {
	props := cardProps{
		nodeID:   node.ID,
		name:     textfmt.SingleLine(node.Name()),
		nodeType: node.Type,
		x:        node.X,
		y:        node.Y,
	}
	for _, line := range formatPreview(layer.graph.IndexedGraph, node) {
		props.previewLines += textfmt.SingleLine(line) + "\n"
	}
	for _, port := range node.Ports() {
		if port != flow.Output {
			props.portTitles += console.FormatPortTitle(node, port) + "\n"
		}
	}
	if layer.runView != nil {
		props.status = layer.runView.NodeStatuses[node.ID]
	}
	// An empty ID would match the unset IDs in layer and the problems of the whole graph.
	if node.ID == "" {
		return props
	}
	props.isSelected = node.ID == layer.selectedNodeID
	props.isDragged = node.ID == layer.draggedNodeID
	props.isDropTarget = node.ID == layer.dropTargetID
	problems := layer.graph.Problems
	if index := slices.IndexFunc(problems, func(p flow.Problem) bool { return p.NodeID == node.ID }); index >= 0 {
		props.problem = problems[index].Message
	}
	return props
}

// formatPreview returns the preview lines of node. Their count must match [edit.CardHeight].
func formatPreview(graph *flow.IndexedGraph, node *flow.Node) []string {
	switch node.Type {
	case flow.Start:
		return []string{cmp.Or(strings.TrimSpace(node.Data.InitialInput), "Your input from the console")}
	case flow.Agent:
		webSearchLabel := dom.ChooseString(node.Data.Tools.WebSearch, "web search", "")
		return []string{
			cmp.Or(node.Data.SystemPrompt, flow.DefaultSystemPrompt),
			textfmt.Join(node.Data.ModelName(), node.Data.Effort, webSearchLabel),
		}
	case flow.Approval:
		return []string{cmp.Or(node.Data.Question, flow.DefaultQuestion)}
	case flow.Join:
		return []string{"Waits for " + textfmt.Count(len(graph.Incoming(node.ID)), "input")}
	case flow.If, flow.End:
		return nil
	}
	return []string{"awv does not know this type"}
}

func (b *board) renderCards(layer layerProps) app.UI {
	cards := make([]app.UI, len(layer.graph.Nodes))
	for i := range layer.graph.Nodes {
		node := &layer.graph.Nodes[i]
		props := newCardProps(layer, node)
		cards[i] = dom.Memo(props, func() app.UI { return b.renderCard(node, props) })
	}
	return dom.Div("flow-cards", cards...)
}

func (b *board) renderCard(node *flow.Node, props cardProps) app.UI {
	children := []app.UI{b.renderCardHeader(props)}
	for line := range strings.Lines(props.previewLines) {
		children = append(children, dom.Span("flow-line name", line))
	}
	for title := range strings.Lines(props.portTitles) {
		children = append(children, dom.Span("flow-line port name", title))
	}
	for _, port := range node.Ports() {
		children = append(children, b.renderPort(node, port))
	}
	class := dom.ClassIf("flow-card", props.isSelected, "selected")
	class = dom.ClassIf(class, props.isDragged, "dragged")
	class = dom.ClassIf(class, props.isDropTarget, "targeted")
	class = dom.ClassIf(class, props.nodeType != flow.Start, "has-input")
	return dom.Div(class, children...).
		Style("left", dom.FormatPixels(props.x)).
		Style("top", dom.FormatPixels(props.y)).
		Style("height", dom.FormatPixels(edit.CardHeight(node))).
		TabIndex(0).
		Attr("role", "group").
		Attr("aria-label", textfmt.Join(props.name, string(props.status), props.problem)).
		Attr("data-flow-part", "card").
		Attr("data-node", props.nodeID).
		Attr("data-run", string(props.status)).
		Attr(b.onPressCard.On("pointerdown", "")).
		Attr(b.onOpenForm.On("dblclick", ""))
}

func (b *board) renderCardHeader(props cardProps) app.UI {
	indicator := renderStatusIcon(props.status)
	if props.problem != "" {
		indicator = dom.El("span", "flow-warning", widget.Icon("warning")).Attr("title", props.problem)
	}
	settingsButton := widget.Button("flow-edit", b.onOpenForm, "", renderIcon("settings")).
		Attr("title", "Settings (Enter)").
		Attr("aria-label", "Settings").
		TabIndex(-1)
	return dom.Div("flow-head", renderTypeBadge(props.nodeType), dom.Span("name", props.name), indicator, settingsButton)
}

func (b *board) renderPort(node *flow.Node, port flow.Port) app.UI {
	return dom.Div("flow-port").
		Style("top", dom.FormatPixels(edit.PortPosition(node, port).Y-node.Y)).
		Attr("data-port", string(port)).
		Attr("title", "Drag to connect: "+console.FormatPortTitle(node, port)).
		Attr(b.onPressPort.On("pointerdown", string(port)))
}
