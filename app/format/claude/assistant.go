package claude

import (
	"errors"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/claude/claudetool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

var errNoContent = errors.New("the message has no content")

// reply is the API message that is being read. Each of its records holds one block.
type reply struct {
	key     hashKey
	hasCall bool
	// hasEndedTurn is set when one of its records was treated as the end of the turn.
	hasEndedTurn bool
}

func (c *conversation) readAssistantMessage(msg *message, isNew bool) error {
	content := msg.body.Get("content")
	isSynthetic := msg.body.Get("model").EqualsString("<synthetic>")
	switch {
	case c.isInForkContext:
	case !isNew:
		// A duplicate record may carry the final usage.
		if _, isCounted := c.requestEntries[msg.apiMessageKey()]; isCounted && !isSynthetic {
			c.recordUsage(msg)
		}
	case !content.Exists():
		return errNoContent
	case msg.Get("isApiErrorMessage").IsTrue() || isSynthetic && msg.Get("error").Exists():
		cause := format.ReadLine(claudetool.FindText(content))
		c.appendEvent(msg, 0, run.KindError, cause)
		c.stopTurn(msg.timestamp, run.Failed, cause)
		c.apiErrorTime = msg.timestamp
	case isSynthetic:
		// The CLI generated this message, for example after a prompt that received no reply.
		if text := claudetool.FindText(content); text.Exists() && !text.EqualsString("No response requested.") {
			c.appendEvent(msg, 0, run.KindNotice, format.ReadLine(text))
			c.updateStatus(msg.timestamp, run.Complete, "")
		}
	default:
		return c.readModelReply(msg, content)
	}
	return nil
}

func (c *conversation) readModelReply(msg *message, content jsonl.Value) error {
	c.pendingCommand = nil
	if c.hasEndedSince(msg.timestamp) && c.earlyResults.hasResultFor(content) {
		// This record was written after the end of its turn, so it does not change the status.
		c.recordUsage(msg)
		return c.readBlocks(msg, content)
	}
	if key := msg.apiMessageKey(); key != c.reply.key || key == 0 {
		c.reply = reply{key: key}
		c.reopenTurn()
	} else if c.reply.hasEndedTurn {
		c.Statuses = c.Statuses[:len(c.Statuses)-1]
	}
	c.updateStatus(msg.timestamp, run.Running, "")
	c.recordUsage(msg)
	err := c.readBlocks(msg, content)
	if c.reply.hasCall {
		return err
	}

	// Older files often lack the stop reason. In those, a text without a call ends the turn.
	stopReason := msg.body.Get("stop_reason")
	isEndInferred := !stopReason.Exists() && c.lastEvent().Kind == run.KindAnswer
	isEndExplicit := stopReason.Exists() && !stopReason.EqualsString("tool_use") && !stopReason.EqualsString("pause_turn")
	if isEndInferred || isEndExplicit {
		c.updateStatus(msg.timestamp, run.Complete, "")
		c.isStatusInferred = isEndInferred
		c.reply.hasEndedTurn = true
	}
	return err
}

// hasEndedSince reports whether the conversation ended at or after timestamp.
func (c *conversation) hasEndedSince(timestamp run.Time) bool {
	return c.Status().HasEnded() && c.lastStatusChange().Time >= timestamp
}

// reopenTurn handles a reply from an idle agent, which shows that the preceding message or command started a turn.
func (c *conversation) reopenTurn() {
	if !c.Status().HasEnded() {
		return
	}
	switch trigger := c.lastEvent(); {
	case c.hiddenPrompt != nil && trigger.Kind != run.KindAgentMessage:
		c.appendEvent(&c.hiddenPrompt.message, 0, run.KindNotice, c.hiddenPrompt.title)
	case isCommandNotice(trigger) && !hasOutput(trigger) && trigger.Title[0] == '/':
		trigger.Kind = run.KindPrompt
	case trigger.Kind != run.KindAgentMessage && !isCommandNotice(trigger):
		return
	}
	c.updateStatus(max(c.lastEvent().Time, c.lastStatusChange().Time), run.Running, "")
}

func (c *conversation) readBlocks(msg *message, content jsonl.Value) (err error) {
	if content.Kind() == jsonl.String {
		c.appendEvent(msg, 0, run.KindAnswer, format.ReadLine(content)).InputSize = format.MeasureContent(content)
	}
	for i, block := range content.Items() {
		switch string(block.Get("type").Bytes()) {
		case "text":
			// The title covers only the start of the text, so a long text with an empty title may not be blank.
			const maxBlankSize = 200
			text := block.Get("text")
			if title := format.ReadLine(text); title != "" || len(text.Raw()) > maxBlankSize {
				c.appendEvent(msg, i, run.KindAnswer, title).InputSize = format.MeasureContent(text)
			}
		case "thinking", "redacted_thinking":
			text := block.Get("thinking")
			c.appendEvent(msg, i, run.KindThinking, format.ReadLine(text)).InputSize = format.MeasureContent(text)
		case "tool_use":
			c.reply.hasCall = true
			c.readCall(msg, i, block)
		case "server_tool_use", "mcp_tool_use":
			c.readCall(msg, i, block)
		case "fallback":
			// A system record reports the change of model, and usage.iterations has its tokens.
		default:
			if block.Get("tool_use_id").Exists() {
				c.readResult(msg, block, jsonl.Value{})
			} else {
				err = format.UnknownTypeError("assistant/" + format.ReadLine(block.Get("type")))
			}
		}
	}
	return err
}
