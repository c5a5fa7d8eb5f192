package flow

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// File is the content of a workflow file: a graph, or a record with its graph.
type File struct {
	Graph Graph
	// Record is nil if the file contains only a graph.
	Record *Record
}

// errNotWorkflow is the error for JSON that is neither a graph nor a record.
var errNotWorkflow = errors.New(`not a workflow: it needs the lists "nodes" and "connections"`)

// Open reads a graph or a record from file, which may be compressed or encoded in UTF-16.
func Open(file source.File, newSpool func() source.Spool) (File, error) {
	var files []File
	var lastErr error
	extractor := source.Extractor{
		NewSpool: newSpool,
		OnError:  func(_ string, err error) { lastErr = err },
		OnStream: func(stream source.Stream) error {
			data, err := io.ReadAll(io.LimitReader(stream, jsonl.MaxRecordSize+1))
			if err != nil {
				return err
			}
			parsed, err := Parse(data)
			if err == nil {
				files = append(files, parsed)
			}
			return err
		},
	}
	extractor.Extract(file)
	switch {
	case len(files) == 1:
		return files[0], nil
	case lastErr == nil || len(files) > 1:
		lastErr = fmt.Errorf("the file contains %d workflows, expected 1", len(files))
	}
	return File{}, fmt.Errorf("%s: %w", file.Path, lastErr)
}

// Parse decodes a graph, a record, or the body of a run request.
func Parse(data []byte) (File, error) {
	if len(data) > jsonl.MaxRecordSize {
		return File{}, jsonl.ErrTooLong
	}
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	root := jsonl.Parse(data)
	if root.Kind() == jsonl.Missing {
		return File{}, cmp.Or(Decode(data, new(json.RawMessage)), errNotWorkflow)
	}
	var file File
	if IsRecord(root) {
		record, err := ParseRecord(data)
		if err != nil {
			return File{}, err
		}
		file = File{Graph: record.Workflow, Record: record}
	} else {
		if nested := root.GetFirst("graph", "workflow"); nested.Kind() == jsonl.Object {
			root = nested
		}
		if !isGraph(root) {
			return File{}, errNotWorkflow
		}
		if err := Decode(root.Raw(), &file.Graph); err != nil {
			return File{}, err
		}
	}
	return file, file.Graph.validateSize()
}

func isGraph(value jsonl.Value) bool {
	return value.Get("nodes").Kind() == jsonl.Array && value.Get("connections").Kind() == jsonl.Array
}

// IsRecord reports whether value has the required keys of a run record.
func IsRecord(value jsonl.Value) bool {
	return value.Get("runId").Exists() && value.Get("logs").Kind() == jsonl.Array
}

// ParseRecord decodes a record of awv or of either version of the original Builder, whose steps are derived
// from the log. If a field has the wrong type, it returns the rest of the record together with the error.
func ParseRecord(data []byte) (*Record, error) {
	record := new(Record)
	// The workflow is decoded separately, because an error in it would abort the decoding of the record.
	decoded := struct {
		*Record
		Workflow json.RawMessage `json:"workflow"`
	}{Record: record}
	err := json.Unmarshal(data, &decoded)
	if _, isTypeError := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !isTypeError {
		return nil, translateJSONError(data, err)
	}
	if decoded.Workflow != nil {
		err = cmp.Or(err, json.Unmarshal(decoded.Workflow, &record.Workflow))
	}
	switch {
	case record.Version > Version:
		return nil, fmt.Errorf("the record has version %d and needs a newer awv", record.Version)
	case record.RunID == "":
		return nil, errors.New("the record has no runId as text")
	case record.Version < Version:
		record.reconstructSteps()
	case !record.hasValidReferences():
		record.reconstructSteps()
		return record, errors.New("the record's steps are damaged")
	}
	return record, translateJSONError(data, err)
}

// hasValidReferences reports whether every step refers only to earlier steps, and every entry to an existing step.
func (r *Record) hasValidReferences() bool {
	for i, step := range r.Steps {
		isOutOfRange := func(id StepID) bool { return id < 1 || int(id) > i }
		if slices.ContainsFunc(step.InputSteps, isOutOfRange) || step.Caller != 0 && isOutOfRange(step.Caller) {
			return false
		}
	}
	return !slices.ContainsFunc(r.Logs, func(entry Entry) bool { return entry.Step < 0 || int(entry.Step) > len(r.Steps) })
}

// Decode is [json.Unmarshal] for user-edited files: it accepts a byte order mark, and errors name the line or field.
func Decode[T any](data []byte, target *T) error {
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	return translateJSONError(data, json.Unmarshal(data, target))
}

const byteOrderMark = "\uFEFF"

// translateJSONError rewrites err in terms of the lines and keys of data instead of Go types.
func translateJSONError(data []byte, err error) error {
	if syntaxErr, ok := errors.AsType[*json.SyntaxError](err); ok {
		lineNumber := 1 + bytes.Count(data[:min(int(syntaxErr.Offset), len(data))], []byte("\n"))
		return fmt.Errorf("not valid JSON at line %d: %w", lineNumber, err)
	}
	if typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		// Only the last path element is reported, because the others can be names of embedded Go types.
		field := typeErr.Field[strings.LastIndexByte(typeErr.Field, '.')+1:]
		return fmt.Errorf("%s cannot be a JSON %s", cmp.Or(field, "it"), typeErr.Value)
	}
	return err
}

// Encode returns the indented JSON of a graph or a record, in the format that awv stores.
func Encode[T Graph | Record](value *T) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return buffer.Bytes(), err
}
