package viewer

import (
	"encoding/json"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/analysis/notes"
	"github.com/agentic-workflow-viewer/awv/app/format/awvfile"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// notesKeyPrefix precedes a run's ID in the key of its notes. Users have stored these keys.
const notesKeyPrefix = "notes:"

// storedNotes is the value of that key: the revisions by agent ID.
type storedNotes map[string][]awvfile.NoteRecord

// Notes combines the notes in the open run's files with those that the user has written.
type Notes struct {
	view *RunView
	// byRunID also retains the notes that could not be stored, until the front end closes.
	// All views of a workspace share it.
	byRunID map[string]*runNotes
	// index is that of indexedRun and indexedNotes.
	index        *notes.Index
	indexedRun   *run.Run
	indexedNotes *runNotes
	// currentID is the note last navigated to, and currentFocus the resulting focus.
	currentID    string
	currentFocus *Focus
	// openingFocus is the focus with which the run was opened.
	openingFocus *Focus
}

// runNotes is immutable, so that a view detects a change by its pointer.
type runNotes struct {
	added    notes.Set
	storeErr error
}

func newNotes(view *RunView) *Notes { return &Notes{view: view, byRunID: map[string]*runNotes{}} }

func (n *Notes) getRunNotes() *runNotes {
	runID := n.view.run.ID
	if n.byRunID[runID] == nil {
		n.byRunID[runID] = &runNotes{added: n.readStored()}
	}
	return n.byRunID[runID]
}

func (n *Notes) readStored() notes.Set {
	var stored storedNotes
	// A missing key is not valid JSON, and means no notes.
	_ = json.Unmarshal([]byte(n.view.env.Storage.Setting(notesKeyPrefix+n.view.run.ID)), &stored)
	added := notes.Set{}
	for agentID, records := range stored {
		added[agentID] = awvfile.DecodeNotes(records)
	}
	return added
}

// update stores added, together with what another tab has stored in the meantime.
func (n *Notes) update(added notes.Set) {
	current := &runNotes{added: added.Merge(n.readStored())}
	stored := storedNotes{}
	for agentID, revisions := range current.added {
		stored[agentID] = awvfile.EncodeNotes(revisions)
	}
	data, _ := json.Marshal(stored) // The records have only strings and integers.
	current.storeErr = n.view.env.Storage.SetSetting(notesKeyPrefix+n.view.run.ID, string(data))
	n.byRunID[n.view.run.ID] = current
	if current.storeErr != nil {
		n.view.env.Display.ShowToast(n.DescribeStoreError())
	}
}

// Reload reads the stored notes again, after another tab has changed them. It needs no open run.
func (n *Notes) Reload() {
	for runID, cached := range n.byRunID {
		if cached.storeErr == nil {
			delete(n.byRunID, runID)
		}
	}
}

// releaseIndex drops the references to the run that the view is closing.
func (n *Notes) releaseIndex() {
	n.index = nil
	n.indexedRun = nil
}

// DescribeStoreError returns a warning if the user's notes on the open run are not stored, and otherwise "".
func (n *Notes) DescribeStoreError() string {
	if n.getRunNotes().storeErr == nil {
		return ""
	}
	return "Notes are not saved: the browser's storage is full or blocked. Share the run to keep them."
}

// Added returns the user's revisions, which an export adds to those of the run's files.
func (n *Notes) Added() notes.Set { return n.getRunNotes().added }

// Index returns all notes of the open run, or nil. Each change gives a new pointer.
func (n *Notes) Index() *notes.Index {
	if n.view.run == nil {
		return nil
	}
	if current := n.getRunNotes(); n.indexedRun != n.view.run || n.indexedNotes != current {
		n.indexedRun = n.view.run
		n.indexedNotes = current
		n.index = notes.NewIndex(n.view.run, current.added)
	}
	return n.index
}

// FindPosition returns the index among all entries of the note with noteID, or -1.
func (n *Notes) FindPosition(noteID string) int {
	return slices.IndexFunc(n.Index().Entries(), func(entry notes.Entry) bool { return entry.ID == noteID })
}

// Save replaces the text of the note with noteID or, if no such note exists, adds a note to the event id.
func (n *Notes) Save(id run.EventID, noteID, text string) error {
	var added notes.Set
	var err error
	if position := n.FindPosition(noteID); position >= 0 {
		added, err = n.Added().Edit(n.view.run, n.Index().Entries()[position], text)
	} else {
		added, err = n.Added().Add(n.view.run, id, text, run.TimeOf(n.view.env.Scheduler.Now()))
	}
	if err == nil {
		n.update(added)
	}
	return err
}

// Delete deletes the note with noteID, if it exists.
func (n *Notes) Delete(noteID string) {
	if position := n.FindPosition(noteID); position >= 0 {
		n.update(n.Added().Delete(n.view.run, n.Index().Entries()[position]))
	}
}

// CurrentPosition returns the index of the note on the focused event, or -1.
func (n *Notes) CurrentPosition() int {
	focus := n.view.focus
	if focus == nil {
		return -1
	}
	if position := n.FindPosition(n.currentID); position >= 0 && focus == n.currentFocus {
		return position
	}
	if start, end := n.Index().FindRange(n.view.agent.EventID(focus.EventIndex)); start < end {
		return start
	}
	return -1
}

// Show navigates to the note at position.
func (n *Notes) Show(position int) {
	if entries := n.Index().Entries(); position >= 0 && position < len(entries) {
		n.view.ShowEvent(entries[position].Event)
		n.currentID = entries[position].ID
		n.currentFocus = n.view.focus
	}
}

// Step shows the next note if direction is 1, and the previous one if it is -1. It wraps around.
func (n *Notes) Step(direction int) {
	noteCount := len(n.Index().Entries())
	switch position := n.CurrentPosition(); {
	case position >= 0:
		n.Show((position + direction + noteCount) % noteCount)
	case direction > 0:
		n.Show(0)
	default:
		n.Show(noteCount - 1)
	}
}

// showFirstShared opens the transcript at the first note, if the run's files have any.
func (n *Notes) showFirstShared() {
	hasNotes := func(agent *run.Agent) bool { return len(agent.Notes) > 0 }
	if slices.ContainsFunc(n.view.run.Agents, hasNotes) && n.Index() != nil {
		n.view.ShowTab(TabTranscript)
		n.Show(0)
	}
	n.openingFocus = n.view.focus
}

// updateOpeningNote shows the first note again while a run is loading, because its event may only now have been read.
func (n *Notes) updateOpeningNote() {
	if n.view.isPartial && n.view.run.InitialViewState == "" && n.view.focus == n.openingFocus {
		n.showFirstShared()
	}
}
