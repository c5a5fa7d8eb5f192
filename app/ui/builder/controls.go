package builder

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
)

// isRepeatedClick reports whether event is the second click of a double click.
// That click can hit a button that appeared in response to the first one.
func isRepeatedClick(event dom.Event) bool { return event.Get("detail").Int() > 1 }

func readFieldValue(elementID string) string {
	return dom.GetElementByID(elementID).Get("value").String()
}

func renderIconButton(iconName, label string, action dom.Action, argument string) app.HTMLElem {
	return widget.Button("button square", action, argument, renderIcon(iconName)).
		Attr("title", label).
		Attr("aria-label", label)
}

func renderLabeledField(label string, control app.UI) app.UI {
	return dom.El("label", "flow-field", dom.Span("caption", label), control)
}

func renderHint(text string) app.UI { return dom.El("p", "muted", app.Text(text)) }

// selectField is a [widget.Select] whose DOM value is synchronized with value, as an undo requires.
type selectField struct {
	id       string
	label    string
	options  []widget.Option
	value    string
	onChange dom.Action
	argument string
}

func (f selectField) render() app.HTMLElem {
	dom.SyncValue(f.id, f.value)
	// Also handle "input": a frame rendered between it and "change" would restore the previous value.
	return widget.Select(f.label, f.options, f.value, f.onChange).
		ID(f.id).
		Attr(f.onChange.On("input", f.argument)).
		Attr(f.onChange.On("change", f.argument))
}
