package loader

import (
	"context"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// mutateAll changes every scalar reachable from value in place, and gives empty slices and nil pointers one element.
func mutateAll(value reflect.Value) {
	switch {
	case value.Kind() == reflect.Struct:
		for _, field := range value.Fields() {
			mutateAll(field)
		}
	case value.Kind() == reflect.Slice:
		if value.Len() == 0 {
			value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		}
		mutateAll(value.Index(0))
	case value.Kind() == reflect.Pointer:
		if value.IsNil() {
			value.Set(reflect.New(value.Type().Elem()))
		}
		mutateAll(value.Elem())
	case value.Kind() == reflect.String:
		value.SetString(value.String() + "x")
	case value.Kind() == reflect.Bool:
		value.SetBool(!value.Bool())
	case value.CanFloat():
		value.SetFloat(value.Float() + 1)
	case value.CanUint():
		value.SetUint(value.Uint() + 1)
	default:
		value.SetInt(value.Int() + 1)
	}
}

func newFilledThread() *run.Thread {
	thread := new(run.Thread)
	mutateAll(reflect.ValueOf(thread))
	return thread
}

// This test fails if Thread gains a slice or pointer that snapshotThread does not copy.
func TestSnapshotThread_SharesNoMemory(t *testing.T) {
	thread := newFilledThread()
	snapshot := snapshotThread(thread, nil, false)
	mutateAll(reflect.ValueOf(thread))
	if diff := cmp.Diff(newFilledThread(), snapshot); diff != "" {
		t.Errorf("the snapshot changed with its thread (-expected +actual):\n%s", diff)
	}
}

func TestAreEventsEqual_ComparesEveryField(t *testing.T) {
	eventType := reflect.TypeFor[run.Event]()
	for i := range eventType.NumField() {
		var changed run.Event
		mutateAll(reflect.ValueOf(&changed).Elem().Field(i))
		if areEventsEqual(&run.Event{}, &changed) {
			t.Errorf("events that differ in %s compare as equal", eventType.Field(i).Name)
		}
	}
}

// callReader reads each record as a pending call, and completes the previous call in place.
type callReader struct{ thread run.Thread }

func (r *callReader) Read(record format.Record) error {
	if eventCount := len(r.thread.Events); eventCount > 0 {
		r.thread.Events[eventCount-1].Outcome = run.OutcomeOK
	}
	r.thread.AddEvent(run.Event{Kind: run.KindCall, InputRef: record.Ref, Time: record.StepTime()})
	return nil
}

func newCallLoader() *Loader {
	link := func(_ context.Context, sources format.Sources) (threads []*run.Thread) {
		for _, reader := range sources.Readers {
			threads = append(threads, &reader.(*callReader).thread)
		}
		return threads
	}
	open := func(path string, _ jsonl.Value) format.Reader { return &callReader{run.Thread{ID: path}} }
	return New(Config{Formats: []*format.Format{{Open: open, NewLinker: format.StatelessLinker(link)}}})
}

func writeRecord(t *testing.T, s *Source) {
	t.Helper()
	if _, err := s.Write([]byte("{}\n")); err != nil {
		t.Fatal(err)
	}
}

// buildFirstEvents builds the runs and returns a pointer to the first event of each, by source path.
func buildFirstEvents(t *testing.T, l *Loader) map[string]*run.Event {
	events := map[string]*run.Event{}
	for _, r := range l.BuildRuns(t.Context()) {
		events[r.ID] = &r.Agents[0].Events[0]
	}
	return events
}

func TestBuildRuns_CopiesOnlyChangedEventsOfOpenSources(t *testing.T) {
	l := newCallLoader()
	closed := l.AddGrowingSource("closed")
	growing := l.AddGrowingSource("growing")
	idle := l.AddGrowingSource("idle")
	for _, s := range []*Source{closed, growing, idle} {
		writeRecord(t, s)
	}
	closed.Close()

	before := buildFirstEvents(t, l)
	writeRecord(t, growing)
	after := buildFirstEvents(t, l)

	if before["closed"] != &closed.reader.(*callReader).thread.Events[0] {
		t.Error("the events of the closed source were copied")
	}
	if before["idle"] != after["idle"] {
		t.Error("the events of the idle source were copied again")
	}
	if before["growing"].Outcome != run.OutcomePending || after["growing"].Outcome != run.OutcomeOK {
		t.Errorf("outcome = %s in the first build and %s in the second, expected pending and ok",
			before["growing"].Outcome, after["growing"].Outcome)
	}
}
