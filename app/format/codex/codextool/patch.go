package codextool

import (
	"bytes"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/diff"
)

// ListChangedFiles returns the paths in the changes field of a patch report, which is an object keyed by path or an
// array.
func ListChangedFiles(changes jsonl.Value) []string {
	var files []string
	for path, change := range changes.Fields() {
		files = append(files, path.Text())
		if newPath := change.Get("move_path"); newPath.Exists() {
			files = append(files, newPath.Text())
		}
	}
	for _, change := range changes.Items() {
		files = append(files, change.Get("path").Text())
	}
	return files
}

// summarizeChanges formats the number of lines that a patch report adds and removes. It does not decode the diffs.
func summarizeChanges(changes jsonl.Value) string {
	var addedCount, removedCount int
	for _, change := range changes.Fields() {
		isAdded := change.Get("type").EqualsString("add")
		isDeleted := change.Get("type").EqualsString("delete")
		for escaped := change.GetFirst("content", "unified_diff").Raw(); ; escaped = escaped[2:] {
			escapeIndex := bytes.IndexByte(escaped, '\\')
			if escapeIndex < 0 || escapeIndex+2 >= len(escaped) {
				break
			}
			escaped = escaped[escapeIndex:]
			switch {
			case escaped[1] != 'n':
			case isAdded || !isDeleted && escaped[2] == '+':
				addedCount++
			case isDeleted || escaped[2] == '-':
				removedCount++
			}
		}
	}
	return toolcall.FormatLineCounts(addedCount, removedCount)
}

// parseChanges parses the changes field of a patch report. Unlike the patch itself, it has line numbers.
func parseChanges(changes jsonl.Value) []run.FileEdit {
	var edits []run.FileEdit
	for path, change := range changes.Fields() {
		edits = append(edits, parseChange(path, change))
	}
	for _, change := range changes.Items() {
		edits = append(edits, parseChange(change.Get("path"), change))
	}
	return edits
}

func parseChange(path, change jsonl.Value) run.FileEdit {
	kind := change.GetFirst("type", "kind")
	// Old versions write the kind as the only key of the object.
	for key, details := range change.Fields() {
		if !kind.Exists() {
			kind = key
			change = details
		}
	}
	edit := run.FileEdit{Path: path.Text(), MovedTo: change.Get("move_path").Text(), Op: run.EditUpdate}
	buildHunk := diff.NewAddedHunk
	switch kind.Text() {
	case "add":
		edit.Op = run.EditWrite
	case "delete":
		edit.Op = run.EditDelete
		buildHunk = diff.NewRemovedHunk
	}
	if content := change.Get("content").Text(); content != "" {
		edit.Hunks = []run.Hunk{buildHunk(content)}
	} else {
		edit.Hunks = diff.ParseUnified(change.Get("unified_diff").Text())
	}
	return edit
}
