package format

import (
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// FuzzReadTimestamp compares the fast path with package time on every input that time.Parse accepts.
func FuzzReadTimestamp(f *testing.F) {
	for _, seed := range []string{
		"2027-01-02T13:11:03.114Z",
		"2028-02-29T23:59:59.999Z",
		"2026-06-09T09:14:09.968998+02:00",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		actual := ReadTimestamp(jsonl.Parse([]byte(`"` + text + `"`)))
		if expected, err := time.Parse(time.RFC3339, text); err == nil && actual != TimeFromMillis(expected.UnixMilli()) {
			t.Errorf("ReadTimestamp(%q) = %s, expected %s", text, actual.UTC(), expected)
		}
	})
}

func TestReadTimestamp_UnixTime(t *testing.T) {
	for text, expected := range map[string]run.Time{
		"1798895474517": 1798895474517,
		"1798895474.5":  1798895474500,
		"12":            0,
		"-1e12":         0,
		"1e300":         0,
	} {
		if actual := ReadTimestamp(jsonl.Parse([]byte(text))); actual != expected {
			t.Errorf("ReadTimestamp(%s) = %d, expected %d", text, actual, expected)
		}
	}
}
