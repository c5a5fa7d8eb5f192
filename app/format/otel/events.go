package otel

import (
	"cmp"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// eventBuilder adds the events and requests of one agent.
type eventBuilder struct {
	*agent
	// childrenBySpawn holds the first child that each call started.
	childrenBySpawn map[*span]*agent
	// orphansByTaskHash holds the children whose call has not ended.
	orphansByTaskHash map[uint32]*agent
	// isExecuted holds the IDs of the calls that have a span.
	isExecuted map[string]bool
	// lastRequest is the request that started last, or nil.
	lastRequest *span
	promptHash  uint32
	hasAnswer   bool
}

func newEventBuilder(owner *agent, children []*agent) *eventBuilder {
	b := &eventBuilder{agent: owner, isExecuted: map[string]bool{}, lastRequest: owner.findLastMember(spanRequest)}
	if len(children) > 0 {
		b.childrenBySpawn = map[*span]*agent{}
		b.orphansByTaskHash = map[uint32]*agent{}
	}
	for _, child := range slices.Backward(children) {
		if child.spawnSpan != nil {
			b.childrenBySpawn[child.spawnSpan] = child
		} else if prompt := child.findPrompt(); prompt != nil {
			b.orphansByTaskHash[prompt.textHash] = child
		}
	}
	eventCount := 0
	for _, member := range owner.members {
		eventCount += len(member.contents)
		if member.kind == spanTool {
			b.isExecuted[member.contents[0].CallID] = true
		}
	}
	owner.thread.Events = make([]run.Event, 0, eventCount)
	return b
}

func (b *eventBuilder) addContent() {
	first := b.findFirstSpan()
	if prompt := b.findPrompt(); prompt != nil {
		b.addPrompt(prompt, first.startTime())
	} else {
		const title = "The trace does not record the prompt"
		b.thread.AddEvent(run.Event{
			Time: first.startTime(), Kind: run.KindNotice, Title: title, InputRef: first.partRef(partNone), InputSize: 1,
		})
	}
	for _, member := range b.members {
		switch member.kind {
		case spanRequest:
			b.addRequest(member)
		case spanTool:
			b.addCall(member.contents[0].Event, b.childrenBySpawn[member])
		default:
		}
	}
	if !b.isInferred() {
		b.addAgentOutput()
	}
	slices.SortStableFunc(b.thread.Events, func(x, y run.Event) int { return cmp.Compare(x.Time, y.Time) })
	slices.SortStableFunc(b.thread.Requests, func(x, y run.Request) int { return cmp.Compare(x.Time, y.Time) })
}

func (b *eventBuilder) addPrompt(prompt *content, promptTime run.Time) {
	event := prompt.Event
	event.Time = promptTime
	if b.parent != nil {
		event.Kind = run.KindTask
	}
	b.promptHash = prompt.textHash
	b.thread.AddEvent(event)
}

func (b *eventBuilder) addRequest(request *span) {
	if request.prompt != nil && request.prompt.textHash != b.promptHash {
		b.addPrompt(request.prompt, request.startTime())
	}
	for i := range request.contents {
		current := &request.contents[i]
		event := current.Event
		switch {
		case event.Kind != run.KindCall:
			b.hasAnswer = b.hasAnswer || event.Kind == run.KindAnswer
			b.thread.AddEvent(event)
		// A tool span without a call ID cannot be matched to its request.
		case b.isExecuted[event.CallID] || b.isExecuted[""]:
		case request == b.lastRequest:
			b.addCall(event, b.orphansByTaskHash[current.textHash])
		default:
			// The agent has continued, so the call has ended, but the tool is not instrumented.
			event.Outcome = run.OutcomeOK
			b.thread.ErrorsUnknown = true
			b.addCall(event, nil)
		}
	}
	if request.failure != "" {
		b.thread.AddEvent(run.Event{
			Time: request.endTime(), Kind: run.KindError, Title: request.failure, InputRef: request.partRef(partFailure),
		})
	}
	b.addUsage(request)
}

func (b *eventBuilder) addUsage(s *span) {
	if s.tokens != (run.Tokens{}) {
		b.thread.AddRequest(run.Request{
			Time:        s.endTime(),
			Model:       s.model,
			Tokens:      s.tokens,
			ReportedUSD: s.costUSD,
			IsAggregate: s.kind == spanAgent,
		})
	}
}

// addCall adds call, which started child unless that is nil.
func (b *eventBuilder) addCall(call run.Event, child *agent) {
	if child != nil {
		call.Action = run.ActionSpawn
		call.Peer = child.thread.ID
		call.Files = nil
		if task := child.findPrompt(); task != nil {
			call.Title = task.Title
		}
		if failure := child.findUnreportedFailure(); failure != "" && call.Outcome == run.OutcomeOK {
			call.Outcome = run.OutcomeFailed
			call.Result = failure
		}
	}
	b.thread.AddEvent(call)
}

// addAgentOutput uses the totals and the answer of the agent span if no request has them, as for a remote agent.
func (b *eventBuilder) addAgentOutput() {
	// Some producers include the tokens of sub-agents in the total.
	isLeaf := b.childrenBySpawn == nil
	if len(b.thread.Requests) == 0 && isLeaf {
		b.addUsage(b.span)
	}
	if !b.hasAnswer && len(b.span.contents) > 0 {
		b.thread.AddEvent(b.span.contents[0].Event)
	}
}
