// Package diff builds the hunks of an edit and converts them to display rows.
package diff

import (
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// CompareTexts diffs two texts by line. The hunk includes every unchanged line
// and has no line numbers, because the texts may be any part of a file.
func CompareTexts(before, after string) run.Hunk {
	before = ensureFinalNewline(before)
	after = ensureFinalNewline(after)
	var hunk run.Hunk
	offset := 0
	for _, edit := range udiff.Lines(before, after) {
		hunk.Lines = appendLines(hunk.Lines, " ", before[offset:edit.Start])
		hunk.Lines = appendLines(hunk.Lines, "-", before[edit.Start:edit.End])
		hunk.Lines = appendLines(hunk.Lines, "+", edit.New)
		offset = edit.End
	}
	hunk.Lines = appendLines(hunk.Lines, " ", before[offset:])
	return hunk
}

// NewAddedHunk returns the hunk that writes a whole file.
func NewAddedHunk(content string) run.Hunk {
	return run.Hunk{OldStart: 1, NewStart: 1, Lines: appendLines(nil, "+", content)}
}

// NewRemovedHunk returns the hunk that deletes a whole file.
func NewRemovedHunk(content string) run.Hunk {
	return run.Hunk{OldStart: 1, NewStart: 1, Lines: appendLines(nil, "-", content)}
}

// ParseUnified parses the hunks of one file's unified diff. A bare "@@", as in Codex's
// patches, starts a hunk without line numbers.
func ParseUnified(text string) []run.Hunk {
	var hunks []run.Hunk
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		isFileHeader := len(hunks) == 0 && (strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ "))
		switch {
		case strings.HasPrefix(line, "@@"):
			hunks = append(hunks, run.Hunk{OldStart: parseStartLine(line, "@@ -"), NewStart: parseStartLine(line, " +")})
			continue
		case line == "" && len(hunks) > 0:
			line = " "
		case line == "" || isFileHeader || !strings.ContainsAny(line[:1], " +-"):
			continue
		case len(hunks) == 0:
			hunks = append(hunks, run.Hunk{})
		}
		lastHunk := &hunks[len(hunks)-1]
		lastHunk.Lines = append(lastHunk.Lines, line)
	}
	return hunks
}

// CountLines returns the number of lines that edits add and remove.
func CountLines(edits ...run.FileEdit) (addedCount, removedCount int) {
	for _, edit := range edits {
		for _, hunk := range edit.Hunks {
			for _, line := range hunk.Lines {
				if strings.HasPrefix(line, "+") {
					addedCount++
				} else if strings.HasPrefix(line, "-") {
					removedCount++
				}
			}
		}
	}
	return addedCount, removedCount
}

// parseStartLine returns the number that follows prefix in a hunk header, or 0 if there is none.
func parseStartLine(header, prefix string) int {
	_, rest, _ := strings.Cut(header, prefix)
	digitCount := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
	lineNumber, _ := strconv.Atoi(rest[:digitCount])
	return lineNumber
}

func ensureFinalNewline(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

func appendLines(lines []string, sign, text string) []string {
	for line := range strings.Lines(text) {
		lines = append(lines, sign+strings.TrimRight(line, "\r\n"))
	}
	return lines
}
