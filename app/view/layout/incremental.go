package layout

import "slices"

// maxIncrementalCards limits [Graph.PreservePositions], which takes quadratic time.
const maxIncrementalCards = 200

// PreservePositions moves each card of a live run to its position in previous, and each new card to the
// nearest free position. It leaves g unchanged if the boxes differ or a box would overlap an unrelated card.
func (g *Graph) PreservePositions(previous *Graph) {
	if len(g.Cards) > maxIncrementalCards || len(g.Boxes) != len(previous.Boxes) {
		return
	}
	cardBounds := make(map[*Card]Rect, len(g.Cards))
	for _, card := range g.Cards {
		if previousCard := previous.Card(card.Agent); previousCard != nil {
			cardBounds[card] = previousCard.Rect
		}
	}
	boxBounds := make(map[*Box]Rect, len(g.Boxes))
	for i, box := range g.Boxes {
		if box.IsFoldable || box.Key != previous.Boxes[i].Key {
			return
		}
		boxBounds[box] = previous.Boxes[i].Rect
	}
	for _, card := range g.Cards {
		if _, isPositioned := cardBounds[card]; !isPositioned {
			cardBounds[card] = g.findFreePosition(card, cardBounds, boxBounds)
		}
		if card.Box != nil {
			boxBounds[card.Box] = boxBounds[card.Box].Union(cardBounds[card].Grow(boxPadding))
		}
	}
	for box, bounds := range boxBounds {
		isConflict := func(card *Card) bool { return card.Box != box && cardBounds[card].Overlaps(bounds) }
		if slices.ContainsFunc(g.Cards, isConflict) {
			return
		}
	}
	for card, bounds := range cardBounds {
		card.Rect = bounds
	}
	for box, bounds := range boxBounds {
		box.Rect = bounds
	}
	g.updateBounds()
}

// findFreePosition starts at the top of the card's box or next to its parent, and moves down until no card overlaps.
func (g *Graph) findFreePosition(card *Card, cardBounds map[*Card]Rect, boxBounds map[*Box]Rect) Rect {
	candidate := card.Rect
	if box, isInBox := boxBounds[card.Box]; isInBox {
		candidate = candidate.moveTo(box.X+boxPadding, box.Y+boxHeaderHeight+boxPadding)
	} else if parent := g.Card(card.Agent.Parent); parent != nil {
		if parentBounds, isPositioned := cardBounds[parent]; isPositioned {
			candidate = candidate.moveTo(parentBounds.X+card.X-parent.X, parentBounds.Y)
		}
	}
	for hasMoved := true; hasMoved; {
		hasMoved = false
		for _, occupied := range cardBounds {
			if occupied.Grow(rowGap - 1).Overlaps(candidate) {
				candidate.Y = occupied.Bottom() + rowGap
				hasMoved = true
			}
		}
	}
	return candidate
}
