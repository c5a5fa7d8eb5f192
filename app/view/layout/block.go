package layout

import "math"

// block is a node of the layout tree. Its position is relative to its parent, so moving it takes constant time.
type block struct {
	x, y, width, height float64
	card                *Card
	box                 *Box
	children            []block
}

// addChild adds child at x, y and enlarges b to contain it.
func (b *block) addChild(child block, x, y float64) {
	child.x = x
	child.y = y
	b.children = append(b.children, child)
	b.width = max(b.width, x+child.width)
	b.height = max(b.height, y+child.height)
}

// appendRow adds child below the other children.
func (b *block) appendRow(child block) {
	if b.height > 0 {
		b.height += rowGap
	}
	b.addChild(child, 0, b.height)
}

// joinHorizontally arranges columns from left to right, vertically centred and gap pixels apart.
func joinHorizontally(gap float64, columns ...block) block {
	var row block
	for _, column := range columns {
		row.height = max(row.height, column.height)
	}
	x := 0.0
	for _, column := range columns {
		row.addChild(column, x, math.Round((row.height-column.height)/2))
		x += column.width + gap
	}
	return row
}
