package codextool

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

const (
	// headSize is the number of bytes that covers an output's header and the line after it.
	headSize = 400
	// causeSearchSize is the number of bytes of a failed output that are searched for the cause.
	causeSearchSize = 16 << 10
)

// Result is a command's output without the header or JSON that Codex wraps it in.
type Result struct {
	Text      string
	ExitCode  int
	HasExited bool
	// ProcessID is set if the command is still running when its call returns.
	ProcessID string
}

// ApplyToEvent sets the Outcome and Result of event.
func (r Result) ApplyToEvent(event *run.Event) {
	if r.ExitCode == 0 {
		event.Outcome = run.OutcomeOK
		event.Result = textfmt.SingleLine(r.Text)
	} else {
		event.Outcome = run.OutcomeFailed
		event.Result = toolcall.FormatExitCause(r.ExitCode, r.Text)
	}
}

// AddToBody adds the output and exit code to body.
func (r Result) AddToBody(body *run.Body) {
	AppendOutput(body, r.Text)
	if r.HasExited {
		body.ExitCode = &r.ExitCode
	}
}

// ParseResultHead parses only as much of text as [Result.ApplyToEvent] needs.
func ParseResultHead(text jsonl.Value) Result {
	result := ParseResult(text, headSize)
	if result.ExitCode != 0 {
		return ParseResult(text, causeSearchSize)
	}
	return result
}

// ParseResult parses the first limit bytes of text.
func ParseResult(text jsonl.Value, limit int) Result {
	head := text.Head(limit)
	if IsPrintedResult(text) {
		for _, result := range ScanResults(head) {
			return result
		}
	}
	// The legacy shell tool writes the exit code after the output.
	if strings.HasPrefix(head, `{"output":`) {
		const metadataSize = 120
		raw := text.Raw()
		_, tail, _ := bytes.Cut(raw[max(len(raw)-metadataSize, 0):], []byte("metadata"))
		_, tail, _ = bytes.Cut(tail, []byte("exit_code"))
		_, tail, _ = bytes.Cut(tail, []byte(":"))
		if exitCode, err := strconv.Atoi(extractLeadingNumber(string(tail))); err == nil {
			return Result{Text: ScanResults(head)[0].Text, ExitCode: exitCode, HasExited: true}
		}
	}
	return parseHeader(head)
}

// IsPrintedResult reports whether text is the JSON result of one command as a script prints it.
func IsPrintedResult(text jsonl.Value) bool {
	return text.HasPrefix(`{"chunk_id":`) || text.HasPrefix(`{"wall_time_seconds":`)
}

func parseHeader(output string) Result {
	result := Result{Text: output}
	for rest := output; rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		line = strings.TrimSuffix(line, "\r")
		lastWord := line[strings.LastIndexByte(line, ' ')+1:]
		switch {
		case hasAnyPrefix(line, "Process exited with code ", "Exit code: "):
			if exitCode, err := strconv.Atoi(lastWord); err == nil {
				result.ExitCode = exitCode
				result.HasExited = true
			}
		case strings.HasPrefix(line, "Process running with session ID "):
			result.ProcessID = lastWord
		case line == "Output:":
			result.Text = rest
			return result
		case !hasAnyPrefix(line, "Chunk ID: ", "Wall time", "Original token count: ", "Total output lines: ", "Script "):
			return result
		}
	}
	return result
}

// ScanResults returns the command results in the JSON text that a script printed.
// It accepts invalid JSON, because Codex removes the middle of a long output.
func ScanResults(text string) []Result {
	var results []Result
	var result Result
	hasResult := false
	for {
		index := strings.IndexAny(text, `"}`)
		if index >= 0 && text[index] == '"' {
			var isResultField bool
			text, isResultField = result.parseField(text[index+1:])
			hasResult = hasResult || isResultField
			continue
		}
		if hasResult {
			results = append(results, result)
		}
		if index < 0 {
			return results
		}
		text = text[index+1:]
		result = Result{}
		hasResult = false
	}
}

// parseField parses the field at the start of text, which follows the opening quote of its key.
// isResultField is set for the fields that identify an object as a command result.
func (r *Result) parseField(text string) (rest string, isResultField bool) {
	key, rest := cutString(text)
	value, isKey := strings.CutPrefix(rest, ":")
	if !isKey {
		return rest, false
	}
	switch key {
	case "exit_code":
		if exitCode, err := strconv.Atoi(extractLeadingNumber(value)); err == nil {
			r.ExitCode = exitCode
			r.HasExited = true
			r.ProcessID = ""
			return rest, true
		}
	case "session_id":
		r.ProcessID = extractLeadingNumber(value)
	case "output":
		if escaped, isString := strings.CutPrefix(strings.TrimLeft(value, " "), `"`); isString {
			escaped, rest = cutString(escaped)
			r.Text = jsonl.Unescape(strings.ReplaceAll(escaped, "\n", `\n`))
		}
		return rest, true
	}
	return rest, false
}

// cutString splits text, which starts inside a JSON string, around the closing quote.
func cutString(text string) (escaped, rest string) {
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '"':
			return text[:i], text[i+1:]
		case text[i] == '\\' && i+1 == len(text):
			return text[:i], ""
		case text[i] == '\\':
			i++
		}
	}
	return text, ""
}

func extractLeadingNumber(text string) string {
	text = strings.TrimLeft(text, " ")
	return text[:len(text)-len(strings.TrimLeft(text, "-0123456789"))]
}
