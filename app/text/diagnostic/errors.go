package diagnostic

import "strings"

// parseErrorLine reports whether text is an error of a compiler or a linter.
func (p *parser) parseErrorLine(text string) bool {
	return p.parseRustcLine(text) || p.parseESLintLine(text) || p.parseLocatedLine(text)
}

// parseRustcLine parses a message whose location is on the next line, as printed by rustc and Ruff.
func (p *parser) parseRustcLine(text string) bool {
	message := p.unlocatedError
	p.unlocatedError = ""
	if location, ok := strings.CutPrefix(text, "--> "); ok && message != "" {
		problem, _, _ := cutLocation(location)
		problem.Message = message
		problem.Source = Compiler
		p.addProblem(problem)
		p.failingLines = appendLine(p.failingLines, p.lineIndex-1)
		return true
	}
	if hasAnyPrefix(text, "error[", "error: ") || startsWithRuleCode(text) {
		p.unlocatedError = text
	}
	return false
}

// startsWithRuleCode accepts a first word such as "E501" or "PLR0913".
func startsWithRuleCode(text string) bool {
	const minDigits = 3
	digits := strings.TrimLeft(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	_, rest, _ := cutNumber(digits)
	return len(digits) < len(text) && len(digits)-len(rest) >= minDigits && strings.HasPrefix(rest, " ")
}

// parseESLintLine parses "12:5  error  message  rule", which follows a heading with the file's path.
func (p *parser) parseESLintLine(text string) bool {
	lineNumber, rest, hasLine := cutNumber(text)
	_, rest, hasColumn := cutNumber(strings.TrimPrefix(rest, ":"))
	message, isError := cutAnyPrefix(strings.TrimLeft(rest, " "), "error ", "Error: ")
	if !hasLine || !hasColumn || !isError {
		return false
	}
	p.addProblem(Problem{File: p.currentFile, Line: lineNumber, Message: message, Source: Linter})
	return true
}

// parseLocatedLine parses the lines that start with a location, as printed by tsc, Go, GCC, mypy, Pyright and Biome.
func (p *parser) parseLocatedLine(text string) bool {
	text, _ = cutAnyPrefix(text, "at ", "vet: ")
	problem, rest, hasColumn := cutLocation(text)
	if problem.File == "" {
		return false
	}
	if strings.HasSuffix(rest, "━") {
		problem.Source = Linter
		problem.Message = rest // Distinguishes the rules of one line until the message replaces it.
		p.addIncompleteProblem(problem, func(text string) bool { return hasAnyPrefix(text, "× ", "✖ ") })
		p.incomplete.Message = ""
		return true
	}
	rest, hasSeparator := cutAnyPrefix(rest, ": ", " - ")
	if !hasSeparator || problem.Line == 0 {
		return false
	}
	problem.Source = Compiler
	message, isError := cutAnyPrefix(rest, "error: ", "error ", "fatal error: ")
	switch {
	case isError:
	case hasColumn && startsWithRuleCode(rest):
		problem.Source = Linter
	case hasColumn && strings.HasSuffix(problem.File, ".go") && rest != "too many errors":
	default:
		return false
	}
	problem.Message = message
	p.addProblem(problem)
	return true
}

// cutLocation removes a prefix such as "a.go:12:5", "a.ts(12,5)" or "a.ts". Without one, problem.File is "".
func cutLocation(text string) (problem Problem, rest string, hasColumn bool) {
	const driveSize = len(`C:\`)
	start := 0
	if len(text) > driveSize && text[1] == ':' {
		start = driveSize
	}
	for {
		size := strings.IndexAny(text[start:], ":( ")
		if size < 0 {
			return Problem{}, text, false
		}
		start += size
		// A parenthesis without a line number is part of the path.
		if text[start] != '(' || start+1 < len(text) && isDigit(text[start+1]) {
			break
		}
		start++
	}
	if !isFilePath(text[:start]) {
		return Problem{}, text, false
	}
	problem.File = text[:start]
	lineNumber, rest, hasLine := cutNumber(text[start+1:])
	if !hasLine || text[start] == ' ' {
		return problem, text[start:], false
	}
	problem.Line = lineNumber
	if _, afterColumn, ok := cutNumber(strings.TrimLeft(rest, ":,")); ok {
		return problem, strings.TrimPrefix(afterColumn, ")"), true
	}
	return problem, rest, false
}
