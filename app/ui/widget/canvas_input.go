package widget

import (
	"math"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
)

// MiddleButton is the value of a pointer event's button property for the middle mouse button.
const MiddleButton = 1

type point struct{ x, y float64 }

func (p point) distanceTo(other point) float64 { return math.Hypot(p.x-other.x, p.y-other.y) }

func (c *Canvas) handlePointerDown(downEvent dom.Event) {
	isOnField := downEvent.Get("target").Call("closest", "input,textarea,select").Truthy()
	if isOnField || downEvent.Get("button").Int() > MiddleButton {
		return
	}
	pointerID := downEvent.Get("pointerId").Int()
	x, y, _, _ := downEvent.PointIn(downEvent.Element)
	c.pointers[pointerID] = point{x, y}
	dom.Drag(downEvent,
		func(_ dom.Event, dx, dy float64) { c.movePointer(pointerID, point{x + dx, y + dy}) },
		func(dom.Event, bool) { delete(c.pointers, pointerID) })
}

// movePointer pans with the centroid of the pressed pointers, and zooms with the distance between them.
func (c *Canvas) movePointer(pointerID int, current point) {
	previous := c.pointers[pointerID]
	c.pointers[pointerID] = current
	pointerCount := float64(len(c.pointers))
	c.panBy((current.x-previous.x)/pointerCount, (current.y-previous.y)/pointerCount)
	for otherID, other := range c.pointers {
		previousDistance := previous.distanceTo(other)
		if otherID != pointerID && previousDistance > 0 {
			c.zoomAt((current.x+other.x)/2, (current.y+other.y)/2, current.distanceTo(other)/previousDistance)
		}
	}
}

// PinchZoomFactor converts the deltaY of a touchpad pinch, which is a wheel event with Ctrl, to a zoom factor.
func PinchZoomFactor(deltaY float64) float64 {
	const maxDelta = 30
	return math.Exp(-max(-maxDelta, min(maxDelta, deltaY)) / 100)
}

func (c *Canvas) handleWheel(e dom.Event) {
	if e.Get("target").Call("closest", "textarea").Truthy() {
		return
	}
	e.PreventDefault()
	x, y, _, _ := e.PointIn(e.Element)
	dx := e.Get("deltaX").Float()
	dy := e.Get("deltaY").Float()
	switch {
	case e.Get("ctrlKey").Bool():
		c.zoomAt(x, y, PinchZoomFactor(dy))
	case math.Abs(dx) > math.Abs(dy):
		c.panBy(-dx, -dy)
	default:
		c.zoomAt(x, y, math.Exp(-dy/500))
	}
}

func (c *Canvas) handleKeyDown(e dom.Event) {
	const panStep = 80
	if dom.IsTyping(e) {
		return
	}
	switch dom.KeyName(e) {
	case "+", "=":
		c.ZoomBy(ZoomStep)
	case "-":
		c.ZoomBy(1 / ZoomStep)
	case "0":
		c.FitAll()
	case "Shift+ArrowLeft":
		c.panBy(panStep, 0)
	case "Shift+ArrowRight":
		c.panBy(-panStep, 0)
	case "Shift+ArrowUp":
		c.panBy(0, panStep)
	case "Shift+ArrowDown":
		c.panBy(0, -panStep)
	default:
		return
	}
	e.PreventDefault()
}
