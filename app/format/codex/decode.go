package codex

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/codex/codextool"
	"github.com/agentic-workflow-viewer/awv/app/format/codex/script"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func decodeBody(event *run.Event, input, output *format.CachedRecord) run.Body {
	item := unwrapRecord(input)
	var body run.Body
	switch event.Kind {
	case run.KindCall:
		addCallRecord(&body, input, event.InputRef.Part)
		addCallRecord(&body, output, event.OutputRef.Part)
	case run.KindPrompt, run.KindTask, run.KindAgentMessage:
		body = decodeMessage(item)
		if output.Bytes != nil {
			body.Images = parseImages(unwrapRecord(output))
		}
	case run.KindError:
		body.Text = decodeErrorText(item.GetFirst("error", "message"))
	case run.KindNotice:
		body.Text = decodeNoticeText(item)
	case run.KindAnswer:
		body.Text = decodeAnswer(item, event.InputRef.Part)
	default:
		body.Text = joinTexts(item)
	}
	return body
}

// unwrapRecord returns the content of record without the envelopes that rollouts and streams add.
func unwrapRecord(record *format.CachedRecord) jsonl.Value {
	content := record.Value()
	for inner := content; inner.Kind() == jsonl.Object; inner = content.GetFirst("payload", "msg", "item") {
		content = inner
	}
	return content
}

// addCallRecord decodes record, which is a call's input, report or output, into body.
func addCallRecord(body *run.Body, record *format.CachedRecord, part int32) {
	item := unwrapRecord(record)
	if report, ok := codextool.ParseReport(item); ok {
		report.AddToBody(body)
		return
	}
	switch output := item.Get("output"); {
	case !item.Exists():
	case item.Get("type").EqualsString(todoListType):
		*body = codextool.DecodeInput(codextool.PlanTool, item)
	case item.Get("type").EqualsString("tool_search_output"):
		body.Output = strings.Join(appendToolNames(nil, item), "\n")
	case !output.Exists():
		*body = decodeCallInput(record, part)
	case part == partWholeScript && (body.Output != "" || body.ExitCode != nil):
		codextool.AppendOutput(body, errorHeading+"\n"+extractScriptError(output))
	case part == partWholeScript:
		codextool.DecodeOutput(body, output)
	default:
		printedItems := format.GetOrCompute(record, func() []printedItem { return parsePrintedItems(output, true) })
		if int(part) <= len(printedItems) {
			printed := printedItems[part-1]
			printed.result.AddToBody(body)
			codextool.DecodeOutput(body, printed.value)
		}
	}
}

func decodeCallInput(record *format.CachedRecord, part int32) run.Body {
	if part != partWholeScript {
		calls := format.GetOrCompute(record, func() []script.Call {
			_, source := parseToolCall(unwrapRecord(record), format.StringInterner{})
			return new(script.Scanner).ScanCalls(source.Text())
		})
		if int(part) <= len(calls) {
			return codextool.DecodeInput(calls[part-1].Tool, calls[part-1].Input)
		}
	}
	return codextool.DecodeInput(parseToolCall(unwrapRecord(record), format.StringInterner{}))
}

func appendToolNames(names []string, group jsonl.Value) []string {
	for _, tool := range group.Get("tools").Items() {
		if tool.Get("tools").Exists() {
			names = appendToolNames(names, tool)
		} else {
			names = append(names, tool.Get("name").Text())
		}
	}
	return names
}

func decodeMessage(item jsonl.Value) run.Body {
	text := joinTexts(item)
	switch {
	case item.Get("author").Exists():
		return run.Body{Text: strings.TrimSpace(extractMessagePayload(text)), Encrypted: isEncryptedMessage(item)}
	case strings.HasPrefix(text, notificationTag):
		status := parseNotification([]byte(text)).Get("status")
		for _, detail := range status.Fields() {
			status = detail
		}
		return run.Body{Text: decodeErrorText(status)}
	}
	source := sourceEvent
	if item.Get("role").Exists() || item.Get("type").EqualsString("function_call_output") {
		source = sourceModel
	}
	return run.Body{Text: classifyMessage(text, source).text, Images: parseImages(item)}
}

func joinTexts(item jsonl.Value) string {
	texts := findTextField(item)
	if texts.Kind() == jsonl.String {
		return texts.Text()
	}
	var parts []string
	for _, part := range texts.Items() {
		if text := findPartText(part).Text(); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n\n")
}

func parseImages(item jsonl.Value) []run.Image {
	var images []run.Image
	for _, part := range item.GetFirst("images", "content").Items() {
		if image, ok := codextool.ParseImage(part); ok {
			images = append(images, image)
		}
	}
	return images
}

func decodeErrorText(message jsonl.Value) string { return toolcall.UnwrapError(message).Text() }

func decodeNoticeText(item jsonl.Value) string {
	if item.Get("role").EqualsString("user") {
		return classifyItem(item, sourceModel).text
	}
	if findFirstText(item).HasPrefix(importMarker) {
		return ""
	}
	var lines []string
	if review := item.Get("review_output"); review.Exists() {
		lines = append(lines, review.Get("overall_explanation").Text())
		for _, finding := range review.Get("findings").Items() {
			lines = append(lines, "\n**"+finding.Get("title").Text()+"**\n\n"+finding.Get("body").Text())
		}
	}
	for _, entry := range item.GetFirst("items", "fragments").Items() {
		lines = append(lines, "- "+entry.Get("text").Text())
	}
	goal := item.Get("goal").Get("objective").Text()
	return strings.Join(lines, "\n") + decodeErrorText(item.Get("message")) + goal
}
