package otel

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// decodeBody needs only input, because one span holds both a call and its result.
func decodeBody(event *run.Event, input, _ *format.CachedRecord) run.Body {
	values := format.GetOrCompute(input, func() *attributes { return new(readAttributes(input.Value())) })
	switch event.InputRef.Part {
	case partNone:
		return run.Body{}
	case partPrompt:
		var texts []string
		for _, text := range listPromptTexts(new(embeddedParser).parse(values[keyInputMessages])) {
			texts = append(texts, text.Text())
		}
		return run.Body{Text: strings.Join(texts, "\n\n")}
	case partFailure:
		message, _ := findFailure(input.Value(), values)
		return run.Body{Text: message.Text()}
	case partToolSpan:
		return decodeToolSpan(event, input.Value(), values)
	}
	parts := format.GetOrCompute(input, func() []outputPart { return listOutput(values, new(embeddedParser)) })
	// The index is out of range if the file has been replaced.
	if int(event.InputRef.Part) >= len(parts) {
		return run.Body{}
	}
	part := parts[event.InputRef.Part]
	if part.kind == run.KindCall {
		return toolcall.DecodeInput(event.Action, findArguments(part.value))
	}
	return run.Body{Text: part.value.Text()}
}

func decodeToolSpan(event *run.Event, span jsonl.Value, values *attributes) run.Body {
	body := toolcall.DecodeInput(event.Action, new(embeddedParser).parse(values[keyArguments]))
	result := new(embeddedParser).parse(values[keyResult])
	if !result.Exists() {
		result, _ = findFailure(span, values)
	}
	body.Output = result.Text()
	if result.Kind() != jsonl.String {
		body.Output = toolcall.FormatInput(result)
	}
	if values[keyExitCode].Exists() {
		body.ExitCode = new(int(readInteger(values[keyExitCode])))
	}
	return body
}
