// Package diagnostic extracts failing tests and errors from the output of test runners, compilers and linters.
//
// It recognizes lines by their shape and not by the command that printed them, because most commands
// are scripts such as `npm test`, and most outputs are truncated by `tail` or `grep`.
package diagnostic

import (
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/text/ansi"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

const (
	// maxProblems bounds the problems that a Report retains. Its counts include the others.
	maxProblems = 32
	// maxLineSize is the number of bytes of a line that are examined.
	maxLineSize = 1024
)

// Problem is a failing test, or an error of a compiler or linter. Its strings are single lines.
type Problem struct {
	// Test is the name of the failing test, or "" for an error.
	Test string
	// File is as printed, or "". For a Go test it is the import path. Line is 0 if it is unknown.
	File string
	Line int
	// GoFileName is the base name of the file that reported the failure of a Go test, or "".
	GoFileName string
	// Message may be "".
	Message string
	// Source is the kind of tool whose output format the problem has.
	Source Source
}

// Source is a kind of tool.
type Source uint8

// The sources.
const (
	TestRunner Source = iota
	Compiler
	Linter
)

// Describe returns the test's name or the error's location, followed by the message.
// It makes the paths below directory relative, and shortens long ones.
func (p Problem) Describe(directory string) string {
	subject := p.Test
	if p.Test == "" || p.Test == p.File {
		subject = textfmt.ShortenPaths(strings.TrimPrefix(p.File, "./"), directory)
	}
	if p.Test == "" && p.Line > 0 {
		subject += ":" + strconv.Itoa(p.Line)
	}
	message := textfmt.ShortenPaths(p.Message, directory)
	if subject == "" || message == "" {
		return subject + message
	}
	return subject + ": " + message
}

// Report is the result of parsing one output.
type Report struct {
	// Problems are in the order of the output, without duplicates.
	Problems []Problem
	// FailedTestCount and ErrorCount come from the tools' summaries, or else count the problems.
	FailedTestCount, ErrorCount int
	// FailureSummary is a line with which a tool or a task runner reported that it failed, or "".
	FailureSummary string
	// LastException is the error message just before FailureSummary if there are no Problems, or "".
	LastException string
	// HasPassingTests is set if a test runner printed a summary without failures.
	HasPassingTests bool
}

// HasFailure reports whether the output shows that a tool failed.
func (r *Report) HasFailure() bool { return len(r.Problems) > 0 || r.FailureSummary != "" }

// LineRange is the lines from Start up to but excluding End, counted from 0.
type LineRange struct{ Start, End int }

// Parse returns the failures that output reports. output may contain ANSI escapes.
func Parse(output string) Report { return parse(output).buildReport() }

// FindFailingLines returns the sorted, disjoint ranges of the lines of output that name a failing test,
// give an error or summarize failures. If no tool's format matches, they are the lines with an error keyword.
func FindFailingLines(output string) []LineRange {
	if ranges := parse(output).failingLines; len(ranges) > 0 {
		return ranges
	}
	var ranges []LineRange
	lineIndex := 0
	for line := range strings.Lines(output) {
		if isErrorMessage(cleanLine(line)) {
			ranges = appendLine(ranges, lineIndex)
		}
		lineIndex++
	}
	return ranges
}

// FindErrorLine returns the first line of output that is an error message of any program.
// Without one, it returns the last line that may be, or "".
func FindErrorLine(output string) string {
	var likelyLine string
	for line := range strings.Lines(output) {
		line = cleanLine(line)
		if isErrorMessage(line) {
			return textfmt.SingleLine(line)
		}
		if mayBeErrorMessage(line) {
			likelyLine = line
		}
	}
	return textfmt.SingleLine(likelyLine)
}

func appendLine(ranges []LineRange, lineIndex int) []LineRange {
	if last := len(ranges) - 1; last >= 0 && ranges[last].End >= lineIndex {
		ranges[last].End = lineIndex + 1
		return ranges
	}
	return append(ranges, LineRange{lineIndex, lineIndex + 1})
}

// cleanLine returns the start of line without escapes, overwritten text and trailing whitespace.
func cleanLine(line string) string {
	line = strings.TrimRight(line, "\r\n")
	line = line[strings.LastIndexByte(line, '\r')+1:]
	line = line[:min(len(line), maxLineSize)]
	if strings.IndexByte(line, ansi.Escape) >= 0 {
		line = ansi.Strip(line)
	}
	return strings.TrimRight(line, " \t")
}
