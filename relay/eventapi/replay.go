package eventapi

import (
	"bytes"
	"cmp"
	"net/http"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/format/hooklog"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/relay/server"
)

// ReplayResponse is the response from /replay-log.
type ReplayResponse struct {
	OK         bool  `json:"ok"`
	EventCount int   `json:"events_replayed"`
	State      State `json:"state"`
	// Problems describe the lines that were skipped.
	Problems []string `json:"problems"`
}

// handleReplay parses a posted log separately, so that the live state of other clients does not change.
func (s *service) handleReplay(w http.ResponseWriter, r *http.Request) {
	body, ok := readBody(w, r)
	if !ok {
		return
	}
	content, fileName, err := parseReplayRequest(body)
	if err != nil {
		writeValidationError(w, err)
		return
	}
	logs := newLogSet()
	log := logs.getOrAddLog(fileName, bytes.NewReader(content))
	_ = logs.parseBytes(log, bytes.NewReader(content)) // Reading from memory cannot fail.
	log.source.Close()
	log.summarySplitter.Close()
	latestRun := logs.findRun("")
	if latestRun == nil {
		server.WriteError(w, http.StatusBadRequest, "content holds no events")
		return
	}
	source := LogSource{Mode: modeReplay, ReplaySource: &fileName}
	response := ReplayResponse{
		OK:         true,
		EventCount: logs.eventCount,
		State:      logs.buildState(latestRun, source, time.Now()),
		Problems:   []string{},
	}
	if latestRun.Format != hooklog.FormatName {
		response.EventCount = len(latestRun.EventsByTime())
	}
	for _, problem := range logs.loader.Problems() {
		response.Problems = append(response.Problems, problem.String())
	}
	s.mu.Lock()
	s.replayLogs = logs
	s.replaySource = source
	s.mu.Unlock()
	server.WriteJSON(w, http.StatusOK, response)
}

func parseReplayRequest(body []byte) (content []byte, fileName string, err error) {
	request, err := hooklog.ParseBody(body)
	if err != nil {
		return nil, "", err
	}
	contentField := request.Get("content")
	if contentField.Kind() != jsonl.String {
		return nil, "", hooklog.FieldError{Field: "content", Expected: "a string with the log's text"}
	}
	fileNameField := request.Get("filename")
	if fileNameField.Exists() && fileNameField.Kind() != jsonl.String {
		return nil, "", hooklog.FieldError{Field: "filename", Expected: "a string"}
	}
	return contentField.Bytes(), cmp.Or(textfmt.SingleLine(fileNameField.Text()), "uploaded log"), nil
}

// findReplayState returns the state of runID in the last replay, and whether that replay has the run.
func (s *service) findReplayState(runID string) (State, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.replayLogs == nil {
		return State{}, false
	}
	replayedRun := s.replayLogs.findRun(runID)
	return s.replayLogs.buildState(replayedRun, s.replaySource, time.Now()), replayedRun != nil
}
