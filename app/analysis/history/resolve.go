package history

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// ErrNoRun is the error of [FindRun] if no run matches.
var ErrNoRun = errors.New("no run found")

// FindRun returns the listed run whose ID is idPrefix, or else the only one whose ID starts with it.
// For "", it returns the most recently active run.
func FindRun(summaries []*Summary, idPrefix string) (*Summary, error) {
	const maxListedCount = 5
	var matches []*Summary
	for _, s := range summaries {
		if s.ID == idPrefix {
			return s, nil
		}
		if !s.IsInternal && strings.HasPrefix(s.ID, idPrefix) {
			matches = append(matches, s)
		}
	}
	slices.SortFunc(matches, CompareByLastWrite)
	switch {
	case len(matches) == 0:
		return nil, ErrNoRun
	case len(matches) == 1 || idPrefix == "":
		return matches[0], nil
	}
	var examples strings.Builder
	for _, s := range matches[:min(len(matches), maxListedCount)] {
		examples.WriteString("\n  " + textfmt.SingleLine(s.ID+" "+s.Title))
	}
	return nil, fmt.Errorf("the IDs of %d runs start with %q, among them:%s", len(matches), idPrefix, examples.String())
}

// AbbreviateIDs maps the ID of each of summaries to its shortest prefix of at least 8 bytes that [FindRun] accepts.
func AbbreviateIDs(summaries []*Summary) map[string]string {
	const minLength = 8
	ids := make([]string, len(summaries))
	for i, s := range summaries {
		ids[i] = s.ID
	}
	slices.Sort(ids)
	abbreviations := make(map[string]string, len(ids))
	for i, id := range ids {
		length := minLength
		for _, neighbor := range ids[max(i-1, 0):min(i+2, len(ids))] {
			for neighbor != id && length < len(id) && strings.HasPrefix(neighbor, id[:length]) {
				length++
			}
		}
		// A short ID is often a name, which reads better in full.
		if len(id) <= 3*minLength || !isASCII(id) {
			length = len(id)
		}
		abbreviations[id] = id[:length]
	}
	return abbreviations
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= 0x80 })
}
