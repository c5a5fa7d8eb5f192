package dom

import (
	"strconv"
	"unicode/utf8"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// Event is a browser event.
type Event struct {
	app.Value
	// Element is the element to which the action is attached.
	Element app.Value
	// Arg is the argument that was passed to [Action.On].
	Arg string
}

// PreventDefault cancels the browser's default action.
func (e Event) PreventDefault() { e.Call("preventDefault") }

// FieldValue returns the value of the form field to which the action is attached.
func (e Event) FieldValue() string { return e.Element.Get("value").String() }

// IntArg returns Arg as an integer, or 0 if it is not one.
func (e Event) IntArg() int {
	number, _ := strconv.Atoi(e.Arg) // The page itself generates every Arg.
	return number
}

// IsOnElement reports whether the event's target is Element itself rather than a descendant.
func (e Event) IsOnElement() bool { return e.Get("target").Equal(e.Element) }

// TargetMatches reports whether the event's target is an element that matches the CSS selector.
func (e Event) TargetMatches(selector string) bool {
	target := e.Get("target")
	return target.Get("matches").Truthy() && target.Call("matches", selector).Bool()
}

// Point returns the pointer position in window coordinates.
func (e Event) Point() (x, y float64) { return e.Get("clientX").Float(), e.Get("clientY").Float() }

// PointIn returns the pointer position relative to element, and the size of element.
func (e Event) PointIn(element app.Value) (x, y, width, height float64) {
	bounds := element.Call("getBoundingClientRect")
	x, y = e.Point()
	x -= bounds.Get("left").Float()
	y -= bounds.Get("top").Float()
	return x, y, bounds.Get("width").Float(), bounds.Get("height").Float()
}

// FindAttribute returns the value of attribute on the event's target, or on the nearest ancestor that has it.
func (e Event) FindAttribute(attribute string) (string, bool) {
	element := findClosest(e.Get("target"), attribute)
	if !element.Truthy() {
		return "", false
	}
	return element.Call("getAttribute", attribute).String(), true
}

func findClosest(target app.Value, attribute string) app.Value {
	if !target.Get("closest").Truthy() {
		return app.Null()
	}
	return target.Call("closest", "["+attribute+"]")
}

// KeyName returns the name that key bindings use for a key press: "g", "G", "Escape", "Shift+Tab" or "Ctrl+z".
// The ⌘ key is reported as Ctrl.
func KeyName(e Event) string {
	if !e.Get("key").Truthy() {
		return ""
	}
	name := e.Get("key").String()
	isNamedKey := utf8.RuneCountInString(name) > 1
	if isNamedKey && e.Get("shiftKey").Truthy() {
		name = "Shift+" + name
	}
	// Many keyboards type [ and ] with AltGr, which the browser reports as Ctrl and Alt together.
	hasCtrl := e.Get("ctrlKey").Truthy() || e.Get("metaKey").Truthy()
	hasAlt := e.Get("altKey").Truthy()
	switch {
	case hasCtrl && !hasAlt:
		return "Ctrl+" + name
	case hasAlt && !hasCtrl && isNamedKey:
		return "Alt+" + name
	}
	return name
}

// IsTyping reports whether the target of a key press is a form field that consumes keys.
func IsTyping(e Event) bool {
	return e.TargetMatches("input:not([type=checkbox],[type=radio],[type=file]),textarea,select")
}
