package otel

import (
	"cmp"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// inferAction guesses the action of an application's own tool from its name and arguments.
func inferAction(tool string, arguments jsonl.Value) run.Action {
	name := strings.ToLower(tool)
	hasWord := func(words ...string) bool {
		for _, word := range words {
			if strings.Contains(name, word) {
				return true
			}
		}
		return false
	}
	hasPath := toolcall.FindPath(arguments).Kind() == jsonl.String
	switch {
	case hasPath && hasWord("edit", "write", "replace"):
		return run.ActionEdit
	case hasPath && hasWord("read", "view"):
		return run.ActionRead
	case arguments.Get("command").Kind() == jsonl.String && hasWord("bash", "shell", "command", "exec", "run", "terminal"):
		return run.ActionCommand
	case name == "bash" || name == "shell":
		return run.ActionCommand
	case hasWord("search", "grep", "glob"):
		return run.ActionSearch
	}
	return run.ActionOther
}

func newCallContent(tool string, arguments jsonl.Value) content {
	var call content
	toolcall.Describe(&call.Event, cmp.Or(tool, "tool"), inferAction(tool, arguments), arguments)
	// A tool's span starts after the span of the model has ended.
	call.MayFollowRequest = true
	if call.Action == run.ActionOther {
		// If the call starts an agent, its longest argument is the task.
		var longest jsonl.Value
		for _, argument := range arguments.Fields() {
			if len(argument.Raw()) > len(longest.Raw()) {
				longest = argument
			}
		}
		call.textHash = format.HashArguments(longest.Bytes())
	}
	return call
}

func (r *reader) readCall(s *span, record jsonl.Value, values *attributes) content {
	tool := r.names.Intern(values[keyToolName])
	if tool == "" {
		tool = strings.TrimPrefix(r.names.Intern(record.Get("name")), "execute_tool ")
	}
	call := newCallContent(tool, r.embedded.parse(values[keyArguments]))
	call.Time = s.startTime()
	call.End = s.endTime()
	call.CallID = format.ReadLine(values[keyCallID])
	call.InputRef = s.partRef(partToolSpan)
	call.OutputRef = call.InputRef
	call.OutputSize = format.MeasureContent(values[keyResult])

	call.Outcome = run.OutcomeFailed
	switch exitCode := readInteger(values[keyExitCode]); {
	case s.failure != "":
		call.Result = s.failure
	case exitCode != 0:
		call.Result = toolcall.FormatExitCause(int(exitCode), readResultHead(values[keyResult]))
	default:
		call.Outcome = run.OutcomeOK
		call.Result = toolcall.ExtractFirstLine(readResultHead(values[keyResult]))
	}
	if values[keyOutcome].Exists() {
		call.applyExportedFields(values)
	}
	return call
}

// readResultHead returns the start of a result, which may be a JSON string literal inside the attribute's string.
func readResultHead(result jsonl.Value) string {
	head := result.Head(2 * textfmt.MaxLineSize)
	literal, isLiteral := strings.CutPrefix(head, `"`)
	if !isLiteral {
		return head
	}
	if complete := jsonl.Parse([]byte(head)); complete.Exists() {
		return complete.Text()
	}
	// The head may end inside an escape sequence.
	const maxEscapeSize = len(`\u0000`)
	literal = strings.TrimRight(literal[:max(len(literal)-maxEscapeSize, 0)], `\`)
	return cmp.Or(jsonl.Unescape(literal), head)
}

func (c *content) applyExportedFields(values *attributes) {
	c.Title = format.ReadLine(values[keyTitle])
	c.Action = run.ParseAction(values[keyAction].Text())
	switch {
	case values[keyOutcome].EqualsString(run.OutcomeAborted.String()):
		c.Outcome = run.OutcomeAborted
	case values[keyOutcome].EqualsString(run.OutcomePending.String()):
		c.Outcome = run.OutcomePending
		c.End = 0
		c.OutputRef = run.Ref{}
	}
}
