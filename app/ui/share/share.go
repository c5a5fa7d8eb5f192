// Package share is the Share dialog. It also opens the runs that a link embeds or refers to.
package share

import (
	"context"
	"slices"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const dialogClass = "wide share"

// Dialog exports the open run with the user's settings.
type Dialog struct {
	win       *window.Window
	workspace *viewer.Workspace
	runView   *viewer.RunView
	host      platform.Host

	// settings belong to the run of draft.
	settings *runSettings
	// settingsByRunID outlives the loaded runs, so that a run has its settings when it is opened again.
	settingsByRunID          map[string]*runSettings
	draft                    *export.Draft
	format                   *export.Format
	otlpEndpoint, otlpHeader string

	jobs           jobQueue
	isScanComplete bool
	// secretsRevision is the cache key for the list of secrets, which may be long.
	secretsRevision      int
	secretSummary        dom.Cached[int, string]
	viewStateDescription string
	// link is the last link that was created. Changing a setting clears it.
	link string
	// brief is the last brief that was prepared.
	brief string

	secretList, agentList *widget.List
	actions               actions
}

type actions struct {
	selectFormat, toggleOption, toggleSecret, toggleAgent, addTerm dom.Action
	editTerm, editEndpoint, editHeader                             dom.Action
	download, createLink, copyLink, sendTraces, cancel, copyBrief  dom.Action
}

// NewDialog returns the dialog for the run of runView.
func NewDialog(win *window.Window, workspace *viewer.Workspace, runView *viewer.RunView, host platform.Host) *Dialog {
	d := &Dialog{
		win:             win,
		workspace:       workspace,
		runView:         runView,
		host:            host,
		settings:        &runSettings{},
		settingsByRunID: map[string]*runSettings{},
		format:          export.HTML,
		jobs:            jobQueue{parentContext: host.Context()},
		secretList:      widget.NewList(46),
		agentList:       widget.NewList(26),
	}
	d.actions = d.newActions()
	return d
}

// Install adds the Share button, the resume command and the handling of shared links.
func (d *Dialog) Install(keys *window.Keymap) {
	win, workspace := d.win, d.workspace
	openDialog := dom.NewSimpleAction(d.open)
	win.AddToSlot(window.SlotEnd, func() app.UI {
		if !workspace.IsRunShown() {
			return nil
		}
		return widget.TextButton("button primary", openDialog, "", "Share").ID("share").
			Attr("title", "Share this run (S)").
			Attr("disabled", workspace.IsLoading())
	})
	keys.Add(window.Key{Names: []string{"S"}, Group: "General", Help: "Share the run", Do: func(string) { d.open() }})
	workspace.OnReplace(d.releaseDraft)
	installLinks(workspace, d.host)
	d.installResumeCommand()
}

func (d *Dialog) newActions() actions {
	return actions{
		selectFormat: d.newSettingAction(func(e dom.Event) { d.format = export.Formats[e.IntArg()] }),
		toggleOption: d.newSettingAction(func(e dom.Event) { d.settings.toggleOption(e.Arg) }),
		toggleSecret: d.newSettingAction(func(e dom.Event) {
			secret := d.draft.Secrets()[e.IntArg()]
			secret.Keep = !secret.Keep
		}),
		toggleAgent:  d.newSettingAction(func(e dom.Event) { d.settings.toggleAgent(e.Arg) }),
		addTerm:      d.newSettingAction(func(dom.Event) { d.addPendingTerm() }),
		editTerm:     dom.NewAction(func(e dom.Event) { d.settings.pendingTerm = e.FieldValue() }),
		editEndpoint: dom.NewAction(func(e dom.Event) { d.otlpEndpoint = e.FieldValue() }),
		editHeader:   dom.NewAction(func(e dom.Event) { d.otlpHeader = e.FieldValue() }),
		download:     dom.NewSimpleAction(d.downloadFile),
		createLink:   dom.NewSimpleAction(d.createLink),
		copyLink:     dom.NewSimpleAction(d.copyLink),
		sendTraces:   dom.NewSimpleAction(d.sendTraces),
		copyBrief:    dom.NewSimpleAction(d.copyPreparedBrief),
		cancel:       dom.NewSimpleAction(d.jobs.cancel),
	}
}

// newSettingAction returns an action for a handler that changes the export, and thus invalidates earlier results.
func (d *Dialog) newSettingAction(handler func(dom.Event)) dom.Action {
	return dom.NewAction(func(e dom.Event) {
		d.clearResult()
		d.secretsRevision++
		handler(e)
	})
}

func (d *Dialog) clearResult() {
	d.link = ""
	d.jobs.err = nil
}

func (d *Dialog) open() {
	// An export of a partly loaded run would look complete.
	if d.workspace.IsLoading() {
		return
	}
	d.prepareDraft(d.runView.Run())
	d.settings.options.OpensAtFirstNote = false
	d.settings.options.InitialViewState = d.runView.ViewState().Encode()
	d.viewStateDescription = describeViewState(d.runView, d.win.FindTab(d.runView.Tab()).Title)
	if noteCount := len(d.runView.Notes().Index().Entries()); noteCount > 0 {
		d.settings.options.OpensAtFirstNote = true
		d.viewStateDescription = "the first of " + textfmt.Count(noteCount, "note")
	}
	d.clearResult()
	d.win.ShowDialog(window.Dialog{
		Title:     "Share this run",
		Class:     dialogClass,
		Render:    d.render,
		OnDismiss: d.jobs.cancel,
	})
	// The focus is set after the first frame, because opening the dialog element moves it.
	dom.AfterRender(func() {
		dom.Focus(downloadID)
		dom.RequestFrame()
	})
	d.enqueueScan()
}

// prepareDraft selects the settings of r, and creates a draft unless the current one is of r.
func (d *Dialog) prepareDraft(r *run.Run) {
	if d.settingsByRunID[r.ID] == nil {
		d.settingsByRunID[r.ID] = &runSettings{}
	}
	d.settings = d.settingsByRunID[r.ID]
	if d.draft == nil || d.draft.Run != r {
		d.draft = export.NewDraft(d.runView.Loader(), r)
		for _, term := range d.settings.terms {
			d.draft.AddTerm(term)
		}
	}
	draft, addedNotes := d.draft, d.runView.Notes().Added()
	d.jobs.enqueue(job{isRequired: true, run: func(context.Context, export.ProgressFunc) (func(), error) {
		draft.SetNotes(addedNotes)
		return nil, nil
	}})
}

// releaseDraft drops the references to runs that the workspace is closing.
func (d *Dialog) releaseDraft() {
	d.jobs.cancel()
	d.close()
	d.draft = nil
}

func (d *Dialog) close() {
	if d.win.IsDialogOpen() && d.win.Dialog().Class == dialogClass {
		d.win.CloseDialog()
	}
}

func (d *Dialog) closeWithToast(message string) {
	d.close()
	d.win.ShowToast(message)
}

func (d *Dialog) enqueueScan() {
	draft := d.draft
	d.isScanComplete = false
	onSuccess := func() {
		d.isScanComplete = d.draft == draft
		d.secretsRevision++
	}
	scanSecrets := func(_ context.Context, reportProgress export.ProgressFunc) (func(), error) {
		return onSuccess, draft.ScanSecrets(reportProgress)
	}
	d.jobs.enqueue(job{label: "Looking for secrets…", run: scanSecrets})
}

// addPendingTerm adds the text of the term field, if any. Every export calls it,
// so that a term that was typed but not submitted is still redacted.
func (d *Dialog) addPendingTerm() {
	term := strings.TrimSpace(d.settings.pendingTerm)
	d.settings.pendingTerm = ""
	if term == "" || slices.Contains(d.settings.terms, term) {
		return
	}
	d.settings.terms = append(d.settings.terms, term)
	draft := d.draft
	d.jobs.enqueue(job{isRequired: true, run: func(context.Context, export.ProgressFunc) (func(), error) {
		draft.AddTerm(term)
		return nil, nil
	}})
	d.enqueueScan()
}
