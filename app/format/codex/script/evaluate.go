package script

import (
	"slices"
	"strconv"
	"strings"
)

type valueKind uint8

const (
	unknownValue valueKind = iota
	stringValue
	// scalarValue is an integer, true, false or null.
	scalarValue
	arrayValue
	objectValue
)

type value struct {
	kind valueKind
	// text is JSON-escaped, because most literals already are and then need no copy.
	text string
	// key is the field name if the value is an item of an object.
	key   string
	items []value
}

func (v value) field(key string) value {
	for _, item := range v.items {
		if item.key == key {
			return item
		}
	}
	return value{}
}

func (v value) hasText() bool { return v.kind == stringValue || v.kind == scalarValue }

// skipToken returns the index after token i or, if that is an opening bracket, after its closing bracket.
func (s *Scanner) skipToken(i int) int { return max(i, s.tokens[i].pairIndex) + 1 }

// findExpressionEnd returns the index of the token after the expression that starts at token i.
func (s *Scanner) findExpressionEnd(i int) int {
	for ; i < len(s.tokens) && s.consumeBudget(1); i = s.skipToken(i) {
		switch s.tokenText(i) {
		case ",", ";", ")", "]", "}", "const", "let", "var":
			return i
		}
	}
	return i
}

// evaluateExpression evaluates the operand or string concatenation that starts at token start.
func (s *Scanner) evaluateExpression(start, depth int) value {
	result, next := s.evaluateOperand(start, depth)
	if s.tokenText(next) == "+" && result.kind != scalarValue {
		var concatenated strings.Builder
		concatenated.WriteString(s.stringifyValue(result, start, next))
		for s.tokenText(next) == "+" {
			operandIndex := next + 1
			result, next = s.evaluateOperand(operandIndex, depth)
			concatenated.WriteString(s.stringifyValue(result, operandIndex, next))
		}
		result = value{kind: stringValue, text: concatenated.String()}
	}
	if result.kind == unknownValue || !s.isExpressionEnd(next) {
		return value{kind: stringValue, text: s.stringifyValue(value{}, start, s.findExpressionEnd(start))}
	}
	return result
}

func (s *Scanner) isExpressionEnd(i int) bool {
	// In a script without semicolons, a word token starts the next statement.
	return i >= len(s.tokens) || s.tokens[i].kind == wordToken || strings.ContainsAny(s.tokenText(i)[:1], ",;)]}")
}

// stringifyValue returns the text of v or, if v has none, "${source}" for the tokens from start up to end.
func (s *Scanner) stringifyValue(v value, start, end int) string {
	if v.hasText() {
		return v.text
	}
	s.isExact = false
	end = min(end, len(s.tokens))
	if start >= end {
		return ""
	}
	last := s.tokens[end-1]
	source := s.source[s.tokens[start].offset : last.offset+len(last.text)]
	if !s.consumeBudget(len(source)) {
		return ""
	}
	return "${" + escapeString(source) + "}"
}

// evaluateOperand evaluates the operand at token i with its member accesses and calls.
// It also returns the index of the next token.
func (s *Scanner) evaluateOperand(i, depth int) (value, int) {
	if i >= len(s.tokens) || depth > maxDepth || !s.consumeBudget(len(s.tokenText(i))) {
		return value{}, len(s.tokens)
	}
	var operand value
	switch first := s.tokens[i]; {
	case first.kind == stringToken || first.kind == templateToken:
		operand = value{kind: stringValue, text: s.evaluateLiteral(first.text, false, depth)}
	case first.text == "String" && s.tokenText(i+2) == "raw" && strings.HasPrefix(s.tokenText(i+3), "`"):
		i += 3
		operand = value{kind: stringValue, text: s.evaluateLiteral(s.tokenText(i), true, depth)}
	case first.text == "[" || first.text == "{":
		operand = s.evaluateContainer(i, depth+1)
	case first.kind == wordToken:
		operand = s.resolveName(first.text, depth+1)
	}
	return s.evaluatePostfix(operand, s.skipToken(i), depth)
}

