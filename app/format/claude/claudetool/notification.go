package claudetool

import (
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

const notificationTag = "<task-notification>"

// Notification reports to an agent that one of its background tasks has ended. It is delivered as a prompt.
type Notification struct {
	// TaskID is an agent's id, or the task id of a workflow or command.
	TaskID string
	// OtherTaskIDs lists further tasks that ended with the same Status.
	OtherTaskIDs []string
	// CallID is the id of the call that started or resumed the task.
	CallID  string
	Status  run.Status
	Summary string
	// AgentCount is the number of agents that a workflow ran, or 0 if it is not reported.
	AgentCount int
}

// ReadNotification parses the text of a prompt and reports whether it is a notification.
func ReadNotification(text jsonl.Value) (Notification, bool) {
	if !text.HasPrefix(notificationTag) {
		return Notification{}, false
	}
	return ParseNotification(text.Text())
}

// ParseNotification is [ReadNotification] for decoded text.
func ParseNotification(text string) (Notification, bool) {
	if !strings.HasPrefix(text, notificationTag) {
		return Notification{}, false
	}
	const footerSize = 512
	header, _, _ := strings.Cut(text, "<result>")
	footer := text[max(0, len(text)-footerSize):]
	agentCount, _ := strconv.ParseUint(ExtractBetween(footer, "<agent_count>", "<"), 10, 16) // 0 if absent.
	var otherTaskIDs []string
	_, afterFirstID, _ := strings.Cut(header, "</task-id>")
	for segment := range strings.SplitSeq(afterFirstID, "</task-id>") {
		if _, id, isFound := strings.Cut(segment, "<task-id>"); isFound {
			otherTaskIDs = append(otherTaskIDs, textfmt.SingleLine(id))
		}
	}
	return Notification{
		TaskID:       textfmt.SingleLine(ExtractTag(header, "task-id")),
		OtherTaskIDs: otherTaskIDs,
		CallID:       textfmt.SingleLine(ExtractTag(header, "tool-use-id")),
		Status:       ParseTaskStatus(ExtractTag(header, "status")),
		Summary:      textfmt.SingleLine(ExtractTag(header, "summary")),
		AgentCount:   int(agentCount),
	}, true
}

// ExtractNotificationText returns the summary and the result of a notification, without tags.
func ExtractNotificationText(text string) string {
	_, result, hasResult := strings.Cut(text, "<result>")
	if end := strings.LastIndex(result, "</result>"); end >= 0 {
		result = result[:end]
	}
	if summary := ExtractTag(text, "summary"); hasResult || summary != "" {
		return strings.TrimSpace(summary + "\n\n" + result)
	}
	return text
}

// ParseTaskStatus converts the CLI's status name for a task, a workflow or a workflow agent.
func ParseTaskStatus(name string) run.Status {
	switch name {
	case "completed", "done":
		return run.Complete
	case "failed", "error":
		return run.Failed
	case "killed", "stopped":
		return run.Interrupted
	}
	return run.Running
}
