package eventapi

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/format/hooklog"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/relay/server"
)

const (
	maxBodyBytes = 64 << 20
	// maxPreallocatedBytes limits the memory that a false Content-Length can allocate.
	maxPreallocatedBytes = 1 << 20
	maxPathBytes         = 4096
)

// PostResponse is the response to a stored event or a reset. State is omitted if the request had no token.
type PostResponse struct {
	relayapi.Acknowledgement
	State *State `json:"state,omitempty"`
}

// lineEncoder converts a request body to a journal line.
type lineEncoder func(body []byte, stamp hooklog.Stamp) ([]byte, error)

func (s *service) handleEvent(w http.ResponseWriter, r *http.Request) {
	s.storeRequest(w, r, func(body []byte, stamp hooklog.Stamp) ([]byte, error) {
		return hooklog.EncodeEvent(body, stamp, hooklog.SourceEvent)
	})
}

func (s *service) handleHook(w http.ResponseWriter, r *http.Request) {
	s.storeRequest(w, r, func(body []byte, stamp hooklog.Stamp) ([]byte, error) {
		if transcriptPath := jsonl.Parse(body).Get("transcript_path").Head(maxPathBytes); transcriptPath != "" {
			s.config.NotifyChange(transcriptPath)
		}
		return hooklog.EncodeHook(r.PathValue("name"), body, stamp, false)
	})
}

func (s *service) handleReset(w http.ResponseWriter, r *http.Request) {
	if err := s.demo.stopAndReset(); err != nil {
		writeJournalError(w, err)
		return
	}
	s.writeAcknowledgement(w, r)
}

func (s *service) storeRequest(w http.ResponseWriter, r *http.Request, encodeLine lineEncoder) {
	body, ok := readBody(w, r)
	if !ok {
		return
	}
	stamp, err := parseStamp(r.Header)
	if err != nil {
		writeValidationError(w, err)
		return
	}
	line, err := encodeLine(body, stamp)
	if err != nil {
		writeValidationError(w, err)
		return
	}
	if err := s.journal.appendLine(line); err != nil {
		writeJournalError(w, err)
		return
	}
	s.writeAcknowledgement(w, r)
}

// readBody returns the body of r. On failure, it writes the error response and returns false.
func readBody(w http.ResponseWriter, r *http.Request) ([]byte, bool) {
	var body bytes.Buffer
	var err error = &http.MaxBytesError{}
	if r.ContentLength <= maxBodyBytes {
		body.Grow(int(min(r.ContentLength, maxPreallocatedBytes)) + bytes.MinRead)
		_, err = body.ReadFrom(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	}
	if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
		detail := fmt.Sprintf("the body is over the limit of %d MB", maxBodyBytes>>20)
		server.WriteError(w, http.StatusRequestEntityTooLarge, detail)
	} else if err != nil {
		server.WriteError(w, http.StatusBadRequest, "the body is truncated: "+err.Error())
	}
	return body.Bytes(), err == nil
}

// parseStamp returns the event id and time in header. They default to a random id and the current time.
func parseStamp(header http.Header) (hooklog.Stamp, error) {
	stamp := hooklog.Stamp{ID: cmp.Or(header.Get(relayapi.EventIDHeader), rand.Text()), Time: time.Now()}
	if len(stamp.ID) > textfmt.MaxLineSize {
		expected := fmt.Sprintf("at most %d bytes", textfmt.MaxLineSize)
		return stamp, hooklog.FieldError{Field: relayapi.EventIDHeader, Expected: expected}
	}
	if timeText := header.Get(relayapi.EventTimeHeader); timeText != "" {
		eventTime, err := time.Parse(time.RFC3339Nano, timeText)
		if err != nil {
			return stamp, hooklog.FieldError{Field: relayapi.EventTimeHeader, Expected: "an RFC 3339 time"}
		}
		stamp.Time = eventTime
	}
	return stamp, nil
}

func (s *service) writeAcknowledgement(w http.ResponseWriter, r *http.Request) {
	response := PostResponse{Acknowledgement: relayapi.Acknowledgement{OK: true}}
	if server.IsAuthorized(r) && !strings.Contains(r.Header.Get("Prefer"), relayapi.PreferNoState) {
		// An unreadable state is no error here: the event is stored, and the client must not resend it.
		if state, _, err := s.readLiveState(""); err == nil {
			response.State = &state
		}
	}
	server.WriteJSON(w, http.StatusOK, response)
}

func writeValidationError(w http.ResponseWriter, err error) {
	status := http.StatusBadRequest
	if _, isFieldError := errors.AsType[hooklog.FieldError](err); isFieldError {
		status = http.StatusUnprocessableEntity
	}
	server.WriteError(w, status, err.Error())
}

func writeJournalError(w http.ResponseWriter, err error) {
	server.WriteError(w, http.StatusInternalServerError, "the journal cannot be written: "+err.Error())
}
