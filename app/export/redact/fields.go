package redact

import "strings"

// maxFieldDistance bounds the distance between the name of a field and its value.
const maxFieldDistance = 240

// matchField finds the value of a field whose name is itself a string: {"name": "DB_PASSWORD", "value": "…"},
// <input name="password" value="…">, or a form field that a browser script fills.
func (s *scanner) matchField(nameStart, nameEnd int) {
	if valueStart := s.findPropertyListValue(nameEnd); valueStart >= 0 {
		pair := assignment{name: s.text[nameStart:nameEnd], separator: elementSeparator}
		pair.level = classifyName(pair.name)
		if pair.level != notSensitive {
			s.matchValue(pair, nameStart, valueStart)
		}
		return
	}
	labelKey, isLabel := s.findLabelKey(nameStart)
	if !isLabel || nameStart < s.fieldEnd {
		return
	}
	pair := assignment{name: s.text[nameStart:nameEnd], separator: colonSeparator}
	pair.level = classifyName(pair.name)
	if pair.level < keyName {
		return
	}
	s.fieldEnd = nameEnd
	if valueStart := s.findFillArgument(nameStart, nameEnd); valueStart >= 0 {
		s.matchValue(pair, nameStart, valueStart)
		return
	}
	const labelKeys wordList = " name key element label field selector id type placeholder variable output "
	if !labelKeys.containsFold(labelKey) && !strings.HasSuffix(labelKey, "Key") && !strings.HasSuffix(labelKey, "Name") {
		return
	}
	objectStart, objectEnd := s.findObjectRange(nameStart, nameEnd, labelKey)
	for start := objectStart; start < objectEnd; start++ {
		end := skipClass(s.text[:objectEnd], start, wordChar)
		key := s.text[start:end]
		isTypedText := key == "keys" || key == "text" && wordList(" element selector field ").contains(labelKey)
		if strings.EqualFold(key, "value") || strings.HasSuffix(key, "Value") || key == "default" || isTypedText {
			if valueStart, kind := s.parseSeparator(end); kind != noSeparator {
				s.matchValue(pair, nameStart, valueStart)
				return
			}
		}
		start = end
	}
}

// findPropertyListValue returns the start of the value of <key>name</key><string>value</string>, or -1.
func (s *scanner) findPropertyListValue(nameEnd int) int {
	rest, isKey := strings.CutPrefix(s.text[nameEnd:], "</key>")
	if !isKey {
		return -1
	}
	const tag = "<string>"
	rest = rest[:min(len(rest), probeSize)]
	if gap, _, ok := strings.Cut(rest, tag); ok && !strings.Contains(gap, "<") {
		return nameEnd + len("</key>") + len(gap) + len(tag)
	}
	return -1
}

// findLabelKey reports whether nameStart is inside a short string or a YAML value, and returns the key before that.
func (s *scanner) findLabelKey(nameStart int) (key string, ok bool) {
	const maxLabelSize = 48
	labelStart := skipClassBackward(s.text, nameStart, base64URL|dot|slash|blank, maxLabelSize)
	if s.byteAt(labelStart-1) == '#' {
		labelStart--
	}
	if !isAnyOf(s.byteAt(labelStart-1), "\"'`:=") {
		return "", false
	}
	before := strings.TrimRight(s.sliceBefore(labelStart, maxLabelSize), "\"'`\\:= ")
	return before[skipClassBackward(before, len(before), letter, maxLabelSize):], true
}

// findFillArgument returns the start of the text that a script types into the field named at nameStart, or -1.
func (s *scanner) findFillArgument(nameStart, nameEnd int) int {
	before, after := s.sliceBefore(nameStart, probeSize), s.sliceAfter(nameEnd, probeSize)
	after, _, _ = strings.Cut(after, ";")
	methods := [...]string{".fill(", ".type(", ".send_keys(", ".sendKeys(", ".pressSequentially(", ".setValue("}
	for _, method := range methods {
		valueStart := -1
		if offset := strings.Index(after, method); offset >= 0 {
			valueStart = nameEnd + offset + len(method)
		} else if offset := strings.LastIndex(before, method); offset >= 0 && !strings.ContainsAny(before[offset:], ",)") {
			if comma := strings.IndexByte(after, ','); comma >= 0 {
				valueStart = skipClass(s.text, nameEnd+comma+1, blank)
			}
		}
		if valueStart >= 0 && measureQuote(s.text[valueStart:]) > 0 {
			return valueStart
		}
	}
	return -1
}

// findObjectRange returns the range of the JSON object, XML tag or YAML list item around a name.
func (s *scanner) findObjectRange(nameStart, nameEnd int, labelKey string) (start, end int) {
	after := s.text[nameEnd:min(len(s.text), nameEnd+maxFieldDistance)]
	// In HCL the name precedes its block.
	if strings.HasPrefix(after[measureQuote(after):], " {") {
		block, _, _ := strings.Cut(after, "}")
		return nameEnd, nameEnd + len(block)
	}
	closer := strings.IndexAny(after, "{}<>")
	if closer >= 0 {
		after = after[:closer]
	}
	nextItem := strings.Index(after, labelKey+":")
	if nextItem >= 0 {
		after = after[:nextItem]
	}
	start = nameEnd
	before := s.text[max(nameStart-maxFieldDistance, 0):nameStart]
	opener := strings.LastIndexAny(before, "{}<>")
	if opener >= 0 && closer >= 0 && nextItem < 0 && isAnyOf(before[opener], "{<") {
		start = nameStart - len(before) + opener
	}
	return start, nameEnd + len(after)
}
