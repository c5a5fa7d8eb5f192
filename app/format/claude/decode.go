package claude

import (
	"cmp"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/claude/claudetool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func decodeBody(event *run.Event, input, output *format.CachedRecord) run.Body {
	record := unwrapProgress(input.Value())
	partIndex := int(event.InputRef.Part)
	if rows := record.GetFirst("workflowProgress", "workflow_progress"); rows.Exists() {
		return decodeProgressRow(event, input.GetItem(rows, partIndex))
	}
	content := findContent(record)
	block := input.GetItem(content, partIndex)
	switch event.Kind {
	case run.KindCall:
		body := decodeCall(event, block, output)
		if event.Action == run.ActionCommand {
			// A sub-agent's record inside a progress record has no directory of its own.
			body.Directory = cmp.Or(record.Get("cwd").Text(), input.Value().Get("cwd").Text())
		}
		return body
	case run.KindAnswer:
		return run.Body{Text: cmp.Or(block.Get("text"), content).Text()}
	case run.KindThinking:
		return run.Body{Text: block.Get("thinking").Text(), Encrypted: block.Get("type").EqualsString("redacted_thinking")}
	case run.KindCompaction:
		summary, _ := claudetool.DecodeContent(findContent(unwrapProgress(output.Value())))
		return run.Body{Text: trimSummaryPreamble(summary)}
	case run.KindNotice:
		return decodeNotice(record, unwrapProgress(output.Value()))
	default:
		if partIndex > 0 {
			return decodeEnvelope(input, partIndex-1)
		}
		return decodePrompt(content, readProvenance(record))
	}
}

func decodeCall(event *run.Event, block jsonl.Value, output *format.CachedRecord) run.Body {
	input := block.Get("input")
	isSidecarOutput := event.OutputRef.Line == 0 && output.Bytes != nil
	if isSidecarOutput {
		body := claudetool.DecodeInput(event.Tool, input)
		body.Output = strings.ToValidUTF8(string(output.Bytes), "\uFFFD")
		return body
	}
	record := unwrapProgress(output.Value())
	content := findContent(record)
	resultsByCallID := format.GetOrCompute(output, func() map[string]jsonl.Value {
		results := map[string]jsonl.Value{}
		for _, result := range content.Items() {
			callID := result.Get("tool_use_id").Text()
			results[callID] = cmp.Or(results[callID], result)
		}
		return results
	})
	resultBlock, hasResult := resultsByCallID[block.Get("id").Text()]
	if !hasResult {
		return claudetool.DecodeInput(event.Tool, input)
	}
	details := selectDetails(content, record.GetFirst("toolUseResult", "tool_use_result"))
	return claudetool.DecodeCall(event.Tool, input, newToolResult(resultBlock, details))
}

func decodeEnvelope(input *format.CachedRecord, index int) run.Body {
	envelopes := format.GetOrCompute(input, func() []envelope {
		record := unwrapProgress(input.Value())
		return parseEnvelopes(findContent(record), readProvenance(record))
	})
	if index >= len(envelopes) {
		return run.Body{}
	}
	return run.Body{Text: envelopes[index].text()}
}

func decodePrompt(content jsonl.Value, origin provenance) run.Body {
	var body run.Body
	for _, block := range content.Items() {
		if image, ok := claudetool.DecodeImage(block); ok {
			body.Images = append(body.Images, image)
		}
	}
	var texts []string
	for block := range iterateTexts(content) {
		if text := unwrapPrompt(block.Text()); text != "" && splitEnvelopes(block, origin) == nil {
			texts = append(texts, text)
		}
	}
	body.Text = strings.Join(texts, "\n\n")
	return body
}

func decodeNotice(input, output jsonl.Value) run.Body {
	inputText, _ := extractUserText(findContent(input), readProvenance(input))
	outputText, _ := extractUserText(findContent(output), readProvenance(output))
	body := run.Body{Output: cmp.Or(extractCommandOutput(outputText.Text()), extractCommandOutput(inputText.Text()))}
	isCommandMarkup := inputText.HasPrefix("<local-command") || inputText.HasPrefix("<bash-")
	switch {
	case inputText.HasPrefix("<bash-input>"):
		body.Command = claudetool.ExtractTag(inputText.Text(), "bash-input")
	case input.Get("error").Exists():
		body.Output = input.Get("error").Indented()
	case !isCommandMarkup && !inputText.HasPrefix(interruptedPrefix):
		body.Text = unwrapPrompt(inputText.Text())
	}
	return body
}

// trimSummaryPreamble removes the fixed first line and the reminders that precede a compaction summary.
func trimSummaryPreamble(text string) string {
	if _, rest, hasMoreLines := strings.Cut(text, "\n"); hasMoreLines && strings.HasPrefix(text, summaryPrefix) {
		return trimContext(strings.TrimSpace(rest))
	}
	return text
}
