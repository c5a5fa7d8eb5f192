package diagnostic

import "strings"

// parseTestLine reports whether text names a failing test or test file.
func (p *parser) parseTestLine(text string) bool {
	return p.parsePytestLine(text) || p.parseGoTestLine(text) || p.parseJavaScriptTestLine(text) ||
		p.parseCargoTestLine(text) || p.parseOtherTestLine(text)
}

func (p *parser) parsePytestLine(text string) bool {
	if heading, ok := strings.CutPrefix(text, "__"); ok && strings.HasSuffix(text, "__") && strings.Contains(text, "_ ") {
		name := strings.TrimSpace(strings.Trim(heading, "_"))
		name, _ = cutAnyPrefix(name, "ERROR at setup of ", "ERROR at teardown of ")
		problem := Problem{Test: name}
		if file, isCollection := strings.CutPrefix(name, "ERROR collecting "); isCollection {
			problem = Problem{Test: file, File: file}
		} else if !strings.Contains(strings.ToLower(name), "test") || strings.HasPrefix(name, "coverage") {
			return false
		}
		p.addIncompleteProblem(problem, func(text string) bool { return strings.HasPrefix(text, "E  ") })
		return true
	}
	var nodeID, message string
	if strings.HasPrefix(text, "[gw") {
		_, text, _ = strings.Cut(text, "%] ")
	}
	if rest, ok := cutAnyPrefix(text, "FAILED ", "ERROR "); ok {
		nodeID, message, _ = strings.Cut(rest, " - ")
	} else if nodeID, _, ok = strings.Cut(text, " FAILED"); !ok {
		return false
	}
	file, name, hasName := strings.Cut(nodeID, "::")
	if !isFilePath(file) || !strings.HasSuffix(file, ".py") {
		return false
	}
	if !hasName {
		name = file
	}
	p.addProblem(Problem{Test: strings.ReplaceAll(name, "::", "."), File: file, Message: message})
	return true
}

func (p *parser) parseGoTestLine(text string) bool {
	rest, ok := strings.CutPrefix(text, "--- FAIL: ")
	if !ok {
		return false
	}
	name, _, _ := strings.Cut(rest, " ")
	problem := Problem{Test: name, GoFileName: p.goFileName, Message: p.takePrecedingMessage()}
	p.goFileName = ""
	p.addIncompleteProblem(problem, func(text string) bool {
		return isGoTestMessage(text) || hasAnyPrefix(text, "panic: ", "Error: ")
	})
	return true
}

// recordGoFileName assigns the file of a log line such as "tax_test.go:12:" to the Go test that printed it.
func (p *parser) recordGoFileName(text string) {
	fileName, _, _ := strings.Cut(text, ":")
	// The message is on the next lines if it comes from testify.
	if !strings.HasSuffix(fileName, "_test.go") || !isGoTestMessage(text+" ") {
		return
	}
	if p.incomplete != nil && p.incomplete.Test != "" {
		p.incomplete.GoFileName = strings.Clone(fileName)
	} else {
		p.goFileName = strings.Clone(fileName)
	}
}

// assignGoPackage sets the File of the preceding tests to the import path that summary starts with.
func (p *parser) assignGoPackage(summary string) {
	importPath, _, _ := strings.Cut(summary, "\t")
	for _, problem := range p.problems[p.assignedCount:] {
		if problem.Test != "" && problem.File == "" {
			problem.File = cleanMessage(importPath)
		}
	}
	p.assignedCount = len(p.problems)
}

// isGoTestMessage accepts the output of t.Error, such as "tax_test.go:12: total = 3".
func isGoTestMessage(text string) bool {
	file, rest, _ := strings.Cut(text, ":")
	_, rest, hasLine := cutNumber(rest)
	return hasLine && strings.HasSuffix(file, "_test.go") && strings.HasPrefix(rest, ": ")
}

// isExceptionMessage accepts lines such as "AssertionError: expected 1 to be 2" and "error: expect(received)".
func isExceptionMessage(text string) bool {
	label, _, ok := strings.Cut(text, ": ")
	label, _, _ = strings.Cut(label, " [")
	isErrorType := strings.HasSuffix(label, "rror") || strings.HasSuffix(label, "Exception")
	return ok && isErrorType && !strings.Contains(label, " ")
}

func isAnyLine(string) bool { return true }

