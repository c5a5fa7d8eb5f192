package loader_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// buildTranscript returns a Claude Code transcript of alternating prompts and answers at the given offsets.
func buildTranscript(offsetsInSeconds ...int) string {
	start := time.Date(2027, 1, 2, 13, 0, 0, 0, time.UTC)
	var transcript strings.Builder
	for i, offset := range offsetsInSeconds {
		message := `"type":"user","message":{"role":"user","content":"Go on."}`
		if i%2 == 1 {
			message = fmt.Sprintf(`"type":"assistant","message":{"id":"msg_%d","role":"assistant",`+
				`"content":[{"type":"text","text":"Done."}],"stop_reason":"end_turn"}`, i)
		}
		timestamp := start.Add(time.Duration(offset) * time.Second).Format(time.RFC3339)
		fmt.Fprintf(&transcript, `{%s,"uuid":"u%d","parentUuid":null,"sessionId":"s","timestamp":%q}`+"\n",
			message, i, timestamp)
	}
	return transcript.String()
}

func TestLoader_IgnoresTimestampsAheadOfLaterRecords(t *testing.T) {
	const hour, month, decade = 3600, 30 * 86_400, 3650 * 86_400
	tests := []struct {
		name            string
		offsets         []int
		expectedSeconds int
		expectedLines   []int
	}{
		{"one record", []int{0, 1, month, 3, 4, 5}, 5, []int{3}},
		{"the end of a turn", []int{0, month, 2, 3}, 3, []int{2}},
		{"the first record", []int{month, 1, 2, 3}, 2, []int{1}},
		{"consecutive records", []int{0, 1, hour, hour + 1, 4, 5}, 5, []int{3}},
		{"two outliers", []int{0, month, 2, 2 * month, 4, 5}, 5, []int{2, 4}},
		{"two outliers with one offset", []int{0, month + 1, 2, month + 3, 4, 5}, 5, []int{2, 4}},
		{"the first record and another", []int{month, 1, 2, month + 3, 4, 5}, 4, []int{1, 4}},
		{"the last record", []int{0, 1, 2, decade}, 2, []int{4}},
		{"the last record and another", []int{0, decade + 1, 2, 3, 4, decade + 5}, 4, []int{2, 6}},
		{"a pause", []int{0, 1, month, month + 1}, month + 1, nil},
		{"slight disorder", []int{0, 100, 20, 101}, 101, nil},
		{"a resume that writes old records", []int{0, 1, month, 1, month + 1, month + 2}, month + 2, nil},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			loaded := fixture.Load(t, source.FromBytes("log", []byte(buildTranscript(test.offsets...))))
			if actual := loaded.ListedRuns()[0].Duration(); actual != time.Duration(test.expectedSeconds)*time.Second {
				t.Errorf("duration = %v, expected %d s", actual, test.expectedSeconds)
			}
			var lines []int
			for _, problem := range loaded.Problems() {
				lines = append(lines, problem.Line)
			}
			if !slices.Equal(lines, test.expectedLines) {
				t.Errorf("problems = %v, expected them on lines %v", loaded.Problems(), test.expectedLines)
			}
		})
	}
}

func TestLoader_ReportsUnknownRecordsOnlyIfTheyMayHoldContent(t *testing.T) {
	for record, isBookkeeping := range map[string]bool{
		`{"type":"new-owner","accountUuid":"1673448e","sessionId":"s"}`:                                    true,
		`{"type":"new-title","title":"Fix the four failing tests","cwd":"/my shop/a b/c d"}`:               true,
		`{"type":"new-tools","payload":{"tools":[{"name":"t","description":"Reads a file from a disk"}]}}`: true,
		`{"type":"new-state","message":null,"calls":[],"context":{"mode":"plan"}}`:                         true,
		`{"type":"new-message","message":{"content":"Hi"}}`:                                                false,
		`{"type":"new-call","payload":{"items":[{"toolUseId":"toolu_1"}]}}`:                                false,
		`{"type":"new-usage","payload":{"input_tokens":12}}`:                                               false,
		`{"type":"new-note","transcript":"Please water the garden today"}`:                                 false,
	} {
		line := record + "\n"
		loaded := fixture.Load(t, source.FromBytes("log", []byte(line+buildTranscript(0, 1)+line)))
		expectedCount := 0
		expectedProblemCount := 1
		if isBookkeeping {
			expectedCount = 2
			expectedProblemCount = 0
		}
		if loaded.BookkeepingCount() != expectedCount || len(loaded.Problems()) != expectedProblemCount {
			t.Errorf("%s: bookkeeping count = %d, problems = %v; expected %d and %d problems",
				record, loaded.BookkeepingCount(), loaded.Problems(), expectedCount, expectedProblemCount)
		}
	}
}
