package copilot

import (
	"cmp"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// The values of [run.Ref.Part] for the events of one record. Each call is a nested record.
const (
	textPart = iota
	reasoningPart
)

// newEvent returns an event whose content the model does not receive.
func (e entry) newEvent(kind run.Kind, title string) run.Event {
	return run.Event{Time: e.time, InputRef: e.Ref, Kind: kind, Title: title, InputSize: format.ClampContentSize(0)}
}

// newTextEvent returns an event with the content text.
func (e entry) newTextEvent(kind run.Kind, text jsonl.Value) run.Event {
	event := e.newEvent(kind, format.ReadLine(text))
	event.InputSize = format.MeasureContent(text)
	return event
}

// addText adds an event with text, unless that is blank.
func (e entry) addText(kind run.Kind, text jsonl.Value, partIndex int) {
	if event := e.newTextEvent(kind, text); event.Title != "" {
		event.InputRef = e.PartRef(partIndex)
		e.agent.Append(event)
	}
}

func (r *reader) readPrompt(e entry) {
	event := e.newTextEvent(run.KindPrompt, e.data.Get("content"))
	source := e.data.Get("source")
	senderID, isFromAgent := strings.CutPrefix(format.ReadLine(source), "agent-")
	switch {
	case source.HasPrefix("skill-"):
		event.Kind = run.KindNotice
	case e.agent != r.root && len(e.agent.Events) == 0:
		event.Kind = run.KindTask
	case isFromAgent:
		event.Kind = run.KindAgentMessage
		event.Peer = senderID
	case event.Title == "" && e.data.Get("attachments").Index(0).Exists():
		event.Title = "[attachment]"
	case event.Title == "" || e.data.Get("isAutopilotContinuation").IsTrue():
		event.Kind = run.KindNotice
		event.Title = "Continued automatically"
	}
	r.markRunning(e)
	e.agent.Append(event)
}

func (r *reader) readResponse(e entry) {
	r.markRunning(e)
	if r.readDelivery(e) {
		return
	}
	r.readModel(e)
	r.addResponseUsage(e)
	// Some versions also log the reasoning as an event of its own.
	reasoning := e.data.Get("reasoningText")
	if lastIndex := len(e.agent.Events) - 1; lastIndex < 0 || e.agent.Events[lastIndex].Kind != run.KindThinking {
		e.addText(run.KindThinking, reasoning, reasoningPart)
	}
	e.addText(run.KindAnswer, e.data.Get("content"), textPart)
	requests := e.data.Get("toolRequests")
	for _, request := range requests.Items() {
		r.startCall(e, e.Nested(request))
	}
	isLastChunk := e.data.Get("chunkIndex").Int()+1 >= e.data.Get("chunkCount").Int()
	if !requests.Index(0).Exists() && isLastChunk && !e.data.Get("phase").EqualsString("commentary") {
		e.agent.SetStatus(e.time, run.Complete, "")
	}
}

func (r *reader) readNotice(e entry) {
	if title := format.ReadLine(e.data.Get("message")); title != "" && len(e.agent.Events) > 0 {
		e.agent.Append(e.newEvent(run.KindNotice, title))
	}
}

func (r *reader) readNotification(e entry) {
	details := e.data.Get("kind")
	event := e.newTextEvent(run.KindAgentMessage, e.data.Get("content"))
	event.Title = textfmt.SingleLine(trimNotificationTags(e.data.Get("content").Head(toolcall.ExcerptSize)))
	event.Peer = format.ReadLine(details.Get("agentId"))
	if details.Get("type").EqualsString("instruction_discovered") {
		event.Kind = run.KindNotice
	}
	e.agent.Append(event)
}

func trimNotificationTags(text string) string {
	text = strings.TrimPrefix(strings.TrimSpace(text), "<system_notification>")
	return strings.TrimSpace(strings.TrimSuffix(text, "</system_notification>"))
}

func (r *reader) readCompaction(e entry) {
	event := e.newTextEvent(run.KindCompaction, e.data.Get("summaryContent"))
	event.Title = "Context compacted"
	if !e.data.Get("success").IsTrue() {
		event = e.newEvent(run.KindNotice, toolcall.JoinLabel("Compaction failed", format.ReadLine(e.data.Get("error"))))
	}
	e.agent.Append(event)
	// Neither a usage record nor the totals at shutdown include this request.
	if usage := e.data.Get("compactionTokensUsed"); usage.Exists() {
		model := cmp.Or(r.names.Intern(usage.Get("model")), e.agent.Model)
		e.agent.AddRequest(run.Request{Time: e.time, Model: model, Tokens: readTokens(usage)})
	}
}
