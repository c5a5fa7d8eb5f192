package dom

import "github.com/maxence-charriere/go-app/v10/pkg/app"

// Document returns the browser's document object.
func Document() app.Value { return app.Window().Get("document") }

// GetElementByID returns the element with the given id. The result is not Truthy if there is none.
func GetElementByID(id string) app.Value { return app.Window().GetElementByID(id) }

// Focus focuses the element with the given id after the next frame. If the element already exists,
// it is also focused immediately, because keys typed before that frame would otherwise act as shortcuts.
func Focus(id string) {
	focusElement := func() {
		if element := GetElementByID(id); element.Truthy() {
			element.Call("focus")
		}
	}
	focusElement()
	AfterRender(focusElement)
}

// FocusAndSelect is [Focus] for a text field, and selects its text so that typing replaces it.
func FocusAndSelect(id string) {
	selectText := func() {
		if field := GetElementByID(id); field.Truthy() {
			field.Call("select")
		}
	}
	Focus(id)
	selectText()
	inputEventCount := dispatcher.inputEventCount
	AfterRender(func() {
		if dispatcher.inputEventCount == inputEventCount {
			selectText()
		}
	})
}

// SyncValue sets the value of the field with the given id to text after this frame. go-app's
// value attribute cannot clear a field, and assigning an unchanged value moves the caret.
func SyncValue(id, text string) {
	inputEventCount := dispatcher.inputEventCount
	AfterRender(func() {
		if dispatcher.inputEventCount != inputEventCount {
			return // The field holds input that is newer than text.
		}
		if field := GetElementByID(id); field.Truthy() && field.Get("value").String() != text {
			field.Set("value", text)
		}
	})
}

// CopyText writes text to the clipboard and reports whether the browser allowed it. Call it from an action.
// It uses execCommand, because the Clipboard API is unavailable on a page that is served over plain http.
func CopyText(text string) bool {
	document := Document()
	focusedElement := document.Get("activeElement")
	field := document.Call("createElement", "textarea")
	field.Set("value", text)
	field.Set("className", "clipboard-field")
	document.Get("body").Call("append", field)
	field.Call("select")
	isCopied := document.Call("execCommand", "copy").Bool()
	field.Call("remove")
	focusedElement.Call("focus", map[string]any{"preventScroll": true})
	return isCopied
}
