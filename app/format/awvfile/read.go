package awvfile

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// Format reads .awv files.
var Format = &format.Format{
	Name:         ".awv files",
	DisplayNames: map[string]format.DisplayName{Name: {Default: "Shared run"}},
	Open:         openReader,
	NewLinker:    format.StatelessLinker(linkThreads),
	Decode:       decodeBody,
}

func openReader(_ string, record jsonl.Value) format.Reader {
	if record.Get("type").EqualsString(typeHeader) && record.Get("version").Exists() {
		return &reader{interner: format.StringInterner{}}
	}
	return nil
}

// reader reads one .awv file, or several that were concatenated. Its first record is always a header.
type reader struct {
	files []*fileState
	// current is the last element of files.
	current  *fileState
	interner format.StringInterner
}

// fileState holds what has been read from one file.
type fileState struct {
	// threads is indexed by the "agent" field of a record. It has nil for an agent record that was skipped.
	threads           []*run.Thread
	omissions         run.Omissions
	declaresOmissions bool
	initialViewState  string

	eventCount, declaredEventCount int
	isVersionSupported             bool
	hasEndRecord                   bool
}

var errUnknownAgent = errors.New("the record belongs to no agent of the file")

func (r *reader) Read(record format.Record) error {
	recordType := record.Get("type")
	switch {
	case recordType.EqualsString(typeHeader):
		return r.readHeader(record.Value)
	case !r.current.isVersionSupported:
		return nil
	case recordType.EqualsString(typeEvent):
		return r.readEvent(record)
	case recordType.EqualsString(typeRequest):
		return r.readRequest(record.Value)
	case recordType.EqualsString(typeAgent):
		return r.readAgent(record.Value)
	case recordType.EqualsString(typeEnd):
		r.current.hasEndRecord = true
		if r.current.eventCount < r.current.declaredEventCount {
			return errors.New("the file is damaged: " + r.current.describeEventCount())
		}
		return nil
	}
	return format.UnknownTypeError(format.ReadLine(recordType))
}

// readHeader starts a new file. It reports an unsupported version, or else the truncation of the previous file.
func (r *reader) readHeader(record jsonl.Value) error {
	truncationErr := r.CheckEnd()
	version := record.Get("version").Int()
	r.current = &fileState{
		omissions:          decodeOmissions(record.Get("omitted")),
		declaresOmissions:  record.Get("omitted").Exists(),
		initialViewState:   record.Get("opening").Text(),
		declaredEventCount: int(format.ReadCount(record.Get("events"))),
		isVersionSupported: version >= 1 && version <= Version,
	}
	r.files = append(r.files, r.current)
	switch {
	case version > Version:
		return fmt.Errorf(
			"this .awv file has format version %d, and this awv reads up to version %d: open it with a newer awv",
			version, Version)
	case version < 1:
		return errors.New("this .awv file has no valid format version")
	}
	return truncationErr
}

// CheckEnd implements [format.EndChecker].
func (r *reader) CheckEnd() error {
	if r.current == nil || r.current.hasEndRecord || !r.current.isVersionSupported {
		return nil
	}
	return errors.New("the file is truncated: " + r.current.describeEventCount())
}

func (f *fileState) describeEventCount() string {
	return "it has " + textfmt.Number(f.eventCount) + " of the run's " + textfmt.Count(f.declaredEventCount, "event")
}

// findThread returns the thread that the "agent" field of record refers to, or nil.
func (f *fileState) findThread(record jsonl.Value) *run.Thread {
	field := record.Get("agent")
	agentIndex := field.Int()
	if field.Kind() != jsonl.Number || agentIndex < 0 || agentIndex >= int64(len(f.threads)) {
		return nil
	}
	return f.threads[agentIndex]
}

func (r *reader) readAgent(record jsonl.Value) error {
	// An invalid record also takes an index, so that later agents keep theirs.
	agentIndex := len(r.current.threads)
	r.current.threads = append(r.current.threads, nil)
	var agent struct {
		agentRecord
		// Notes is decoded separately, so that an invalid note does not invalidate the agent.
		Notes json.RawMessage `json:"notes"`
	}
	if err := json.Unmarshal(record.Raw(), &agent); err != nil {
		return fmt.Errorf("the agent cannot be read: %w", err)
	}
	if agent.ID == "" {
		return errors.New("the agent has no id")
	}
	thread := decodeAgent(&agent.agentRecord)
	thread.InitialViewState = r.current.initialViewState
	r.current.threads[agentIndex] = thread
	var err error
	if thread.Notes, err = parseNotes(agent.Notes); err != nil {
		return fmt.Errorf("a note cannot be read: %w", err)
	}
	return nil
}

func (r *reader) readRequest(record jsonl.Value) error {
	thread := r.current.findThread(record)
	if thread == nil {
		return errUnknownAgent
	}
	thread.AddRequest(decodeRequest(record, r.interner))
	return nil
}

func (r *reader) readEvent(record format.Record) error {
	thread := r.current.findThread(record.Value)
	if thread == nil {
		return errUnknownAgent
	}
	event, err := decodeEvent(record, r.interner)
	if err != nil {
		return err
	}
	if !r.current.declaresOmissions {
		inferOmissions(&r.current.omissions, &event, record.Value)
	}
	thread.AddEvent(event)
	r.current.eventCount++
	return nil
}

func linkThreads(_ context.Context, sources format.Sources) []*run.Thread {
	var threads []*run.Thread
	for _, source := range sources.Readers {
		for _, file := range source.(*reader).files {
			for _, stored := range file.threads {
				if stored == nil {
					continue
				}
				thread := *stored
				thread.Omissions = file.omissions
				threads = append(threads, &thread)
			}
		}
	}
	return threads
}
