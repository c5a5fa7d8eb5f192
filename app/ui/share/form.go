package share

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/export/redact"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
)

// The ids of the dialog's controls.
const (
	redactID   = "share-redact"
	thinkingID = "share-thinking"
	outputsID  = "share-outputs"
	imagesID   = "share-images"
	termID     = "share-term"
	endpointID = "share-endpoint"
	headerID   = "share-header"
	downloadID = "share-download"
	linkID     = "share-link"
)

func (d *Dialog) render() app.UI {
	form := dom.El("fieldset", "share-choices", d.renderFormats(), d.renderContents(), d.renderRedaction())
	return dom.Div("slot", form.Attr("disabled", d.jobs.hasExport()), d.renderFooter())
}

// renderToggle renders an input whose type is "checkbox" or "radio".
func renderToggle(inputType string, isChecked bool, onChange dom.Action, arg string) app.HTMLElem {
	return dom.El("input", "").Attr("type", inputType).Attr("checked", isChecked).Attr(onChange.On("change", arg))
}

func (d *Dialog) renderOption(id, label string, isChecked bool) app.HTMLElem {
	checkbox := renderToggle("checkbox", isChecked, d.actions.toggleOption, id).ID(id)
	return dom.El("label", "share-check", checkbox, dom.Span("", label))
}

func (d *Dialog) renderFormats() app.UI {
	var cards []app.UI
	for i, format := range export.Formats {
		radioButton := renderToggle("radio", format == d.format, d.actions.selectFormat, strconv.Itoa(i)).
			Attr("name", "format").
			ID("share-as-" + format.Name)
		card := dom.El("label", "share-format",
			radioButton,
			dom.TextEl("b", "", format.Title),
			dom.Span("muted", format.Description))
		cards = append(cards, card)
	}
	return dom.Div("share-formats", cards...).Attr("role", "radiogroup").Attr("aria-label", "Format")
}

func (d *Dialog) renderContents() app.UI {
	options := d.settings.options
	imageCount := d.draft.ImageCount()
	return dom.El("section", "share-contents",
		dom.TextEl("h3", "caption", "Include"),
		d.renderOption(thinkingID, "Thinking", !options.NoThinking),
		d.renderOption(outputsID, "Tool outputs", !options.NoOutputs),
		dom.If(imageCount > 0, func() app.UI {
			return d.renderOption(imagesID, textfmt.Count(imageCount, "image")+", not redacted", options.IncludeImages)
		}),
		dom.If(len(d.draft.Run.Agents) > 1, d.renderAgentList))
}

func (d *Dialog) renderAgentList() app.UI {
	agents := d.draft.Run.Agents
	return dom.Div("share-box", d.agentList.Render("Agents to include", len(agents), func(i int) app.UI {
		return d.renderAgentRow(agents[i])
	}))
}

func (d *Dialog) renderAgentRow(agent *run.Agent) app.UI {
	const maxDepth, indentWidth = 6, 14
	isDisabled := agent.ID == d.draft.Run.ID || d.settings.isExcluded(agent.Parent)
	checkbox := renderToggle("checkbox", !d.settings.isExcluded(agent), d.actions.toggleAgent, agent.ID).
		Attr("disabled", isDisabled).
		Attr("data-include", agent.ID)
	return dom.El("label", "share-check", checkbox, dom.Span("name", textfmt.SingleLine(agent.Label))).
		Style("padding-left", dom.FormatPixels(8+indentWidth*min(agent.Depth, maxDepth)))
}

func (d *Dialog) renderRedaction() app.UI {
	isDisabled := d.settings.options.NoRedact
	secretSummary := ""
	if d.isScanComplete && !isDisabled {
		secretSummary = d.secretSummary.Get(d.secretsRevision, func() string {
			return cmp.Or(redact.Summary(d.draft.Secrets()), "none")
		})
	}
	termInput := widget.Input(termID, "Also redact a name or phrase", d.settings.pendingTerm, d.actions.editTerm)
	return dom.El("section", "share-secrets",
		dom.Div("share-title",
			d.renderOption(redactID, "Redact secrets", !isDisabled).Class("caption"),
			dom.Span("muted name", secretSummary).Attr("title", secretSummary)),
		dom.Div("share-box", d.renderSecretList()),
		dom.El("form", "share-row",
			termInput.Attr("type", "search").Attr("disabled", isDisabled),
			dom.TextEl("button", "button", "Add").Attr("disabled", isDisabled),
		).Attr(d.actions.addTerm.On("submit", "")),
		dom.If(d.isScanComplete, d.renderUnmatchedTerms),
		dom.TextEl("div", "muted", redact.Caveat),
	).Attr("data-surveyed", strconv.FormatBool(d.isScanComplete))
}

func (d *Dialog) renderSecretList() app.UI {
	secrets := d.draft.Secrets()
	switch {
	case d.settings.options.NoRedact:
		return dom.TextEl("div", "empty warning", "Nothing is removed: any secret in the run will be in what you share.")
	case len(secrets) > 0:
		return d.secretList.Render("Secrets found", len(secrets), func(i int) app.UI {
			return d.renderSecretRow(i, secrets[i])
		})
	}
	return widget.RenderEmptyState(d.isScanComplete, "No secret was found.")
}

func (d *Dialog) renderSecretRow(secretIndex int, secret *redact.Secret) app.UI {
	const maxPrefixLength, maxValueLength = 24, 44
	prefix := []rune(secret.Before)
	prefix = prefix[max(len(prefix)-maxPrefixLength, 0):]
	kindLabel := string(secret.Kind)
	if secret.Keep {
		kindLabel += " · stays in"
	}
	return dom.El("label", dom.ClassIf("share-secret", secret.Keep, "kept"),
		renderToggle("checkbox", !secret.Keep, d.actions.toggleSecret, strconv.Itoa(secretIndex)),
		dom.Span("muted", kindLabel),
		dom.El("code", "name",
			app.Text(string(prefix)),
			dom.TextEl("mark", "", textfmt.Truncate(textfmt.SingleLine(secret.Value), maxValueLength)),
			app.Text(secret.After)))
}

// renderUnmatchedTerms lists the terms that redact nothing, because a mistyped term would otherwise go unnoticed.
func (d *Dialog) renderUnmatchedTerms() app.UI {
	isMatched := func(term string) bool {
		return slices.ContainsFunc(d.draft.Secrets(), func(secret *redact.Secret) bool {
			return strings.EqualFold(secret.Value, term)
		})
	}
	unmatchedTerms := slices.DeleteFunc(slices.Clone(d.settings.terms), isMatched)
	if len(unmatchedTerms) == 0 {
		return nil
	}
	message := "Not in this run, or only within other secrets: " + strings.Join(unmatchedTerms, ", ")
	return dom.TextEl("div", "warning", message)
}
