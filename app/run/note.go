package run

import (
	"cmp"
	"slices"
)

// Note is one revision of a reader's Markdown comment on an event. Revisions are immutable: an edit or a deletion is a
// new revision that replaces the earlier ones, so that copies which were edited separately merge without loss.
type Note struct {
	ID     string
	Anchor Anchor
	// Text is "" for a deletion.
	Text string
	// Created is the time of the note's first revision. It orders the notes of one event.
	Created Time
	// ReplacedIDs holds the IDs of all earlier revisions.
	ReplacedIDs []string
}

// Anchor identifies an event of an agent by what its log records.
// Unlike an index, it stays valid when a reader adds or drops other events.
type Anchor struct {
	// CallID identifies a call. An event without one is identified by Kind and Time.
	CallID string
	Kind   Kind
	Time   Time
	// Ordinal counts the earlier events with the same identity.
	Ordinal int
}

// MergeNotes returns the revisions of both lists that no other revision replaces, sorted by Created and ID.
// Of two revisions with the same ID, such as an original and its redacted copy, it retains the one in preferred.
func MergeNotes(preferred, others []Note) []Note {
	if len(preferred)+len(others) == 0 {
		return nil
	}
	all := slices.Concat(preferred, others)
	isSkipped := map[string]bool{}
	for _, note := range all {
		for _, id := range note.ReplacedIDs {
			isSkipped[id] = true
		}
	}
	var merged []Note
	for _, note := range all {
		if !isSkipped[note.ID] {
			isSkipped[note.ID] = true
			merged = append(merged, note)
		}
	}
	slices.SortFunc(
		merged,
		func(a, b Note) int { return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.ID, b.ID)) },
	)
	return merged
}
