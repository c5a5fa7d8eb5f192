package gemini

import (
	"cmp"
	"iter"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

const (
	contextPrefix      = "<session_context>"
	snapshotEndTag     = "</state_snapshot>"
	shellEscapePrefix  = "I ran the following shell command:\n```sh\n"
	apiErrorPrefix     = "[API Error: "
	cancellationNotice = "Request cancelled."
	// maxCopyDelayMillis bounds the time that the CLI takes to write the copies after a compression's summary.
	maxCopyDelayMillis = 2000
)

// iterateTexts yields the strings of content, a string or a list of parts, without those that the CLI has added.
func iterateTexts(content jsonl.Value) iter.Seq[jsonl.Value] {
	return func(yield func(jsonl.Value) bool) {
		if content.Kind() == jsonl.String {
			yield(content)
			return
		}
		for _, part := range content.Items() {
			text := cmp.Or(part.GetFirst("text"), part)
			if text.HasPrefix("\n--- Content from referenced files ---") {
				return
			}
			isOmitted := text.Kind() != jsonl.String || part.Get("thought").IsTrue() || text.HasPrefix("<hook_context>")
			if !isOmitted && !yield(text) {
				return
			}
		}
	}
}

// findContent returns the content of message as the user saw it, without expanded file references.
func findContent(message jsonl.Value) jsonl.Value {
	return message.GetFirst("displayContent", "content")
}

func findFirstText(content jsonl.Value) jsonl.Value {
	for text := range iterateTexts(content) {
		return text
	}
	return jsonl.Value{}
}

func (r *reader) newEvent(message format.Record, kind run.Kind, title string) run.Event {
	size := format.MeasureContent(message.Get("content"))
	return run.Event{Time: r.recordTime, InputRef: message.Ref, Kind: kind, Title: title, InputSize: size}
}

// readInjectedText reads a user message that holds the session context or a compression's summary,
// and reports whether it is one of those.
func (r *reader) readInjectedText(message format.Record) bool {
	text := findFirstText(message.Get("content"))
	if text.HasPrefix(contextPrefix) {
		r.Cwd = cmp.Or(r.Cwd, extractWorkspace(text))
		return true
	}
	// The model may write its notes before the summary, or put both in a code block.
	hasSummaryStart := text.HasPrefix("<state_snapshot>") || text.HasPrefix("<scratchpad>") || text.HasPrefix("```")
	if !hasSummaryStart || !strings.Contains(text.Text(), snapshotEndTag) {
		return false
	}
	r.recordTime = cmp.Or(format.ReadTimestamp(message.Get("timestamp")), r.recordTime)
	r.Append(r.newEvent(message, run.KindCompaction, "Context compacted"))
	r.copiesEndTime = r.recordTime + maxCopyDelayMillis
	return true
}

func (r *reader) readUserMessage(message format.Record) {
	if r.recordTime < r.copiesEndTime || r.readInjectedText(message) || r.readFunctionResponses(message) {
		return
	}
	content := findContent(message.Value)
	text := findFirstText(content)
	title := format.ReadLine(text)
	switch {
	case text.HasPrefix(shellEscapePrefix):
		command, _ := splitShellEscape(text.Head(toolcall.ExcerptSize))
		r.Append(r.newEvent(message, run.KindNotice, textfmt.SingleLine("! "+command)))
	case title == "" && decodeImages(content) == nil, text.HasPrefix("[Function Response:"):
	case text.EqualsString("Please continue.") || text.EqualsString("System: Please continue."),
		r.isSubagent && len(r.Events) > 0:
		r.Append(r.newEvent(message, run.KindNotice, title))
	default:
		r.startTurn(r.newEvent(message, run.KindPrompt, cmp.Or(title, "[image]")))
	}
}

func (r *reader) startTurn(prompt run.Event) {
	if r.isSubagent {
		prompt.Kind = run.KindTask
	}
	if r.pendingCallCount > 0 {
		r.stop(r.LastTime, run.Interrupted, toolcall.ReasonSessionEnded)
	}
	r.SetStatus(prompt.Time, run.Running, "")
	r.Append(prompt)
}

// splitShellEscape parses the message that reports a command that the user ran with "!".
func splitShellEscape(text string) (command, output string) {
	command, output, _ = strings.Cut(strings.TrimPrefix(text, shellEscapePrefix), "\n```\n")
	_, output, _ = strings.Cut(output, "```\n")
	return command, strings.TrimSuffix(output, "\n```")
}

// readNotice reads a message that the terminal UI displayed. Those of its widgets have no text.
func (r *reader) readNotice(message format.Record) {
	text := findFirstText(message.Get("content"))
	event := r.newEvent(message, run.KindNotice, format.ReadLine(text))
	event.InputSize = format.ClampContentSize(0) // The model does not receive it.
	switch {
	case event.Title == "":
		return
	case text.HasPrefix(apiErrorPrefix):
		event.Kind = run.KindError
		event.Title = formatAPIError(strings.TrimPrefix(text.Text(), apiErrorPrefix))
		r.stop(event.Time, run.Failed, event.Title)
	case text.EqualsString(cancellationNotice) && len(r.Events) > 0:
		r.retractCompletion()
		r.stop(event.Time, run.Interrupted, toolcall.ReasonUserInterrupt)
	}
	r.Append(event)
}

// formatAPIError returns the message of the API's JSON response in text, or else the first line of text.
func formatAPIError(text string) string {
	line := strings.TrimSuffix(toolcall.ExtractFirstLine(text), "]")
	start := strings.IndexByte(text, '{')
	end := strings.LastIndexByte(text, '}')
	if start < 0 || end < start {
		return line
	}
	return cmp.Or(toolcall.FormatError(jsonl.Parse([]byte(text[start:end+1]))), line)
}

// readResponse reads a model response. The CLI writes it again when its tokens, calls or their results arrive.
func (r *reader) readResponse(message format.Record, state *messageState, isUpdate bool) {
	tokens := message.Get("tokens")
	calls := message.Get("toolCalls")
	model := message.Get("model")
	isHistoryCopy := message.Get("content").Kind() == jsonl.Array && !tokens.Exists() && !model.Exists() && !calls.Exists()
	if isHistoryCopy {
		return
	}
	r.copiesEndTime = 0
	r.Model = cmp.Or(r.names.Intern(model), r.Model)
	if !isUpdate {
		r.SetStatus(r.recordTime, run.Running, "")
	}
	if thoughts := message.Get("thoughts"); !state.hasThoughts && thoughts.Index(0).Exists() {
		state.hasThoughts = true
		event := r.newEvent(message, run.KindThinking, format.ReadLine(thoughts.Index(0).GetFirst("subject", "description")))
		event.InputRef.Part = thoughtsPart
		event.InputSize = format.MeasureContent(thoughts)
		r.Append(event)
	}
	if !state.hasText {
		state.hasText = r.readAnswer(message)
	}
	if !state.hasTokens && tokens.Exists() {
		state.hasTokens = true
		r.AddRequest(run.Request{Time: r.recordTime, Model: r.Model, Tokens: readTokens(tokens)})
	}
	for position, call := range calls.Items() {
		r.readCall(message.Nested(call), state, position)
	}
}

// readAnswer adds the text of a response, and reports whether it has one.
func (r *reader) readAnswer(message format.Record) bool {
	title := format.ReadLine(findFirstText(message.Get("content")))
	if title == "" {
		return false
	}
	r.Append(r.newEvent(message, run.KindAnswer, title))
	// No record marks the end of a turn. A sub-agent ends only by calling complete_task.
	if !r.isSubagent {
		r.SetStatus(r.recordTime, run.Complete, "")
	}
	return true
}

// retractCompletion undoes the status that the text of the last response implied.
func (r *reader) retractCompletion() {
	if r.Status() == run.Complete && !r.isSubagent {
		r.Statuses = r.Statuses[:len(r.Statuses)-1]
	}
}

// readTokens converts the API's counts, in which input includes cached and output excludes thoughts.
func readTokens(tokens jsonl.Value) run.Tokens {
	cachedCount := format.ReadCount(tokens.Get("cached"))
	return run.Tokens{
		Input:     max(format.ReadCount(tokens.Get("input"))-cachedCount, 0) + format.ReadCount(tokens.Get("tool")),
		CacheRead: cachedCount,
		Output:    format.ReadCount(tokens.Get("output")) + format.ReadCount(tokens.Get("thoughts")),
	}
}
