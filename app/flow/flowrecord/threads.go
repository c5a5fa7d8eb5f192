package flowrecord

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// maxInputAgents limits InputAgentIDs, which nested joins could extend to all earlier agents.
const maxInputAgents = 256

// threadBuilder converts one record to threads.
type threadBuilder struct {
	record  *flow.Record
	graph   *flow.IndexedGraph
	root    *run.Thread
	threads []*run.Thread
	// threadByStep contains the agent and sub-agent steps.
	threadByStep map[flow.StepID]*run.Thread
	// callIndexByStep is the index of each step's call event in its parent thread.
	callIndexByStep map[flow.StepID]int
	// failureReason is the message of the latest error.
	failureReason string
}

func buildThreads(record *flow.Record, refs recordRefs) []*run.Thread {
	root := &run.Thread{
		ID:       textfmt.SingleLine(record.RunID),
		Format:   Name,
		Priority: run.PriorityTranscript,
		Label:    "workflow",
		Title:    textfmt.SingleLine(record.Title()),
	}
	if root.ID == "" {
		return nil
	}
	if record.Mock {
		root.Role = "mock run"
	}
	if input := textfmt.SingleLine(record.Workflow.Input()); input != "" && refs.startNode != (run.Ref{}) {
		root.Events = append(root.Events, run.Event{
			Time:     run.Time(record.StartedAt),
			InputRef: refs.startNode,
			Kind:     run.KindPrompt,
			Title:    input,
		})
	}
	b := threadBuilder{
		record:          record,
		graph:           flow.NewIndexedGraph(&record.Workflow),
		root:            root,
		threads:         []*run.Thread{root},
		threadByStep:    map[flow.StepID]*run.Thread{},
		callIndexByStep: map[flow.StepID]int{},
	}
	b.addAgentThreads()
	for i, entry := range record.Logs[:min(len(record.Logs), len(refs.entries))] {
		b.addEntry(entry, refs.entries[i])
	}
	b.setFinalStatuses()
	return b.threads
}

func (b *threadBuilder) addAgentThreads() {
	stepCountByNode := map[string]int{}
	usedThreadIDs := map[string]bool{}
	// producerIDs lists, by step ID, the agent threads whose text is in the step's output.
	producerIDs := make([][]string, len(b.record.Steps)+1)
	for i := range b.record.Steps {
		stepID := flow.StepID(i + 1)
		step := &b.record.Steps[i]
		for _, inputID := range step.InputSteps {
			count := min(len(producerIDs[inputID]), maxInputAgents-len(producerIDs[stepID]))
			producerIDs[stepID] = append(producerIDs[stepID], producerIDs[inputID][:count]...)
		}
		if node := b.graph.Node(step.NodeID); node != nil && node.Type != flow.Agent && step.Caller == 0 {
			continue
		}
		thread := b.newAgentThread(stepID)
		thread.InputAgentIDs = slices.Compact(slices.Sorted(slices.Values(producerIDs[stepID])))
		stepCountByNode[step.NodeID]++
		if stepCount := stepCountByNode[step.NodeID]; stepCount > 1 {
			thread.ID += "/" + strconv.Itoa(stepCount)
			thread.Label += " #" + strconv.Itoa(stepCount)
		}
		for usedThreadIDs[thread.ID] {
			thread.ID += "/" + strconv.Itoa(int(stepID))
		}
		usedThreadIDs[thread.ID] = true
		producerIDs[stepID] = []string{thread.ID}
		b.threadByStep[stepID] = thread
		b.threads = append(b.threads, thread)
	}
}

func (b *threadBuilder) newAgentThread(stepID flow.StepID) *run.Thread {
	step := b.record.Step(stepID)
	thread := &run.Thread{
		ID:        b.root.ID + "/" + textfmt.SingleLine(step.NodeID),
		ParentID:  b.findParentThread(stepID).ID,
		SessionID: b.root.ID,
		Format:    Name,
		Priority:  run.PriorityTranscript,
		Label:     textfmt.SingleLine(b.graph.NodeName(step.NodeID)),
	}
	if node := b.graph.Node(step.NodeID); node != nil {
		thread.Model = textfmt.SingleLine(node.Data.ModelName())
	}
	if b.record.Mock {
		thread.Role = "mock"
	}
	for _, billing := range step.Requests {
		request := billing.ToRequest()
		request.Model = textfmt.SingleLine(request.Model)
		thread.Requests = append(thread.Requests, request)
	}
	return thread
}

func (b *threadBuilder) findParentThread(stepID flow.StepID) *run.Thread {
	return cmp.Or(b.threadByStep[b.record.Step(stepID).Caller], b.root)
}

func appendEvent(thread *run.Thread, kind run.Kind, event run.Event) {
	event.Kind = kind
	thread.Events = append(thread.Events, event)
}

