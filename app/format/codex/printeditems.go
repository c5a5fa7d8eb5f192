package codex

import (
	"bytes"
	"iter"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/codex/codextool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

const errorHeading = "Script error:"

// printedItem is one text, image or command result in a script's output.
type printedItem struct {
	// part is the item's Ref.Part, which is numbered from 1.
	part              int32
	value             jsonl.Value
	result            codextool.Result
	isResult, isImage bool
	// size is a result's share of the size of the text that contains it.
	size int32
}

// iterateParts yields the texts and images of output, which is an array of parts or a single string.
func iterateParts(output jsonl.Value) iter.Seq[jsonl.Value] {
	return func(yield func(jsonl.Value) bool) {
		if output.Kind() == jsonl.String {
			yield(output)
		}
		for _, part := range output.Items() {
			if text := part.Get("text"); text.Exists() {
				part = text
			}
			if !yield(part) {
				return
			}
		}
	}
}

// parsePrintedItems returns the items of a script's output, without its status and error. Unless decodesFullText is
// set, the text of each result is truncated.
func parsePrintedItems(output jsonl.Value, decodesFullText bool) []printedItem {
	var printedItems []printedItem
	addItem := func(item printedItem) {
		item.part = int32(len(printedItems) + 1)
		printedItems = append(printedItems, item)
	}
	for part := range iterateParts(output) {
		var results []codextool.Result
		switch {
		case part.HasPrefix(errorHeading), isStatusOnly(part):
			continue
		case codextool.IsPrintedResult(part) && decodesFullText:
			results = append(results, codextool.ParseResult(part, len(part.Raw())))
		case codextool.IsPrintedResult(part):
			results = append(results, codextool.ParseResultHead(part))
		case mayContainResults(part) && hasResultField(part):
			results = codextool.ScanResults(part.Text())
		}
		for _, result := range results {
			addItem(printedItem{result: result, isResult: true, size: format.ClampContentSize(len(part.Raw()) / len(results))})
		}
		if len(results) == 0 {
			addItem(printedItem{value: part, isImage: part.Get("image_url").Exists()})
		}
	}
	return printedItems
}

func isStatusOnly(part jsonl.Value) bool {
	const maxStatusSize = 120
	if len(part.Raw()) > maxStatusSize {
		return false
	}
	text := part.Text()
	return codextool.IsAbortMessage(text) || strings.HasPrefix(text, "Script ") && strings.HasSuffix(text, "Output:\n")
}

func mayContainResults(part jsonl.Value) bool {
	isJSON := part.HasPrefix("{") || part.HasPrefix("[")
	return isJSON || part.HasPrefix("Warning: truncated output") || part.HasPrefix("Script ")
}

// hasResultField reports whether part names a field of an exited or a still running command.
func hasResultField(part jsonl.Value) bool {
	raw := part.Raw()
	return bytes.Contains(raw, []byte("exit_code")) || bytes.Contains(raw, []byte("wall_time_seconds"))
}

func findFirstPrintedLine(output jsonl.Value) string {
	for part := range iterateParts(output) {
		if line := textfmt.SingleLine(codextool.ParseResultHead(part).Text); line != "" {
			return line
		}
	}
	return ""
}

// extractScriptError returns the start of the error message in the output of a failed script.
func extractScriptError(output jsonl.Value) string {
	const maxMessageSize = 2000
	message := "Script failed"
	for part := range iterateParts(output) {
		if part.Kind() == jsonl.String && bytes.Contains(part.Raw(), []byte(errorHeading)) {
			text := part.Text()
			text = strings.TrimSpace(text[strings.LastIndex(text, errorHeading)+len(errorHeading):])
			message = text[:min(len(text), maxMessageSize)]
		}
	}
	return message
}
