package jsonl

import (
	"bytes"
	"errors"
)

// Envelope describes a document of the form {HeaderKey: OBJECT, ListKey: [OBJECT, ...]}. A [Splitter] reports the
// header and each item as a record, so that the document needs no more memory than JSON Lines and has no size limit.
// A document with other keys before the list is one record.
type Envelope struct{ HeaderKey, ListKey string }

// noMatch is returned instead of an offset if the data has another form.
const noMatch = -2

// matchTokens returns the offset after tokens, which follow offset with optional whitespace,
// or noMatch or needMoreData.
func matchTokens(data []byte, offset int, tokens ...string) int {
	for _, expected := range tokens {
		offset, _ = skipSpace(data, offset)
		actual := data[offset:min(offset+len(expected), len(data))]
		if string(actual) != expected[:len(actual)] {
			return noMatch
		}
		if len(actual) < len(expected) {
			return needMoreData
		}
		offset += len(expected)
	}
	return offset
}

// consumeEnvelopeStart reports the header of envelope and returns the offset of its first item,
// or noMatch or needMoreData.
func (s *Splitter) consumeEnvelopeStart(data []byte, envelope Envelope) int {
	afterBrace := matchTokens(data, 1, `"`, envelope.HeaderKey, `"`, ":", "{")
	if afterBrace < 0 {
		return afterBrace
	}
	headerStart := afterBrace - 1
	headerSize, err := s.doc.parse(data[headerStart:])
	if errors.Is(err, ErrTruncated) {
		return needMoreData
	}
	if err != nil {
		return noMatch
	}
	listStart := matchTokens(data, headerStart+headerSize, ",", `"`, envelope.ListKey, `"`, ":", "[")
	if listStart < 0 {
		return listStart
	}
	line := s.newlineCount + bytes.Count(data[:headerStart], []byte("\n")) + 1
	s.OnRecord(Record{Value: Value{doc: &s.doc}, Offset: s.offset + int64(headerStart), Line: line})
	s.newlineCount += bytes.Count(data[:listStart], []byte("\n"))
	s.hasSeenRecord = true
	s.isInArray = true
	s.isInEnvelope = true
	return listStart
}

// consumeEnvelopeEnd discards the closing brace of an envelope, and any fields between its list and that brace.
func (s *Splitter) consumeEnvelopeEnd(data []byte, isEOF bool) int {
	size := 0
	switch data[0] {
	case '}':
		size = 1
	case ',':
		var err error
		size, err = s.doc.parse(append([]byte{'{'}, data[1:]...))
		if errors.Is(err, ErrTruncated) && !isEOF && len(data) < MaxRecordSize {
			return needMoreData
		}
		s.newlineCount += bytes.Count(data[:size], []byte("\n"))
	}
	s.isInEnvelope = false
	return size
}

// prepareToSkipItem handles the invalid item at the start of data. Only indentation reveals where such an item ends,
// so without it the rest of the envelope is skipped too.
func (s *Splitter) prepareToSkipItem(data []byte, reason error) {
	fieldStart, newlineCount := skipSpace(data, 1)
	s.skippedFieldIndent = fieldStart - bytes.LastIndexByte(data[:fieldStart], '\n') - 1
	if newlineCount == 0 || errors.Is(reason, ErrTruncated) {
		s.isInEnvelope = false
		s.isInArray = false
	}
}

// consumeSkippedItemLine resumes reading if the line at the start of data closes the skipped item.
func (s *Splitter) consumeSkippedItemLine(data []byte) int {
	if len(data) < s.skippedFieldIndent {
		return needMoreData
	}
	text := bytes.TrimLeft(data[:s.skippedFieldIndent], " \t")
	if !bytes.HasPrefix(text, []byte("}")) {
		s.state = stateSkipBlock
		return 0
	}
	s.state = stateReading
	return s.skippedFieldIndent - len(text) + 1
}
