package server

import (
	"bufio"
	"errors"
	"net/http"
	"time"
)

const eventBufferBytes = 64 << 10

// EventStream writes server-sent events to one client.
type EventStream struct {
	writer       *bufio.Writer
	controller   *http.ResponseController
	writeTimeout time.Duration
}

// NewEventStream starts an event stream on w. The stream fails if writing an event takes longer than writeTimeout.
func NewEventStream(w http.ResponseWriter, writeTimeout time.Duration) *EventStream {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	return &EventStream{
		writer:       bufio.NewWriterSize(w, eventBufferBytes),
		controller:   http.NewResponseController(w),
		writeTimeout: writeTimeout,
	}
}

// WriteEvent buffers one event whose data is the concatenation of dataParts, which must contain no newline.
// An empty name omits the event field. [EventStream.Flush] reports any write error.
func (s *EventStream) WriteEvent(name string, dataParts ...[]byte) {
	// If w supports no deadline, a stalled client only retains its goroutine.
	_ = s.controller.SetWriteDeadline(time.Now().Add(s.writeTimeout))
	if name != "" {
		_, _ = s.writer.WriteString("event: " + name + "\n")
	}
	_, _ = s.writer.WriteString("data: ")
	for _, part := range dataParts {
		_, _ = s.writer.Write(part)
	}
	_, _ = s.writer.WriteString("\n\n")
}

// Flush sends the buffered events. It fails if the client has disconnected or timed out.
func (s *EventStream) Flush() error {
	return errors.Join(s.writer.Flush(), s.controller.Flush())
}
