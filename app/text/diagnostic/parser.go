package diagnostic

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// parser holds the state between the lines of one output.
type parser struct {
	problems []*Problem
	byKey    map[Problem]*Problem
	// assignedCount is the number of problems that precede the last summary of a Go package.
	assignedCount int
	// progressProblems come from progress lines, which abbreviate the names that the final list repeats.
	progressProblems []*Problem

	summaryTestCount, summaryErrorCount int
	failureSummary                      string
	hasPassingTests                     bool

	// inCargoList is set in the final list of a Cargo run if nothing before it named the failing tests.
	inCargoList bool
	// currentFile is the file named by the last heading.
	currentFile string
	// precedingMessage is the message for the next failing test, for runners that print the name last.
	precedingMessage string
	// goFileName is the file of the last log line of the running Go test, whose name `go test -v` prints last.
	goFileName string
	// lastException is the last error message, and summaryException the one just before the first failing summary.
	lastException, summaryException string
	lastExceptionIndex              int
	// lastMessage is the last message of a test, and lastMessageIndex its line. Compared values may follow it.
	lastMessage      *string
	lastMessageIndex int
	// incomplete is the problem whose message may follow, and isMessage accepts the line that holds it.
	incomplete *Problem
	isMessage  func(text string) bool
	// unlocatedError is the last "error:" message. It is a compiler error if a location follows.
	unlocatedError string

	lineIndex    int
	failingLines []LineRange
}

func parse(output string) *parser {
	p := &parser{}
	for line := range strings.Lines(output) {
		if line = removeLinePrefix(cleanLine(line)); line != "" && p.parseLine(line) {
			p.failingLines = appendLine(p.failingLines, p.lineIndex)
		}
		p.lineIndex++
	}
	return p
}

// parseLine reports whether line is a failing line.
func (p *parser) parseLine(line string) bool {
	text := strings.TrimLeft(line, " \t")
	if text == "" {
		return false
	}
	if p.parseSummary(text) || p.parseTestLine(text) {
		return true
	}
	if hasAnyPrefix(text, "=== RUN", "(pass)", "--- PASS") {
		p.incomplete = nil
		p.precedingMessage = ""
		p.goFileName = ""
	}
	p.recordGoFileName(text)
	isTestLog := p.incomplete != nil && p.incomplete.Source == TestRunner && len(text) < len(line)
	if !isTestLog && p.parseErrorLine(text) {
		return true
	}
	if p.incomplete != nil && p.isMessage(text) {
		p.incomplete.Message = cmp.Or(p.incomplete.Message, cleanMessage(text))
		p.expectComparedValues(&p.incomplete.Message)
		p.incomplete = nil
		return true
	}
	return p.parseComparedValue(text) || p.parseContext(text)
}

func (p *parser) expectComparedValues(message *string) {
	p.lastMessage = message
	p.lastMessageIndex = p.lineIndex
}

// parseComparedValue adds the values of a failed assertion, which Jest and Cargo print below its message.
func (p *parser) parseComparedValue(text string) bool {
	const maxDistance = 3
	isNearMessage := p.lastMessage != nil && p.lineIndex-p.lastMessageIndex <= maxDistance
	if !isNearMessage || !hasAnyPrefix(text, "Expected: ", "Received: ", "left: ", "right: ") {
		return false
	}
	*p.lastMessage = cleanMessage(*p.lastMessage + ", " + text)
	return true
}

// parseContext records the headings and messages that later lines refer to.
func (p *parser) parseContext(text string) (isFailing bool) {
	if heading := strings.TrimSuffix(text, ":"); isFilePath(heading) {
		p.currentFile = heading
		p.precedingMessage = ""
	}
	switch {
	case isGoTestMessage(text):
		p.precedingMessage = cmp.Or(p.precedingMessage, text)
	case isExceptionMessage(text):
		// Earlier ones may have been logged by the code under test.
		if !isGoTestMessage(p.precedingMessage) {
			p.precedingMessage = text
			p.expectComparedValues(&p.precedingMessage)
		}
		p.lastException = text
		p.lastExceptionIndex = p.lineIndex
	}
	return strings.HasPrefix(text, "E   ")
}

