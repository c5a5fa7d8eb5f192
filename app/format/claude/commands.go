package claude

import (
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// pendingCommand is a prompt that starts with a slash. Only later records show whether
// it was sent to the model or the CLI ran it locally.
type pendingCommand struct {
	eventIndex int
	// statusCount is the length of Statuses before the prompt.
	statusCount int
	isLocal     bool
}

// sessionControlCommands configure or end a session, so they are unsuitable as its title.
var sessionControlCommands = [...]string{
	"/clear", "/exit", "/quit", "/model", "/effort", "/fast", "/login", "/logout", "/resume", "/config",
	"/status", "/usage", "/cost", "/context", "/compact", "/mcp", "/plugin", "/permissions", "/rename",
}

func extractCommandName(title string) string {
	name, _, _ := strings.Cut(title, " ")
	return name
}

func (c *conversation) isCommandPending(name string) bool {
	return c.pendingCommand != nil && extractCommandName(c.Events[c.pendingCommand.eventIndex].Title) == name
}

func isCommandNotice(event *run.Event) bool {
	return event.Kind == run.KindNotice && (strings.HasPrefix(event.Title, "/") || strings.HasPrefix(event.Title, "! "))
}

// readLocalCommand reads a slash or shell command that the CLI ran itself, or its output.
// It reports whether text is one of these. Neither starts a turn.
func (c *conversation) readLocalCommand(msg *message, text jsonl.Value) bool {
	switch start := readTextStart(text); {
	case hasAnyPrefix(start, []string{"<command-name>", "<bash-input>", "<user-memory-input>"}):
		c.readCommandInput(msg, extractTitle(text))
	case hasAnyPrefix(start, []string{"<local-command-std", "<bash-std"}):
		c.readCommandOutput(msg, text)
	default:
		return false
	}
	if len(c.Events) == 1 {
		c.updateStatus(msg.timestamp, run.Complete, "")
	}
	return true
}

func (c *conversation) readCommandInput(msg *message, title string) {
	name := extractCommandName(title)
	if c.isCommandPending(name) {
		c.markCommandLocal(msg.timestamp)
	} else {
		c.pendingCommand = nil
		c.appendEvent(msg, 0, run.KindNotice, title)
	}
	if name == "/exit" || name == "/quit" {
		c.recordExit(msg.timestamp)
	}
}

func (c *conversation) readCommandOutput(msg *message, text jsonl.Value) {
	switch {
	case c.pendingCommand != nil:
		c.markCommandLocal(msg.timestamp)
		c.Events[c.pendingCommand.eventIndex].OutputRef = msg.Ref
		c.pendingCommand = nil
	case c.lastEvent().Kind == run.KindNotice && !hasOutput(c.lastEvent()):
		c.lastEvent().OutputRef = msg.Ref
	default:
		const headSize = 1024
		if output := textfmt.SingleLine(extractCommandOutput(text.Head(headSize))); output != "" {
			c.appendEvent(msg, 0, run.KindNotice, output)
		}
	}
}

// markCommandLocal turns the pending command into a notice and reverts the status change of its prompt.
func (c *conversation) markCommandLocal(timestamp run.Time) {
	if c.pendingCommand == nil || c.pendingCommand.isLocal {
		return
	}
	c.pendingCommand.isLocal = true
	c.Events[c.pendingCommand.eventIndex].Kind = run.KindNotice
	c.Statuses = slices.Clip(c.Statuses[:min(c.pendingCommand.statusCount, len(c.Statuses))])
	if !c.Status().HasEnded() {
		c.updateStatus(timestamp, run.Complete, "")
	}
}

// findFallbackTitle returns the title of a session without a user prompt:
// its first command or delivered message. It returns "" if the reducer's default title is preferable.
func findFallbackTitle(events []run.Event) string {
	var title, controlCommand string
	hasAnswer := false
	for i := range events {
		event := &events[i]
		switch {
		case event.Kind == run.KindPrompt:
			return ""
		case event.Kind == run.KindAnswer:
			hasAnswer = true
		case hasAnswer || title != "":
		case isCommandNotice(event) && slices.Contains(sessionControlCommands[:], extractCommandName(event.Title)):
			if controlCommand == "" {
				controlCommand = event.Title
			}
		case isCommandNotice(event) || event.Kind == run.KindAgentMessage:
			title = event.Title
		}
	}
	if title != "" || hasAnswer {
		return title
	}
	return controlCommand
}