// parseJavaScriptTestLine parses the output of Jest, Vitest, Bun and Node.
func (p *parser) parseJavaScriptTestLine(text string) bool {
	if name, ok := strings.CutPrefix(text, "(fail) "); ok {
		p.addProblem(Problem{Test: removeDuration(name), File: p.currentFile, Message: p.takePrecedingMessage()})
		return true
	}
	if text == "# Unhandled error between tests" {
		p.addIncompleteProblem(Problem{Test: p.currentFile, File: p.currentFile}, isExceptionMessage)
		return true
	}
	if name, ok := strings.CutPrefix(text, "● "); ok && name != "Console" {
		// Other programs print bullets too, so without the heading of a failing file only a summary confirms this one.
		if p.failureSummary == "" {
			p.addProgressProblem(name, isAnyLine)
			return true
		}
		problem := Problem{Test: name, File: p.currentFile}
		if name == "Test suite failed to run" && p.currentFile != "" {
			problem.Test = p.currentFile
		}
		p.addIncompleteProblem(problem, isAnyLine)
		return true
	}
	if rest, ok := strings.CutPrefix(text, "FAIL "); ok {
		return p.parseFailingFile(strings.TrimSpace(rest))
	}
	isBiomeMessage := p.incomplete != nil && p.incomplete.Source == Linter
	if name, ok := cutAnyPrefix(text, "✕ ", "× ", "✖ ", "✗ "); ok && !isBiomeMessage && !strings.HasSuffix(name, ":") {
		p.addProgressProblem(removeDuration(name), func(text string) bool {
			return strings.HasPrefix(text, "→ ") || isExceptionMessage(text)
		})
		return true
	}
	return false
}

// parseFailingFile parses what follows "FAIL": an optional project, a file and, for Vitest, " > " and a test's name.
func (p *parser) parseFailingFile(text string) bool {
	location, name, _ := strings.Cut(text, " > ")
	for file := range strings.FieldsSeq(location) {
		if isFilePath(file) {
			p.currentFile = file
			p.failureSummary = "FAIL " + file
			p.addIncompleteProblem(Problem{Test: name, File: file}, isExceptionMessage)
			return true
		}
	}
	return false
}

// removeDuration removes a suffix such as " [1.00ms]", " (5 ms)" or " 12ms".
func removeDuration(name string) string {
	rest, hasUnit := strings.CutSuffix(strings.TrimRight(name, ")]"), "s")
	rest = strings.TrimSuffix(strings.TrimSuffix(rest, "m"), " ")
	withoutNumber := strings.TrimRight(rest, "0123456789.")
	if !hasUnit || withoutNumber == rest || withoutNumber == "" {
		return name
	}
	return strings.TrimRight(withoutNumber, " ([")
}

func (p *parser) parseCargoTestLine(text string) bool {
	if name, ok := strings.CutSuffix(text, " ... FAILED"); ok && strings.HasPrefix(name, "test ") {
		p.addProblem(Problem{Test: strings.TrimPrefix(name, "test ")})
		return true
	}
	if p.inCargoList && !strings.Contains(text, " ") {
		p.progressProblems = append(p.progressProblems, &Problem{Test: cleanMessage(text)})
		return true
	}
	p.inCargoList = text == "failures:" && len(p.problems)+len(p.progressProblems) == 0
	rest, isThread := strings.CutPrefix(text, "thread '")
	name, rest, _ := strings.Cut(rest, "'")
	if !isThread || name == "main" || !strings.Contains(rest, " panicked at ") {
		return false
	}
	_, location, _ := strings.Cut(rest, " panicked at ")
	file, _, _ := strings.Cut(location, ":")
	// A test that is expected to panic prints the same line, so it does not establish a failure by itself.
	if p.byKey[Problem{Test: name}] == nil {
		p.addProgressProblem(name, isAnyLine)
	} else {
		p.addIncompleteProblem(Problem{Test: name}, isAnyLine)
	}
	p.incomplete.File = cleanMessage(file)
	return true
}

// parseOtherTestLine parses the output of unittest, TAP producers and ExUnit.
func (p *parser) parseOtherTestLine(text string) bool {
	if hasAnyPrefix(text, "FAIL: test", "ERROR: test") && strings.HasSuffix(text, ")") {
		name := strings.Fields(text)[1]
		p.addIncompleteProblem(Problem{Test: name}, isExceptionMessage)
		return true
	}
	if rest, ok := strings.CutPrefix(text, "not ok "); ok && !strings.Contains(rest, "# TODO") {
		_, rest, _ = cutNumber(rest)
		p.addProblem(Problem{Test: strings.TrimLeft(rest, " -")})
		return true
	}
	_, rest, isNumbered := cutNumber(text)
	if name, ok := cutAnyPrefix(rest, ") test ", ") doctest "); ok && isNumbered {
		p.addIncompleteProblem(Problem{Test: name}, func(text string) bool { return !strings.Contains(text, ".exs:") })
		return true
	}
	return false
}
