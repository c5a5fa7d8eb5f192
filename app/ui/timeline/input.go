package timeline

import (
	"math"

	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
)

const zoomStep = 1.5

type actions struct {
	scroll, wheel, hover, leave, pressTrack, pressRuler, pressMinimap, pressKey, toggleAxis dom.Action
}

func (v *view) newActions() actions {
	return actions{
		scroll:       dom.NewAction(func(e dom.Event) { v.scrollTop = e.Element.Get("scrollTop").Float() }),
		wheel:        dom.NewAction(v.handleWheel),
		hover:        dom.NewAction(v.handleHover),
		leave:        dom.NewSimpleAction(func() { v.pointer = nil }),
		pressTrack:   dom.NewAction(v.handleTrackPress),
		pressRuler:   newRulerDragAction(func(x float64) { v.runView.Seek(v.projection().xToTime(x)) }),
		pressMinimap: newRulerDragAction(v.centerOnMinimap),
		pressKey:     dom.NewAction(func(e dom.Event) { v.handleKey(e.Arg) }),
		toggleAxis:   dom.NewSimpleAction(func() { v.isLinear = !v.isLinear }),
	}
}

func (v *view) addKeys(keys *window.Keymap, isShown func() bool) {
	newKey := func(help string, names ...string) window.Key {
		return window.Key{Names: names, Group: "Timeline", Help: help, When: isShown, Do: v.handleKey}
	}
	clearRangeKey := newKey("Clear the range", "Escape")
	clearRangeKey.When = func() bool { return isShown() && v.selectedRange.Length() > 0 }
	keys.Add(
		newKey("Zoom", "w", "s"),
		newKey("", "+", "-"),
		newKey("Pan", "a", "d"),
		newKey("Fit the range, or the run", "f", "0"),
		clearRangeKey)
}

// newRulerDragAction returns an action that passes the pointer's offset in the ruler to handler, until its release.
func newRulerDragAction(handler func(x float64)) dom.Action {
	return dom.NewAction(func(downEvent dom.Event) {
		dom.TrackPointer(downEvent, func(e dom.Event) {
			if ruler := dom.GetElementByID(rulerID); ruler.Truthy() {
				x, _, _, _ := e.PointIn(ruler)
				handler(x)
			}
		})
	})
}

func (v *view) centerOnMinimap(x float64) {
	center := x / v.viewport.Width
	halfWidth := (v.viewport.To - v.viewport.From) / 2
	v.viewport = v.viewport.WithRange(v.chart.axis, center-halfWidth, center+halfWidth)
}

func (v *view) zoomAt(x, factor float64) { v.viewport = v.viewport.Zoomed(v.chart.axis, x, factor) }

func (v *view) panBy(dx float64) { v.viewport = v.viewport.Panned(v.chart.axis, dx) }

func (v *view) fitRun() { v.viewport = v.viewport.WithRange(v.chart.axis, 0, 1) }

// fitRange zooms to the selected range. If there is none or it already fits, it zooms to the whole run.
func (v *view) fitRange() {
	axis := v.chart.axis
	fitted := v.viewport.WithRange(axis, axis.Position(v.selectedRange.Start), axis.Position(v.selectedRange.End))
	if v.selectedRange.Length() == 0 || fitted == v.viewport {
		v.fitRun()
	} else {
		v.viewport = fitted
	}
}

func (v *view) handleKey(name string) {
	width := v.viewport.Width
	switch name {
	case "w", "+":
		v.zoomAt(width/2, zoomStep)
	case "s", "-":
		v.zoomAt(width/2, 1/zoomStep)
	case "a":
		v.panBy(-width / 6)
	case "d":
		v.panBy(width / 6)
	case "f":
		v.fitRange()
	case "0":
		v.fitRun()
	case "Escape":
		v.selectedRange = timing.Interval{}
	}
}

// handleWheel zooms or pans if the pointer is over the tracks. Over the labels the wheel scrolls by default.
func (v *view) handleWheel(e dom.Event) {
	x, _, _, _ := e.PointIn(dom.GetElementByID(rulerID))
	if x < 0 || v.viewport.Width == 0 {
		return
	}
	e.PreventDefault()
	dx := e.Get("deltaX").Float()
	dy := e.Get("deltaY").Float()
	switch {
	case e.Get("ctrlKey").Bool():
		v.zoomAt(x, widget.PinchZoomFactor(dy))
	case e.Get("shiftKey").Bool() || math.Abs(dx) > math.Abs(dy):
		v.panBy(dx + dy)
	default:
		v.zoomAt(x, math.Exp(-dy/300))
	}
}

// handleTrackPress starts a gesture on a track. A click shows the event under the pointer.
// A drag selects a range, or pans if it uses touch, Shift or the middle button.
func (v *view) handleTrackPress(downEvent dom.Event) {
	button := downEvent.Get("button").Int()
	if button > widget.MiddleButton {
		return
	}
	isPan := downEvent.Get("shiftKey").Bool() || button == widget.MiddleButton ||
		downEvent.Get("pointerType").String() == "touch"
	x, y, _, _ := downEvent.PointIn(downEvent.Element)
	pressTime := v.projection().xToTime(x)
	initialViewport := v.viewport

	handleMove := func(_ dom.Event, dx, _ float64) {
		switch {
		case v.chart == nil:
		case isPan:
			v.viewport = initialViewport.Panned(v.chart.axis, -dx)
		default:
			pointerTime := v.projection().xToTime(x + dx)
			v.selectedRange = timing.Interval{Start: min(pressTime, pointerTime), End: max(pressTime, pointerTime)}
		}
	}
	handleRelease := func(e dom.Event, hasMoved bool) {
		isClick := !hasMoved && e.Get("type").String() == "pointerup"
		if isClick && v.isChartCurrent() {
			v.selectedRange = timing.Interval{}
			v.showEventAt(v.chart.run.Agent(downEvent.Arg), x, y)
		}
	}
	dom.Drag(downEvent, handleMove, handleRelease)
}

// showEventAt shows the call at (x, y) in the track of agent, or else the last event before x.
func (v *view) showEventAt(agent *run.Agent, x, y float64) {
	if agent == nil || len(agent.Events) == 0 {
		v.runView.ChooseAgent(agent)
		return
	}
	eventIndex, _ := v.findEventAt(v.chart.rowsByAgent[agent.Index], x, y)
	v.pointer = nil
	v.selectedAgentID = agent.ID
	v.runView.ShowEvent(agent.EventID(eventIndex))
}
