package loader

import (
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// maxSidecarTextSize caps the text of a [format.SidecarText] file, such as a workflow script.
const maxSidecarTextSize = 1 << 20

// Source is a named sequence of bytes that may grow until it is closed.
type Source struct {
	id     run.SourceID
	path   string
	config *Config
	size   atomic.Int64
	// modified is zero if it is unknown.
	modified time.Time
	// storage provides the bytes that have been written.
	storage io.ReaderAt
	// spool is nil unless Write must store the bytes. It is then the same as storage.
	spool source.Spool

	// readerMutex is the loader's. It guards the fields below against a concurrent build.
	readerMutex *sync.RWMutex
	splitter    jsonl.Splitter
	isClosed    bool
	// format is nil until a record or the path has identified it.
	format      *format.Format
	reader      format.Reader
	sidecarMode format.SidecarMode
	sidecarText []byte
	// hasDocumentMarker is set if the first write has a [format.Format.DocumentMarker] near its start.
	hasDocumentMarker bool

	recordCount int64
	// unrecognizedRecordCount counts the records before the first one that a format accepted.
	unrecognizedRecordCount int
	// bookkeepingCount counts the records of unknown types that hold no content.
	bookkeepingCount int
	skippedLines     skipLog
	outlierDetector  outlierDetector
	// truncationErr is set if the source was closed before its format's end marker.
	truncationErr error
}

func newSource(id run.SourceID, path string, storage io.ReaderAt, owner *Loader) *Source {
	s := &Source{id: id, path: path, config: &owner.config, storage: storage, readerMutex: &owner.readerMutex}
	s.splitter = jsonl.Splitter{OnRecord: s.handleRecord, OnSkip: s.skippedLines.add}
	for _, candidate := range s.config.Formats {
		if candidate.Envelope != nil {
			s.splitter.Envelopes = append(s.splitter.Envelopes, *candidate.Envelope)
		}
	}
	if storage == nil {
		s.spool = s.config.NewSpool()
		s.storage = s.spool
	}
	s.classifySidecar()
	return s
}

// classifySidecar assigns the source to the first format that selects its path as a sidecar.
func (s *Source) classifySidecar() {
	for _, candidate := range s.config.Formats {
		if candidate.ClassifySidecar == nil {
			continue
		}
		s.sidecarMode = candidate.ClassifySidecar(s.path)
		if s.sidecarMode != format.SidecarNone {
			s.format = candidate
			return
		}
	}
}

// Path returns the source's path, with forward slashes.
func (s *Source) Path() string { return s.path }

// Size returns the number of bytes written.
func (s *Source) Size() int64 { return s.size.Load() }

// Modified returns the modification time of the source's file, or the zero time.
func (s *Source) Modified() time.Time { return s.modified }

// SetModified records the modification time of the source's file. Only the source's writer may call it.
func (s *Source) SetModified(modified time.Time) { s.modified = modified }

// RecordCount returns the number of records parsed, including unrecognized ones.
func (s *Source) RecordCount() int64 { return s.recordCount }

// IsLog reports whether a format has accepted the source.
func (s *Source) IsLog() bool { return s.format != nil }

// Format returns the format that reads the source, or nil.
func (s *Source) Format() *format.Format { return s.format }

// IsSharedCopy reports whether the source is an export of awv.
func (s *Source) IsSharedCopy() bool {
	_, ok := s.reader.(format.OmissionLister)
	return ok
}

// ListRelations returns the relations that the source's reader declares.
func (s *Source) ListRelations() []format.Relation {
	if lister, ok := s.reader.(format.RelationLister); ok {
		return lister.ListRelations()
	}
	return nil
}

// SidecarScope returns the directory whose logs may use the source, or "" if it is not a sidecar file.
func (s *Source) SidecarScope() string {
	switch {
	case s.sidecarMode == format.SidecarNone:
		return ""
	case s.format.FindSidecarScope != nil:
		return s.format.FindSidecarScope(s.path)
	}
	return path.Dir(s.path)
}

// Bytes returns a reader of the bytes written so far. Reading may block on storage.
func (s *Source) Bytes() *io.SectionReader { return io.NewSectionReader(s.storage, 0, s.Size()) }

// Write parses the source's next bytes, which may end inside a record. It fails only if they cannot be stored.
// It must not be called after Close, because runs share the memory of closed sources.
func (s *Source) Write(data []byte) (int, error) {
	if s.spool != nil {
		if _, err := s.spool.Write(data); err != nil {
			return 0, err
		}
	}
	s.readerMutex.RLock()
	defer s.readerMutex.RUnlock()
	if s.Size() == 0 {
		s.hasDocumentMarker = s.findDocumentMarker(data)
	}
	s.size.Add(int64(len(data)))
	switch s.sidecarMode {
	case format.SidecarNone:
		return s.splitter.Write(data)
	case format.SidecarText:
		remainingBytes := maxSidecarTextSize - len(s.sidecarText)
		s.sidecarText = append(s.sidecarText, data[:min(len(data), remainingBytes)]...)
	case format.SidecarRef:
	}
	return len(data), nil
}

func (s *Source) findDocumentMarker(data []byte) bool {
	const searchSize = 256
	head := string(data[:min(len(data), searchSize)])
	return slices.ContainsFunc(s.config.Formats, func(candidate *format.Format) bool {
		return candidate.DocumentMarker != "" && strings.Contains(head, candidate.DocumentMarker)
	})
}

// isInMarkedDocument reports whether the first record is still incomplete and is probably a whole log.
func (s *Source) isInMarkedDocument() bool {
	return s.hasDocumentMarker && s.recordCount == 0 && s.splitter.PendingSize() > ProbeSize/2
}

// Flush parses every complete record that is still buffered. Call it at the current end of a growing file.
func (s *Source) Flush() {
	s.readerMutex.RLock()
	defer s.readerMutex.RUnlock()
	s.splitter.Flush()
}

// Close marks the end of the source. An incomplete last record becomes a problem.
func (s *Source) Close() {
	s.readerMutex.RLock()
	defer s.readerMutex.RUnlock()
	s.splitter.Close()
	s.isClosed = true
	if checker, ok := s.reader.(format.EndChecker); ok {
		s.truncationErr = checker.CheckEnd()
	}
}

func (s *Source) handleRecord(record jsonl.Record) {
	s.recordCount++
	if s.reader == nil && !s.detectFormat(record.Value) {
		s.unrecognizedRecordCount++
		s.skipRecord(record, format.UnknownTypeError(format.ReadLine(record.Get("type"))))
		return
	}
	s.outlierDetector.add(record.Line, format.ReadTimestamp(record.Get("timestamp")))
	ref := run.Ref{Source: s.id, Offset: record.Offset, Size: int32(len(record.Raw())), Line: int32(record.Line)}
	if err := s.reader.Read(format.Record{Value: record.Value, Ref: ref}); err != nil {
		s.skipRecord(record, err)
	}
}

// skipRecord reports a record that could not be used, unless it is bookkeeping of an unknown type.
func (s *Source) skipRecord(record jsonl.Record, reason error) {
	_, isUnknownType := errors.AsType[format.UnknownTypeError](reason)
	if isUnknownType && format.IsBookkeeping(record.Value) {
		s.bookkeepingCount++
		return
	}
	s.skippedLines.add(record.Line, reason)
}

// detectFormat opens a reader with the first format that accepts record, and reports whether there is one.
func (s *Source) detectFormat(record jsonl.Value) bool {
	for _, candidate := range s.config.Formats {
		s.reader = candidate.Open(s.path, record)
		if s.reader != nil {
			s.format = candidate
			return true
		}
	}
	return false
}

func (s *Source) sidecarFile() format.SidecarFile {
	return format.SidecarFile{
		Path: s.path,
		Ref:  run.Ref{Source: s.id, Size: int32(min(s.Size(), jsonl.MaxRecordSize))},
		Text: strings.ToValidUTF8(string(s.sidecarText), "\uFFFD"),
	}
}
