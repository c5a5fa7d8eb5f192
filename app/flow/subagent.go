package flow

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// maxToolNameLength reserves space for a numeric suffix within the API's limit of 64 characters.
const maxToolNameLength = 58

func buildToolName(node *Node) string {
	name := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToLower("subagent_"+node.Name()+"_"+node.ID))
	return name[:min(len(name), maxToolNameLength)]
}

// describeSubAgent returns the tool description that the calling model receives for node.
func (x *execution) describeSubAgent(node *Node) string {
	lines := []string{fmt.Sprintf("Hands a task to the sub-agent %q and returns its answer. Its instructions: %s",
		node.Name(), textfmt.Truncate(cmp.Or(node.Data.SystemPrompt, DefaultSystemPrompt), 280))}
	if node.Data.Tools.WebSearch {
		lines = append(lines, "It can search the web.")
	}
	nestedIDs := x.trace.listTargets(node.ID, SubAgent)
	for _, nestedID := range nestedIDs[:min(len(nestedIDs), 4)] {
		lines = append(lines, fmt.Sprintf("It can call the sub-agent %q.", x.trace.NodeName(nestedID)))
	}
	return strings.Join(lines, "\n")
}

func (x *execution) startSubAgent(caller *conversation, callIndex int, call ToolCall) {
	toolIndex := slices.IndexFunc(caller.request.Tools, func(tool Tool) bool { return tool.Name == call.ToolName })
	if toolIndex < 0 {
		x.logStep(caller.stepID, Warn, fmt.Sprintf("The model called the tool %q, which it was not given.", call.ToolName))
		x.setToolOutput(caller, callIndex, "Error: there is no such tool.")
		return
	}
	node := caller.subAgents[toolIndex]
	stepID := x.addStep(node, Step{Caller: caller.stepID})
	if stepID == 0 {
		return
	}
	subAgent := x.newConversation(stepID, node, call.Input)
	subAgent.caller = caller
	subAgent.callIndex = callIndex
	subAgent.call = SubAgentCall{
		ParentNodeID: cmp.Or(caller.call.ParentNodeID, x.record.Step(caller.stepID).NodeID),
		NodeID:       node.ID,
		Name:         node.Name(),
		CallID:       cmp.Or(call.ID, "call_"+strconv.Itoa(int(stepID))),
		ParentCallID: caller.call.CallID,
		Depth:        caller.call.Depth + 1,
	}
	startEvent := subAgent.call
	startEvent.Type = SubAgentStart
	startEvent.Input = call.Input
	x.logSubAgentCall(stepID, startEvent)
	x.requestQueue = append(x.requestQueue, subAgent)
}

// endSubAgent returns text to the caller. An error also becomes tool output, so the calling model can recover.
func (x *execution) endSubAgent(subAgent *conversation, status Status, text string) {
	endEvent := subAgent.call
	toolOutput := text
	if status == Completed {
		endEvent.Type = SubAgentEnd
		endEvent.Output = text
	} else {
		endEvent.Type = SubAgentError
		endEvent.Message = text
		toolOutput = "Error: " + text
	}
	x.logSubAgentCall(subAgent.stepID, endEvent)
	x.setToolOutput(subAgent.caller, subAgent.callIndex, toolOutput)
}

func (x *execution) logSubAgentCall(stepID StepID, call SubAgentCall) {
	content, _ := json.Marshal(call) // Strings and numbers cannot fail to encode.
	x.appendEntry(Entry{NodeID: call.ParentNodeID, Type: call.Type, Content: string(content), Step: stepID})
}

// setToolOutput stores the output of one call, and queues the caller's next request after its last pending call.
func (x *execution) setToolOutput(caller *conversation, callIndex int, output string) {
	turns := caller.request.Turns
	turns[len(turns)-1].Outputs[callIndex] = output
	caller.pendingCallCount--
	if caller.pendingCallCount == 0 && !x.isStopped() {
		x.requestQueue = append(x.requestQueue, caller)
	}
}
