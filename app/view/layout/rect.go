package layout

// Rect is a rectangle in unscaled pixels.
type Rect struct {
	X, Y, W, H float64
}

// Right is the x coordinate of the right edge.
func (r Rect) Right() float64 { return r.X + r.W }

// Bottom is the y coordinate of the bottom edge.
func (r Rect) Bottom() float64 { return r.Y + r.H }

// CenterY is the y coordinate of the centre.
func (r Rect) CenterY() float64 { return r.Y + r.H/2 }

// Overlaps reports whether the intersection of r and other has a nonzero area.
func (r Rect) Overlaps(other Rect) bool {
	return r.X < other.Right() && other.X < r.Right() && r.Y < other.Bottom() && other.Y < r.Bottom()
}

// Union returns the bounding box of r and other, or other if r is the zero Rect.
func (r Rect) Union(other Rect) Rect {
	if r == (Rect{}) {
		return other
	}
	x := min(r.X, other.X)
	y := min(r.Y, other.Y)
	return Rect{X: x, Y: y, W: max(r.Right(), other.Right()) - x, H: max(r.Bottom(), other.Bottom()) - y}
}

// Grow returns r enlarged by margin on every side.
func (r Rect) Grow(margin float64) Rect {
	return Rect{X: r.X - margin, Y: r.Y - margin, W: r.W + 2*margin, H: r.H + 2*margin}
}

// moveTo returns r with its top left corner at x, y.
func (r Rect) moveTo(x, y float64) Rect { return Rect{X: x, Y: y, W: r.W, H: r.H} }
