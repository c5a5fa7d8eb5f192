// Package script finds the tool calls in a code-mode script without running it.
//
// Scripts are short and nearly always pass literals, constants or the items of an array literal as arguments,
// so only those are evaluated. A session has one script per step and some have syntax errors, so the package
// works on tokens and builds no syntax tree.
package script

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

const (
	maxDepth = 32
	// budgetFactor limits evaluation to a multiple of the script's size, because constants can expand exponentially.
	budgetFactor = 64
)

// Call is one tool call in a script.
type Call struct {
	Tool string
	// Input is the argument. An expression that cannot be evaluated statically appears as "${source}".
	Input jsonl.Value
	// IsExact is set if Input contains no unevaluated expression.
	IsExact bool
	// IsConditional is set for a call in a branch, function or unbounded loop, which may run any number of times.
	IsConditional bool
	// FollowsAwait is set if the script awaits something between the previous call and this one.
	FollowsAwait bool
	// Line is the 1-based line number.
	Line int
}

// scope describes the code inside one pair of brackets.
type scope struct {
	isConditional bool
	loop          *loop
}

// loop is an iteration over an array.
type loop struct {
	// arrayIndex and patternIndex are the token indexes of the array and of the loop's binding pattern.
	arrayIndex, patternIndex int
}

// Scanner scans scripts and reuses its buffers between them. The zero value is ready to use.
type Scanner struct {
	calls []Call
	// inputJSON backs the Input of every call.
	inputJSON []byte
	// parsers has one parser per call.
	parsers []*jsonl.Parser
	// items backs the items of all arrays and objects.
	items []value

	source string
	tokens []token
	// constants maps a declared name to the token index of its initializer.
	constants map[string]int
	// loopVariables is set while one iteration of a loop is evaluated.
	loopVariables   map[string]value
	isExact         bool
	remainingBudget int
}

// ScanCalls returns the tool calls of source in source order. They are valid until the next call of ScanCalls.
func (s *Scanner) ScanCalls(source string) []Call {
	s.reset(source)
	var buffer [8]scope
	outerScopes := buffer[:1]
	var current scope
	hasAwaited := false
	line := 1
	lineOffset := 0
	for i, token := range s.tokens {
		switch token.text {
		case "(", "[", "{":
			outerScopes = append(outerScopes, current)
		case ")", "]", "}":
			if len(outerScopes) > 1 {
				current = outerScopes[len(outerScopes)-1]
				outerScopes = outerScopes[:len(outerScopes)-1]
			}
			if token.text == "}" {
				current = outerScopes[len(outerScopes)-1]
			}
		case ";":
			current = outerScopes[len(outerScopes)-1]
		case "await":
			hasAwaited = true
		case "const", "let", "var":
			s.declareConstant(i + 1)
		case "for", "=>":
			if parsed := s.parseLoop(i); parsed != nil && current.loop == nil {
				current.loop = parsed
			} else {
				current.isConditional = true
			}
		case "if", "else", "while", "do", "switch", "catch", "function", "?", "&", "|":
			current.isConditional = true
		case "tools":
			tool, parenIndex := s.parseToolName(i)
			if tool == "" {
				continue
			}
			line += strings.Count(source[lineOffset:token.offset], "\n")
			lineOffset = token.offset
			call := Call{Tool: tool, IsConditional: current.isConditional, Line: line}
			call.FollowsAwait = hasAwaited && len(s.calls) > 0
			s.addIterations(call, parenIndex+1, current.loop)
			hasAwaited = false
		}
	}
	return s.calls
}

func (s *Scanner) reset(source string) {
	s.source = source
	s.tokens = tokenize(s.tokens[:0], source)
	s.calls = s.calls[:0]
	s.inputJSON = s.inputJSON[:0]
	s.items = s.items[:0]
	s.remainingBudget = budgetFactor * len(source)
	clear(s.constants)
}

// tokenText returns the text of token i, or "" if i is out of range.
func (s *Scanner) tokenText(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	return s.tokens[i].text
}

func (s *Scanner) declareConstant(nameIndex int) {
	if s.tokenText(nameIndex+1) != "=" || s.tokenText(nameIndex+2) == "await" {
		return
	}
	if s.constants == nil {
		s.constants = map[string]int{}
	}
	s.constants[s.tokenText(nameIndex)] = nameIndex + 2
}

