package share

import (
	"context"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/export/redact"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
)

const briefCopiedMessage = "Brief copied. " + redact.Caveat

func (d *Dialog) installResumeCommand() {
	buildCommand := func() string {
		if !d.workspace.IsRunShown() {
			return ""
		}
		return builtin.BuildResumeCommand(d.runView.Run())
	}
	d.win.AddMenuItem(window.MenuItem{
		Label:     "Copy resume command",
		Hint:      "Continue this session in its CLI",
		IsVisible: func() bool { return buildCommand() != "" },
		Do:        func() { d.win.CopyText("Resume command", buildCommand()) },
	})
}

// CopyBrief copies the brief of finding, which belongs to the open run, redacted with the run's terms.
func (d *Dialog) CopyBrief(finding findings.Finding) {
	d.prepareDraft(d.runView.Run())
	draft := d.draft
	d.win.ShowToast("Preparing the brief…")
	d.jobs.enqueue(job{run: func(ctx context.Context, reportProgress export.ProgressFunc) (func(), error) {
		brief, err := draft.BuildBrief(ctx, finding, reportProgress)
		return func() { d.deliverBrief(brief, err) }, nil
	}})
}

func (d *Dialog) deliverBrief(brief string, err error) {
	d.brief = brief
	switch {
	case err != nil:
		d.win.ShowToast("The brief could not be prepared: " + err.Error())
	case dom.CopyText(brief):
		d.win.ShowToast(briefCopiedMessage)
	default:
		// A browser permits copying only shortly after a click, and a large run takes longer to redact.
		d.win.ShowDialog(window.Dialog{Title: "Brief for another agent", Class: "wide", Render: d.renderBrief})
	}
}

func (d *Dialog) renderBrief() app.UI {
	return dom.Div("note-editor",
		widget.WithFocusableGroup(dom.TextEl("pre", "code brief", d.brief), "Brief"),
		dom.Div("note-buttons", dom.Span("muted spacer", redact.Caveat),
			widget.TextButton("button primary", d.actions.copyBrief, "", "Copy")))
}

func (d *Dialog) copyPreparedBrief() {
	if dom.CopyText(d.brief) {
		d.win.CloseDialog()
		d.win.ShowToast(briefCopiedMessage)
	}
}
