package claudetool

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// FindText returns the first string in content, which is a string or a list of blocks.
func FindText(content jsonl.Value) jsonl.Value {
	if content.Kind() == jsonl.String {
		return content
	}
	// A server tool, such as the advisor, returns a single block.
	if text := content.GetFirst("text", "error_code"); text.Kind() == jsonl.String {
		return text
	}
	for _, block := range content.Items() {
		if text := block.GetFirst("text", "tool_name"); text.Kind() == jsonl.String {
			return text
		}
	}
	return jsonl.Value{}
}

// DecodeContent returns the full text and the images of content. Blocks of other types are formatted as JSON.
func DecodeContent(content jsonl.Value) (string, []run.Image) {
	if content.Kind() != jsonl.Array {
		return FindText(content).Text(), nil
	}
	var texts []string
	var images []run.Image
	for _, block := range content.Items() {
		if image, ok := DecodeImage(block); ok {
			images = append(images, image)
		} else if text := block.GetFirst("text", "tool_name"); text.Exists() {
			texts = append(texts, text.Text())
		} else if !block.Get("type").EqualsString("text") {
			texts = append(texts, block.Indented())
		}
	}
	return strings.Join(texts, "\n"), images
}

// DecodeImage decodes block and reports whether it is an image with inline data.
func DecodeImage(block jsonl.Value) (run.Image, bool) {
	source := block.Get("source")
	if !block.Get("type").EqualsString("image") || !source.Get("data").Exists() {
		return run.Image{}, false
	}
	return run.Image{MediaType: source.Get("media_type").Text(), Base64: source.Get("data").Text()}, true
}

// ExtractBetween returns the substring of text between the first start and the next end.
// It returns the rest of text if end is missing, and "" if start is missing.
func ExtractBetween(text, start, end string) string {
	_, rest, _ := strings.Cut(text, start)
	substring, _, _ := strings.Cut(rest, end)
	return substring
}

// ExtractTag returns the content of the first tag called name. The CLI's tags are not well-formed XML.
func ExtractTag(text, name string) string { return ExtractBetween(text, "<"+name+">", "</"+name+">") }

// ExtractReport returns a sub-agent's answer without the wrapper text that its parent receives.
func ExtractReport(text string) string {
	_, wrapped, isWrapped := strings.Cut(text, "[Subagent hand-back]")
	if !isWrapped {
		return text
	}
	_, wrapped, _ = strings.Cut(wrapped, "\n")
	var answer strings.Builder
	for line := range strings.Lines(wrapped) {
		unindented, isIndented := strings.CutPrefix(line, "  ")
		if !isIndented && line != "\n" {
			break
		}
		answer.WriteString(unindented)
	}
	return strings.TrimSpace(answer.String())
}
