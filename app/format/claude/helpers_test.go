package claude_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// record is a transcript record without its session and uuid.
type record struct {
	second int
	fields string
}

// withFields returns the record with additional JSON fields.
func (r record) withFields(fields string) record { return record{r.second, r.fields + "," + fields} }

func quoteJSON(text string) string {
	encoded, err := json.Marshal(text)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

func newTextBlock(text string) string { return `{"type":"text","text":` + quoteJSON(text) + `}` }

func newUserText(second int, text string) record {
	return record{second, `"type":"user","message":{"content":` + quoteJSON(text) + `}`}
}

func newUserBlocks(second int, blocks ...string) record {
	return record{second, `"type":"user","message":{"content":[` + strings.Join(blocks, ",") + `]}`}
}

func newResultBlock(callID string, isError bool) string {
	return fmt.Sprintf(`{"type":"tool_result","tool_use_id":%q,"content":"output","is_error":%v}`, callID, isError)
}

func newToolResult(second int, callID string) record {
	return newUserBlocks(second, newResultBlock(callID, false))
}

func newAssistantRecord(second int, stopReason, block, usage string) record {
	const template = `"type":"assistant","message":{"id":"m%d","model":"main","stop_reason":%q,"content":[%s],"usage":%s}`
	return record{second, fmt.Sprintf(template, second, stopReason, block, usage)}
}

const smallUsage = `{"input_tokens":10,"output_tokens":5}`

func newAnswer(second int, text string) record {
	return newAssistantRecord(second, "end_turn", newTextBlock(text), smallUsage)
}

func newToolCall(second int, callID, tool, input string) record {
	block := fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":%s}`, callID, tool, input)
	return newAssistantRecord(second, "tool_use", block, smallUsage)
}

func newShellCall(second int, callID string) record {
	return newToolCall(second, callID, "Bash", `{"command":"ls"}`)
}

func newSystemRecord(second int, subtype, content string) record {
	return record{second, fmt.Sprintf(`"type":"system","subtype":%q,"content":%s`, subtype, quoteJSON(content))}
}

func formatNotification(taskID, status string) string {
	return fmt.Sprintf("<task-notification>\n<task-id>%s</task-id>\n<status>%s</status>\n"+
		"<summary>%[1]s %[2]s</summary>\n</task-notification>", taskID, status)
}

func assignToAgent(agentID string, records ...record) []record {
	for i := range records {
		records[i] = records[i].withFields(`"isSidechain":true,"agentId":` + quoteJSON(agentID))
	}
	return records
}

// logFiles maps a path to its records. The path's first element is the session id.
type logFiles map[string][]record

// encode returns the file's lines. Each line gets a unique uuid, even if its record is a duplicate.
func (l logFiles) encode(name string) []string {
	sessionID, _, _ := strings.Cut(name, "/")
	var lines []string
	parentUUID := "null"
	for i, r := range l[name] {
		uuid := quoteJSON(fmt.Sprint(name, "-", i))
		const template = `{"sessionId":%q,"uuid":%s,"parentUuid":%s,"timestamp":"2026-01-01T10:00:%02dZ",%s}` + "\n"
		lines = append(lines, fmt.Sprintf(template, sessionID, uuid, parentUUID, r.second, r.fields))
		parentUUID = uuid
	}
	return lines
}

// load reads the files, and checks that they have no problems.
func (l logFiles) load(t *testing.T) *loader.Loader {
	t.Helper()
	var files []source.File
	for _, name := range slices.Sorted(maps.Keys(l)) {
		lines := l.encode(name)
		files = append(files, source.FromBytes(name+".jsonl", []byte(strings.Join(lines, ""))))
	}
	loaded := fixture.Load(t, files...)
	formattest.Outline(t, loaded)
	if problems := loaded.Problems(); len(problems) > 0 {
		t.Errorf("unexpected problems: %v", problems)
	}
	return loaded
}

// describeAgents returns the status and events of each agent, by "run id/agent id".
func describeAgents(loaded *loader.Loader) map[string]string {
	descriptions := map[string]string{}
	for _, r := range loaded.ListedRuns() {
		for _, agent := range r.Agents {
			parts := []string{string(agent.Status())}
			for i := range agent.Events {
				switch event := &agent.Events[i]; {
				case event.Kind == run.KindCall:
					parts = append(parts, "call "+event.Outcome.String())
				case event.Peer != "":
					parts = append(parts, fmt.Sprintf("%s(%s) %s", event.Kind, event.Peer, event.Title))
				default:
					parts = append(parts, event.Kind.String()+" "+event.Title)
				}
			}
			descriptions[r.ID+"/"+agent.ID] = strings.Join(parts, " | ")
		}
	}
	return descriptions
}

func assertAgents(t *testing.T, files logFiles, expected map[string]string) {
	t.Helper()
	if diff := cmp.Diff(expected, describeAgents(files.load(t))); diff != "" {
		t.Errorf("agents differ (-expected +actual):\n%s", diff)
	}
}

// sessionTest is a session's records and the expected description of its main agent.
type sessionTest struct {
	records  []record
	expected string
}

func runSessionTests(t *testing.T, tests map[string]sessionTest) {
	t.Helper()
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			assertAgents(t, logFiles{"s": test.records}, map[string]string{"s/s": test.expected})
		})
	}
}
