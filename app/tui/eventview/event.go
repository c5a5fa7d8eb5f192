// Package eventview renders one event of a transcript as terminal lines.
package eventview

import (
	"cmp"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
)

// Event is an event with everything that determines its appearance.
type Event struct {
	*run.Event
	Context
	Body run.Body
	// BodyErr is the error from reading Body, or nil.
	BodyErr error
}

// Context is what the run adds to an event. It is comparable, so it serves as a cache key.
type Context struct {
	Cwd string
	// PeerLabel names the agent that the event spawned, messaged or received a message from. It may be "".
	PeerLabel string
	// Duration is the time that a call took or has taken so far, or "".
	Duration string
	// IsAbandoned is set for a pending call of an agent that has ended.
	IsAbandoned bool
	// IsAwaitingUser is set for a pending call of an agent that waits for the user.
	IsAwaitingUser bool
}

// renderer renders one event.
type renderer struct {
	Event
	wrapper styled.Wrapper
	limits  Limits
}

// Render returns the lines of event, which fit the width of wrapper.
func Render(event Event, wrapper styled.Wrapper, limits Limits) []styled.Line {
	r := renderer{Event: event, wrapper: wrapper, limits: limits}
	lines := r.renderContent()
	if imageCount := len(r.Body.Images); imageCount > 0 {
		lines = append(lines, r.wrapResult(styled.Muted.Text(textfmt.Count(imageCount, "image")))...)
	}
	if r.BodyErr != nil {
		lines = append(lines, r.wrapResult(styled.Warning.Text(r.BodyErr.Error()))...)
	}
	return lines
}

func (r renderer) renderContent() []styled.Line {
	text := cmp.Or(r.Body.Text, r.Title)
	if r.Body.Encrypted {
		text = "(encrypted in the log)"
	}
	switch r.Kind {
	case run.KindCall:
		return r.renderCall()
	case run.KindPrompt, run.KindTask:
		return r.renderPrompt(text)
	case run.KindAnswer:
		return r.renderMarkdown(styled.Plain.Text("⏺ "), text, styled.Plain, r.limits.AnswerLineCount)
	case run.KindThinking:
		return r.renderAside("✻ Thinking…", text, r.limits.ThinkingLineCount)
	case run.KindCompaction:
		return r.renderAside("✻ Context compacted", text, r.limits.ThinkingLineCount)
	case run.KindAgentMessage:
		sender := cmp.Or(r.PeerLabel, r.Peer, "a background task")
		heading := r.wrapper.WrapAfter(styled.Accent.Text("◀ "), styled.Bold.Text("From "+sender))
		return append(heading, r.renderMarkdown(resultPrefix, text, styled.Plain, r.limits.OutputLineCount)...)
	case run.KindError:
		return r.renderVerbatim(styled.Failure.Text("✗ "), text, styled.Failure, r.limits.PromptLineCount)
	}
	return r.renderNotice(text)
}

func (r renderer) renderPrompt(text string) []styled.Line {
	lines := r.renderVerbatim(styled.Accent.WithBold().Text("> "), text, styled.Plain, r.limits.PromptLineCount)
	for i, line := range lines {
		lines[i] = line.Fit(r.wrapper.Width).WithFill(styled.FillPanel)
	}
	return lines
}

func (r renderer) renderAside(heading, text string, maxLineCount int) []styled.Line {
	style := styled.Muted.WithItalic()
	lines := r.wrapper.Wrap(style.Text(heading))
	if text == "" || r.Body.Encrypted {
		return lines
	}
	if !r.limits.ShowsAllResults {
		text = strings.ReplaceAll(text, "\n\n", "\n")
	}
	return append(lines, r.renderMarkdown(styled.Spaces(2), text, style, maxLineCount)...)
}

func (r renderer) renderNotice(text string) []styled.Line {
	prefix := styled.Muted.Text("· ")
	lines := r.renderVerbatim(prefix, text, styled.Muted, r.limits.OutputLineCount)
	if r.Body.Command != "" {
		lines = r.wrapper.WrapAfter(prefix, styled.Code.SplitLines(r.Body.Command)...)
	}
	return append(lines, r.renderVerbatim(resultPrefix, r.Body.Output, styled.Muted, r.limits.OutputLineCount)...)
}
