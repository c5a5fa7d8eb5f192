package report

import (
	"github.com/agentic-workflow-viewer/awv/app/analysis/notes"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Note is a reader's comment on the event of an agent at index Event.
type Note struct {
	Agent string `json:"agent"`
	Event int32  `json:"event"`
	Text  string `json:"text"`
}

func convertNotes(r *run.Run) []Note {
	reported := []Note{}
	for _, entry := range notes.List(r, nil) {
		reported = append(reported, Note{Agent: r.Agents[entry.Event.Agent].ID, Event: entry.Event.Event, Text: entry.Text})
	}
	return reported
}
