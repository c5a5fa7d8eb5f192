package codex_test

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// These IDs are version 7 UUIDs, oldest first.
const (
	rootID    = "01000000-0001-7000-8000-000000000000"
	oldTurnID = "01000000-0002-7000-8000-000000000000"
	childID   = "01000000-0003-7000-8000-000000000000"
	newTurnID = "01000000-0004-7000-8000-000000000000"
)

// newRolloutFile wraps records, each written as "type payload", in envelopes. Their timestamps start at second and
// increase by one second, except that a record with the prefix "+" repeats the previous timestamp.
func newRolloutFile(name string, second int, records ...string) source.File {
	var text strings.Builder
	second--
	for _, record := range records {
		record, sharesTimestamp := strings.CutPrefix(record, "+")
		if !sharesTimestamp {
			second++
		}
		recordType, payload, _ := strings.Cut(record, " ")
		timestamp := time.Date(2027, 1, 2, 0, 0, second, 0, time.UTC).Format(time.RFC3339)
		fmt.Fprintf(&text, `{"timestamp":%q,"type":%q,"payload":%s}`+"\n", timestamp, recordType, payload)
	}
	return source.FromBytes(name, []byte(text.String()))
}

func newLinesFile(name string, records ...string) source.File {
	return source.FromBytes(name, []byte(strings.Join(records, "\n")+"\n"))
}

func quoteJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func formatObject(fields ...string) string { return "{" + strings.Join(fields, ",") + "}" }

func newHeader(id string, fields ...string) string {
	return "session_meta " + formatObject(append(fields, `"id":`+quoteJSON(id))...)
}

func newEvent(recordType string, fields ...string) string {
	return "event_msg " + formatObject(append(fields, `"type":`+quoteJSON(recordType))...)
}

func newResponseItem(recordType string, fields ...string) string {
	return "response_item " + formatObject(append(fields, `"type":`+quoteJSON(recordType))...)
}

func newCompletedItem(recordType string, fields ...string) string {
	return newEvent("item_completed", `"item":`+formatObject(append(fields, `"type":`+quoteJSON(recordType))...))
}

func newTurnStart(turnID string) string {
	return newEvent("task_started", `"turn_id":`+quoteJSON(turnID))
}

func newPrompt(text string) string { return newEvent("user_message", `"message":`+quoteJSON(text)) }
func newAnswer(text string) string { return newEvent("agent_message", `"message":`+quoteJSON(text)) }

var turnComplete = newEvent("task_complete", `"last_agent_message":"Done."`)

func newCall(id, tool, arguments string) string {
	return newResponseItem(
		"function_call", `"call_id":`+quoteJSON(id), `"name":`+quoteJSON(tool), `"arguments":`+quoteJSON(arguments),
	)
}

func newOutput(id string, texts ...string) string {
	for i, text := range texts {
		texts[i] = formatObject(`"type":"input_text"`, `"text":`+quoteJSON(text))
	}
	return newResponseItem("function_call_output", `"call_id":`+quoteJSON(id), `"output":[`+strings.Join(texts, ",")+"]")
}

func newScriptCall(id, text string) string {
	return newResponseItem("custom_tool_call", `"call_id":`+quoteJSON(id), `"name":"exec"`, `"input":`+quoteJSON(text))
}

const (
	scriptCompleted = "Script completed\nWall time 0.1 seconds\nOutput:\n"
	scriptFailed    = "Script failed\nWall time 0.1 seconds\nOutput:\n"
)

func newCommandReport(id, text string, exitCode int, output string) string {
	return newCompletedItem(
		"CommandExecution", `"id":`+quoteJSON(id), `"command":["bash","-lc",`+quoteJSON(text)+"]",
		`"exit_code":`+strconv.Itoa(exitCode), `"aggregated_output":`+quoteJSON(output),
	)
}

func formatResult(exitCode int, text string) string {
	return fmt.Sprintf(`{"chunk_id":"a","exit_code":%d,"output":%s}`, exitCode, quoteJSON(text))
}

func newTokenCount(lastTokens, totalTokens int) string {
	return newEvent(
		"token_count",
		fmt.Sprintf(
			`"info":{"last_token_usage":{"input_tokens":%d},"total_token_usage":{"input_tokens":%d}}`, lastTokens, totalTokens,
		),
	)
}

func newUsageRecord(inputTokens int) string {
	return fmt.Sprintf(`token_usage_record {"model":"gpt-5.5","usage":{"input_tokens":%d}}`, inputTokens)
}
