package jsonl

import (
	"bytes"
	"errors"

	"github.com/agentic-workflow-viewer/awv/app/text/swar"
)

// Record is one top-level JSON object and its position in the stream.
type Record struct {
	Value
	Offset int64
	// Line counts from 1.
	Line int
}

// Splitter finds the JSON objects in a stream: one per line, pretty-printed, or as the items of one top-level array.
// Its output does not depend on how the stream is divided into writes. A line that is not an object is skipped.
type Splitter struct {
	OnRecord func(Record)
	OnSkip   func(line int, reason error)
	// Envelopes are the documents to split into several records.
	Envelopes []Envelope

	doc document
	// pending is the start of a record whose end has not arrived.
	pending []byte
	// attemptedSize is the length of pending at the last attempt to parse it.
	attemptedSize int
	offset        int64
	newlineCount  int
	// hasSeenRecord is set by the first object. After it, "[" no longer starts an array of records.
	hasSeenRecord bool
	isInArray     bool
	// isInEnvelope is set from the start of an envelope's list until its closing brace.
	isInEnvelope bool
	// skippedFieldIndent is the indentation of the fields of the envelope's item that is being skipped.
	skippedFieldIndent int
	state              splitState
}

type splitState uint8

const (
	stateReading splitState = iota
	// stateSkipLine discards the rest of an invalid line.
	stateSkipLine
	// stateSkipBlock discards one line of an invalid pretty-printed record,
	// whose nested objects must not be reported as records.
	stateSkipBlock
	// stateBlockLineStart follows stateSkipBlock. The next byte determines whether the record continues.
	stateBlockLineStart
)

const byteOrderMark = "\uFEFF"

// needMoreData is returned instead of a byte count if no progress is possible before the next write.
const needMoreData = -1

// Write consumes the next bytes of the stream. It never fails.
func (s *Splitter) Write(data []byte) (int, error) {
	// pending never exceeds MaxRecordSize: at that size, the record is reported or skipped.
	for remaining := data; len(remaining) > 0; {
		size := min(len(remaining), MaxRecordSize-len(s.pending))
		s.writeChunk(remaining[:size])
		remaining = remaining[size:]
	}
	return len(data), nil
}

// PendingSize returns the number of buffered bytes of a record that is still incomplete.
func (s *Splitter) PendingSize() int { return len(s.pending) }

func (s *Splitter) writeChunk(chunk []byte) {
	if len(s.pending) > 0 {
		// Usually the first line completes the record, and the rest of chunk needs no copy.
		lineEnd := swar.Index(chunk, '\n') + 1
		isPrettyPrinted := bytes.ContainsRune(s.pending[:min(len(s.pending), 3)], '\n')
		if lineEnd > 0 && !isPrettyPrinted {
			s.appendPending(chunk[:lineEnd])
			chunk = chunk[lineEnd:]
			s.consumePending(false)
		}
	}
	if len(s.pending) == 0 {
		s.appendPending(s.consumeAll(chunk, false))
		s.attemptedSize = len(s.pending)
		return
	}
	s.appendPending(chunk)
	// Parsing again only after the buffer has doubled keeps the cost of a large record linear.
	if len(s.pending) >= min(2*s.attemptedSize, MaxRecordSize) {
		s.consumePending(false)
	}
}

func (s *Splitter) appendPending(data []byte) {
	s.pending = growBuffer(s.pending, len(s.pending)+len(data), MaxRecordSize)
	s.pending = append(s.pending, data...)
}

// Flush reports every complete record, including one whose line break has not arrived.
// Call it at the current end of a stream that may still grow.
func (s *Splitter) Flush() {
	if len(s.pending) > s.attemptedSize {
		s.consumePending(false)
	}
}

// Close ends the stream. A record that is still incomplete is reported as [ErrTruncated].
func (s *Splitter) Close() {
	s.consumePending(true)
	if s.isInEnvelope {
		s.OnSkip(s.newlineCount+1, ErrTruncated)
	}
	s.pending = nil
	s.doc = document{}
}

func (s *Splitter) consumePending(isEOF bool) {
	if len(s.pending) > LargeRecordSize {
		s.doc.reserveTokens(s.pending)
	}
	remaining := s.consumeAll(s.pending, isEOF)
	if len(remaining) < len(s.pending) {
		copy(s.pending, remaining)
		s.pending = s.pending[:len(remaining)]
	}
	s.attemptedSize = len(s.pending)
}

