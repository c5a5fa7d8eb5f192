package scene

import (
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/view/layout"
)

// Edge is an arrow between two cards or boxes.
type Edge struct {
	From, To layout.Rect
	Kind     LinkKind
	// IsCritical is set if the edge is on the critical path.
	IsCritical bool
}

// Bounds is the bounding box of the edge's source and target.
func (e Edge) Bounds() layout.Rect { return e.From.Union(e.To) }

// Render renders the edge.
func (e Edge) Render() Shape {
	class := "edge " + string(e.Kind)
	if e.IsCritical {
		class += " critical"
	}
	return Shape{Tag: "path", Class: class, Attrs: []string{"d", e.formatPath()}}
}

func (e Edge) formatPath() string {
	// offsetY separates the other edges from the spawn edges, which attach at a card's vertical centre.
	const offsetY = 16
	startY := e.From.CenterY() + offsetY
	switch {
	case e.To.X < e.From.X && e.To.Right() > e.From.Right() && e.To.Y > e.From.Bottom():
		start := point{e.From.X + e.From.W/2, e.From.Bottom()}
		return "M" + start.String() + "V" + FormatNumber(e.To.Y-1) + downArrowhead
	case e.From.X == e.To.X:
		// An edge between siblings curves out to their right, where there is no spawn edge.
		x := e.From.Right()
		controlX := x + map[LinkKind]float64{LinkMessage: 40, LinkFlow: 32, LinkInferred: 32}[e.Kind]
		return formatBezier(point{x, startY}, controlX, controlX, point{x + 1, e.To.CenterY() - offsetY}) + leftArrowhead
	case e.To.Right() < e.From.X:
		end := point{e.To.Right() + 1, e.To.CenterY() + offsetY}
		controlX := (e.From.X + end.x) / 2
		return formatBezier(point{e.From.X, startY}, controlX, controlX, end) + leftArrowhead
	}
	return FormatArrowPath(e.From.Right(), e.From.CenterY(), e.To.X, e.To.CenterY())
}

// ListEdges returns the edges of graph that are visible in snapshot.
func ListEdges(graph *layout.Graph, snapshot run.Snapshot, overlay Overlay) []Edge {
	collector := edgeCollector{graph: graph, snapshot: snapshot, overlay: overlay}
	hasInputEdge := map[*layout.Box]bool{}
	for _, link := range overlay.Links {
		if link.StartTime > snapshot.Time {
			continue
		}
		isAdded := collector.addAgentEdge(link.From, link.To, link.Kind)
		if isAdded && link.Kind != LinkMessage {
			hasInputEdge[graph.Card(link.To).Box] = true
		}
	}
	for _, card := range graph.Cards {
		collector.addCardEdges(card)
	}
	for _, box := range graph.Boxes {
		if IsBoxVisible(box, snapshot) && !hasInputEdge[box] {
			collector.addBoxEdge(box)
		}
	}
	return collector.edges
}

type edgeCollector struct {
	graph    *layout.Graph
	snapshot run.Snapshot
	overlay  Overlay
	edges    []Edge
}

// addAgentEdge adds an edge if source and target have distinct, visible cards, and reports whether it did.
func (c *edgeCollector) addAgentEdge(source, target *run.Agent, kind LinkKind) bool {
	sourceCard := c.graph.Card(source)
	targetCard := c.graph.Card(target)
	hasCards := sourceCard != nil && targetCard != nil && sourceCard != targetCard
	if !hasCards || max(source.Start, target.Start) > c.snapshot.Time {
		return false
	}
	isCritical := kind != LinkMessage && c.overlay.CriticalPairs[AgentPair{source, target}]
	c.edges = append(c.edges, Edge{From: sourceCard.Rect, To: targetCard.Rect, Kind: kind, IsCritical: isCritical})
	return true
}

// addCardEdges adds the edges from the input agents of card or, if there are none, from its parent.
func (c *edgeCollector) addCardEdges(card *layout.Card) {
	hasInputEdge := false
	for _, id := range card.Agent.InputAgentIDs {
		if c.addAgentEdge(c.snapshot.Run.Agent(id), card.Agent, LinkFlow) {
			hasInputEdge = true
		}
	}
	// A grid, a box below its parent, or a phase after the first, has one edge for the whole box.
	hasBoxEdge := card.Box != nil && (card.Box.Previous != nil || card.Box.IsGrid || card.Box.IsBelowParent)
	if !hasInputEdge && !hasBoxEdge {
		c.addAgentEdge(card.Agent.Parent, card.Agent, LinkSpawn)
	}
}

func (c *edgeCollector) addBoxEdge(box *layout.Box) {
	parentCard := c.graph.Card(box.Parent)
	switch {
	case box.Previous != nil:
		c.edges = append(c.edges, Edge{From: box.Previous.Rect, To: box.Rect, Kind: LinkSpawn})
	case parentCard != nil && (box.IsGrid || box.IsBelowParent || len(box.Agents) == 0):
		c.edges = append(c.edges, Edge{From: parentCard.Rect, To: box.Rect, Kind: LinkSpawn})
	}
}
