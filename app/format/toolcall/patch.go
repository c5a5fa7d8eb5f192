package toolcall

import (
	"bytes"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/diff"
)

const patchHeaderPrefix = "*** "

// parseFileHeader parses a line such as "*** Update File: a.go". A move header has a path but no operation.
func parseFileHeader(line string) (operation run.EditOp, path string) {
	verb, path, _ := strings.Cut(strings.TrimPrefix(line, patchHeaderPrefix), ":")
	path = strings.ToValidUTF8(strings.TrimSpace(path), "\uFFFD")
	switch verb {
	case "Add File":
		return run.EditWrite, path
	case "Update File":
		return run.EditUpdate, path
	case "Delete File":
		return run.EditDelete, path
	case "Move to":
		return "", path
	}
	return "", ""
}

// ListPatchFiles returns the paths in patch. It decodes only the header lines.
func ListPatchFiles(patch jsonl.Value) []string {
	var files []string
	escaped := patch.Raw()
	for offset := 0; ; offset++ {
		distance := bytes.IndexByte(escaped[offset:], '*')
		if distance < 0 {
			return files
		}
		offset += distance
		// Offset 1 follows the opening quote.
		isLineStart := offset <= 1 || endsWithLineBreak(escaped[:offset])
		if !isLineStart || !bytes.HasPrefix(escaped[offset:], []byte(patchHeaderPrefix)) {
			continue
		}
		lineEnd := findLineEnd(escaped, offset)
		header := string(escaped[offset:lineEnd])
		if strings.Contains(header, `\`) {
			header = jsonl.Unescape(header)
		}
		if _, path := parseFileHeader(header); path != "" {
			files = append(files, path)
		}
		offset = lineEnd
	}
}

// findLineEnd returns the offset of the next \n in the JSON string literal escaped, or of its closing quote.
func findLineEnd(escaped []byte, offset int) int {
	for offset < len(escaped)-1 && !bytes.HasPrefix(escaped[offset:], []byte(`\n`)) {
		if escaped[offset] == '\\' {
			offset++
		}
		offset++
	}
	return offset
}

// endsWithLineBreak reports whether escaped ends with \n. An escaped backslash followed by "n" does not count.
func endsWithLineBreak(escaped []byte) bool {
	rest, ok := bytes.CutSuffix(escaped, []byte("n"))
	return ok && (len(rest)-len(bytes.TrimRight(rest, `\`)))%2 == 1
}

// ParsePatch parses the apply_patch format, which has no line numbers.
func ParsePatch(patch string) []run.FileEdit {
	var edits []run.FileEdit
	var diffLines strings.Builder
	flushFile := func() {
		if len(edits) > 0 {
			addHunks(&edits[len(edits)-1], diffLines.String())
		}
		diffLines.Reset()
	}
	for line := range strings.Lines(patch) {
		if strings.HasPrefix(line, "*** End Patch") {
			break
		}
		if !strings.HasPrefix(line, patchHeaderPrefix) {
			diffLines.WriteString(line)
		} else if operation, path := parseFileHeader(line); operation != "" {
			flushFile()
			edits = append(edits, run.FileEdit{Path: path, Op: operation})
		} else if path != "" && len(edits) > 0 {
			edits[len(edits)-1].MovedTo = path
		}
	}
	flushFile()
	return edits
}

func addHunks(edit *run.FileEdit, diffLines string) {
	// The hunk header prevents a first line such as "--- x" from being parsed as a file header.
	for _, hunk := range diff.ParseUnified("@@\n" + diffLines) {
		if edit.Op == run.EditWrite {
			hunk.OldStart = 1
			hunk.NewStart = 1
		}
		if len(hunk.Lines) > 0 {
			edit.Hunks = append(edit.Hunks, hunk)
		}
	}
}
