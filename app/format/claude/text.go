package claude

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/claude/claudetool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// Prefixes of the user messages that the CLI generates or wraps.
const (
	interruptedPrefix    = "[Request interrupted by user"
	summaryPrefix        = "This session is being continued from a previous conversation"
	workflowPromptPrefix = "[Workflow harness"
	forkPrefix           = "<fork-boilerplate>"
	midTurnPrefix        = "The user sent a new message while you were working:"
	coordinatorPrefix    = "The coordinator sent a message"
)

// contextTags enclose the context that the CLI or an editor inserts before a prompt.
var contextTags = [...]string{
	"system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "local-command-caveat",
}

// midTurnSuffixes start the instruction that follows a message that the user sent during a turn.
var midTurnSuffixes = [...]string{
	"\n\nThis is how Claude Code surfaces",
	"\n\nIMPORTANT: After completing your current task",
}

// iterateTexts yields the texts of content, which is a string or a list of blocks.
func iterateTexts(content jsonl.Value) iter.Seq[jsonl.Value] {
	return func(yield func(jsonl.Value) bool) {
		if content.Kind() == jsonl.String {
			yield(content)
			return
		}
		for _, block := range content.Items() {
			if text := block.Get("text"); text.Kind() == jsonl.String && !yield(text) {
				return
			}
		}
	}
}

// extractUserText returns the first text of content that is neither context nor envelopes,
// and whether content has images or documents.
func extractUserText(content jsonl.Value, origin provenance) (text jsonl.Value, hasMedia bool) {
	for _, block := range content.Items() {
		hasMedia = hasMedia || block.Get("source").Exists()
	}
	for candidate := range iterateTexts(content) {
		if !isOnlyContext(candidate) && splitEnvelopes(candidate, origin) == nil {
			return candidate, hasMedia
		}
	}
	return jsonl.Value{}, hasMedia
}

// readTextStart returns enough of text, without leading white space, to compare with a prefix.
func readTextStart(text jsonl.Value) string {
	const prefixSize = 64
	return trimLeadingSpace(text.Head(prefixSize))
}

func isMidTurnPrompt(text jsonl.Value) bool {
	return strings.HasPrefix(readTextStart(text), midTurnPrefix)
}

func trimLeadingSpace(text string) string { return strings.TrimLeftFunc(text, unicode.IsSpace) }

func hasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func isOnlyContext(text jsonl.Value) bool {
	return text.EqualsString("") || startsWithContext(text) && trimContext(text.Text()) == ""
}

func startsWithContext(text jsonl.Value) bool {
	name, isTag := strings.CutPrefix(readTextStart(text), "<")
	return isTag && hasAnyPrefix(name, contextTags[:])
}

// trimContext removes the leading contextTags elements from text.
func trimContext(text string) string {
	if trimmed := trimLeadingSpace(text); strings.HasPrefix(trimmed, "<") {
		text = trimmed
	}
	for previousSize := -1; previousSize != len(text); {
		previousSize = len(text)
		for _, tag := range contextTags {
			if strings.HasPrefix(text, "<"+tag+">") {
				if _, rest, isClosed := strings.Cut(text, "</"+tag+">"); isClosed {
					text = strings.TrimSpace(rest)
				}
			}
		}
	}
	return text
}

// extractTitle returns the start of a prompt as one line. It decodes more of text only if the prompt is wrapped.
func extractTitle(text jsonl.Value) string {
	const titleSourceSize = 1024
	raw := text.Raw()
	hasPaste := bytes.Contains(raw[:min(len(raw), titleSourceSize)], []byte(pasteTag))
	wrapperPrefixes := []string{"<", workflowPromptPrefix, coordinatorPrefix, midTurnPrefix}
	if hasPaste || hasAnyPrefix(readTextStart(text), wrapperPrefixes) {
		const maxWrappedSize = 16 << 10
		return textfmt.SingleLine(unwrapPrompt(text.Head(maxWrappedSize)))
	}
	return format.ReadLine(text)
}

// unwrapPrompt removes the tags and instructions that the CLI adds around a prompt.
func unwrapPrompt(text string) string {
	text = removePasteTags(trimContext(text))
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(text, prefix) }
	_, afterFirstLine, _ := strings.Cut(text, "\n")
	switch {
	case hasPrefix(workflowPromptPrefix):
		return strings.TrimPrefix(strings.ReplaceAll(afterFirstLine, "\n  ", "\n"), "  ")
	case hasPrefix(coordinatorPrefix):
		return strings.TrimSuffix(afterFirstLine, "\n\nAddress this before completing your current task.")
	case hasPrefix(midTurnPrefix):
		for _, suffix := range midTurnSuffixes {
			afterFirstLine, _, _ = strings.Cut(afterFirstLine, suffix)
		}
		return afterFirstLine
	case hasPrefix(forkPrefix):
		_, directive, _ := strings.Cut(text, "</fork-boilerplate>")
		return strings.TrimPrefix(strings.TrimSpace(directive), "Your directive: ")
	case hasPrefix("<command-name>") || hasPrefix("<command-message>"):
		name := strings.TrimPrefix(claudetool.ExtractTag(text, "command-name"), "/")
		return strings.TrimSpace("/" + name + " " + claudetool.ExtractTag(text, "command-args"))
	case hasPrefix("<bash-input>"):
		return "! " + claudetool.ExtractTag(text, "bash-input")
	case hasPrefix("<user-memory-input>"):
		return "# " + claudetool.ExtractTag(text, "user-memory-input")
	}
	return text
}

const pasteTag = "pasted_content"

// removePasteTags removes the tags around pasted text. Both the opening and the closing tag may have attributes.
func removePasteTags(text string) string {
	if !strings.Contains(text, "<"+pasteTag+" ") {
		return text
	}
	for _, tagStart := range [...]string{"<" + pasteTag + " ", "</" + pasteTag} {
		segments := strings.Split(text, tagStart)
		for i := 1; i < len(segments); i++ {
			if _, rest, isClosed := strings.Cut(segments[i], ">"); isClosed {
				segments[i] = rest
			} else {
				segments[i] = tagStart + segments[i]
			}
		}
		text = strings.Join(segments, "")
	}
	return strings.TrimSpace(text)
}

// extractCommandOutput returns the standard output and standard error of a slash or shell command.
func extractCommandOutput(text string) string {
	var outputs []string
	for _, tag := range []string{"local-command-stdout", "local-command-stderr", "bash-stdout", "bash-stderr"} {
		if output := claudetool.ExtractTag(text, tag); output != "" {
			outputs = append(outputs, output)
		}
	}
	return strings.Join(outputs, "\n")
}
