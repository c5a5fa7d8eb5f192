// Package export writes runs as files for sharing.
//
// Every format is written from a [Copy]: a separate run that is built from the model, with its text redacted and the
// excluded parts removed. No writer has access to the original.
package export

import (
	"maps"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/analysis/notes"
	"github.com/agentic-workflow-viewer/awv/app/export/redact"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// ProgressFunc is called between events with the completed fraction of the current pass, from 0 to 1. The page uses it
// to yield to the browser. An error cancels the export.
type ProgressFunc func(fraction float64) error

// Draft holds a run that is being prepared for export and the secrets found in it. It is not safe for concurrent use.
type Draft struct {
	Run *run.Run

	logs       *loader.Loader
	addedNotes notes.Set
	redactor   *redact.Redactor
	isScanned  bool
	imageCount int
}

// NewDraft returns a draft of r, which logs must have built.
func NewDraft(logs *loader.Loader, r *run.Run) *Draft {
	return &Draft{Run: r, logs: logs, redactor: redact.New()}
}

// AddTerm adds a word or phrase to redact.
func (d *Draft) AddTerm(term string) {
	d.redactor.AddTerm(term)
	d.isScanned = false
}

// SetNotes sets the revisions to export in addition to those of the run's files.
func (d *Draft) SetNotes(added notes.Set) {
	// Revisions are immutable, so equal IDs mean equal texts.
	hasSameIDs := func(a, b []run.Note) bool {
		return slices.EqualFunc(a, b, func(a, b run.Note) bool { return a.ID == b.ID })
	}
	d.isScanned = d.isScanned && maps.EqualFunc(d.addedNotes, added, hasSameIDs)
	d.addedNotes = added
}

// listThreads returns the threads of the run with all their notes.
func (d *Draft) listThreads() []*run.Thread {
	threads := d.Run.Threads()
	for _, thread := range threads {
		thread.Notes = run.MergeNotes(d.addedNotes[thread.ID], thread.Notes)
	}
	return threads
}

// Secrets returns the secrets found so far. Setting a secret's Keep field exempts it from redaction.
func (d *Draft) Secrets() []*redact.Secret { return d.redactor.Found() }

// ImageCount returns the number of images in the run. It is 0 until the bodies have been read.
func (d *Draft) ImageCount() int { return d.imageCount }

// ScanSecrets scans the whole run for secrets, once for each set of terms. It includes the parts
// that a copy may exclude, because they can reveal a secret that has no context elsewhere.
func (d *Draft) ScanSecrets(onProgress ProgressFunc) error {
	if d.isScanned {
		return nil
	}
	d.protectIdentifiers()
	// Bodies are scanned first, because titles and labels contain truncated secrets.
	textFilter := newLearningFilter(d.redactor)
	if err := d.scanBodies(textFilter, onProgress); err != nil {
		return err
	}
	for _, thread := range d.listThreads() {
		if _, err := textFilter.filterThread(thread, func() error { return onProgress(1) }); err != nil {
			return err
		}
	}
	d.exemptPricedModels()
	d.isScanned = true
	return nil
}

// protectIdentifiers declares the run's own IDs and model names, which are not secrets, and its working directories.
func (d *Draft) protectIdentifiers() {
	for _, thread := range d.Run.Threads() {
		d.redactor.AddWorkingDirectory(thread.Cwd)
		for _, identifier := range []string{thread.ID, thread.WorkflowID, thread.Model} {
			d.redactor.Protect(identifier)
		}
		for _, request := range thread.Requests {
			d.redactor.Protect(request.Model)
		}
		for i := range thread.Events {
			d.redactor.Protect(thread.Events[i].CallID)
		}
	}
}

// exemptPricedModels exempts each model name whose redaction would change a cost.
func (d *Draft) exemptPricedModels() {
	textFilter := newFilter(d.redactor)
	for _, thread := range d.Run.Threads() {
		for _, request := range thread.Requests {
			redacted := request
			redacted.Model = textFilter.filterName(request.Model)
			if redacted.Model == request.Model {
				continue
			}
			cost, _ := d.logs.Price(request)
			if redactedCost, _ := d.logs.Price(redacted); redactedCost != cost {
				d.redactor.Exempt(request.Model)
			}
		}
	}
}

// forEachBody calls visit for each body of the original run, and counts the images.
func (d *Draft) forEachBody(onProgress ProgressFunc, visit func(run.EventID, run.Body) error) error {
	var eventCount, visitedCount, imageCount int
	for _, agent := range d.Run.Agents {
		eventCount += len(agent.Events)
	}
	err := d.logs.ForEachBody(d.Run, func(id run.EventID, body run.Body) error {
		visitedCount++
		imageCount += len(body.Images)
		if err := onProgress(float64(visitedCount) / float64(eventCount)); err != nil {
			return err
		}
		return visit(id, body)
	})
	if err == nil {
		d.imageCount = imageCount
	}
	return err
}
