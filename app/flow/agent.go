package flow

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

const (
	// maxConcurrentRequests prevents a wide fan-out from exhausting sockets.
	maxConcurrentRequests = 64
	emptyReplyText        = "Model returned no text output."
)

// conversation is the state of a running agent or sub-agent.
type conversation struct {
	stepID  StepID
	request Request
	// subAgents is parallel to request.Tools.
	subAgents []*Node
	// pendingCallCount is the number of tool calls of the latest turn that have no output yet.
	pendingCallCount int

	// The following fields are set only for a sub-agent.
	caller *conversation
	// callIndex is the index of this call in the caller's latest turn.
	callIndex int
	call      SubAgentCall
}

// modelResponse passes the result of a request to the goroutine that owns the record.
type modelResponse struct {
	conversation *conversation
	reply        Reply
	err          error
}

// stepRetry passes a Retry from a request's goroutine to the goroutine that owns the record.
type stepRetry struct {
	Retry
	stepID StepID
}

func (x *execution) recordRetry(retry stepRetry) {
	step := x.record.Step(retry.stepID)
	step.RetryCount++
	x.logStep(retry.stepID, Warn, fmt.Sprintf("%s: retry %d of %d in %s, because %s",
		x.trace.NodeName(step.NodeID), retry.Number, retry.Limit, textfmt.Duration(retry.Delay), retry.Reason))
}

func (x *execution) startAgent(stepID StepID, node *Node) {
	input, ok := x.trace.expandPrompt(stepID, node, x.remainingBytes)
	if !ok {
		x.failOnTextLimit(node)
		return
	}
	x.logStep(stepID, Prompt, input)
	x.runningCounts[node.ID]++
	x.requestQueue = append(x.requestQueue, x.newConversation(stepID, node, input))
}

func (x *execution) newConversation(stepID StepID, node *Node, input string) *conversation {
	data := &node.Data
	agent := &conversation{stepID: stepID, request: Request{
		Model:        data.ModelName(),
		Effort:       data.Effort,
		WebSearch:    data.Tools.WebSearch,
		SystemPrompt: cmp.Or(data.SystemPrompt, DefaultSystemPrompt),
		Input:        input,
		OnRetry:      func(retry Retry) { x.retries <- stepRetry{retry, stepID} },
	}}
	// Format version 1 implies an effort only for the original Builder's models. Other models may reject any effort.
	if data.Effort == "" && listLegacyEfforts(data.ModelName()) != nil {
		agent.request.Effort = DefaultEffort
	}
	usedNames := map[string]bool{}
	for i, targetID := range x.trace.listTargets(node.ID, SubAgent) {
		subAgent := x.trace.Node(targetID)
		toolName := buildToolName(subAgent)
		for usedNames[toolName] {
			toolName += "_" + strconv.Itoa(i+1)
		}
		usedNames[toolName] = true
		agent.subAgents = append(agent.subAgents, subAgent)
		agent.request.Tools = append(agent.request.Tools, Tool{Name: toolName, Description: x.describeSubAgent(subAgent)})
	}
	return agent
}

func (x *execution) sendQueuedRequests() {
	concurrency := maxConcurrentRequests
	// Sequential requests to a mock without delay cost no time and make the log deterministic.
	if x.Model == (Mock{}) {
		concurrency = 1
	}
	for len(x.requestQueue) > 0 && x.inFlightCount < concurrency && x.ctx.Err() == nil {
		agent := x.requestQueue[0]
		x.requestQueue = x.requestQueue[1:]
		x.inFlightCount++
		go func() {
			reply, err := x.Model.Respond(x.ctx, agent.request)
			x.responses <- modelResponse{conversation: agent, reply: reply, err: err}
		}()
	}
}

func (x *execution) handleResponse(response modelResponse) {
	agent := response.conversation
	x.recordBilling(agent.stepID, response.reply.Billing)
	switch calls := response.reply.Calls; {
	case response.err != nil && x.ctx.Err() != nil:
		// The run was cancelled. setFinalStatus ends the step.
	case response.err != nil:
		x.endConversation(agent, Failed, response.err.Error())
	case len(calls) == 0:
		x.endConversation(agent, Completed, cmp.Or(strings.TrimSpace(response.reply.Text), emptyReplyText))
	case len(agent.request.Turns)+1 >= MaxTurns:
		message := fmt.Sprintf("the agent was still calling sub-agents at the limit of %d turns", MaxTurns)
		x.endConversation(agent, Failed, message)
	default:
		agent.request.Turns = append(agent.request.Turns, Turn{Reply: response.reply, Outputs: make([]string, len(calls))})
		agent.pendingCallCount = len(calls)
		for callIndex, call := range calls {
			if !x.isStopped() {
				x.startSubAgent(agent, callIndex, call)
			}
		}
	}
}

func (x *execution) recordBilling(stepID StepID, reported *Billing) {
	if reported == nil {
		return
	}
	billing := *reported
	billing.Time = x.currentTime()
	if x.Price != nil {
		if costUSD, ok := x.Price(billing.ToRequest()); ok {
			billing.CostUSD = &costUSD
		}
	}
	step := x.record.Step(stepID)
	step.Requests = append(step.Requests, billing)
	x.isDirty = true
}

// endConversation ends agent with status. text is the reply or the error message. An agent's error fails the run.
func (x *execution) endConversation(agent *conversation, status Status, text string) {
	x.endStep(agent.stepID, status)
	if agent.caller != nil {
		x.endSubAgent(agent, status, text)
		return
	}
	nodeID := x.record.Step(agent.stepID).NodeID
	x.runningCounts[nodeID]--
	if x.runningCounts[nodeID] == 0 {
		delete(x.runningCounts, nodeID)
	}
	if status == Completed {
		x.logStep(agent.stepID, Response, text)
		x.completeStep(agent.stepID, Output)
	} else {
		x.logStep(agent.stepID, ModelError, text)
		x.hasFailed = true
	}
}
