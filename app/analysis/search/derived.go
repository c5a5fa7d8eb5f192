package search

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"
	"unsafe"

	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// DerivedText collects the searchable words of runs that their records do not contain literally,
// such as a count of lines or the display name of a tool. Its zero value is empty.
type DerivedText struct{ words map[string]bool }

// AddRun adds the words of r, whose records are in logs. It blocks on storage.
// If commandIndex is nil, it omits the files that shell commands write.
func (d *DerivedText) AddRun(ctx context.Context, logs *loader.Loader, r *run.Run, commandIndex *commands.Index) error {
	if d.words == nil {
		d.words = map[string]bool{}
	}
	return logs.ForEachStoredEvent(r, func(run.EventID) bool { return true }, func(stored *loader.StoredEvent) error {
		event := &stored.Event
		input, output := stored.Input.Bytes, stored.Output.Bytes
		d.addMissingWords(event.Title, input, output)
		d.addMissingWords(event.Tool, input, output)
		d.addMissingWords(event.Result, output, input)
		for _, filePath := range listEditedFiles(r, stored.ID, commandIndex) {
			d.addMissingWords(filePath, input, output)
		}
		timeslice.Yield(ctx)
		return ctx.Err()
	})
}

// addMissingWords adds the words of text that are in neither record. likelyRecord is searched first.
func (d *DerivedText) addMissingWords(text string, likelyRecord, otherRecord []byte) {
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		data := unsafe.Slice(unsafe.StringData(word), len(word)) // data is never written.
		if !d.words[word] && !bytes.Contains(likelyRecord, data) && !bytes.Contains(otherRecord, data) {
			d.words[word] = true
		}
	}
}

// String returns the words, case-folded and separated by spaces.
func (d *DerivedText) String() string {
	return foldCase(strings.Join(slices.Sorted(maps.Keys(d.words)), " "))
}
