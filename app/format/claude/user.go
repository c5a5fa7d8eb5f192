package claude

import (
	"cmp"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/claude/claudetool"
	"github.com/agentic-workflow-viewer/awv/app/format/claude/script"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

const (
	attachmentTitle = "Attachment"
	compactionTitle = "Conversation compacted"
)

// hiddenPrompt is harness text that an idle agent received. It becomes an event only if a reply follows.
type hiddenPrompt struct {
	message message
	title   string
}

// readUserMessage reads a user record: tool results, a prompt, or text that the CLI generated.
func (c *conversation) readUserMessage(msg *message, details jsonl.Value) error {
	content := msg.body.Get("content")
	if !content.Exists() {
		return errNoContent
	}
	c.isInForkContext = false
	msg.isDenied = msg.Get("toolDenialKind").Exists()
	hasResult := false
	for _, block := range content.Items() {
		if block.Get("type").EqualsString("tool_result") {
			c.readResult(msg, block, selectDetails(content, details))
			hasResult = true
		}
	}
	if msg.Get("toolEndsTurn").IsTrue() {
		c.updateStatus(msg.timestamp, run.Complete, "")
	}
	if !hasResult || content.Index(1).Exists() {
		c.readUserContent(msg, content, hasResult)
	}
	return nil
}

// readUserContent reads the blocks of content that are not tool results.
func (c *conversation) readUserContent(msg *message, content jsonl.Value, hasResult bool) {
	origin := readProvenance(msg.Value)
	hasSummaryText := !origin.kind.Exists() && claudetool.FindText(content).HasPrefix(summaryPrefix)
	if hasSummaryText || msg.Get("isCompactSummary").IsTrue() {
		c.readCompactSummary(msg)
		return
	}
	c.readEnvelopes(msg, content, origin)
	text, hasMedia := extractUserText(content, origin)
	if !text.Exists() && (!hasMedia || hasResult) {
		return
	}
	if !origin.isMeta && text.HasPrefix(interruptedPrefix) {
		c.readInterruption(msg)
		return
	}
	if !origin.isMeta && c.readLocalCommand(msg, text) {
		return
	}
	if text.HasPrefix(forkPrefix) {
		c.dropInheritedHistory()
	}
	origin.isToolContext = origin.isToolContext || isToolSearchText(content, text, hasResult, c.lastEvent())
	eventCount := len(c.Events)
	startsTurn := c.readText(msg, text, origin)
	if len(c.Events) > eventCount && !hasResult {
		c.lastEvent().InputSize = format.MeasureContent(content)
	}
	if startsTurn && !hasResult {
		c.abortPendingCalls(msg.timestamp)
	}
}

// selectDetails returns details, unless content has several results and their owner is therefore ambiguous.
func selectDetails(content, details jsonl.Value) jsonl.Value {
	if content.Index(1).Get("type").EqualsString("tool_result") {
		return jsonl.Value{}
	}
	return details
}

func (c *conversation) readCompactSummary(msg *message) {
	if last := c.lastEvent(); last.Kind != run.KindCompaction || hasOutput(last) {
		c.appendEvent(msg, 0, run.KindCompaction, compactionTitle)
	}
	c.lastEvent().OutputRef = msg.Ref
}

func (c *conversation) readInterruption(msg *message) {
	reason := reasonUserInterrupt
	if msg.Get("interruptedBySystem").IsTrue() {
		reason = reasonTaskStop
	}
	c.pendingCommand = nil
	c.appendEvent(msg, 0, run.KindNotice, strings.ToUpper(reason[:1])+reason[1:])
	c.stopTurn(msg.timestamp, run.Interrupted, reason)
}

// dropInheritedHistory discards the records that a forked sub-agent's file copied from its parent.
func (c *conversation) dropInheritedHistory() {
	if c.isRoot() {
		return
	}
	c.clearEventsAndRequests()
	c.Statuses = nil
	c.tasks = nil
	c.taskResults = nil
	c.promptKey = 0
	c.prompt = ""
	c.abortCursor = 0
	c.reply = reply{}
	c.pendingCommand = nil
	clear(c.openCalls)
	clear(c.requestEntries)
}

// readQueuedMessage reads a message that arrived during a turn. No user record duplicates it.
func (c *conversation) readQueuedMessage(msg *message, content jsonl.Value) {
	origin := readProvenance(msg.Value)
	c.readEnvelopes(msg, content, origin)
	if text, hasMedia := extractUserText(content, origin); text.Exists() || hasMedia {
		c.readText(msg, text, origin)
		// A slash command that is queued during a turn is sent to the model.
		c.pendingCommand = nil
	}
}

// readEnvelopes adds one event per envelope in content.
func (c *conversation) readEnvelopes(msg *message, content jsonl.Value, origin provenance) {
	for i, delivered := range parseEnvelopes(content, origin) {
		partIndex := i + 1
		if notification, isNotification := claudetool.ParseNotification(delivered.source); isNotification {
			c.readNotification(msg, partIndex, notification)
		} else if delivered.author != authorTask && c.isAwaitingTask() {
			c.appendTaskEvent(msg, partIndex, delivered.text())
		} else {
			event := c.appendMessageEvent(msg, partIndex, delivered.author, delivered.title())
			event.Peer = cmp.Or(delivered.sender(), format.ReadLine(origin.sender))
		}
		if delivered.author == authorUser || delivered.author == authorSchedule {
			c.updateStatus(msg.timestamp, run.Running, "")
		} else if delivered.author == authorTask && len(c.Events) == 1 && c.Priority == run.PriorityTranscript {
			c.updateStatus(msg.timestamp, run.Complete, "")
		}
	}
}

// readText reads a text outside of any envelope, and reports whether it starts a turn.
// Notifications and messages from peers do not, because they may never receive a reply.
func (c *conversation) readText(msg *message, text jsonl.Value, origin provenance) bool {
	origin.isScheduled = c.isScheduleDue && (origin.isMeta || c.lastEvent().Kind == run.KindNotice)
	textAuthor := classifyAuthor(origin, text)
	// A forked skill's task is harness text without these flags.
	isInjectedContext := textAuthor == authorHarness && (origin.isMeta || origin.isToolContext)
	switch {
	case c.isAwaitingTask() && !isInjectedContext:
		c.hasWorkflowPrompt = text.HasPrefix(workflowPromptPrefix)
		c.appendTaskEvent(msg, 0, unwrapPrompt(text.Text()))
	case textAuthor == authorHarness:
		if c.Status().HasEnded() && !isCommandNotice(c.lastEvent()) && c.hiddenPrompt == nil {
			c.hiddenPrompt = &hiddenPrompt{message: msg.detach(), title: extractTitle(text)}
		}
		return false
	case textAuthor == authorUser && !c.isRoot() && !origin.kind.Exists() && !isMidTurnPrompt(text):
		// Older versions record no origin for a parent's follow-up message.
		c.appendMessageEvent(msg, 0, authorAgent, extractTitle(text))
	case origin.kind.EqualsString("coordinator"):
		c.appendMessageEvent(msg, 0, textAuthor, extractTitle(text))
		c.parentMessageRefs = append(c.parentMessageRefs, msg.Ref)
	case textAuthor == authorAgent || textAuthor == authorTask:
		event := c.appendMessageEvent(msg, 0, textAuthor, extractTitle(text))
		event.Peer = format.ReadLine(origin.sender)
		return false
	default:
		event := c.appendMessageEvent(msg, 0, textAuthor, extractTitle(text))
		if textAuthor == authorUser && strings.HasPrefix(event.Title, "/") {
			c.pendingCommand = &pendingCommand{eventIndex: len(c.Events) - 1, statusCount: len(c.Statuses)}
		}
	}
	c.updateStatus(msg.timestamp, run.Running, "")
	return true
}

// isAwaitingTask reports whether the next message is the task prompt of a sub-agent.
func (c *conversation) isAwaitingTask() bool {
	return !c.isRoot() && c.promptKey == 0 && len(c.Requests) == 0
}

func (c *conversation) appendTaskEvent(msg *message, partIndex int, prompt string) {
	c.appendEvent(msg, partIndex, run.KindTask, cmp.Or(textfmt.SingleLine(prompt), attachmentTitle))
	c.promptKey = hashBytes([]byte(prompt))
	if c.retainsPrompt {
		c.prompt = strings.Clone(prompt[:min(len(prompt), script.MaxPromptSize)])
	}
}

// appendMessageEvent adds a prompt if sender is the user, and an agent message otherwise.
func (c *conversation) appendMessageEvent(msg *message, partIndex int, sender author, title string) *run.Event {
	kind := run.KindAgentMessage
	if sender == authorUser {
		kind = run.KindPrompt
	}
	if sender == authorUser || sender == authorSchedule {
		c.pendingCommand = nil
		c.isScheduleDue = false
	}
	return c.appendEvent(msg, partIndex, kind, cmp.Or(title, attachmentTitle))
}
