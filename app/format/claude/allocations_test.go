package claude_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// generateSession returns a log with turnCount turns. Each has a prompt, a call, its result and an answer.
func generateSession(sessionID string, turnCount int, text string) source.File {
	const usage = `"model":"m","usage":{"input_tokens":1,"output_tokens":1}`
	templates := []string{
		`"user","message":{"content":"%[2]s"}`,
		`"assistant","message":{"id":"a%[1]s",` + usage +
			`,"content":[{"type":"tool_use","id":"%[1]s","name":"Bash","input":{"command":"%[2]s"}}]}`,
		`"user","message":{"content":[{"type":"tool_result","tool_use_id":"%[1]s","content":"%[2]s"}]}`,
		`"assistant","message":{"id":"b%[1]s",` + usage + `,"content":[{"type":"text","text":"%[2]s"}]}`,
	}
	var log strings.Builder
	for turnIndex := range turnCount {
		turnID := fmt.Sprint(sessionID, "-", turnIndex)
		for lineIndex, template := range templates {
			fmt.Fprintf(&log, `{"sessionId":%q,"uuid":"%s-%d","timestamp":"2026-01-01T10:00:00Z","type":%s}`+"\n",
				sessionID, turnID, lineIndex, fmt.Sprintf(template, turnID, text))
		}
	}
	return source.FromBytes(sessionID+".jsonl", []byte(log.String()))
}

func measureAllocations(operation func()) (objectCount, byteCount uint64) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	operation()
	runtime.ReadMemStats(&after)
	return after.Mallocs - before.Mallocs, after.TotalAlloc - before.TotalAlloc
}

func TestLoad_DoesNotDecodeBodies(t *testing.T) {
	const turnCount = 200
	const recordCount = 4 * turnCount
	file := generateSession("s", turnCount, strings.Repeat(`A line of text.\n`, 1000))
	// The first load in a process also initializes shared tables, which must not be counted.
	fixture.Load(t, generateSession("s", 1, "Text"))
	objectCount, byteCount := measureAllocations(func() { fixture.Load(t, file) })
	const maxObjectCount = 5 * recordCount
	maxByteCount := uint64(file.Size) / 6
	if objectCount > maxObjectCount || byteCount > maxByteCount {
		t.Errorf("allocated %d objects and %d bytes, expected at most %d and %d",
			objectCount, byteCount, maxObjectCount, maxByteCount)
	}
}

func TestLink_AllocatesLinearlyInSessionCount(t *testing.T) {
	measureLinkBytes := func(sessionCount int) uint64 {
		var files []source.File
		for i := range sessionCount {
			files = append(files, generateSession(fmt.Sprint("s", i), 2, "Text"))
		}
		logs := fixture.Load(t, files...)
		_, byteCount := measureAllocations(func() {
			if runs := logs.ListedRuns(); len(runs) != sessionCount {
				t.Fatalf("got %d runs, expected %d", len(runs), sessionCount)
			}
		})
		return byteCount
	}
	smallByteCount := measureLinkBytes(100)
	largeByteCount := measureLinkBytes(1000)
	if largeByteCount > 13*smallByteCount {
		t.Errorf("allocated %d bytes for 1,000 sessions, expected at most 13 times the %d bytes for 100",
			largeByteCount, smallByteCount)
	}
}
