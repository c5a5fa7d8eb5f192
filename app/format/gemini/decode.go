package gemini

import (
	"cmp"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/diff"
)

// The values of [run.Ref.Part] for the second event of a record. A response's text has part 0,
// and each of its calls is a nested record.
const (
	thoughtsPart = iota + 1
	taskResultPart
)

func decodeBody(event *run.Event, input, output *format.CachedRecord) run.Body {
	record := input.Value()
	switch {
	case event.Kind == run.KindCall:
		return decodeCall(event, record.Get("args"), output.Value())
	case event.InputRef.Part == thoughtsPart:
		return run.Body{Text: decodeThoughts(record.Get("thoughts"))}
	case event.InputRef.Part == taskResultPart:
		return run.Body{Text: findTaskResult(record.Get("args")).Text()}
	}
	content := findContent(record)
	var texts []string
	for text := range iterateTexts(content) {
		texts = append(texts, text.Text())
	}
	text := strings.Join(texts, "\n\n")
	if event.Kind == run.KindNotice && strings.HasPrefix(text, shellEscapePrefix) {
		command, commandOutput := splitShellEscape(text)
		return run.Body{Command: command, Output: commandOutput}
	}
	return run.Body{Text: text, Images: decodeImages(record.Get("content"))}
}

func decodeThoughts(thoughts jsonl.Value) string {
	var paragraphs []string
	for _, thought := range thoughts.Items() {
		paragraphs = append(paragraphs, thought.Get("subject").Text(), thought.Get("description").Text())
	}
	return strings.TrimSpace(strings.Join(paragraphs, "\n\n"))
}

// decodeImages returns the images in parts, and in the function responses among them.
func decodeImages(parts jsonl.Value) []run.Image {
	var images []run.Image
	for _, part := range parts.Items() {
		if data := part.Get("inlineData"); data.Get("mimeType").HasPrefix("image/") {
			images = append(images, run.Image{MediaType: data.Get("mimeType").Text(), Base64: data.Get("data").Text()})
		}
		images = append(images, decodeImages(part.Get("functionResponse").Get("parts"))...)
	}
	return images
}

// decodeCall builds the body of a call. finishedCall is missing while it is pending.
func decodeCall(event *run.Event, arguments, finishedCall jsonl.Value) run.Body {
	display := finishedCall.Get("resultDisplay")
	if event.Action == run.ActionEdit && event.Outcome == run.OutcomeOK {
		if edit := decodeFileDiff(arguments, display); edit.Hunks != nil {
			return run.Body{Edits: []run.FileEdit{edit}}
		}
	}
	body := toolcall.DecodeInput(event.Action, arguments)
	response := findResponse(finishedCall)
	output := response.GetFirst("error", "output")
	body.Output = output.Text()
	body.Images = decodeImages(finishedCall.Get("result"))
	switch {
	case event.Action == run.ActionSpawn:
		body.Text = findTask(arguments).Text()
		body.Input = ""
		if event.Outcome == run.OutcomeOK {
			body.Output = parseReport(body.Output).text
		}
	case event.Action == run.ActionCommand:
		result := parseShellResult(body.Output, display)
		body.Output = result.text
		body.ExitCode = result.exitCode
		body.Directory = arguments.GetFirst("dir_path", "directory").Text()
	case event.Tool == completeTool && event.Outcome == run.OutcomeOK && findTaskResult(arguments).Exists():
		return run.Body{} // The next event shows the result.
	case output.Kind() != jsonl.String:
		body.Output = toolcall.FormatInput(response) // An MCP tool may return any object.
	}
	return body
}

// decodeFileDiff returns the edit as the CLI applied it, with line numbers.
func decodeFileDiff(arguments, display jsonl.Value) run.FileEdit {
	edit := run.FileEdit{
		Path:  cmp.Or(display.GetFirst("filePath"), toolcall.FindPath(arguments)).Text(),
		Op:    run.EditUpdate,
		Hunks: diff.ParseUnified(display.Get("fileDiff").Text()),
	}
	if display.Get("originalContent").Text() == "" && arguments.Get("content").Exists() {
		edit.Op = run.EditWrite
	}
	return edit
}
