// Package scene converts the layout of a run to SVG shapes, which both the page and the SVG export render.
// Shapes have CSS classes instead of colours; see web/static/css/graph.css.
package scene

import (
	"math"
	"strconv"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/view/layout"
)

// Shape is an SVG element. Text and attribute values are unescaped; the renderer must escape them.
type Shape struct {
	Tag, Class string
	// Attrs holds alternating names and values.
	Attrs    []string
	Text     string
	Children []Shape
}

// FormatNumber formats a coordinate with at most two decimal digits.
func FormatNumber(value float64) string {
	return strconv.FormatFloat(math.Round(value*100)/100, 'f', -1, 64)
}

// FormatTranslation returns the SVG transform that moves the origin to x, y.
func FormatTranslation(x, y float64) string { return "translate(" + point{x, y}.String() + ")" }

// Path data that adds an arrowhead at the current point.
const (
	leftArrowhead  = "m5 -4l-5 4l5 4"
	downArrowhead  = "m-4 -5l4 5l4 -5"
	rightArrowhead = "m-5 -4l5 4l-5 4"
)

// FormatArrowPath returns the path data of a curved arrow from startX, startY that points right at endX, endY.
func FormatArrowPath(startX, startY, endX, endY float64) string {
	start := point{startX, startY}
	end := point{endX - 1, endY}
	controlOffset := max((end.x-start.x)/2, 24)
	if end.x < start.x {
		controlOffset = 70
	}
	return formatBezier(start, start.x+controlOffset, end.x-controlOffset, end) + rightArrowhead
}

type point struct{ x, y float64 }

func (p point) String() string { return FormatNumber(p.x) + " " + FormatNumber(p.y) }

// formatBezier returns the path data of a cubic Bézier curve with horizontal tangents at start and end.
func formatBezier(start point, startControlX, endControlX float64, end point) string {
	controlPoints := point{startControlX, start.y}.String() + " " + point{endControlX, end.y}.String()
	return "M" + start.String() + "C" + controlPoints + " " + end.String()
}

func newRect(class string, bounds layout.Rect, cornerRadius float64) Shape {
	return Shape{Tag: "rect", Class: class, Attrs: []string{
		"x", FormatNumber(bounds.X),
		"y", FormatNumber(bounds.Y),
		"width", FormatNumber(bounds.W),
		"height", FormatNumber(bounds.H),
		"rx", FormatNumber(cornerRadius),
	}}
}

func newText(class string, x, y float64, text string) Shape {
	return Shape{Tag: "text", Class: class, Attrs: []string{"x", FormatNumber(x), "y", FormatNumber(y)}, Text: text}
}

// StatusIconPath returns the path data of the 16 × 16 icon for status.
// Each status has a distinct icon, so that colour is never the only indicator.
func StatusIconPath(status run.Status) string {
	const ring = "M8 2.5a5.5 5.5 0 1 0 0 11a5.5 5.5 0 1 0 0-11"
	switch status {
	case run.Complete:
		return "M3 8.5l3.2 3.2L13 4.5"
	case run.Failed:
		return "M4 4l8 8M12 4l-8 8"
	case run.Interrupted:
		return "M4 4h8v8H4z"
	case run.Waiting:
		return "M5.5 3.5v9M10.5 3.5v9"
	case run.Unfinished:
		return ring + "M5.5 8h5"
	}
	return ring + "M8 3v10M6.4 3.5v9M4.8 4.2v7.6M3.6 6v4"
}
