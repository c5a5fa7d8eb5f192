// Package flowrecord reads the run records of awv's builder and of both versions of the original Builder.
//
// The root thread contains the run input and the condition and approval events.
// Each agent step is a child of the root, and each sub-agent call is a child of its caller.
package flowrecord

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Name is the value of [run.Run.Format] for a builder run.
const Name = "builder"

// Format reads run records.
var Format = &format.Format{
	Name:         "builder run records",
	DisplayNames: map[string]format.DisplayName{Name: {Default: "Builder run"}},
	Open:         openReader,
	NewLinker:    format.StatelessLinker(collectThreads),
	Decode:       decodeBody,
}

// Values of InputRef.Part, which identify the JSON value that the reference points to.
const (
	partEntry = iota
	partStartNode
)

type reader struct {
	threads []*run.Thread
}

func openReader(_ string, rawRecord jsonl.Value) format.Reader {
	if !flow.IsRecord(rawRecord) {
		return nil
	}
	return new(reader)
}

func (r *reader) Read(rawRecord format.Record) error {
	if !flow.IsRecord(rawRecord.Value) {
		return format.UnknownTypeError(format.ReadLine(rawRecord.Get("type")))
	}
	record, err := flow.ParseRecord(rawRecord.Raw())
	if record != nil {
		r.threads = append(r.threads, buildThreads(record, locateParts(rawRecord))...)
	}
	return err
}

// recordRefs locates the parts of a record in its source, so that decoding one event does not parse the whole record.
type recordRefs struct {
	startNode run.Ref
	entries   []run.Ref
}

func locateParts(rawRecord format.Record) recordRefs {
	recordBytes := rawRecord.Raw()
	// Offsets increase within each array, so newlines are counted incrementally.
	var scannedOffset, newlineCount int
	buildRef := func(value jsonl.Value) run.Ref {
		offset := cap(recordBytes) - cap(value.Raw())
		if offset < scannedOffset {
			scannedOffset = 0
			newlineCount = 0
		}
		newlineCount += bytes.Count(recordBytes[scannedOffset:offset], []byte("\n"))
		scannedOffset = offset
		return run.Ref{
			Source: rawRecord.Ref.Source,
			Offset: rawRecord.Ref.Offset + int64(offset),
			Size:   int32(len(value.Raw())),
			Line:   rawRecord.Ref.Line + int32(newlineCount),
		}
	}
	var refs recordRefs
	for _, node := range rawRecord.Get("workflow").Get("nodes").Items() {
		if node.Get("type").EqualsString(string(flow.Start)) {
			refs.startNode = buildRef(node)
			refs.startNode.Part = partStartNode
			break
		}
	}
	for _, entry := range rawRecord.Get("logs").Items() {
		refs.entries = append(refs.entries, buildRef(entry))
	}
	return refs
}

// FindRecord returns the record of runID from source, the content of the file that the run was loaded from.
func FindRecord(source io.Reader, runID string) (*flow.Record, error) {
	var recordJSON []byte
	splitter := jsonl.Splitter{OnSkip: func(int, error) {}, OnRecord: func(rawRecord jsonl.Record) {
		if flow.IsRecord(rawRecord.Value) && format.ReadLine(rawRecord.Get("runId")) == runID {
			recordJSON = bytes.Clone(rawRecord.Raw())
		}
	}}
	if _, err := io.Copy(&splitter, source); err != nil {
		return nil, err
	}
	splitter.Close()
	if recordJSON == nil {
		return nil, errors.New("the workflow is only in the run's own record, which is not loaded")
	}
	file, err := flow.Parse(recordJSON)
	return file.Record, err
}

func collectThreads(_ context.Context, sources format.Sources) []*run.Thread {
	var threads []*run.Thread
	for _, sourceReader := range sources.Readers {
		threads = append(threads, sourceReader.(*reader).threads...)
	}
	return threads
}

func decodeBody(event *run.Event, input, output *format.CachedRecord) run.Body {
	if event.InputRef.Part == partStartNode {
		return run.Body{Text: input.Value().Get("data").Get("initialInput").Text()}
	}
	if event.Action == run.ActionAsk {
		return run.Body{Output: decodeEntryText(output.Bytes)}
	}
	return run.Body{Text: decodeEntryText(input.Bytes), Output: decodeEntryText(output.Bytes)}
}

func decodeEntryText(data []byte) string {
	var entry flow.Entry
	_ = json.Unmarshal(data, &entry) // A field of the wrong type was reported when the record was read.
	return entry.Text()
}
