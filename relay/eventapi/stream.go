package eventapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/relay/server"
)

const (
	tickInterval       = time.Second
	streamWriteTimeout = time.Minute
	// batchBytes is how much of the journal is read for each computation of the state.
	batchBytes = 1 << 20
	// maxBatchStateBytes limits the copies of the state in one batch. Above it, only the last frame has the state.
	maxBatchStateBytes = 8 << 20
)

// cursor is a position in the journal.
type cursor struct {
	volume    *volume
	fileIndex int
	offset    int64
	// editSequence identifies the last external edit of volume that offset accounts for.
	editSequence int
}

// journalStream sends the journal's events to one client. It reads them from disk,
// so a slow client neither delays other clients nor loses events.
type journalStream struct {
	service       *service
	writer        *server.EventStream
	position      cursor
	buffer        []byte
	splitter      jsonl.Splitter
	pendingEvents [][]byte
}

func (s *service) handleStream(w http.ResponseWriter, r *http.Request) {
	initialState, position, err := s.readLiveState("")
	if err != nil {
		server.WriteError(w, http.StatusInternalServerError, err.Error())
		return
	}
	w.Header().Set("Cache-Control", "no-cache")
	stream := &journalStream{
		service:  s,
		writer:   server.NewEventStream(w, streamWriteTimeout),
		position: position,
		buffer:   make([]byte, batchBytes),
	}
	stream.seekTo(position.fileIndex, position.offset)
	stream.writeFrame("state", "initial", encodeState(initialState), nil)
	for stream.writer.Flush() == nil {
		if stream.writeNextBatch(r.Context()) != nil {
			return
		}
	}
}

// writeNextBatch blocks until there are events, a reset or a tick, and buffers the frames for them.
func (s *journalStream) writeNextBatch(ctx context.Context) error {
	tick := time.After(tickInterval)
	for ctx.Err() == nil {
		snapshot, journalChanged := s.service.journal.watchVolume(s.position.volume)
		edit := snapshot.lastEdit
		if edit.sequence != s.position.editSequence && edit.fileIndex == s.position.fileIndex {
			s.position.editSequence = edit.sequence
			s.seekTo(edit.fileIndex, edit.resumeOffset)
		}
		hasReadBytes := s.readEvents(snapshot.paths)
		switch {
		case len(s.pendingEvents) > 0:
			return s.writeBatch("event")
		case hasReadBytes:
		case s.position.fileIndex < len(snapshot.paths)-1:
			s.seekTo(s.position.fileIndex+1, 0)
		case snapshot.next != nil:
			s.position = cursor{volume: snapshot.next}
			s.seekTo(0, 0)
			return s.writeBatch("reset")
		default:
			select {
			case <-journalChanged:
			case <-tick:
				return s.writeBatch("tick")
			case <-ctx.Done():
			}
		}
	}
	return ctx.Err()
}

// seekTo moves the position within its volume and discards any incomplete line.
func (s *journalStream) seekTo(fileIndex int, offset int64) {
	s.position.fileIndex = fileIndex
	s.position.offset = offset
	s.splitter = jsonl.Splitter{
		OnSkip: func(int, error) {},
		OnRecord: func(record jsonl.Record) {
			if event := record.Get("event"); event.Exists() {
				s.pendingEvents = append(s.pendingEvents, bytes.Clone(event.Raw()))
			}
		},
	}
}

// readEvents appends the next events of the current file to pendingEvents, and reports whether it read any bytes.
func (s *journalStream) readEvents(paths []string) bool {
	if s.position.fileIndex >= len(paths) {
		return false
	}
	byteCount, err := pathReader(paths[s.position.fileIndex]).ReadAt(s.buffer, s.position.offset)
	s.position.offset += int64(byteCount)
	_, _ = s.splitter.Write(s.buffer[:byteCount]) // It reports invalid lines through OnSkip.
	if errors.Is(err, io.EOF) {
		s.splitter.Flush()
	}
	return byteCount > 0
}

// writeBatch writes one frame per pending event or, if there are none, one frame with only the state.
func (s *journalStream) writeBatch(kind string) error {
	state, _, err := s.service.readLiveState("")
	if err != nil {
		return err
	}
	encodedState := encodeState(state)
	if len(s.pendingEvents) == 0 {
		s.writeFrame(kind, kind, encodedState, nil)
	}
	isOverStateLimit := len(s.pendingEvents)*len(encodedState) > maxBatchStateBytes
	for i, event := range s.pendingEvents {
		if isOverStateLimit && i < len(s.pendingEvents)-1 {
			s.writeFrame(kind, kind, nil, event)
		} else {
			s.writeFrame(kind, kind, encodedState, event)
		}
	}
	s.pendingEvents = nil
	return nil
}

// writeFrame buffers one server-sent event. state and event are JSON, and each is omitted if it is nil.
func (s *journalStream) writeFrame(eventName, kind string, state, event []byte) {
	parts := [][]byte{[]byte(`{"kind":"` + kind + `"`)}
	if state != nil {
		parts = append(parts, []byte(`,"state":`), state)
	}
	if event != nil {
		parts = append(parts, []byte(`,"event":`), event)
	}
	s.writer.WriteEvent(eventName, append(parts, []byte("}"))...)
}

func encodeState(state State) []byte {
	encoded, _ := json.Marshal(state) // A State holds only strings and integers.
	return encoded
}
