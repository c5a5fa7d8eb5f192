// Package dom is the page's rendering runtime: element constructors, the frame loop and event dispatch.
//
// It contains all workarounds for go-app. Views are functions of state that run on every frame, and [Memo]
// skips those whose input is unchanged. Events use [Action], because go-app queues its own handlers and
// retains their stale closures.
package dom

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/view/scene"
)

// El returns an HTML element. A nil child becomes an empty text node, because go-app
// matches children by index and would otherwise recreate the following siblings.
func El(tag, class string, children ...app.UI) app.HTMLElem {
	element := app.Elem(tag)
	if class != "" {
		element.Class(class)
	}
	for i, child := range children {
		if child == nil {
			children[i] = app.Text("")
		}
	}
	return element.Body(children...)
}

// TextEl returns an HTML element that contains text. The text is never parsed as markup.
func TextEl(tag, class, text string) app.HTMLElem { return El(tag, class, app.Text(text)) }

// Div returns a div element.
func Div(class string, children ...app.UI) app.HTMLElem { return El("div", class, children...) }

// Span returns a span element that contains text. The text is never parsed as markup.
func Span(class, text string) app.HTMLElem { return TextEl("span", class, text) }

// If returns the result of render if condition is true, and nil otherwise.
func If(condition bool, render func() app.UI) app.UI {
	if !condition {
		return nil
	}
	return render()
}

// ChooseString returns ifTrue or ifFalse, depending on condition.
func ChooseString(condition bool, ifTrue, ifFalse string) string {
	if condition {
		return ifTrue
	}
	return ifFalse
}

// ClassIf appends extraClass to classes if condition is true.
func ClassIf(classes string, condition bool, extraClass string) string {
	if condition {
		return classes + " " + extraClass
	}
	return classes
}

// SVG returns an SVG element. attributes holds alternating names and values.
func SVG(tag, class string, attributes ...string) app.HTMLElem {
	element := El(tag, class).XMLNS("http://www.w3.org/2000/svg")
	for i := 0; i+1 < len(attributes); i += 2 {
		element.Attr(attributes[i], attributes[i+1])
	}
	return element
}

// RenderShape converts shape and its children to SVG elements.
func RenderShape(shape scene.Shape) app.HTMLElem {
	element := SVG(shape.Tag, shape.Class, shape.Attrs...)
	if len(shape.Children) == 0 && shape.Text != "" {
		return element.Text(shape.Text)
	}
	children := make([]app.UI, len(shape.Children))
	for i, child := range shape.Children {
		children[i] = RenderShape(child)
	}
	return element.Body(children...)
}

// FormatPixels formats length as a CSS length in pixels.
func FormatPixels[N int | float64](length N) string {
	return scene.FormatNumber(float64(length)) + "px"
}

// FormatPercent formats fraction as a CSS percentage, in which 1 is "100%".
func FormatPercent(fraction float64) string { return scene.FormatNumber(100*fraction) + "%" }