func (b *threadBuilder) addEntry(entry flow.Entry, ref run.Ref) {
	event := run.Event{Time: run.Time(entry.Time), InputRef: ref, Title: textfmt.SingleLine(entry.Text())}
	agent := b.threadByStep[entry.Step]
	switch {
	case entry.Type == flow.StepStart:
	case entry.Type == flow.WaitInput && entry.Step != 0:
		b.startApproval(entry, event)
	case entry.Type == flow.InputReceived && entry.Step != 0:
		b.endApproval(entry, event)
	case entry.Type == flow.Error:
		b.failureReason = event.Title
		appendEvent(b.root, run.KindError, event)
	case agent == nil:
		appendEvent(b.root, run.KindNotice, event)
	case entry.Type == flow.Prompt:
		appendEvent(agent, run.KindTask, event)
	case entry.Type == flow.Response:
		appendEvent(agent, run.KindAnswer, event)
		event.Peer = agent.ID
		appendEvent(b.root, run.KindAgentMessage, event)
	case entry.Type == flow.ModelError:
		appendEvent(agent, run.KindError, event)
		agent.SetStatus(event.Time, run.Failed, event.Title)
		b.failureReason = textfmt.SingleLine(agent.Label + ": " + event.Title)
	case entry.Type == flow.SubAgentStart:
		b.startSubAgent(entry.Step, event)
	case entry.Type == flow.SubAgentEnd, entry.Type == flow.SubAgentError:
		b.endSubAgent(entry, event)
	default:
		appendEvent(agent, run.KindNotice, event)
	}
}

// startCall appends event to the parent thread of stepID as the call that started the step.
func (b *threadBuilder) startCall(stepID flow.StepID, event run.Event) {
	parent := b.findParentThread(stepID)
	b.callIndexByStep[stepID] = len(parent.Events)
	appendEvent(parent, run.KindCall, event)
}

// endCall sets the result of the call event of stepID, if there is one.
func (b *threadBuilder) endCall(stepID flow.StepID, result run.Event, outcome run.Outcome) {
	callIndex, ok := b.callIndexByStep[stepID]
	if !ok {
		return
	}
	call := &b.findParentThread(stepID).Events[callIndex]
	call.End = result.Time
	call.OutputRef = result.InputRef
	call.Result = result.Title
	call.Outcome = outcome
}

func (b *threadBuilder) startApproval(entry flow.Entry, event run.Event) {
	if node := b.graph.Node(entry.NodeID); node != nil {
		event.Title = cmp.Or(textfmt.SingleLine(node.Data.Question), event.Title)
	}
	b.root.SetStatus(event.Time, run.Waiting, event.Title)
	if _, hasCall := b.callIndexByStep[entry.Step]; !hasCall && b.record.Step(entry.Step).Caller == 0 {
		event.Action = run.ActionAsk
		event.Tool = "Approval"
		b.startCall(entry.Step, event)
	}
}

func (b *threadBuilder) endApproval(entry flow.Entry, event run.Event) {
	decision := entry.Decision()
	label := "Approved"
	if decision.Port == flow.Reject {
		label = "Rejected"
	}
	event.Title = textfmt.SingleLine(textfmt.Join(label, decision.Note))
	b.endCall(entry.Step, event, run.OutcomeOK)
	b.root.SetStatus(event.Time, run.Running, "")
}

func (b *threadBuilder) startSubAgent(stepID flow.StepID, event run.Event) {
	agent := b.threadByStep[stepID]
	if event.Title == "" {
		event.Title = "The record does not hold what this sub-agent was asked."
		appendEvent(agent, run.KindNotice, event)
	} else {
		appendEvent(agent, run.KindTask, event)
	}
	event.Action = run.ActionSpawn
	event.Tool = "Sub-agent"
	event.Peer = agent.ID
	event.Title = agent.Label
	b.startCall(stepID, event)
}

func (b *threadBuilder) endSubAgent(entry flow.Entry, event run.Event) {
	agent := b.threadByStep[entry.Step]
	if entry.Type == flow.SubAgentError {
		agent.SetStatus(event.Time, run.Failed, event.Title)
		appendEvent(agent, run.KindError, event)
		b.endCall(entry.Step, event, run.OutcomeFailed)
		return
	}
	if event.Title != "" {
		appendEvent(agent, run.KindAnswer, event)
	}
	b.endCall(entry.Step, event, run.OutcomeOK)
}

func (b *threadBuilder) setFinalStatuses() {
	stopReason := ""
	switch b.record.Status {
	case flow.Cancelled:
		stopReason = flow.CancelledReason
	case flow.Failed:
		stopReason = "The run failed."
	}
	for i := range b.record.Steps {
		stepID := flow.StepID(i + 1)
		step := &b.record.Steps[i]
		stepReason := ""
		if step.Status == flow.Cancelled {
			stepReason = cmp.Or(stopReason, "The program that ran it was stopped.")
			b.endCall(stepID, run.Event{Time: run.Time(step.EndedAt)}, run.OutcomeAborted)
		}
		if agent := b.threadByStep[stepID]; agent != nil {
			agent.SetStatus(run.Time(step.EndedAt), ToRunStatus(step.Status), stepReason)
		}
	}
	rootReason := stopReason
	if b.record.Status == flow.Failed {
		rootReason = b.failureReason
	}
	b.root.SetStatus(run.Time(b.record.LastUpdateTime()), ToRunStatus(b.record.Status), rootReason)
}

// ToRunStatus converts the status of a builder run or step to the viewer's status.
func ToRunStatus(status flow.Status) run.Status {
	switch status {
	case flow.Paused:
		return run.Waiting
	case flow.Completed:
		return run.Complete
	case flow.Failed:
		return run.Failed
	case flow.Cancelled:
		return run.Interrupted
	}
	return run.Running
}
