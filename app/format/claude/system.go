package claude

import (
	"cmp"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

func (c *conversation) readSystemMessage(msg *message) {
	content := msg.Get("content")
	switch string(msg.Get("subtype").Bytes()) {
	case "compact_boundary":
		c.readCompactBoundary(msg)
	case "local_command":
		c.readLocalCommand(msg, content)
	case "turn_duration":
		if c.Status() == run.Running && len(c.Events) > 0 {
			c.stopTurn(msg.timestamp, run.Complete, "")
		}
	case "scheduled_task_fire":
		c.appendEvent(msg, 0, run.KindNotice, cmp.Or(format.ReadLine(content), "A scheduled task fired"))
		c.isScheduleDue = true
	case "agents_killed":
		c.interruptBackgroundAgents(msg.timestamp)
	case "api_error", "api_retry":
		title := "API error"
		if statusCode := cmp.Or(msg.Get("error").Get("status"), msg.Get("error_status")).Int(); statusCode > 0 {
			title += " " + textfmt.Number(statusCode)
		}
		c.appendEvent(msg, 0, run.KindNotice, title+", retrying")
	case "away_summary", "informational":
		if title := format.ReadLine(content); title != "" {
			c.appendEvent(msg, 0, run.KindNotice, title)
		}
	default:
		level := msg.Get("level")
		if content.Kind() == jsonl.String && (level.EqualsString("warning") || level.EqualsString("error")) {
			c.appendEvent(msg, 0, run.KindNotice, format.ReadLine(content))
		}
	}
}

func (c *conversation) readCompactBoundary(msg *message) {
	title := compactionTitle
	metadata := msg.GetFirst("compactMetadata", "compact_metadata")
	if tokenCount := format.ReadCount(metadata.GetFirst("preTokens", "pre_tokens")); tokenCount > 0 {
		title += " from " + textfmt.CompactNumber(tokenCount) + " tokens"
	}
	if c.isCommandPending("/compact") {
		c.markCommandLocal(msg.timestamp)
	}
	c.appendEvent(msg, 0, run.KindCompaction, title)
}
