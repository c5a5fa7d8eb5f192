// Package layout positions a run's agents as a left-to-right tree.
//
// The layout covers the whole run regardless of the playhead, so no card moves during replay.
// The phases of a workflow are adjacent columns. Large fan-outs and deep trees are folded by default,
// and a folded fan-out shows its failed and waiting agents first.
package layout

import (
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
)

// Sizes in pixels.
const (
	CardWidth  = 208
	CardHeight = 86
	// A card is labelLineHeight taller if its label is wider than labelWidth.
	labelWidth      = CardWidth - 41
	labelLineHeight = 16
	columnGap       = 44
	rowGap          = 14
	boxPadding      = 10
	boxHeaderHeight = 28
	toggleHeight    = 34
)

// Graph is the layout of a run.
type Graph struct {
	Bounds        Rect
	Cards         []*Card
	Boxes         []*Box
	Font          Font
	cardByAgentID map[string]*Card
}

// Card is the node of one agent.
type Card struct {
	Rect
	Agent *run.Agent
	// LabelLines is the agent's label, wrapped and truncated to fit.
	LabelLines []string
	// IsFolded is set if the agent has children and they are hidden.
	IsFolded bool
	// Box is the group that contains the card, or nil.
	Box *Box
}

// Box is a group of siblings: a workflow phase or a large fan-out.
type Box struct {
	Rect
	// Key identifies the box in [Folds].
	Key   string
	Title string
	// Agents holds all members, including the hidden ones.
	Agents []*run.Agent
	// HiddenCount is the number of members without a card.
	HiddenCount int
	// IsFoldable is set if the box has enough members to be folded.
	IsFoldable bool
	// IsGrid is set if the cards are arranged in several columns.
	IsGrid bool
	Parent *run.Agent
	// IsBelowParent is set if the card of Parent is above the box instead of to its left.
	IsBelowParent bool
	// Previous is the box of the previous phase, or nil.
	Previous *Box
}

// ToggleBounds returns the bounds of the button that folds or unfolds the box.
func (b *Box) ToggleBounds() Rect {
	return Rect{X: b.X + boxPadding, Y: b.Bottom() - boxPadding - toggleHeight, W: CardWidth, H: toggleHeight}
}

// Card returns the card of agent, or nil if agent is nil or hidden.
func (g *Graph) Card(agent *run.Agent) *Card {
	if agent == nil {
		return nil
	}
	return g.cardByAgentID[agent.ID]
}

// NewGraph lays out r. If revealedAgent is not nil, the default folding does not hide it.
func NewGraph(r *run.Run, folds Folds, revealedAgent *run.Agent, font Font) *Graph {
	builder := treeBuilder{
		run:                 r,
		visibility:          newVisibility(r, folds, revealedAgent),
		font:                font,
		sharedPrefixLengths: runfmt.FindSharedPrefixLengths(r),
	}
	graph := &Graph{Font: font, cardByAgentID: map[string]*Card{}}
	graph.addBlock(builder.layOutChildren(nil), 0, 0)
	// Sorting by start time appends a new card, so that the existing cards retain their DOM elements.
	slices.SortStableFunc(graph.Cards, func(a, b *Card) int { return int(a.Agent.Start - b.Agent.Start) })
	for _, card := range graph.Cards {
		graph.cardByAgentID[card.Agent.ID] = card
	}
	graph.updateBounds()
	return graph
}

func (g *Graph) updateBounds() {
	g.Bounds = Rect{}
	for _, card := range g.Cards {
		g.Bounds = g.Bounds.Union(card.Rect)
	}
	for _, box := range g.Boxes {
		g.Bounds = g.Bounds.Union(box.Rect)
	}
}

// addBlock adds the cards and boxes of b with absolute coordinates. The parent of b is at originX, originY.
func (g *Graph) addBlock(b block, originX, originY float64) {
	x := originX + b.x
	y := originY + b.y
	if b.card != nil {
		b.card.Rect = b.card.moveTo(x, y)
		g.Cards = append(g.Cards, b.card)
	}
	if b.box != nil {
		b.box.Rect = b.box.moveTo(x, y)
		g.Boxes = append(g.Boxes, b.box)
	}
	for _, child := range b.children {
		g.addBlock(child, x, y)
	}
}
