//go:build !race

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

// writeOversizedLog writes a hook log of three calls. The second is 270 MB: an array of repeats of item.
func writeOversizedLog(t *testing.T, path, sessionID, item string) {
	t.Helper()
	const recordStart = `{"session_id":%q,"hook_event_name":"PreToolUse","tool_name":"Bash",` +
		`"tool_use_id":%q,"tool_input":{"data":[`
	const recordEnd = "0]}}\n"
	parts := []string{fmt.Sprintf(recordStart+recordEnd+recordStart, sessionID, "first", sessionID, "oversized")}
	megabyte := strings.Repeat(item, (1<<20)/len(item))
	for range 270 {
		parts = append(parts, megabyte)
	}
	parts = append(parts, fmt.Sprintf(recordEnd+recordStart+recordEnd, sessionID, "last"))

	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range parts {
		if _, err := file.WriteString(part); err != nil {
			t.Fatal(err)
		}
	}
	if err := file.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestInspect_SkipsOversizedRecordsWithinAddressSpaceLimit(t *testing.T) {
	env := newTestEnv(t)
	// A test binary that is linked with libc reserves address space for each thread.
	program := filepath.Join(t.TempDir(), "awv")
	build := exec.Command("go", "build", "-o", program, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	formatStringItem := func(size int) string { return `"` + strings.Repeat("x", size-3) + `",` }
	writeOversizedLog(t, env.resolvePath("sparse.jsonl"), "sparse", formatStringItem(1<<20))
	writeOversizedLog(t, env.resolvePath("dense.jsonl"), "dense", formatStringItem(64))

	const script = `ulimit -v 2000000 && exec "$0" inspect --json sparse.jsonl dense.jsonl`
	command := exec.Command("sh", "-c", script, program)
	command.Dir = env.homeDirectory
	command.Env = env.variables
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("awv inspect: %v\n%.500s", err, output)
	}
	var report struct {
		Runs []struct {
			ID     string
			Agents []struct {
				ToolCalls int `json:"tool_calls"`
			}
		}
	}
	if err := json.Unmarshal(output, &report); err != nil {
		t.Fatalf("%v in:\n%.500s", err, output)
	}
	for _, run := range report.Runs {
		if callCount := run.Agents[0].ToolCalls; callCount != 2 {
			t.Errorf("run %s has %d tool calls, expected 2", run.ID, callCount)
		}
	}
	messageCount := strings.Count(string(output), jsonl.ErrTooLong.Error())
	if len(report.Runs) != 2 || messageCount != 2 {
		t.Errorf("got %d runs and %d limit messages, expected 2 of each:\n%s", len(report.Runs), messageCount, output)
	}
}
