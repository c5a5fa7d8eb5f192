package copilot

import (
	"cmp"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// spawnCall is a call of the task tool.
type spawnCall struct {
	parent     *agent
	eventIndex int
	// name is the name that the parent gave to the sub-agent.
	name string
}

func (r *reader) readStart(e entry) {
	if id := format.ReadLine(e.data.Get("sessionId")); id != "" && id != r.root.ID {
		r.startSession(id)
		e.agent = r.root
	}
	r.readContext(e.data.Get("context"))
	r.readModel(e)
}

func (r *reader) readResume(e entry) {
	// Agents that are still active belong to a process that was killed, unless this client attached to it.
	if !e.data.Get("sessionWasActive").IsTrue() {
		r.interruptAll(0, toolcall.ReasonSessionEnded)
	}
	r.ledger.processResponseCount = 0
	r.readContext(e.data.Get("context"))
	r.readModel(e)
}

func (r *reader) readShutdown(e entry) {
	r.addUnrecordedUsage(e)
	if cause := format.ReadLine(e.data.Get("errorReason")); cause != "" {
		r.stopAgent(r.root, e.time, run.Failed, cause)
	}
	r.interruptAll(e.time, toolcall.ReasonSessionEnded)
	r.root.ExitTime = e.time
}

func (r *reader) readContext(context jsonl.Value) {
	r.root.Cwd = cmp.Or(r.root.Cwd, context.Get("cwd").Head(format.MaxPathSize))
	r.root.Branch = cmp.Or(format.ReadLine(context.Get("branch")), r.root.Branch)
}

func (r *reader) readModel(e entry) {
	model := r.names.Intern(e.data.GetFirst("model", "newModel", "chosenModel", "selectedModel"))
	if model != "" && model != "auto" {
		e.agent.Model = model
	}
}

func (r *reader) markRunning(e entry) {
	e.agent.SetStatus(e.time, run.Running, "")
	r.activeAgents[e.agent] = true
}

// interruptAll stops the agents that have not ended, at stopTime or, if that is 0, at their last activity.
func (r *reader) interruptAll(stopTime run.Time, reason string) {
	for active := range r.activeAgents {
		if !active.Status().HasEnded() {
			active.Stop(cmp.Or(stopTime, active.LastTime), run.Interrupted, reason)
		}
	}
	clear(r.activeAgents)
}

func (r *reader) readAbort(e entry) {
	e.agent.Append(e.newEvent(run.KindNotice, "Interrupted"))
	r.stopAgent(e.agent, e.time, run.Interrupted, toolcall.ReasonUserInterrupt)
}

// stopAgent ends target, unless it has ended, and interrupts the sub-agents that it is waiting for.
func (r *reader) stopAgent(target *agent, stopTime run.Time, status run.Status, reason string) {
	if target.Status().HasEnded() {
		return
	}
	target.Stop(stopTime, status, reason)
	for callID := range target.pendingCalls {
		if child := r.children[callID]; child != nil {
			r.stopAgent(child, stopTime, run.Interrupted, "its parent stopped")
		}
	}
}

func (r *reader) readError(e entry) {
	event := e.newEvent(run.KindError, cmp.Or(toolcall.FormatError(e.data.Get("message")), "Error"))
	e.agent.Append(event)
	r.stopAgent(e.agent, e.time, run.Failed, event.Title)
}

func (r *reader) readPermissionRequest(e entry) {
	if e.data.Get("resolvedByHook").IsTrue() {
		return
	}
	request := e.data.Get("permissionRequest")
	subject := request.GetFirst("fullCommandText", "fileName", "path", "url", "toolName", "intention", "kind")
	e.agent.SetStatus(e.time, run.Waiting, toolcall.JoinLabel("permission", format.ReadLine(subject)))
}

func (a *agent) endWait(endTime run.Time) {
	if a.Status() == run.Waiting {
		a.SetStatus(endTime, run.Running, "")
	}
}

func (r *reader) readChildStart(e entry) {
	child := e.agent
	if child == r.root {
		return
	}
	child.SpawnCallID = format.ReadLine(e.data.Get("toolCallId"))
	child.Role = r.names.Intern(e.data.GetFirst("agentType", "agentName"))
	child.Label = format.ReadLine(e.data.Get("agentDisplayName"))
	child.ParentID = cmp.Or(format.ReadLine(e.data.Get("parentId")), child.ParentID)
	child.LastTime = e.time
	r.children[child.SpawnCallID] = child
	r.readModel(e)
	// Old versions record neither the parent nor the agent's own name here.
	if call, ok := r.spawnCalls[child.SpawnCallID]; ok && call.parent != child {
		event := &call.parent.Events[call.eventIndex]
		event.Peer = child.ID
		child.ParentID = call.parent.ID
		child.Alias = call.name
		child.Label = cmp.Or(call.name, event.Title, child.Label)
	}
}

func (r *reader) readChildEnd(e entry) {
	child := e.agent
	// The total includes the agent's descendants.
	tokenCount := format.ReadCount(e.data.Get("totalTokens"))
	child.reportedTokenCount += tokenCount
	if parent := r.children[child.ParentID]; parent != nil {
		parent.reportedTokenCount -= tokenCount
	}
	switch {
	// Old versions report the completion of an agent that has failed.
	case child == r.root || child.Status() == run.Failed || child.Status() == run.Interrupted:
	case e.Get("type").EqualsString("subagent.failed"):
		child.Stop(e.time, run.Failed, toolcall.FormatError(e.data.Get("error")))
	case e.data.Get("cancelled").IsTrue():
		child.Stop(e.time, run.Interrupted, "cancelled")
	default:
		child.Stop(e.time, run.Complete, "")
	}
}
