package codex

import (
	"cmp"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/codex/codextool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// readEvent reads an event that Codex emitted for its user interface.
func (t *thread) readEvent(event jsonl.Value) error {
	switch string(event.Get("type").Bytes()) {
	case "item_completed":
		return t.readItem(event.Get("item"), format.TimeFromMillis(event.Get("started_at_ms").Int()))
	case "token_count":
		return t.readTokenCount(event)
	case "task_started", "turn_started":
		t.startTurn(format.ReadLine(event.Get("turn_id")))
	case "task_complete", "turn_complete":
		t.completeTurn(event)
	case "turn_aborted":
		t.abortTurn(event)
	case "error":
		t.addError(event.Get("message"))
	case "thread_settings_applied":
		t.readSettings(event.Get("thread_settings"))
	case "thread_name_updated":
		t.Title = format.ReadLine(event.Get("thread_name"))
	case "thread_rolled_back":
		t.addNotice("Rolled back " + textfmt.Count(int(format.ReadCount(event.Get("num_turns"))), "turn"))
	case "thread_goal_updated":
		if goal := format.ReadLine(event.Get("goal").Get("objective")); goal != "" && goal != t.goal {
			t.goal = goal
			t.addNotice(textfmt.SingleLine("Goal: " + goal))
		}
	case "warning", "stream_error", "undo_completed":
		t.addNotice(cmp.Or(toolcall.FormatError(event.Get("message")), format.ReadLine(event.Get("type"))))
	case "exec_command_begin", "patch_apply_begin", "mcp_tool_call_begin":
		report, _ := codextool.ParseReport(event)
		t.startReportedCall(report)
	default:
		return t.readItem(event, 0)
	}
	return nil
}

// readItem reads a completed item. Paginated rollouts name its type in PascalCase, legacy events and streams in
// snake_case.
func (t *thread) readItem(item jsonl.Value, startTime run.Time) error {
	switch itemType := item.GetFirst("type", "item_type").Bytes(); string(itemType) {
	case "UserMessage", "user_message":
		t.readPrompt(item)
	case "AgentMessage", "agent_message", "assistant_message":
		t.readAnswer(item, sourceEvent)
	case "Reasoning", "reasoning", "agent_reasoning", "agent_reasoning_raw_content":
		t.addTextEvent(run.KindThinking, sourceEvent, item)
	case "Plan":
		t.readPlan(item)
	case "FunctionCallOutput":
		t.readDeliveredOutput(item, sourceEvent)
	case "ContextCompaction", "context_compacted":
		t.addCompaction("", false)
	case "SubAgentActivity", "sub_agent_activity":
		t.readSubAgentActivity(item)
	case "EnteredReviewMode", "entered_review_mode":
		t.addNotice(textfmt.SingleLine("Review of " + cmp.Or(format.ReadLine(item.Get("user_facing_hint")), "the code")))
	case "ExitedReviewMode", "exited_review_mode":
		// A review runs as a nested turn, so the end record of the outer turn is still to come.
		t.turn.previousID = ""
		t.addNotice("Review finished")
	case "HookPrompt":
		t.addNotice("A hook added a prompt")
	default:
		if report, ok := codextool.ParseReport(item); ok {
			t.readReport(report, sourceEvent, startTime)
		} else if !isTransientEvent(string(itemType)) {
			return newUnknownTypeError(item)
		}
	}
	return nil
}

// isTransientEvent reports whether events of itemType only repeat other records or update the user interface.
func isTransientEvent(itemType string) bool {
	switch itemType {
	case "item_started", "item_updated", "raw_response_item", "raw_response_completed",
		"agent_reasoning_section_break", "turn_diff", "plan_update", "background_event", "session_configured",
		"shutdown_complete", "deprecation_notice", "model_reroute", "model_verification", "terminal_interaction",
		"undo_started", "hook_started", "hook_completed", "patch_apply_updated", "thread_queue_changed",
		"turn_moderation_metadata", "safety_buffering":
		return true
	}
	for _, suffix := range [...]string{"_delta", "_begin", "_request"} {
		if strings.HasSuffix(itemType, suffix) {
			return true
		}
	}
	for _, prefix := range [...]string{"request_", "guardian_", "mcp_startup_", "realtime_", "environment_"} {
		if strings.HasPrefix(itemType, prefix) {
			return true
		}
	}
	return false
}
