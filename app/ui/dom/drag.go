package dom

import (
	"math"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// dragThreshold is the distance in pixels from which a press counts as a drag.
const dragThreshold = 3

// Drag tracks the pointer of the pointerdown event down. Once the pointer has exceeded the drag threshold,
// onMove receives its offset from the start. onEnd, which may be nil, is called on release or cancellation.
func Drag(down Event, onMove func(e Event, dx, dy float64), onEnd func(e Event, hasMoved bool)) {
	startX, startY := down.Point()
	pointerID := down.Get("pointerId").Int()
	hasMoved := false

	var stopFuncs []func()
	addListener := func(eventType string, handler func(Event)) {
		stop := Listen(app.Window(), eventType, func(e Event) {
			if e.Get("pointerId").Int() == pointerID {
				handler(Event{Value: e.Value, Element: down.Element, Arg: down.Arg})
			}
		})
		stopFuncs = append(stopFuncs, stop)
	}
	handleMove := func(e Event) {
		x, y := e.Point()
		hasMoved = hasMoved || math.Hypot(x-startX, y-startY) > dragThreshold
		if hasMoved {
			dispatcher.suppressesClick = true
			onMove(e, x-startX, y-startY)
		}
	}
	handleRelease := func(e Event) {
		for _, stop := range stopFuncs {
			stop()
		}
		if onEnd != nil {
			onEnd(e, hasMoved)
		}
	}
	addListener("pointermove", handleMove)
	addListener("pointerup", handleRelease)
	addListener("pointercancel", handleRelease)
}

// TrackPointer calls handler with the pointerdown event down, and with each move of the drag that follows.
func TrackPointer(down Event, handler func(Event)) {
	handler(down)
	Drag(down, func(e Event, _, _ float64) { handler(e) }, nil)
}
