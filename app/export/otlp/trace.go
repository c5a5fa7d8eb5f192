// Package otlp converts a run to an OpenTelemetry trace that follows the GenAI semantic conventions 0.1.0.
//
// Trace and span IDs are hashes of the log's IDs, so they are the same if a run is sent twice or from two machines.
package otlp

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// Write writes the trace of r in OTLP's JSON encoding.
func Write(w io.Writer, r *run.Run, price run.Pricer) error {
	return writeRequest(w, newTrace(r, price).spans)
}

// The sizes of IDs, in bytes.
const (
	traceIDSize = 16
	spanIDSize  = 8
)

type trace struct {
	run   *run.Run
	price run.Pricer
	id    string
}

func newTrace(r *run.Run, price run.Pricer) *trace {
	return &trace{run: r, price: price, id: hashID(traceIDSize, r.ID)}
}

func hashID(size int, parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:size])
}

func agentSpanID(agent *run.Agent) string { return hashID(spanIDSize, "agent", agent.ID) }

func callSpanID(agent *run.Agent, eventIndex int) string {
	return hashID(spanIDSize, "call", agent.ID, strconv.Itoa(eventIndex))
}

func workflowSpanID(id string) string { return hashID(spanIDSize, "workflow", id) }

func (t *trace) spans(yield func(*span) bool) {
	for _, workflow := range t.run.Workflows {
		if s := t.buildWorkflowSpan(workflow); s != nil && !yield(s) {
			return
		}
	}
	for _, agent := range t.run.Agents {
		if !yield(t.buildAgentSpan(agent)) {
			return
		}
		inputTimes := listInputTimes(agent)
		for i := range agent.Requests {
			if !yield(t.buildRequestSpan(agent, i, inputTimes)) {
				return
			}
		}
		for i := range agent.Events {
			if agent.Events[i].Kind == run.KindCall && !yield(t.buildCallSpan(agent, i)) {
				return
			}
		}
	}
}

// newSpan clamps end to start, because the timestamps of a log can go backwards.
func (t *trace) newSpan(spanID, parentID, operation, subject string, start, end run.Time) *span {
	s := &span{
		TraceID:      t.id,
		SpanID:       spanID,
		ParentSpanID: parentID,
		Name:         strings.TrimSpace(operation + " " + textfmt.SingleLine(subject)),
		Kind:         kindInternal,
		Start:        formatUnixNanos(start),
		End:          formatUnixNanos(max(start, end)),
	}
	s.setString("gen_ai.operation.name", operation)
	s.setString("gen_ai.conversation.id", t.run.ID)
	s.setAttribute("awv.untimed", attributeValue{Bool: t.run.Untimed})
	return s
}

// buildWorkflowSpan returns the span that covers the agents of workflow, or nil if it has none.
func (t *trace) buildWorkflowSpan(workflow run.Workflow) *span {
	start := run.Forever
	var end run.Time
	parentID := ""
	for _, agent := range t.run.Agents {
		if findStartingWorkflowID(agent) == workflow.ID {
			start = min(start, agent.Start)
			end = max(end, agent.End)
			if parentID == "" && agent.Parent != nil {
				parentID = agentSpanID(agent.Parent)
			}
		}
	}
	if workflow.ID == "" || start == run.Forever {
		return nil
	}
	s := t.newSpan(workflowSpanID(workflow.ID), parentID, "invoke_workflow", workflow.Name, start, end)
	s.setString("gen_ai.agent.name", workflow.Name)
	s.setString("awv.status", string(workflow.Status))
	if workflow.Status == run.Failed {
		s.setError("workflow_failed", workflow.Error)
	}
	return s
}

// findStartingWorkflowID returns the ID of the workflow that started agent directly, or "".
func findStartingWorkflowID(agent *run.Agent) string {
	if agent.SpawnEventIndex >= 0 || agent.Parent != nil && agent.Parent.WorkflowID == agent.WorkflowID {
		return ""
	}
	return agent.WorkflowID
}

