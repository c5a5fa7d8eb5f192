package claude

import (
	"cmp"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/format/claude/claudetool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

const defaultNotificationTitle = "A background task ended"

// task is work that a call started: a new sub-agent, a resumed sub-agent or a workflow.
type task struct {
	kind      taskKind
	callID    string
	startTime run.Time
	// id is the agent's id or the workflow's task id. It is "" until the call's result provides it.
	id string
	// isBackground is set when the call returned before the work ended.
	isBackground bool

	// label and name are a spawned agent's description and alias, or a workflow's description and name.
	label, name string
	role        string
	promptKey   hashKey

	workflowID, scriptSource, scriptPath string
	// agentCount is the number of agents that a workflow ran, from its notification.
	agentCount int
}

type taskKind uint8

const (
	taskSpawn taskKind = iota
	taskResume
	taskWorkflow
)

// taskResult is the final status of a task, which taskID, callID or both identify.
type taskResult struct {
	taskID, callID string
	run.StatusChange
}

// appendTaskResult appends change for the task with taskID or callID, unless its status is not final.
func appendTaskResult(results []taskResult, taskID, callID string, change run.StatusChange) []taskResult {
	if !change.Status.HasEnded() {
		return results
	}
	if change.Status == run.Complete {
		change.Reason = ""
	}
	return append(results, taskResult{taskID: taskID, callID: callID, StatusChange: change})
}

func (c *conversation) endTask(taskID, callID string, timestamp run.Time, status run.Status, reason string) {
	change := run.StatusChange{Time: timestamp, Status: status, Reason: reason}
	c.taskResults = appendTaskResult(c.taskResults, taskID, callID, change)
}

// readNotification reads a notification that was delivered to the agent.
func (c *conversation) readNotification(msg *message, partIndex int, notification claudetool.Notification) {
	event := c.appendEvent(msg, partIndex, run.KindAgentMessage, cmp.Or(notification.Summary, defaultNotificationTitle))
	event.Peer = notification.TaskID
	c.queuedTaskResults = slices.DeleteFunc(c.queuedTaskResults, func(queued taskResult) bool {
		return queued.taskID == notification.TaskID && queued.Status == notification.Status
	})
	c.taskResults = appendNotificationResults(c.taskResults, notification, msg.timestamp)
	if notification.AgentCount == 0 {
		return
	}
	for _, candidate := range slices.Backward(c.tasks) {
		if candidate.id == notification.TaskID {
			candidate.agentCount = notification.AgentCount
			break
		}
	}
}

// readQueueOperation stores the results in an enqueued notification, because the CLI may exit before delivering it.
func (c *conversation) readQueueOperation(record jsonl.Value, timestamp run.Time) {
	if !record.Get("operation").EqualsString("enqueue") {
		return
	}
	for _, queued := range parseEnvelopes(record.Get("content"), provenance{}) {
		if notification, isNotification := claudetool.ParseNotification(queued.source); isNotification {
			c.queuedTaskResults = appendNotificationResults(c.queuedTaskResults, notification, timestamp)
		}
	}
}

func appendNotificationResults(
	results []taskResult, notification claudetool.Notification, timestamp run.Time,
) []taskResult {
	change := run.StatusChange{Time: timestamp, Status: notification.Status, Reason: notification.Summary}
	results = appendTaskResult(results, notification.TaskID, notification.CallID, change)
	for _, taskID := range notification.OtherTaskIDs {
		results = appendTaskResult(results, taskID, "", change)
	}
	return results
}

// interruptBackgroundAgents handles the shortcut that kills all background agents, which sends no notifications.
func (c *conversation) interruptBackgroundAgents(timestamp run.Time) {
	for _, started := range c.tasks {
		if started.isBackground && started.kind != taskWorkflow {
			c.endTask(started.id, started.callID, timestamp, run.Interrupted, reasonUserInterrupt)
		}
	}
}