// consumeAll reports the records and invalid lines in data, and returns the suffix that needs more bytes.
func (s *Splitter) consumeAll(data []byte, isEOF bool) []byte {
	for len(data) > 0 {
		byteCount := s.consumeNext(data, isEOF)
		if byteCount == needMoreData {
			break
		}
		data = data[byteCount:]
		s.offset += int64(byteCount)
	}
	return data
}

// consumeNext handles the element at the start of data. It returns the number of bytes consumed, or needMoreData.
func (s *Splitter) consumeNext(data []byte, isEOF bool) int {
	switch char := data[0]; {
	case s.state != stateReading:
		return s.consumeSkipped(data)
	case isSpace(char):
		end, newlineCount := skipSpace(data, 0)
		s.newlineCount += newlineCount
		return end
	case s.isInEnvelope && !s.isInArray:
		return s.consumeEnvelopeEnd(data, isEOF)
	case char == '{':
		return s.consumeRecord(data, isEOF)
	case s.isInArray && (char == ',' || char == ']'):
		s.isInArray = char == ','
		return 1
	case char == '[' && !s.hasSeenRecord:
		itemIndex, _ := skipSpace(data, 1)
		if itemIndex == len(data) && !isEOF && len(data) < MaxRecordSize {
			return needMoreData
		}
		s.isInArray = hasByteAt(data, itemIndex, '{')
		if s.isInArray {
			return 1
		}
	case char == byteOrderMark[0]:
		if len(data) < len(byteOrderMark) && !isEOF {
			return needMoreData
		}
		if bytes.HasPrefix(data, []byte(byteOrderMark)) {
			return len(byteOrderMark)
		}
	}
	s.startSkipping(ErrSyntax, stateSkipLine)
	return 0
}

// consumeSkipped discards invalid input up to the end of the line, and returns the number of bytes consumed.
func (s *Splitter) consumeSkipped(data []byte) int {
	if s.state == stateBlockLineStart && s.isInEnvelope {
		return s.consumeSkippedItemLine(data)
	}
	if s.state == stateBlockLineStart {
		s.state = stateReading
		if continuesBlock := data[0] == ' ' || data[0] == '\t' || data[0] == '}'; continuesBlock {
			s.state = stateSkipBlock
		}
		return 0
	}
	lineEnd := swar.Index(data, '\n')
	if lineEnd < 0 {
		return len(data)
	}
	s.newlineCount++
	if s.state == stateSkipLine {
		s.state = stateReading
	} else {
		s.state = stateBlockLineStart
	}
	return lineEnd + 1
}

func (s *Splitter) consumeRecord(data []byte, isEOF bool) int {
	for i := 0; i < len(s.Envelopes) && !s.isInArray; i++ {
		size := s.consumeEnvelopeStart(data[:min(len(data), LargeRecordSize)], s.Envelopes[i])
		if size >= 0 || size == needMoreData && !isEOF && len(data) < LargeRecordSize {
			return size
		}
	}
	size, err := s.doc.parse(data[:min(len(data), MaxRecordSize)])
	if errors.Is(err, ErrTruncated) {
		if len(data) >= MaxRecordSize {
			err = ErrTooLong
		} else if !isEOF {
			return needMoreData
		}
	}
	if err != nil {
		isPrettyPrinted := hasByteAt(data, 1, '\n') || hasByteAt(data, 1, '\r')
		if s.isInEnvelope {
			s.prepareToSkipItem(data, err)
		}
		if isPrettyPrinted && (s.isInEnvelope || !s.isInArray) {
			s.startSkipping(err, stateSkipBlock)
		} else {
			s.startSkipping(err, stateSkipLine)
		}
		return 0
	}
	s.hasSeenRecord = true
	s.OnRecord(Record{Value: Value{doc: &s.doc}, Offset: s.offset, Line: s.newlineCount + 1})
	s.newlineCount += s.doc.newlineCount
	return size
}

func (s *Splitter) startSkipping(reason error, state splitState) {
	s.OnSkip(s.newlineCount+1, reason)
	s.state = state
}

func hasByteAt(data []byte, index int, char byte) bool {
	return index < len(data) && data[index] == char
}
