package redact

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/agentic-workflow-viewer/awv/app/text/ansi"
)

// metadataKeys describe a secret in the output of a secret manager.
const metadataKeys wordList = " apiversion kind metadata name namespace type uid resourceversion" +
	" creationtimestamp arn version versionid datatype createddate lastmodifieddate created_time deletion_time" +
	" destroyed custom_metadata id created updated enabled expireson refresh_interval lease_duration description "

// findOutputSpans returns the spans of output that context makes secret.
func findOutputSpans(output string, context outputContext) []span {
	if context.content == authorListContent {
		return findAuthorSpans(output)
	}
	if context.content == ordinaryContent || context.isMixed && context.content != secretContent {
		return nil
	}
	var spans []span
	for lineStart := 0; lineStart < len(output); {
		lineEnd := findLineEnd(output, lineStart)
		start := skipClass(output[:lineEnd], skipLineNumber(output[:lineEnd], lineStart), blank)
		// redis-cli numbers the items of a reply.
		if numberEnd := skipClass(output, start, digit); strings.HasPrefix(output[numberEnd:], `) "`) {
			start = numberEnd + len(") ")
		}
		line := strings.TrimSpace(output[start:lineEnd])
		lineStart = lineEnd + 1
		switch {
		case isDiagnostic(line):
		case context.content != secretContent:
			if isIdentity(line) && (context.content == personContent || !containsClass(line, blank)) {
				kinds := [...]Kind{userContent: User, personContent: Person, hostContent: Host}
				spans = append(
					spans, newSpan(kinds[context.content], output, start, start+strings.Index(output[start:], line)+len(line)),
				)
			}
		case strings.HasPrefix(line, `{"`), strings.HasPrefix(line, `[{"`):
			spans = append(spans, findJSONValues(output[:lineEnd], start)...)
		case context.isMixed && !isLoneValue(line):
		default:
			if match, ok := findLineValue(output, start, lineEnd, true); ok {
				spans = append(spans, match)
			}
		}
	}
	return spans
}

// findExtractedValue returns the span of an output that is one password-like word, if the call mentions the name
// of a secret. This covers any program that extracts a value, such as grep with cut, awk or an inline script.
func findExtractedValue(event Event) []span {
	const maxOutputSize, maxCallSize = 512, 1024
	call := cmp.Or(event.Command, event.Input)
	if len(event.Output) > maxOutputSize || len(call) > maxCallSize {
		return nil
	}
	value := ""
	for line := range strings.Lines(event.Output) {
		line = strings.TrimSpace(line)
		if line == "" || isDiagnostic(line) {
			continue
		}
		if value != "" {
			return nil
		}
		value = strings.Trim(line, `"'`)
	}
	// A hexadecimal word is a commit or container ID, and a word of the call is the echo of an argument.
	if !isPasswordLike(value) || isHex(strings.ReplaceAll(value, "-", "")) || strings.Contains(call, value) {
		return nil
	}
	isSeparator := func(r rune) bool { return r >= utf8.RuneSelf || !inClass(byte(r), wordChar) }
	for name := range strings.FieldsFuncSeq(call, isSeparator) {
		if classifyVariable(name) == secretContent {
			start := strings.LastIndex(event.Output, value)
			return []span{newSpan(Credential, event.Output, start, start+len(value))}
		}
	}
	return nil
}

// isDiagnostic reports whether line is a message of the program or the agent, and not content.
func isDiagnostic(line string) bool {
	for _, prefix := range [...]string{
		"Error", "error:", "ERROR", "An error ", "Warning", "WARNING", "Exit code", "Wall time", "Output:", "Script ",
		"Chunk ID: ", "Original token count: ", "Process ", "# ", "=== ", "==> ",
		"<system-reminder>", "</system-reminder>", "<tool_use_error>", "(left out", "(Bash completed", "(no output",
		"File does not exist",
	} {
		if strings.HasPrefix(line, prefix) {
			return true
		}
	}
	for _, message := range [...]string{"No such file", "not found", "not set", "Permission denied", "Is a directory"} {
		if strings.Contains(line, message) {
			return true
		}
	}
	return false
}

