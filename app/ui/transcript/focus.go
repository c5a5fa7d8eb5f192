package transcript

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
)

const focusedEventSelector = ".event.focused"

// FocusShownEvent gives the keyboard focus to the event last navigated to, and reports whether that is rendered.
func FocusShownEvent() bool {
	element := dom.Document().Call("querySelector", focusedEventSelector)
	if element.Truthy() {
		element.Call("focus", map[string]any{"preventScroll": true})
	}
	return element.Truthy()
}

// scrollToFocus expands the group of the focused event and scrolls to that event.
func (p *Pane) scrollToFocus() {
	p.model.SetExpanded(p.focus.EventIndex, true)
	p.list.ScrollTo(p.model.FindRow(p.focus.EventIndex))
	p.isAtFocus = true
	p.isRevealPending = true
}

// revealFocus completes a jump once the bodies around the focused event are rendered, which changes their heights.
// It also moves the keyboard focus to the event, unless that is on a control outside the transcript.
func (p *Pane) revealFocus() {
	list := p.list.Element()
	if !p.isAtFocus || !list.Truthy() {
		p.isRevealPending = false
		return
	}
	event := list.Call("querySelector", focusedEventSelector)
	if !event.Truthy() || p.runView.IsFetchingBodies() {
		return
	}
	p.isRevealPending = false
	activeElement := dom.Document().Get("activeElement")
	if list.Call("contains", activeElement).Bool() || activeElement.Equal(dom.Document().Get("body")) {
		FocusShownEvent()
	}
	if distance := measureOverflow(list, event); distance > 0 {
		p.list.ScrollBy(distance)
		p.list.PinTop()
		p.isAtFocus = true
		dom.RequestFrame()
	}
}

// measureOverflow returns the distance by which list must scroll to show the first search match of event,
// or else its first failing line, and as much of event as fits without hiding its top.
func measureOverflow(list, event app.Value) float64 {
	const margin = 40
	readEdge := func(element app.Value, edge string) float64 {
		return element.Call("getBoundingClientRect").Get(edge).Float()
	}
	listBottom := readEdge(list, "bottom")
	distance := min(readEdge(event, "bottom")-listBottom, readEdge(event, "top")-readEdge(list, "top")-margin)
	target := event.Call("querySelector", "mark")
	if !target.Truthy() {
		target = event.Call("querySelector", ".failing")
	}
	if target.Truthy() {
		distance = max(distance, readEdge(target, "bottom")+margin-listBottom)
	}
	return distance
}
