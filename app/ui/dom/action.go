package dom

import (
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// delegatedEvents are the event types that are dispatched from the document. Actions also support
// "wheel", "pointermove" and "pointerleave".
const delegatedEvents = "click dblclick input change submit keydown pointerdown focusout scroll"

// dispatcher is the state of event delegation.
var dispatcher struct {
	listener app.Func
	// handlers is indexed by Action.
	handlers []func(Event)
	// suppressesClick is set from a drag's first move until the next press, because a drag ends with a click event.
	suppressesClick bool
	inputEventCount int
	// pressedElement is the target of the last pointer press, or nil once Tab has been pressed since.
	pressedElement app.Value
}

// Action identifies an event handler. Create each action once, when its view is created, and attach
// it with `element.Attr(action.Click(arg))`. Only the innermost element's handler runs. It runs
// synchronously, so it must not block. A frame is rendered afterwards.
type Action int

// NewAction registers handler.
func NewAction(handler func(Event)) Action {
	dispatcher.handlers = append(dispatcher.handlers, handler)
	return Action(len(dispatcher.handlers) - 1)
}

// NewSimpleAction registers a handler that does not use its event.
func NewSimpleAction(handler func()) Action { return NewAction(func(Event) { handler() }) }

// On returns the attribute that attaches the action to eventType. The handler receives arg as [Event.Arg].
func (a Action) On(eventType, arg string) (name string, value any) {
	// The parentheses prevent go-app from trimming whitespace from arg.
	return "data-on-" + eventType, strconv.Itoa(int(a)) + "(" + arg + ")"
}

// Click is [Action.On] for the click event.
func (a Action) Click(arg string) (name string, value any) { return a.On("click", arg) }

// Listen calls handler and requests a frame for each event of eventType on target, until stop is called.
func Listen(target app.Value, eventType string, handler func(Event)) (stop func()) {
	return addListener(target, eventType, false, handler)
}

// ListenBeforeActions is [Listen] on the window in the capture phase. A frame may be rendered
// between an action and the listeners to which its event then bubbles. It requests no frame itself.
func ListenBeforeActions(eventType string, handler func(Event)) {
	addListener(app.Window(), eventType, true, handler)
}

func addListener(target app.Value, eventType string, useCapture bool, handler func(Event)) (stop func()) {
	listener := app.FuncOf(func(_ app.Value, args []app.Value) any {
		handler(Event{Value: args[0], Element: target})
		if !useCapture {
			RequestFrame()
		}
		return nil
	})
	target.Call("addEventListener", eventType, listener, useCapture)
	return func() {
		target.Call("removeEventListener", eventType, listener, useCapture)
		listener.Release()
	}
}

// IsFocusedByPointer reports whether element, which has the focus, received it from a pointer press.
// :focus-visible does not tell, because browsers set it on the next key press.
func IsFocusedByPointer(element app.Value) bool {
	return dispatcher.pressedElement != nil && element.Call("contains", dispatcher.pressedElement).Bool()
}

func addDelegatedListeners() {
	dispatcher.listener = app.FuncOf(func(_ app.Value, args []app.Value) any {
		dispatchEvent(args[0])
		return nil
	})
	for eventType := range strings.FieldsSeq(delegatedEvents) {
		useCapture := eventType == "scroll" // Scroll events do not bubble.
		Document().Call("addEventListener", eventType, dispatcher.listener, useCapture)
	}
}

// addElementListeners listens on each element for the events that are not delegated. On the document, a wheel
// listener would block all scrolling, and a pointermove listener would run for every move.
func addElementListeners() {
	elements := Document().Call("querySelectorAll", "[data-on-wheel],[data-on-pointermove]")
	for i := range elements.Length() {
		element := elements.Index(i)
		for _, eventType := range [...]string{"wheel", "pointermove", "pointerleave"} {
			if element.Call("hasAttribute", "data-on-"+eventType).Bool() {
				element.Call("addEventListener", eventType, dispatcher.listener, map[string]any{"passive": false})
			}
		}
	}
}

func dispatchEvent(event app.Value) {
	eventType := event.Get("type").String()
	switch eventType {
	case "pointerdown":
		dispatcher.suppressesClick = false
		dispatcher.pressedElement = event.Get("target")
	case "keydown":
		dispatcher.suppressesClick = false
		if event.Get("key").String() == "Tab" {
			dispatcher.pressedElement = nil
		}
	case "input":
		dispatcher.inputEventCount++
	case "click":
		if dispatcher.suppressesClick {
			dispatcher.suppressesClick = false
			return
		}
	}
	attribute := "data-on-" + eventType
	element := findClosest(event.Get("target"), attribute)
	if !element.Truthy() {
		return
	}
	if eventType == "submit" {
		event.Call("preventDefault")
	}
	actionID, arg, _ := strings.Cut(element.Call("getAttribute", attribute).String(), "(")
	handlerIndex, _ := strconv.Atoi(actionID) // Action.On generated the attribute.
	dispatcher.handlers[handlerIndex](Event{Value: event, Element: element, Arg: strings.TrimSuffix(arg, ")")})
	RequestFrame()
}