// parseToolName parses `tools.name(` or `tools["name"](` at token i. tool is "" if neither matches.
func (s *Scanner) parseToolName(i int) (tool string, parenIndex int) {
	switch {
	case s.tokenText(i-1) == ".":
	case s.tokenText(i+1) == "." && s.tokenText(i+3) == "(":
		return s.tokenText(i + 2), i + 3
	case s.tokenText(i+1) == "[" && s.tokenText(i+4) == "(" && s.tokens[i+2].kind == stringToken:
		return strings.Trim(s.tokenText(i+2), `"'`), i + 4
	}
	return "", 0
}

// parseLoop parses `for (const x of array)` if token i is the "for", or `array.map(x =>` if it is the arrow.
// It returns nil for any other loop or function.
func (s *Scanner) parseLoop(i int) *loop {
	if s.tokenText(i) == "for" {
		patternIndex := i + 3
		if patternIndex >= len(s.tokens) || s.tokenText(s.tokens[patternIndex].pairIndex+1) != "of" {
			return nil
		}
		return &loop{arrayIndex: s.tokens[patternIndex].pairIndex + 2, patternIndex: patternIndex}
	}
	if i == 0 {
		return nil
	}
	functionIndex := s.tokens[i-1].pairIndex
	patternIndex := functionIndex
	if s.tokenText(functionIndex) == "(" {
		patternIndex++
	}
	if s.tokenText(functionIndex-1) == "async" {
		functionIndex--
	}
	if functionIndex < 4 || s.tokenText(functionIndex-2) != "map" || s.tokenText(functionIndex-3) != "." {
		return nil
	}
	arrayIndex := s.tokens[functionIndex-4].pairIndex
	if s.tokenText(arrayIndex-1) == "." {
		return nil
	}
	return &loop{arrayIndex: arrayIndex, patternIndex: patternIndex}
}

// addIterations adds call once per iteration of enclosing, or once if enclosing is nil or cannot be evaluated.
func (s *Scanner) addIterations(call Call, argumentIndex int, enclosing *loop) {
	if enclosing == nil {
		s.addCall(call, argumentIndex)
		return
	}
	array, _ := s.evaluateOperand(enclosing.arrayIndex, 0)
	if array.kind != arrayValue {
		call.IsConditional = true
		s.addCall(call, argumentIndex)
		return
	}
	isSequential := s.tokenText(enclosing.arrayIndex-1) == "of"
	for _, item := range array.items {
		s.loopVariables = map[string]value{}
		s.bindPattern(enclosing.patternIndex, item)
		s.addCall(call, argumentIndex)
		call.FollowsAwait = isSequential
	}
	s.loopVariables = nil
}

// bindPattern binds item to a loop variable, or destructures it into a pattern such as [a, b] or {a, b}.
func (s *Scanner) bindPattern(patternIndex int, item value) {
	firstToken := s.tokenText(patternIndex)
	if firstToken != "[" && firstToken != "{" {
		s.loopVariables[firstToken] = item
		return
	}
	itemIndex := 0
	for i := patternIndex + 1; i < s.tokens[patternIndex].pairIndex && s.consumeBudget(1); i++ {
		switch name := s.tokenText(i); {
		case name == ",":
			itemIndex++
		case firstToken == "{":
			s.loopVariables[name] = item.field(name)
		case itemIndex < len(item.items):
			s.loopVariables[name] = item.items[itemIndex]
		}
	}
}

// addCall evaluates the argument that starts at token argumentIndex and adds call with that input.
func (s *Scanner) addCall(call Call, argumentIndex int) {
	s.isExact = true
	if s.tokenText(argumentIndex) != ")" {
		inputOffset := len(s.inputJSON)
		itemCount := len(s.items)
		s.inputJSON = s.appendJSON(s.inputJSON, s.evaluateExpression(argumentIndex, 0))
		s.items = s.items[:itemCount]
		for len(s.parsers) <= len(s.calls) {
			s.parsers = append(s.parsers, new(jsonl.Parser))
		}
		call.Input = s.parsers[len(s.calls)].Parse(s.inputJSON[inputOffset:])
	}
	call.IsExact = s.isExact
	s.calls = append(s.calls, call)
}

// consumeBudget deducts byteCount from the evaluation budget and reports whether the budget covers it.
func (s *Scanner) consumeBudget(byteCount int) bool {
	s.remainingBudget -= byteCount
	return s.remainingBudget >= 0
}
