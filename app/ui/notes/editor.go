package notes

import (
	"errors"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const textFieldID = "note-text"

var errRunClosed = errors.New("the note's event is no longer open")

// target identifies what the editor changes, in a way that stays valid when a live run is rebuilt.
type target struct {
	runID string
	viewer.Focus
	// noteID is "" for a new note.
	noteID string
}

// Editor is the dialog that adds, edits and deletes the notes of one run view.
type Editor struct {
	win     *window.Window
	runView *viewer.RunView

	target  target
	caption string
	// drafts retains the text of a dialog that was dismissed, so that Escape loses nothing.
	drafts map[target]string
	err    error

	editText, handleKey, save, cancel, remove, openExisting dom.Action
}

// NewEditor returns an editor. Call it once, when a view is created.
func NewEditor(win *window.Window, runView *viewer.RunView) *Editor {
	e := &Editor{win: win, runView: runView, drafts: map[target]string{}}
	e.editText = dom.NewAction(func(event dom.Event) { e.drafts[e.target] = event.FieldValue() })
	e.handleKey = dom.NewAction(func(event dom.Event) {
		if dom.KeyName(event) == "Ctrl+Enter" {
			event.PreventDefault()
			e.saveDraft()
		}
	})
	e.save = dom.NewSimpleAction(e.saveDraft)
	e.cancel = dom.NewSimpleAction(e.close)
	e.remove = dom.NewSimpleAction(func() {
		runView.Notes().Delete(e.target.noteID)
		e.close()
	})
	e.openExisting = dom.NewAction(func(event dom.Event) {
		if position := runView.Notes().FindPosition(event.Arg); position >= 0 {
			entry := runView.Notes().Index().Entries()[position]
			e.open(entry.Event, entry.ID, entry.Text)
		}
	})
	return e
}

// OpenNew opens the dialog for a new note on the event id.
func (e *Editor) OpenNew(id run.EventID) { e.open(id, "", "") }

func (e *Editor) open(id run.EventID, noteID, text string) {
	r := e.runView.Run()
	agent, event := r.Event(id)
	e.target = target{runID: r.ID, Focus: viewer.Focus{AgentID: agent.ID, EventIndex: int(id.Event)}, noteID: noteID}
	e.caption = textfmt.Join(agent.Label, runfmt.Event(r, event))
	e.err = nil
	if e.drafts[e.target] == "" {
		e.drafts[e.target] = text
	}
	e.win.ShowDialog(window.Dialog{Title: dom.ChooseString(noteID == "", "Add a note", "Edit the note"), Render: e.render})
	// The focus is set after the first frame, because opening the dialog element moves it.
	dom.AfterRender(func() {
		dom.Focus(textFieldID)
		dom.RequestFrame()
	})
}

func (e *Editor) close() {
	delete(e.drafts, e.target)
	e.win.CloseDialog()
}

func (e *Editor) saveDraft() {
	r := e.runView.Run()
	if r == nil || r.ID != e.target.runID {
		e.err = errRunClosed
		return
	}
	agent := r.Agent(e.target.AgentID)
	if agent == nil || e.target.EventIndex >= len(agent.Events) {
		e.err = errRunClosed
		return
	}
	e.err = e.runView.Notes().Save(agent.EventID(e.target.EventIndex), e.target.noteID, e.drafts[e.target])
	if e.err == nil {
		e.close()
	}
}

func (e *Editor) render() app.UI {
	dom.SyncValue(textFieldID, e.drafts[e.target])
	status := dom.Span("muted spacer", "Markdown · Ctrl+Enter saves")
	if e.err != nil {
		status = dom.Span("status-failed spacer", "Not saved: "+e.err.Error()).Attr("role", "alert")
	}
	return dom.Div("note-editor",
		dom.TextEl("div", "muted name", e.caption),
		dom.El("textarea", "field").ID(textFieldID).Attr("aria-label", "Note").Attr("rows", 6).
			Attr(e.editText.On("input", "")).Attr(e.handleKey.On("keydown", "")),
		dom.Div("note-buttons",
			status,
			dom.If(e.target.noteID != "", func() app.UI { return widget.TextButton("button", e.remove, "", "Delete") }),
			widget.TextButton("button", e.cancel, "", "Cancel"),
			widget.TextButton("button primary", e.save, "", "Save")))
}
