// Package widget holds the reusable controls of the page.
package widget

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
)

// Button returns a button that calls action with arg. class is "button", "button primary", "link" or a view's own.
func Button(class string, action dom.Action, arg string, content ...app.UI) app.HTMLElem {
	return dom.El("button", class, content...).Attr("type", "button").Attr(action.Click(arg))
}

// TextButton returns a [Button] that contains only text.
func TextButton(class string, action dom.Action, arg, text string) app.HTMLElem {
	return Button(class, action, arg, app.Text(text))
}

// IconButton returns a button that shows an icon. label is its tooltip and accessible name.
func IconButton(iconName, label string, action dom.Action, arg string) app.HTMLElem {
	return Button("button square", action, arg, Icon(iconName)).Attr("title", label).Attr("aria-label", label)
}

// Option is one option of a [Select].
type Option struct{ Value, Label string }

// Select returns a drop-down list. onChange reads the new value with [dom.Event.FieldValue].
func Select(label string, options []Option, selectedValue string, onChange dom.Action) app.HTMLElem {
	elements := make([]app.UI, len(options))
	for i, option := range options {
		elements[i] = dom.TextEl("option", "", option.Label).
			Attr("value", option.Value).
			Attr("selected", option.Value == selectedValue)
	}
	return dom.El("select", "field", elements...).Attr("aria-label", label).Attr(onChange.On("change", ""))
}

// NoFilter is the value of the option that disables a filter. It is not empty, because go-app drops empty values.
const NoFilter = "*"

// ListAgentOptions returns the option [NoFilter], followed by one option per agent whose value is the agent's ID.
func ListAgentOptions(r *run.Run) []Option {
	options := []Option{{NoFilter, "All agents"}}
	for _, agent := range r.Agents {
		options = append(options, Option{agent.ID, textfmt.Truncate(agent.Label, 40)})
	}
	return options
}

// Input returns a single-line text field that shows text. onInput reads the new value with [dom.Event.FieldValue].
func Input(id, label, text string, onInput dom.Action) app.HTMLElem {
	dom.SyncValue(id, text)
	return dom.El("input", "field").ID(id).
		Attr("aria-label", label).
		Attr("placeholder", label).
		Attr("autocomplete", "off").
		Attr(onInput.On("input", ""))
}

// RenderEmptyState returns message, styled as a substitute for content, if isEmpty is true, and nil otherwise.
func RenderEmptyState(isEmpty bool, message string) app.UI {
	if !isEmpty {
		return nil
	}
	return dom.TextEl("div", "empty", message)
}

// WithFocusableGroup makes element a keyboard-focusable group whose accessible name is label.
func WithFocusableGroup(element app.HTMLElem, label string) app.HTMLElem {
	return element.TabIndex(0).Attr("role", "group").Attr("aria-label", label)
}

// WithAgentAttributes adds the data attributes that identify agent and its status to element.
func WithAgentAttributes(element app.HTMLElem, agent *run.Agent, status run.Status) app.HTMLElem {
	return element.Attr("data-agent-id", agent.ID).Attr("data-status", string(status))
}
