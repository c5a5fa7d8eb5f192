package flowapi

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/runner"
	"github.com/agentic-workflow-viewer/awv/relay/server"
)

const streamWriteTimeout = 10 * time.Second

// jobResponder runs job and writes the HTTP response.
type jobResponder func(w http.ResponseWriter, job *runner.Job) error

// writeResult writes value with status 200 if err is nil. It returns err.
func writeResult[T any](w http.ResponseWriter, value T, err error) error {
	if err == nil {
		server.WriteJSON(w, http.StatusOK, value)
	}
	return err
}

// respondWithRecord writes the record when the run has ended or paused.
func respondWithRecord(w http.ResponseWriter, job *runner.Job) error {
	err := job.Run(nil)
	return writeResult(w, job.Record, err)
}

// respondImmediately writes the current record with status 202 and runs job in the background.
func respondImmediately(w http.ResponseWriter, job *runner.Job) error {
	server.WriteJSON(w, http.StatusAccepted, job.Record)
	job.RunInBackground()
	return nil
}

// streamEvent is the data of one server-sent event.
type streamEvent struct {
	Type    string       `json:"type"`
	RunID   string       `json:"runId,omitempty"`
	Entry   *flow.Entry  `json:"entry,omitempty"`
	Result  *flow.Record `json:"result,omitempty"`
	Message string       `json:"message,omitempty"`
}

// respondWithStream sends each log entry, and then the record, as a server-sent event.
func respondWithStream(w http.ResponseWriter, job *runner.Job) error {
	stream := server.NewEventStream(w, streamWriteTimeout)
	// Write errors are ignored, so that the run continues if the client disconnects or stalls.
	writeEvent := func(event streamEvent) {
		data, _ := json.Marshal(event)
		stream.WriteEvent("", data)
		_ = stream.Flush()
	}
	writeEvent(streamEvent{Type: "start", RunID: job.Record.RunID})
	if err := job.Run(func(entry flow.Entry) { writeEvent(streamEvent{Type: "log", Entry: &entry}) }); err != nil {
		writeEvent(streamEvent{Type: "error", Message: err.Error()})
	} else {
		writeEvent(streamEvent{Type: "done", Result: job.Record})
	}
	return nil
}
