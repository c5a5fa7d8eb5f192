package console

import (
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/edit"
)

// noteKeyPrefix, followed by a run ID, is the key of a value of the form "<step> <note>".
const noteKeyPrefix = "builder.note."

// NoteDrafts stores approval notes that are typed but not yet submitted, one per run.
type NoteDrafts struct {
	settings edit.Settings
	// unsavedDrafts holds, by run ID, the values that could not be written to settings.
	unsavedDrafts map[string]string
}

// NewNoteDrafts returns the drafts in settings.
func NewNoteDrafts(settings edit.Settings) *NoteDrafts {
	return &NoteDrafts{settings: settings, unsavedDrafts: map[string]string{}}
}

// Get returns the draft for the approval that record waits for, or "".
func (d *NoteDrafts) Get(record *flow.Record) string {
	step, note, _ := strings.Cut(d.loadDraft(record.RunID), " ")
	if step != strconv.Itoa(int(record.PendingApproval())) {
		return ""
	}
	return note
}

// Set stores note as the draft for the approval that record waits for.
func (d *NoteDrafts) Set(record *flow.Record, note string) {
	d.saveDraft(record.RunID, strconv.Itoa(int(record.PendingApproval()))+" "+note)
}

// DeleteStale deletes the draft of record if its approval is no longer pending.
func (d *NoteDrafts) DeleteStale(record *flow.Record) {
	if d.loadDraft(record.RunID) != "" && d.Get(record) == "" {
		d.saveDraft(record.RunID, "")
	}
}

func (d *NoteDrafts) loadDraft(runID string) string {
	if value, ok := d.unsavedDrafts[runID]; ok {
		return value
	}
	return d.settings.Setting(noteKeyPrefix + runID)
}

func (d *NoteDrafts) saveDraft(runID, value string) {
	delete(d.unsavedDrafts, runID)
	if err := d.settings.SetSetting(noteKeyPrefix+runID, value); err != nil {
		d.unsavedDrafts[runID] = value
	}
}