func (t *trace) buildAgentSpan(agent *run.Agent) *span {
	parentID := ""
	workflowID := findStartingWorkflowID(agent)
	isStartingWorkflow := func(workflow run.Workflow) bool { return workflow.ID == workflowID }
	switch {
	case agent.SpawnEventIndex >= 0:
		parentID = callSpanID(agent.Parent, agent.SpawnEventIndex)
	case workflowID != "" && slices.ContainsFunc(t.run.Workflows, isStartingWorkflow):
		parentID = workflowSpanID(workflowID)
	case agent.Parent != nil:
		parentID = agentSpanID(agent.Parent)
	}
	state := agent.FinalState()
	s := t.newSpan(agentSpanID(agent), parentID, "invoke_agent", agent.Label, agent.Start, agent.End)
	s.setString("gen_ai.agent.id", agent.ID)
	s.setString("gen_ai.agent.name", agent.Label)
	s.setString("gen_ai.provider.name", inferProvider(state.Model))
	s.setString("gen_ai.request.model", state.Model)
	s.setString("awv.status", string(state.Status))
	s.setString("awv.phase", agent.Phase)
	if agent.Parent == nil {
		s.setString("awv.title", t.run.Title)
		s.setString("awv.project", t.run.Project())
		s.setString("awv.format", t.run.Format)
		s.setString("awv.omissions", strings.Join(runfmt.DescribeOmissions(t.run), " "))
	}
	if state.Status == run.Failed {
		s.setError("agent_failed", state.Reason)
	}
	return s
}

// listInputTimes returns the sorted times at which agent received new input for its model.
func listInputTimes(agent *run.Agent) []run.Time {
	times := []run.Time{agent.Start}
	for i := range agent.Events {
		switch agent.Events[i].Kind {
		case run.KindCall, run.KindPrompt, run.KindTask, run.KindAgentMessage:
			times = append(times, agent.ResultTime(i))
		}
	}
	slices.Sort(times)
	return times
}

// buildRequestSpan returns the span of a model request. Only these spans have token counts, so that their sum equals
// the run's total. Logs record only the time of the response, so the start is inferred from the last input.
func (t *trace) buildRequestSpan(agent *run.Agent, requestIndex int, inputTimes []run.Time) *span {
	request := agent.Requests[requestIndex]
	end := agent.RequestTime(requestIndex)
	precedingCount, _ := slices.BinarySearch(inputTimes, end)
	start := inputTimes[max(precedingCount-1, 0)]
	if requestIndex > 0 {
		start = max(start, agent.RequestTime(requestIndex-1))
	}
	start = min(start, end) // end is logged and start is inferred.
	model := cmp.Or(request.Model, agent.Model)
	spanID := hashID(spanIDSize, "request", agent.ID, strconv.Itoa(requestIndex))
	s := t.newSpan(spanID, agentSpanID(agent), "chat", model, start, end)
	s.Kind = kindClient
	s.setString("gen_ai.provider.name", inferProvider(model))
	s.setString("gen_ai.request.model", model)
	s.setInt("gen_ai.usage.input_tokens", request.Tokens.Context())
	s.setInt("gen_ai.usage.cache_read.input_tokens", request.Tokens.CacheRead)
	s.setInt("gen_ai.usage.cache_write.input_tokens", request.Tokens.CacheWrite)
	s.setInt("gen_ai.usage.output_tokens", request.Tokens.Output)
	s.setAttribute("awv.start_inferred", attributeValue{Bool: true})
	if agent.Untimed {
		request.Time = 0
	}
	if usd, ok := t.price(request); ok {
		s.setAttribute("awv.cost_usd", attributeValue{Double: &usd})
	}
	return s
}

func (t *trace) buildCallSpan(agent *run.Agent, eventIndex int) *span {
	event := &agent.Events[eventIndex]
	start := agent.EventTime(eventIndex)
	end := min(agent.ResultTime(eventIndex), agent.End)
	s := t.newSpan(callSpanID(agent, eventIndex), agentSpanID(agent), "execute_tool", event.Tool, start, end)
	s.setString("gen_ai.agent.name", agent.Label)
	s.setString("gen_ai.tool.name", event.Tool)
	s.setString("gen_ai.tool.call.id", event.CallID)
	s.setString("awv.title", event.Title)
	s.setString("awv.action", event.Action.String())
	s.setString("awv.outcome", event.Outcome.String())
	if event.HasFailed() {
		s.setError("tool_error", event.Result)
	}
	return s
}

// inferProvider derives the provider from the name of model, because logs do not record it.
func inferProvider(model string) string {
	isOSeries := len(model) > 1 && model[0] == 'o' && model[1] >= '0' && model[1] <= '9'
	switch {
	case strings.Contains(model, "claude"):
		return "anthropic"
	case strings.HasPrefix(model, "gpt-"), strings.HasPrefix(model, "codex"), isOSeries:
		return "openai"
	}
	return ""
}
