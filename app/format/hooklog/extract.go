package hooklog

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Excerpt is the records of one run in one log, with the log's headers.
type Excerpt struct {
	log              *io.SectionReader
	headers, records []run.Ref
}

// ExtractRun returns one excerpt per log, holding the records of the run with runID.
// It needs all logs at once, because an event without a session id can refer to an agent in another log.
func ExtractRun(logs []*io.SectionReader, runID string) ([]Excerpt, error) {
	excerpts := make([]Excerpt, len(logs))
	readers := make([]format.Reader, len(logs))
	for logIndex, log := range logs {
		excerpts[logIndex].log = log
		logReader, err := excerpts[logIndex].scanLog(logIndex, runID)
		if err != nil {
			return nil, err
		}
		readers[logIndex] = logReader
	}
	distinctReaders := deduplicateReaders(readers)
	builder := newSessionBuilder(distinctReaders)
	builder.onRoute = func(routed *entry, sessionID string) {
		if sessionID == runID {
			excerpt := &excerpts[routed.event.InputRef.Source]
			excerpt.records = append(excerpt.records, routed.event.InputRef)
		}
	}
	builder.applyNewEntries(context.Background(), distinctReaders)
	return excerpts, nil
}

// scanLog reads the log's entries, whose refs have logIndex as their source. It also
// collects the records that produce no entry: headers, and informational hooks of runID.
func (x *Excerpt) scanLog(logIndex int, runID string) (*reader, error) {
	logReader := newReader()
	splitter := jsonl.Splitter{OnSkip: func(int, error) {}, OnRecord: func(record jsonl.Record) {
		ref := run.Ref{Source: run.SourceID(logIndex), Offset: record.Offset, Size: int32(len(record.Raw()))}
		msg, _ := logReader.parseRecord(record.Value) // An invalid record belongs to no run.
		switch {
		case msg.kind != kindIgnored:
			logReader.addEntry(logReader.newEntry(format.Record{Value: record.Value, Ref: ref}, &msg))
		case isHeader(record.Value):
			x.headers = append(x.headers, ref)
		case msg.isHook() && logReader.internName(msg.sessionID) == runID:
			x.records = append(x.records, ref)
		}
	}}
	_, err := io.Copy(&splitter, io.NewSectionReader(x.log, 0, x.log.Size()))
	splitter.Flush()
	return logReader, err
}

// IsEmpty reports whether the log has no record of the run.
func (x Excerpt) IsEmpty() bool { return len(x.records) == 0 }

// WriteTo writes the records unchanged, in the log's order, each followed by a newline.
// An empty excerpt writes nothing.
func (x Excerpt) WriteTo(w io.Writer) (byteCount int64, err error) {
	if x.IsEmpty() {
		return 0, nil
	}
	refs := slices.Concat(x.headers, x.records)
	slices.SortFunc(refs, func(a, b run.Ref) int { return cmp.Compare(a.Offset, b.Offset) })
	for _, ref := range refs {
		line := make([]byte, ref.Size+1)
		line[ref.Size] = '\n'
		if _, err := io.ReadFull(io.NewSectionReader(x.log, ref.Offset, int64(ref.Size)), line[:ref.Size]); err != nil {
			return byteCount, err
		}
		writtenCount, err := w.Write(line)
		byteCount += int64(writtenCount)
		if err != nil {
			return byteCount, err
		}
	}
	return byteCount, nil
}
