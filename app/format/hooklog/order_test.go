package hooklog_test

import (
	"bytes"
	"fmt"
	"iter"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
	"github.com/agentic-workflow-viewer/awv/app/format/hooklog"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

const choicesPerRecord = 8

// generateRecord returns a valid record. Each byte of choices selects one of few values, so that records collide often.
func generateRecord(choices []byte) []byte {
	choose := func(index int, values ...string) string { return values[int(choices[index])%len(values)] }
	recordType := choose(0,
		"PreToolUse", "PreToolUse", "PostToolUse", "PostToolUse", "PostToolUseFailure", "SubagentStart", "SubagentStop",
		"Stop", "UserPromptSubmit", "PermissionRequest", "PostModelRequest", "SessionStart", "SessionEnd",
		"tool_call", "tool_output", "subagent_spawn", "subagent_complete", "user_input", "agent_error")
	sessionID := choose(1, "s", "s", "t", "")
	agentID := choose(2, "", "", "a", "b", "c", "t")
	otherAgentID := choose(3, "", "a", "b", "c", "s")
	timestamp := choose(4, "", "2026-06-09T09:00:01Z", "2026-06-09T09:00:02Z", "2026-06-09T09:00:09Z")
	tool := choose(5, "Agent", "Agent", "Bash", "Workflow", "TaskStop", "AskUserQuestion", "")
	callID := choose(6, "", "1", "2", "3")
	status := choose(7, "", "", "failed", "waiting")
	fields := fmt.Sprintf(`"session_id":%q,"tool_name":%q,"tool_use_id":%q,"tool_input":{"prompt":"p"},"prompt":"p",`+
		`"status":%q,"tool_response":{"agentId":%q,"runId":"w","taskId":"k","task_id":"k"},"duration_ms":3000`,
		sessionID, tool, callID, status, otherAgentID)
	if isEvent := recordType[0] >= 'a'; isEvent {
		return fmt.Appendf(nil, `{"event_type":%q,"agent_id":%q,"parent_id":%q,"timestamp":%q,"data":{%s}}`+"\n",
			recordType, agentID, otherAgentID, timestamp, fields)
	}
	return fmt.Appendf(nil, `{"hook_event_name":%q,"agent_id":%q,"timestamp":%q,%s}`+"\n",
		recordType, agentID, timestamp, fields)
}

// splitChoices yields the choices of each complete record.
func splitChoices(choices []byte) iter.Seq[[]byte] {
	return slices.Chunk(choices[:len(choices)-len(choices)%choicesPerRecord], choicesPerRecord)
}

func addRandomSeeds(f *testing.F) {
	for seed := range byte(100) {
		choices := make([]byte, 40*choicesPerRecord)
		_, _ = rand.NewChaCha8([32]byte{seed}).Read(choices)
		f.Add(choices)
	}
}

// Records in any order, split over two files, must produce valid runs.
// Building after every record must produce the same runs as building once.
func FuzzAnyOrder(f *testing.F) {
	addRandomSeeds(f)
	f.Fuzz(func(t *testing.T, choices []byte) {
		liveLoader := builtin.NewLoader()
		logs := [2]*loader.Source{liveLoader.AddGrowingSource("a"), liveLoader.AddGrowingSource("b")}
		var contents [2]bytes.Buffer
		for recordChoices := range splitChoices(choices) {
			logIndex := recordChoices[7] / 200
			line := generateRecord(recordChoices)
			contents[logIndex].Write(line)
			_, _ = logs[logIndex].Write(line)
			liveLoader.ListedRuns()
		}
		files := []source.File{source.FromBytes("a", contents[0].Bytes()), source.FromBytes("b", contents[1].Bytes())}
		for i := range files {
			files[i].InDirectory = true
		}
		expected := formattest.Outline(t, fixture.Load(t, files...))
		if diff := cmp.Diff(expected, formattest.Outline(t, liveLoader)); diff != "" {
			t.Errorf("outline (-built once +built incrementally):\n%s\n%s\n%s", diff, &contents[0], &contents[1])
		}
	})
}

// The threads that Link has returned must not change when the log grows and is linked again.
func FuzzLink_PreservesReturnedThreads(f *testing.F) {
	addRandomSeeds(f)
	f.Fuzz(func(t *testing.T, choices []byte) {
		linker := hooklog.Format.NewLinker()
		var reader format.Reader
		var returnedThreads []*run.Thread
		var expectedThreads []run.Thread
		var ref run.Ref
		for recordChoices := range splitChoices(choices) {
			record := jsonl.Parse(generateRecord(recordChoices))
			if reader == nil {
				reader = hooklog.Format.Open("log", record)
			}
			ref.Line++
			if err := reader.Read(format.Record{Value: record, Ref: ref}); err != nil {
				t.Fatal(err)
			}
			for _, thread := range linker.Link(t.Context(), format.Sources{Readers: []format.Reader{reader}}) {
				returnedThreads = append(returnedThreads, thread)
				expectedThreads = append(expectedThreads, cloneThread(thread))
			}
		}
		for i, actual := range returnedThreads {
			if expected := &expectedThreads[i]; !reflect.DeepEqual(expected, actual) {
				t.Fatalf("thread changed after Link returned it:\nexpected %+v\nactual   %+v", expected, actual)
			}
		}
	})
}

func cloneThread(thread *run.Thread) run.Thread {
	clone := *thread
	clone.Events = slices.Clone(thread.Events)
	clone.Requests = slices.Clone(thread.Requests)
	clone.Statuses = slices.Clone(thread.Statuses)
	clone.Workflows = slices.Clone(thread.Workflows)
	return clone
}