// evaluatePostfix applies to operand the calls, subscripts and member accesses that start at token i.
func (s *Scanner) evaluatePostfix(operand value, i, depth int) (value, int) {
	for s.consumeBudget(1) {
		switch operator, name := s.tokenText(i), s.tokenText(i+1); {
		case operator == "(":
			operand = value{}
			i = s.skipToken(i)
		case operator == "[":
			if itemIndex, err := strconv.Atoi(name); err == nil && itemIndex < len(operand.items) {
				operand = operand.items[itemIndex]
			} else {
				operand = value{}
			}
			i = s.skipToken(i)
		case operator != "." || name == "map":
			return operand, i
		case name == "join" && operand.kind == arrayValue && s.tokenText(i+4) == ")":
			operand = s.joinItems(operand, s.evaluateExpression(i+3, depth+1).text)
			i += 5
		default:
			operand = operand.field(name)
			i += 2
		}
	}
	return value{}, len(s.tokens)
}

func (s *Scanner) joinItems(array value, separator string) value {
	texts := make([]string, len(array.items))
	for i, item := range array.items {
		if !s.consumeBudget(len(separator) + len(item.text)) {
			return value{}
		}
		texts[i] = item.text
	}
	return value{kind: stringValue, text: strings.Join(texts, separator)}
}

func (s *Scanner) resolveName(name string, depth int) value {
	if variable, ok := s.loopVariables[name]; ok && s.consumeBudget(len(variable.text)) {
		return variable
	}
	if initializerIndex, ok := s.constants[name]; ok {
		return s.evaluateExpression(initializerIndex, depth)
	}
	isInteger := strings.Trim(name, "0123456789") == ""
	if isInteger || name == "true" || name == "false" || name == "null" {
		return value{kind: scalarValue, text: name}
	}
	return value{}
}

// evaluateContainer evaluates the array or object literal that opens at token bracketIndex.
func (s *Scanner) evaluateContainer(bracketIndex, depth int) value {
	start := len(s.items)
	itemCount := s.countItems(bracketIndex)
	s.items = slices.Grow(s.items, itemCount)[:start+itemCount]
	container := value{kind: arrayValue, items: s.items[start:start:len(s.items)]}
	if s.tokenText(bracketIndex) == "{" {
		container.kind = objectValue
	}
	end := s.tokens[bracketIndex].pairIndex
	for i := bracketIndex + 1; i < end && s.consumeBudget(1); i = s.findExpressionEnd(i) + 1 {
		key := ""
		if container.kind == objectValue {
			key = escapeString(strings.Trim(s.tokenText(i), `"'`))
			if s.tokenText(i+1) == ":" {
				i += 2
			}
		}
		item := s.evaluateExpression(i, depth)
		item.key = key
		container.items = append(container.items, item)
	}
	return container
}

func (s *Scanner) countItems(bracketIndex int) int {
	itemCount := 0
	end := s.tokens[bracketIndex].pairIndex
	for i := bracketIndex + 1; i < end && s.consumeBudget(1); i = s.findExpressionEnd(i) + 1 {
		itemCount++
	}
	return itemCount
}

func (s *Scanner) appendJSON(buffer []byte, v value) []byte {
	if !s.consumeBudget(len(v.text) + 1) {
		return append(buffer, "null"...)
	}
	switch v.kind {
	case scalarValue:
		return append(buffer, v.text...)
	case arrayValue, objectValue:
		brackets := "[]"
		if v.kind == objectValue {
			brackets = "{}"
		}
		buffer = append(buffer, brackets[0])
		for i, item := range v.items {
			if i > 0 {
				buffer = append(buffer, ',')
			}
			if v.kind == objectValue {
				buffer = append(appendQuoted(buffer, item.key), ':')
			}
			buffer = s.appendJSON(buffer, item)
		}
		return append(buffer, brackets[1])
	default:
		return appendQuoted(buffer, v.text)
	}
}

func appendQuoted(buffer []byte, escaped string) []byte {
	buffer = append(buffer, '"')
	buffer = append(buffer, escaped...)
	return append(buffer, '"')
}
