// Package format defines the contract between a log format and the loader, and the helpers that all formats share.
// Each format is a subpackage.
//
// A format works in three steps, which keeps the work during loading minimal:
//
//  1. A [Reader] receives the records of one source, once and in order, and stores small
//     events that reference them. It has no access to other sources.
//  2. A [Linker] combines the state of all the format's readers into threads.
//  3. Format.Decode converts an event's records to its body on demand.
package format

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Format reads one family of logs.
type Format struct {
	// Name identifies the format in error messages, such as "Codex rollouts".
	Name string

	// DisplayNames maps each value of [run.Thread.Format] that the format produces to its name in the UI.
	DisplayNames map[string]DisplayName

	// ResumeCommand continues a session in its CLI when the session's ID is appended. It is "" if there is none.
	ResumeCommand string

	// Open returns a reader for a source if record belongs to this format, and nil otherwise.
	// It is called with each record of a source until a format accepts one; the new reader then
	// receives that record too. path has forward slashes. It may determine which session a file
	// belongs to, but never its format.
	Open func(path string, record jsonl.Value) Reader

	// NewLinker creates the format's linker. Each loader calls it once.
	NewLinker func() Linker

	// Decode builds the body of event from the records at its InputRef and OutputRef.
	Decode func(event *run.Event, input, output *CachedRecord) run.Body

	// Envelope is set if a log is a document whose header and items are the records.
	Envelope *jsonl.Envelope

	// DocumentMarker is set if a log can be a single record of any size. It is a text near the start of such a log,
	// which makes the loader read the whole record of a file that it would otherwise skip.
	DocumentMarker string

	// ExtractRun is set if a log can hold unrelated runs. It returns a log with only the records of runID.
	ExtractRun func(log io.Reader, runID string) ([]byte, error)

	// ClassifySidecar, if set, selects files that are not JSON but belong to the format's logs.
	ClassifySidecar func(path string) SidecarMode

	// FindSidecarScope, if set, returns the directory whose logs may use the sidecar file at path. The log with
	// that directory's path plus an extension may use it too. The default is the directory of path.
	FindSidecarScope func(path string) string
}

// Describe returns a sentence that lists formats by name.
func Describe(formats []*Format) string {
	names := make([]string, len(formats))
	for i, format := range formats {
		names[i] = format.Name
	}
	return "awv reads " + strings.Join(names, ", ") + "."
}

// DisplayName is the name of a kind of log in the UI.
type DisplayName struct {
	Default string
	// WithWorkflows, if set, replaces Default for a run that has workflows.
	WithWorkflows string
}

// ForRun returns the name that applies to r.
func (n DisplayName) ForRun(r *run.Run) string {
	if n.WithWorkflows != "" && len(r.Workflows) > 0 {
		return n.WithWorkflows
	}
	return n.Default
}

// Linker combines the sources of one format in one loader. It may cache state between calls.
type Linker interface {
	// Link returns the threads of all data read so far. It is called for every build, so it must be cheap,
	// and it calls timeslice.Yield(ctx) in long loops. No reader is written during the call.
	//
	// Link must not modify the readers, or any slice that an earlier call returned.
	// The threads may share slices with the readers; the loader copies those of sources that can still grow.
	Link(ctx context.Context, sources Sources) []*run.Thread
}

// RunLinker is a [Linker] that can link one run in a time that does not depend on the number of other runs.
type RunLinker interface {
	// LinkRun returns those threads of Link that belong to the run with runID.
	LinkRun(ctx context.Context, sources Sources, runID string) []*run.Thread
}

// LinkFunc is a [Linker] without state.
type LinkFunc func(ctx context.Context, sources Sources) []*run.Thread

// Link calls f.
func (f LinkFunc) Link(ctx context.Context, sources Sources) []*run.Thread { return f(ctx, sources) }

// StatelessLinker adapts link to Format.NewLinker.
func StatelessLinker(link LinkFunc) func() Linker {
	return func() Linker { return link }
}

// Sources is the input of a [Linker]. Both slices are sorted by path, and Readers is never empty.
type Sources struct {
	Readers  []Reader
	Sidecars []SidecarFile
}

// Reader consumes the records of one source.
type Reader interface {
	// Read returns an error if it skips record: an [UnknownTypeError], or an error that names the cause.
	Read(record Record) error
}

// EndChecker is a [Reader] of a format whose files have an end marker.
type EndChecker interface {
	// CheckEnd returns an error that describes what is missing if the source ends here, or nil.
	CheckEnd() error
}

// OmissionLister is a [Reader] of shared copies, which may lack parts of the original logs.
type OmissionLister interface {
	// ListOmissions returns the omissions of each shared copy in the source.
	ListOmissions() []run.Omissions
}

// Record is one JSON object of a source. Its Value is valid only during the call to Read.
type Record struct {
	jsonl.Value
	Ref run.Ref
}

// PartRef returns the Ref for the event at partIndex, for a record that produces several events.
func (r Record) PartRef(partIndex int) run.Ref {
	ref := r.Ref
	ref.Part = int32(partIndex)
	return ref
}

// Nested returns value, which is inside r, as a record of its own, so that the body of an event
// in a large document can be decoded without reading the rest. It has the line number of r.
func (r Record) Nested(value jsonl.Value) Record {
	ref := r.Ref
	ref.Offset += int64(value.Offset() - r.Offset())
	ref.Size = int32(len(value.Raw()))
	return Record{Value: value, Ref: ref}
}

// StepTime returns the record's time in a log without timestamps, which is its line number.
func (r Record) StepTime() run.Time { return run.Time(r.Ref.Line) }

// UnknownTypeError is the error for a record whose type the reader does not support.
type UnknownTypeError string

func (e UnknownTypeError) Error() string {
	return fmt.Sprintf("record type %q is not understood", string(e))
}

// SidecarMode specifies how a format uses a file that is not JSON.
type SidecarMode uint8

// The results of Format.ClassifySidecar.
const (
	// SidecarNone is for a file that is not a sidecar of the format.
	SidecarNone SidecarMode = iota
	// SidecarRef is for a file that Decode reads: its Ref may be an event's OutputRef.
	SidecarRef
	// SidecarText is for a small file whose content the linker needs.
	SidecarText
)

// SidecarFile is a file that Format.ClassifySidecar selected.
type SidecarFile struct {
	Path string
	Ref  run.Ref
	// Text is set only for [SidecarText].
	Text string
}