// isLoneValue reports whether a line of mixed output can be the secret: one word that is neither a path nor a
// file name.
func isLoneValue(line string) bool {
	extension := line[strings.LastIndexByte(line, '.')+1:]
	isFileName := len(extension) < len(line) && len(extension) <= 4 && consistsOf(extension, lower)
	return !containsClass(line, blank) && !isPathOrURL(line) && !isFileName
}

// findJSONValues returns the string values of the one-line JSON from start to the end of text.
func findJSONValues(text string, start int) []span {
	var spans []span
	source := scanner{text: text, truncatedAt: -1}
	key := ""
	for index := start; index < len(text); index++ {
		if text[index] != '"' {
			continue
		}
		valueStart, valueEnd, _ := source.findValue(index)
		index = max(valueEnd, index)
		if source.byteAt(skipClass(text, valueEnd+1, blank)) == ':' {
			key = text[valueStart:valueEnd]
		} else if match, ok := newValueSpan(text, valueStart, valueEnd, key); ok {
			spans = append(spans, match)
		}
	}
	return spans
}

// findLineValue returns the value on the line from start to end of secret content: what follows
// a key, the last field of a .pgpass line, or else the whole line. With skipMetadata, the values of metadataKeys stay.
func findLineValue(text string, start, end int, skipMetadata bool) (span, bool) {
	const pgpassFieldCount = 5
	line := strings.TrimRight(text[start:end], " \t\r")
	end = start + len(line)
	fields := strings.SplitN(line, ":", pgpassFieldCount)
	if len(fields) == pgpassFieldCount && consistsOf(strings.Trim(fields[1], "*"), digit) &&
		!containsClass(fields[0], blank) {
		return newValueSpan(text, end-len(fields[pgpassFieldCount-1]), end, "")
	}
	key, valueOffset := splitKey(line)
	if !skipMetadata {
		key = ""
	}
	start += valueOffset
	value := text[start:end]
	trimmed := strings.TrimSuffix(value, ",")
	if len(trimmed) >= 2 && isQuote(trimmed[0]) && trimmed[len(trimmed)-1] == trimmed[0] {
		return newValueSpan(text, start+1, start+len(trimmed)-1, key)
	}
	return newValueSpan(text, start, end, key)
}

// splitKey returns the key of a line of YAML, JSON, a table or an environment file, and the offset of its value.
func splitKey(line string) (key string, valueOffset int) {
	keyStart := len(line) - len(strings.TrimPrefix(strings.TrimPrefix(line, "- "), "export "))
	keyStart += measureQuote(line[keyStart:])
	keyEnd := skipClass(line, keyStart, base64URL|dot|slash)
	key = line[keyStart:keyEnd]
	rest := line[keyEnd+measureQuote(line[keyEnd:]):]
	// A raw password may contain = too, so the key of key=value must look like a name.
	isVariable := consistsOf(key, upper|digit|underscore) && len(key) > 2 || classifyName(key) != notSensitive
	switch {
	case key == "":
		return "", 0
	case rest == ":", strings.HasPrefix(rest, ": "), strings.HasPrefix(rest, `:"`),
		strings.HasPrefix(rest, "=") && isVariable && strings.Trim(rest, "=") != "":
		rest = rest[1:]
	case strings.HasPrefix(rest, " = "):
		rest = rest[2:]
	case measureCellBorder(rest) == 0:
		return "", 0
	}
	return key, len(line) - len(strings.TrimLeft(rest, " \t"))
}

// newValueSpan returns the span of the value from start to end, unless it is metadata, punctuation or a placeholder.
func newValueSpan(text string, start, end int, key string) (span, bool) {
	value := ansi.Strip(text[start:end])
	isKeyword := wordList(" true false null value awscurrent ").containsFold(strings.TrimSuffix(value, ","))
	if metadataKeys.containsFold(key) || !containsClass(value, alnum|nonASCII) || isKeyword || isPlaceholder(value) ||
		strings.HasPrefix(value, "==") {
		return span{}, false
	}
	isGenerated := containsClass(value, letter) && containsClass(value, digit) && !containsClass(value, blank)
	isLocal := !isGenerated && classifyName(key) < keyName && key != ""
	return span{start: start, end: end, kind: Credential, value: value, isLocal: isLocal}, true
}
