package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
)

// The keys are literals because scripts rely on them. Decoding into the report's types would not detect a renamed key.
func TestInspect_JSONHasDocumentedKeys(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	fixturePath := fixture.ListCases(t, "claude-code/2.1.358/simple/projects/*/*.jsonl")[0]
	env.writeFile("log.jsonl", string(fixture.Read(t, fixturePath))+`{"torn`)
	output := json.RawMessage(env.mustRun("inspect", "log.jsonl", "--json"))
	for keyPath, expectedKeys := range map[string]string{
		"problems":           "file line message",
		"runs":               "id format title cwd status started ended cost_usd phases agents files_changed findings",
		"runs agents":        "id parent label phase model status tool_calls tool_errors tokens cost_usd",
		"runs agents tokens": "input cache_read cache_write output",
		"runs files_changed": "path agents",
		"runs findings":      "kind message count agents",
	} {
		fields := decodeFirstObject(t, output)
		for key := range strings.FieldsSeq(keyPath) {
			fields = decodeFirstObject(t, fields[key])
		}
		for key := range strings.FieldsSeq(expectedKeys) {
			if fields[key] == nil {
				t.Errorf("keys of %s = %q, expected them to include %s", keyPath, slices.Sorted(maps.Keys(fields)), key)
			}
		}
	}
}

// decodeFirstObject decodes data, which is an object or an array of objects.
func decodeFirstObject(t *testing.T, data json.RawMessage) (fields map[string]json.RawMessage) {
	t.Helper()
	if err := json.NewDecoder(strings.NewReader(strings.TrimPrefix(string(data), "["))).Decode(&fields); err != nil {
		t.Fatalf("%s: %v", data, err)
	}
	return fields
}

func TestInspect_ExitStatuses(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	env.writeFile("notes.txt", "notes")
	env.assertFails(exitFailed, "no sessions under", "inspect")
	env.assertFails(exitUsage, "--jsn", "inspect", "notes.txt", "--jsn")
	env.assertFails(exitUsage, "unknown command", "inspekt")
	env.assertFails(exitFailed, "missing.jsonl", "inspect", "missing.jsonl")
	env.assertFails(exitFailed, "notes.txt: not a log", "inspect", "notes.txt")
	env.assertFails(exitFailed, `"runs": []`, "inspect", "notes.txt", "--json")
}

func TestInspect_LimitsIndentationOfDeepTree(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	var log strings.Builder
	for i := range 500 {
		fmt.Fprintf(&log, `{"event_type":"subagent_spawn","agent_id":"a%d","parent_id":"a%d"}`+"\n", i+1, i)
	}
	env.writeFile("log.jsonl", log.String())
	tree := env.mustRun("inspect", "log.jsonl")
	assertContains(t, tree, "(level 100) … A500")
	assertNotContains(t, tree, strings.Repeat(" ", 100))
}

func TestInspect_ReportsInaccessibleFile(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" || os.Geteuid() == 0 {
		t.Skip("file permissions do not apply to this user")
	}
	env := newTestEnv(t)
	directory := filepath.Dir(env.writeFile("logs/log.jsonl", ""))
	failOnError(t, os.Chmod(directory, 0o400))
	defer func() { _ = os.Chmod(directory, 0o700) }()
	env.assertFails(exitFailed, "log.jsonl: permission denied", "inspect", "logs")
}