// removeLinePrefix removes the line number that `grep -n` adds, and the task name that a monorepo's runner adds.
func removeLinePrefix(line string) string {
	if _, rest, ok := cutNumber(line); ok && len(rest) > 1 && rest[0] == ':' && !isDigit(rest[1]) {
		line = rest[1:]
	}
	label, rest, ok := strings.Cut(line, ": ")
	if !ok {
		label, ok = strings.CutSuffix(line, ":")
	}
	separatorIndex := strings.LastIndexAny(label, " :")
	if !ok || separatorIndex <= 0 || strings.Count(label, " ") > 1 {
		return line
	}
	switch label[separatorIndex+1:] {
	case "test", "build", "lint", "typecheck", "check":
		return rest
	}
	return line
}

func isDigit(char byte) bool { return '0' <= char && char <= '9' }

func cleanMessage(text string) string {
	text, _ = cutAnyPrefix(text, "E  ", "× ", "✖ ", "error: ", "→ ")
	text = strings.Replace(text, " // Object.is equality", "", 1)
	return textfmt.SingleLine(strings.TrimSuffix(text, ":"))
}

// addProblem merges problem with an earlier mention of the same test or error, and returns the stored one.
func (p *parser) addProblem(problem Problem) *Problem {
	problem.Test = textfmt.SingleLine(problem.Test)
	problem.File = textfmt.SingleLine(problem.File)
	problem.Message = cleanMessage(problem.Message)
	p.incomplete = nil
	key := problem
	if problem.Test != "" {
		key = Problem{Test: problem.Test}
	}
	if stored := p.byKey[key]; stored != nil {
		stored.File = cmp.Or(stored.File, problem.File)
		stored.Message = cmp.Or(stored.Message, problem.Message)
		return stored
	}
	if p.byKey == nil {
		p.byKey = map[Problem]*Problem{}
	}
	p.byKey[key] = &problem
	p.problems = append(p.problems, &problem)
	return &problem
}

// addIncompleteProblem adds a problem whose message is the next line that isMessage accepts.
func (p *parser) addIncompleteProblem(problem Problem, isMessage func(text string) bool) {
	p.incomplete = p.addProblem(problem)
	p.isMessage = isMessage
}

// addProgressProblem adds a test that counts only if a summary reports failures and nothing else names them.
func (p *parser) addProgressProblem(name string, isMessage func(text string) bool) {
	p.incomplete = &Problem{Test: cleanMessage(name)}
	p.isMessage = isMessage
	p.progressProblems = append(p.progressProblems, p.incomplete)
}

func (p *parser) takePrecedingMessage() string {
	message := p.precedingMessage
	p.precedingMessage = ""
	return message
}

func (p *parser) buildReport() Report {
	report := Report{FailureSummary: textfmt.SingleLine(p.failureSummary), HasPassingTests: p.hasPassingTests}
	problems := p.problems
	isNamedTest := func(problem *Problem) bool { return problem.Test != "" }
	if !slices.ContainsFunc(problems, isNamedTest) && p.summaryTestCount > 0 {
		// A runner may list its failures twice, with more detail the second time.
		problems = append(problems, p.progressProblems[max(len(p.progressProblems)-p.summaryTestCount, 0):]...)
	}
	if len(problems) == 0 {
		report.LastException = cleanMessage(p.summaryException)
	}
	hasNamedTest := slices.ContainsFunc(problems, isNamedTest)
	for i, problem := range problems {
		hasSubtest := problem.Test != "" && i+1 < len(problems) && strings.HasPrefix(problems[i+1].Test, problem.Test+"/")
		isFileHeading := problem.Source == TestRunner && problem.Test == "" && problem.Message == ""
		isBiomeWarning := problem.Source == Linter && problem.Message == ""
		switch {
		case hasSubtest:
			problems[i+1].Message = cmp.Or(problems[i+1].Message, problem.Message)
			continue
		case isFileHeading && hasNamedTest || isBiomeWarning:
			continue
		case problem.Test != "":
			report.FailedTestCount++
		case !isFileHeading:
			report.ErrorCount++
		}
		if len(report.Problems) < maxProblems {
			report.Problems = append(report.Problems, *problem)
		}
	}
	report.FailedTestCount = cmp.Or(p.summaryTestCount, report.FailedTestCount)
	report.ErrorCount = max(p.summaryErrorCount, report.ErrorCount)
	return report
}
