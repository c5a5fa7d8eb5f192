package share

import (
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

func (d *Dialog) renderFooter() app.UI {
	isExporting := d.jobs.hasExport()
	renderExportButton := func(class, id, label string, action dom.Action) app.UI {
		return widget.TextButton(class, action, "", label).ID(id).Attr("disabled", isExporting)
	}
	return dom.Div("share-foot",
		dom.If(d.format == export.OTLP, d.renderOTLPForm),
		dom.If(d.link != "", d.renderLink),
		dom.Div("share-row",
			dom.Div("spacer share-status", d.renderStatus()).Attr("role", "status"),
			dom.If(isExporting, func() app.UI { return widget.TextButton("button", d.actions.cancel, "", "Cancel") }),
			dom.If(d.format.IsComplete && getPageURL() != "", func() app.UI {
				return renderExportButton("button", "share-make-link", "Make a link", d.actions.createLink)
			}),
			renderExportButton("button primary", downloadID, "Download", d.actions.download)))
}

func (d *Dialog) renderOTLPForm() app.UI {
	return dom.El("form", "share-row",
		widget.Input(endpointID, "Endpoint, such as http://localhost:4318", d.otlpEndpoint, d.actions.editEndpoint),
		widget.Input(headerID, "Header, if it needs one (Name: value)", d.otlpHeader, d.actions.editHeader),
		dom.TextEl("button", "button", "Send").ID("share-send").Attr("disabled", d.jobs.hasExport()),
	).Attr(d.actions.sendTraces.On("submit", ""))
}

func (d *Dialog) renderLink() app.UI {
	dom.SyncValue(linkID, d.link)
	note := "The run is in the link itself (" + textfmt.Number(len(d.link)) + " characters) and reaches no server."
	switch app.Window().Get("location").Get("hostname").String() {
	case "localhost", "127.0.0.1", "[::1]":
		note += " It opens only where awv runs at this same address."
	}
	return dom.Div("",
		dom.Div("share-row",
			dom.El("input", "field").ID(linkID).Attr("readonly", true).Attr("aria-label", "Link"),
			widget.TextButton("button", d.actions.copyLink, "", "Copy")),
		dom.TextEl("div", "muted", note))
}

func (d *Dialog) renderStatus() app.UI {
	switch {
	case d.jobs.err != nil:
		message := d.jobs.err.Error()
		return dom.Span("status-failed", strings.ToUpper(message[:1])+message[1:]).ID("share-error")
	case len(d.jobs.entries) > 0:
		progressBar := dom.El("progress", "").
			Attr("max", 100).
			Attr("value", strconv.Itoa(1+int(99*d.jobs.progress))).
			Attr("aria-label", "Progress")
		return dom.Div("share-row", dom.Span("muted", d.jobs.entries[0].label), progressBar)
	case d.format.IsComplete:
		return dom.Span("muted", "Opens at "+d.viewStateDescription)
	}
	return nil
}

// describeViewState returns the playhead of runView, tabTitle and the selected agent as text.
func describeViewState(runView *viewer.RunView, tabTitle string) string {
	r := runView.Run()
	var position string
	switch {
	case runView.IsAtEnd():
		position = "the end"
	case r.Untimed:
		position = "step " + textfmt.Number(int64(runView.Playhead()))
	default:
		position = textfmt.Clock(runView.Playhead().Sub(r.Start))
	}
	return textfmt.Join(position, tabTitle, textfmt.Truncate(textfmt.SingleLine(runView.Agent().Label), 32))
}
