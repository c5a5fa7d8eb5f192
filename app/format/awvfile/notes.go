package awvfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"strconv"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// NoteRecord is the stored form of a note, in an .awv file and in the browser's storage.
type NoteRecord struct {
	ID          string   `json:"id"`
	CallID      string   `json:"call_id,omitempty"`
	Kind        string   `json:"kind"`
	Time        int64    `json:"time,omitempty"`
	Ordinal     int      `json:"ordinal,omitempty"`
	Text        string   `json:"text,omitempty"`
	Created     int64    `json:"created,omitempty"`
	ReplacedIDs []string `json:"replaces,omitempty"`
}

// EncodeNotes returns the stored form of notes.
func EncodeNotes(notes []run.Note) []NoteRecord {
	return mapSlice(notes, func(note run.Note) NoteRecord {
		return NoteRecord{
			ID:          note.ID,
			CallID:      note.Anchor.CallID,
			Kind:        kindNames.findName(note.Anchor.Kind),
			Time:        int64(note.Anchor.Time),
			Ordinal:     note.Anchor.Ordinal,
			Text:        note.Text,
			Created:     int64(note.Created),
			ReplacedIDs: note.ReplacedIDs,
		}
	})
}

// DecodeNotes is the inverse of [EncodeNotes].
func DecodeNotes(records []NoteRecord) []run.Note {
	return mapSlice(records, func(record NoteRecord) run.Note {
		kind, _ := kindNames.findValue(record.Kind)
		return run.Note{
			ID:          record.resolveID(),
			Anchor:      run.Anchor{CallID: record.CallID, Kind: kind, Time: run.Time(record.Time), Ordinal: record.Ordinal},
			Text:        record.Text,
			Created:     run.Time(record.Created),
			ReplacedIDs: record.ReplacedIDs,
		}
	})
}

// resolveID returns the record's ID, or else one derived from its content, because notes with equal IDs are merged.
func (record NoteRecord) resolveID() string {
	if record.ID != "" {
		return record.ID
	}
	hash := fnv.New64a()
	_, _ = fmt.Fprint(hash, record) // Writes to a hash never fail.
	return strconv.FormatUint(hash.Sum64(), 36)
}

// parseNotes returns the valid notes of the JSON array data, which may be absent, and the first error.
func parseNotes(data json.RawMessage) ([]run.Note, error) {
	if len(data) == 0 {
		return nil, nil
	}
	var elements []json.RawMessage
	firstErr := json.Unmarshal(data, &elements)
	var records []NoteRecord
	for _, element := range elements {
		var record NoteRecord
		if err := json.Unmarshal(element, &record); err != nil {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		records = append(records, record)
	}
	return DecodeNotes(records), firstErr
}
