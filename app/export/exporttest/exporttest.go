// Package exporttest builds runs that have a given text in every field, for testing exports.
package exporttest

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/agentic-workflow-viewer/awv/app/format/awvfile"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// FillFields recursively sets every field of value to a non-zero value, so that the tests cover new fields of the model
// automatically. Each slice gets one item.
func FillFields[T any](value *T, textForField func(field string) string) {
	fillValue(reflect.ValueOf(value).Elem(), "", textForField)
}

func fillValue(value reflect.Value, field string, textForField func(string) string) {
	switch value.Kind() {
	case reflect.Struct:
		for i := range value.NumField() {
			fillValue(value.Field(i), value.Type().Name()+"."+value.Type().Field(i).Name, textForField)
		}
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fillValue(value.Index(0), field, textForField)
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fillValue(value.Elem(), field, textForField)
	case reflect.String:
		switch value.Type() {
		case reflect.TypeFor[run.Status]():
			value.SetString(string(run.Failed))
		case reflect.TypeFor[run.PlanStatus]():
			value.SetString(string(run.PlanInProgress))
		case reflect.TypeFor[run.EditOp]():
			value.SetString(string(run.EditWrite))
		default:
			value.SetString(textForField(field))
		}
	case reflect.Bool:
		value.SetBool(true)
	case reflect.Float64:
		value.SetFloat(1.25)
	case reflect.Uint8, reflect.Uint32:
		value.SetUint(2)
	default:
		// Each field gets a different number, so that tests detect swapped fields.
		sum := 0
		for _, c := range []byte(field) {
			sum += int(c)
		}
		value.SetInt(int64(5000 - sum))
	}
}

// NewFile returns an .awv file with a parent and a failed child in a workflow, and events of every kind. textForField
// supplies every string; one-line fields are truncated as a reader would truncate them.
func NewFile(t testing.TB, textForField func(field string) string) []byte {
	t.Helper()
	const start = run.Time(1_800_000_000_000)
	singleLineText := func(field string) string { return textfmt.SingleLine(textForField(field)) }
	threads := []*run.Thread{new(run.Thread), new(run.Thread)}
	for i, thread := range threads {
		FillFields(thread, singleLineText)
		thread.ID = fmt.Sprint(i, " ", thread.ID)
		thread.Untimed = false
		thread.Internal = false
		thread.Events = nil
		thread.ParentID = ""
		thread.SessionID = ""
		thread.Workflows[0].ID = thread.WorkflowID
		thread.Omissions = run.Omissions{}
		thread.Statuses[0].Time = start + 20_000
		thread.Requests[0].Time = start + 500
		for kind := range run.KindNotice + 2 {
			var event run.Event
			FillFields(&event, singleLineText)
			event.Kind = kind
			event.Time = start + 1000*run.Time(kind)
			event.End = event.Time + 300
			if kind > run.KindNotice {
				event.Kind = run.KindCall
				event.Action = run.ActionEdit
				event.Outcome = run.OutcomeOK
			} else if kind != run.KindCall {
				event.Action = run.ActionOther
				event.Outcome = run.OutcomePending
			}
			thread.Events = append(thread.Events, event)
		}
	}
	threads[1].ParentID = threads[0].ID
	threads[0].InitialViewState = ""
	r := run.Reduce(t.Context(), threads, func(run.Request) (float64, bool) { return 0, false })[0]
	var file bytes.Buffer
	err := awvfile.Write(&file, r, func(visit func(run.EventID, run.Body) error) error {
		for _, id := range r.EventsByTime() {
			var body run.Body
			FillFields(&body, textForField)
			body.Encrypted = false
			body.Images[0].Base64 = "AAAA"
			hunk := &body.Edits[0].Hunks[0]
			hunk.Lines = strings.Split("+"+strings.ReplaceAll(hunk.Lines[0], "\n", "\n+"), "\n")
			if err := visit(id, body); err != nil {
				return err
			}
		}
		return nil
	}, func() error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// ExtractText returns the text of an export in any format, with embedded and compressed data decoded.
func ExtractText(t testing.TB, file []byte) string {
	t.Helper()
	compressed := file
	pageText := ""
	if parts := regexp.MustCompile(`class="awv-run">([^<]*)<`).FindAllSubmatch(file, -1); parts != nil {
		compressed = nil
		pageText = string(file)
		for _, part := range parts {
			decoded, err := base64.StdEncoding.DecodeString(string(part[1]))
			if err != nil {
				t.Fatal(err)
			}
			compressed = append(compressed, decoded...)
		}
	}
	decompressor, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return string(file)
	}
	text, err := io.ReadAll(decompressor)
	if err != nil {
		t.Fatal(err)
	}
	return pageText + string(text)
}
