package hooklog

import (
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// parsePayload converts the payload of the hook called hookName to a message.
func parsePayload(hookName, payload jsonl.Value) message {
	msg := message{
		hookName:  hookName,
		fields:    payload,
		sessionID: payload.GetFirst("session_id"),
		agentID:   payload.Get("agent_id"),
		role:      payload.Get("agent_type"),
	}
	switch string(hookName.Bytes()) {
	case "SessionStart":
		msg.kind = kindSessionStart
		msg.text = payload.Get("source")
	case "UserPromptSubmit":
		msg.kind = kindPrompt
		msg.text = payload.Get("prompt")
	case "PreToolUse":
		msg.kind = kindCall
		msg.readToolFields()
	case "PermissionRequest":
		msg.kind = kindPermission
		msg.readToolFields()
	case "PostToolUse":
		msg.kind = kindResult
		msg.readToolFields()
		msg.output = payload.Get("tool_response")
	case "PostToolUseFailure", "PermissionDenied":
		msg.kind = kindResult
		msg.readToolFields()
		msg.output = payload.GetFirst("error", "reason")
		msg.status = run.Failed
		if payload.Get("is_interrupt").IsTrue() {
			msg.status = run.Interrupted
		}
	case "SubagentStart":
		msg.kind = kindSpawn
		msg.label = payload.Get("agent_name")
		msg.parentID = payload.GetFirst("parent_agent_id", "parentAgentId", "parent_id")
	case "SubagentStop":
		msg.kind = kindComplete
		msg.text = payload.Get("last_assistant_message")
		msg.status = run.Complete
	case "Stop":
		msg.kind = kindAnswer
		msg.text = payload.Get("last_assistant_message")
		msg.status = run.Complete
		if hasBackgroundAgents(payload) {
			msg.status = run.Running
		}
	case "StopFailure":
		msg.kind = kindError
		msg.text = payload.GetFirst("last_assistant_message", "error")
		msg.status = run.Failed
	case "MessageDisplay":
		// An event's body is decoded from one record, so a message that arrives in several deltas is ignored.
		if payload.Get("final").IsTrue() && payload.Get("index").Int() == 0 {
			msg.kind = kindInterimAnswer
			msg.text = payload.Get("delta")
		}
	case "Notification":
		notificationType := payload.Get("notification_type")
		if notificationType.EqualsString("permission_prompt") || notificationType.EqualsString("elicitation_dialog") {
			msg.kind = kindWaitNotification
			msg.text = payload.Get("message")
		}
	case "Elicitation":
		msg.kind = kindPermission
		msg.text = payload.Get("message")
	case "ElicitationResult":
		msg.kind = kindWaitEnd
	case "PostModelRequest":
		msg.kind = kindRequest
		msg.text = payload.Get("error")
		msg.callID = payload.Get("request_id")
		msg.status = parseStatus(payload.Get("status"))
	case "PostCompact":
		msg.kind = kindCompaction
		msg.text = payload.Get("compact_summary")
	case "Interrupt":
		msg.kind = kindInterrupt
		msg.status = run.Interrupted
	case "SessionEnd":
		msg.kind = kindSessionEnd
		msg.text = payload.Get("reason")
		msg.status = run.Complete
	case "PreModelRequest", "PostToolBatch", "PreCompact", "InstructionsLoaded", "ConfigChange", "CwdChanged",
		"FileChanged":
		msg.kind = kindIgnored
	default:
		msg.kind = kindNotice
	}
	return msg
}

func (m *message) readToolFields() {
	m.tool = m.fields.GetFirst("tool_name", "toolName")
	m.callID = m.fields.Get("tool_use_id")
	m.input = m.fields.Get("tool_input")
}

// hasBackgroundAgents reports whether a sub-agent or workflow is running or queued after a turn.
// Shell commands and ambient tasks, which can last for the whole session, do not count.
func hasBackgroundAgents(payload jsonl.Value) bool {
	for _, task := range payload.Get("background_tasks").Items() {
		isAgentTask := task.Get("type").EqualsString("subagent") || task.Get("type").EqualsString("workflow")
		isActive := parseStatus(task.Get("status")) == run.Running
		if isAgentTask && isActive && !task.Get("ambient").IsTrue() {
			return true
		}
	}
	return false
}
