// Package notes creates, revises and locates the notes that readers attach to the events of a run.
package notes

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// MaxTextSize is the maximum size of a note in bytes.
const MaxTextSize = 64 << 10

// Set maps an agent's ID to the revisions that were made outside the run's files. Its methods do not modify it.
type Set map[string][]run.Note

// Entry is a current note and the event that it belongs to.
type Entry struct {
	run.Note
	Event run.EventID
}

// List returns the notes of r's files and of added in the order of their events.
// Notes with the same event and text count once.
func List(r *run.Run, added Set) []Entry {
	type content struct {
		event run.EventID
		text  string
	}
	var entries []Entry
	isListed := map[content]bool{}
	for _, agent := range r.Agents {
		revisions := run.MergeNotes(added[agent.ID], agent.Notes)
		if len(revisions) == 0 || len(agent.Events) == 0 {
			continue
		}
		for i, eventIndex := range resolveAnchors(agent, revisions) {
			key := content{event: agent.EventID(eventIndex), text: revisions[i].Text}
			if key.text != "" && !isListed[key] {
				isListed[key] = true
				entries = append(entries, Entry{Note: revisions[i], Event: key.event})
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int {
		return cmp.Or(
			cmp.Compare(r.EventTime(a.Event), r.EventTime(b.Event)),
			cmp.Compare(a.Event.Agent, b.Event.Agent),
			cmp.Compare(a.Event.Event, b.Event.Event),
		)
	})
	return entries
}

// Index locates the notes of one build of a run by event. A nil Index has no notes.
type Index struct {
	entries []Entry
	// firstPositions maps an event to the index of its first entry.
	firstPositions map[run.EventID]int
}

// NewIndex returns the index of [List], or nil if that is empty.
func NewIndex(r *run.Run, added Set) *Index {
	entries := List(r, added)
	if len(entries) == 0 {
		return nil
	}
	index := &Index{entries: entries, firstPositions: map[run.EventID]int{}}
	for i, entry := range slices.Backward(entries) {
		index.firstPositions[entry.Event] = i
	}
	return index
}

// Entries returns all notes in the order of their events. The caller must not modify them.
func (x *Index) Entries() []Entry {
	if x == nil {
		return nil
	}
	return x.entries
}

// FindRange returns the range of [Index.Entries] that belongs to the event id. It is empty if there is none.
func (x *Index) FindRange(id run.EventID) (start, end int) {
	if x == nil {
		return 0, 0
	}
	start, hasNotes := x.firstPositions[id]
	end = start
	for hasNotes && end < len(x.entries) && x.entries[end].Event == id {
		end++
	}
	return start, end
}

// Add returns s with a new note on the event id of r.
func (s Set) Add(r *run.Run, id run.EventID, text string, now run.Time) (Set, error) {
	note, err := newNote(r, id, text, now)
	if err != nil {
		return s, err
	}
	return s.Merge(Set{r.Agents[id.Agent].ID: {note}}), nil
}

func newNote(r *run.Run, id run.EventID, text string, now run.Time) (run.Note, error) {
	text, err := normalizeText(text)
	if err != nil {
		return run.Note{}, err
	}
	return run.Note{ID: newID(), Anchor: newAnchor(r.Agents[id.Agent], int(id.Event)), Text: text, Created: now}, nil
}

// Edit returns s with the text of entry replaced.
func (s Set) Edit(r *run.Run, entry Entry, text string) (Set, error) {
	text, err := normalizeText(text)
	if err != nil || text == entry.Text {
		return s, err
	}
	return s.replace(r, entry, text), nil
}

// Delete returns s with entry deleted.
func (s Set) Delete(r *run.Run, entry Entry) Set { return s.replace(r, entry, "") }

// replace supersedes entry, and the duplicates of it that [List] hides.
func (s Set) replace(r *run.Run, entry Entry, text string) Set {
	agent, _ := r.Event(entry.Event)
	revision := run.Note{ID: newID(), Anchor: entry.Anchor, Text: text, Created: entry.Created}
	revisions := run.MergeNotes(s[agent.ID], agent.Notes)
	for i, eventIndex := range resolveAnchors(agent, revisions) {
		if replaced := revisions[i]; replaced.Text == entry.Text && eventIndex == int(entry.Event.Event) {
			revision.ReplacedIDs = append(revision.ReplacedIDs, replaced.ReplacedIDs...)
			revision.ReplacedIDs = append(revision.ReplacedIDs, replaced.ID)
		}
	}
	return s.Merge(Set{agent.ID: {revision}})
}

func newID() string {
	const idSize = 12
	return strings.ToLower(rand.Text()[:idSize])
}

// Merge returns the revisions of s and other.
func (s Set) Merge(other Set) Set {
	merged := Set{}
	maps.Copy(merged, s)
	for agentID, revisions := range other {
		merged[agentID] = run.MergeNotes(s[agentID], revisions)
	}
	return merged
}

func normalizeText(text string) (string, error) {
	text = strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD"))
	switch {
	case text == "":
		return "", errors.New("the note has no text")
	case len(text) > MaxTextSize:
		return "", fmt.Errorf("the note has %s; the limit is %s", textfmt.Bytes(int64(len(text))), textfmt.Bytes(MaxTextSize))
	}
	return text, nil
}
