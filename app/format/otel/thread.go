package otel

import (
	"cmp"
	"context"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// buildThreads returns one thread for each of agents.
func buildThreads(ctx context.Context, traceID string, agents []*agent) []*run.Thread {
	threads := make([]*run.Thread, len(agents))
	childrenByParent := map[*agent][]*agent{}
	conversationID := ""
	for i, current := range agents {
		conversationID = cmp.Or(conversationID, current.findFirstSpan().conversationID)
		current.thread = current.newThread(traceID)
		threads[i] = current.thread
		childrenByParent[current.parent] = append(childrenByParent[current.parent], current)
	}
	for _, current := range agents {
		timeslice.Yield(ctx)
		current.thread.TracedSessionID = conversationID
		if current.parent != nil {
			current.thread.ParentID = current.parent.thread.ID
		}
		builder := newEventBuilder(current, childrenByParent[current])
		builder.addContent()
		current.addStatuses()
		current.addWorkflow()
	}
	return threads
}

func (a *agent) newThread(traceID string) *run.Thread {
	first := a.findFirstSpan()
	thread := &run.Thread{
		ID:                 a.id,
		SessionID:          traceID,
		HasSessionScopedID: true,
		Format:             formatID,
		Priority:           run.PriorityStream,
		Model:              first.model,
	}
	if !a.isInferred() || a.span == nil || a.span.kind != spanOther {
		thread.Label = first.name
	}
	if a.parent == nil {
		thread.Cwd = first.serviceName
		if a.findPrompt() == nil {
			thread.Title = cmp.Or(first.name, first.serviceName)
		}
	}
	if exported := first.exported; exported != nil && first.kind == spanAgent {
		thread.ID = cmp.Or(exported.agentID, a.id)
		thread.SessionID = cmp.Or(first.conversationID, traceID)
		thread.Title = exported.title
		thread.Cwd = exported.project
		thread.Phase = exported.phase
		thread.Untimed = exported.isUntimed
	}
	return thread
}

// resolveStatus returns the status after s.
func (s *span) resolveStatus() run.Status {
	if s.exported != nil {
		switch status := s.exported.status; status {
		case run.Running, run.Waiting, run.Interrupted:
			return status
		default:
		}
	}
	if s.failure != "" {
		return run.Failed
	}
	return run.Complete
}

// findUnreportedFailure returns the error of the last request of an agent whose own span has ended without one,
// as that of a streaming agent does, or "".
func (a *agent) findUnreportedFailure() string {
	if a.span == nil || a.span.failure != "" || a.span.exported != nil {
		return ""
	}
	if request := a.findLastMember(spanRequest); request != nil {
		return request.failure
	}
	return ""
}

func (a *agent) addStatuses() {
	if failure := a.findUnreportedFailure(); failure != "" {
		a.thread.SetStatus(a.span.endTime(), run.Failed, failure)
	} else if a.span != nil {
		a.thread.SetStatus(a.span.endTime(), a.span.resolveStatus(), a.span.failure)
	}
}

func (a *agent) addWorkflow() {
	if a.workflow == nil {
		return
	}
	workflow := run.Workflow{
		ID:     a.workflow.id,
		Name:   cmp.Or(a.workflow.name, "workflow"),
		Status: a.workflow.resolveStatus(),
		Error:  a.workflow.failure,
	}
	a.thread.WorkflowID = workflow.ID
	a.thread.Workflows = []run.Workflow{workflow}
}
