package loader

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// Problem describes input that could not be used.
type Problem struct {
	File string
	// Line is the first affected line, or 0 for the whole file.
	Line int
	// SkippedLineCount is the number of lines that were skipped for this reason.
	SkippedLineCount int
	Message          string
}

func (p Problem) String() string {
	if p.Line == 0 {
		return p.File + ": " + p.Message
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
}

// maxSkipEntries caps the entries of a [skipLog], so that a file of invalid lines uses constant memory.
const maxSkipEntries = 100

// skipLog records the skipped lines of a source. All records of one unknown type share an entry.
type skipLog struct {
	entries []skipEntry
	// overflow counts the lines beyond maxSkipEntries. It has no reason.
	overflow skipEntry
}

type skipEntry struct {
	firstLine, lineCount int
	reason               error
}

func (l *skipLog) add(line int, reason error) {
	if _, isUnknownType := errors.AsType[format.UnknownTypeError](reason); isUnknownType {
		hasSameReason := func(entry skipEntry) bool { return errors.Is(entry.reason, reason) }
		if i := slices.IndexFunc(l.entries, hasSameReason); i >= 0 {
			l.entries[i].lineCount++
			return
		}
	}
	if len(l.entries) < maxSkipEntries {
		l.entries = append(l.entries, skipEntry{firstLine: line, lineCount: 1, reason: reason})
		return
	}
	l.overflow.firstLine = cmp.Or(l.overflow.firstLine, line)
	l.overflow.lineCount++
}

func (l *skipLog) countLines() int {
	lineCount := l.overflow.lineCount
	for _, entry := range l.entries {
		lineCount += entry.lineCount
	}
	return lineCount
}

func (e skipEntry) toProblem(path, message string) Problem {
	return Problem{File: path, Line: e.firstLine, SkippedLineCount: e.lineCount, Message: message}
}

// AddProblem reports that the whole file at path could not be used.
func (l *Loader) AddProblem(path string, err error) {
	l.sourceMutex.Lock()
	defer l.sourceMutex.Unlock()
	l.fileProblems = append(l.fileProblems, Problem{File: path, Message: err.Error()})
}

// HasReadError reports whether a file could not be opened or read to its end, or was expected to be a log and is not.
func (l *Loader) HasReadError() bool {
	l.sourceMutex.Lock()
	defer l.sourceMutex.Unlock()
	return len(l.fileProblems) > 0
}

// Problems returns the problems of all files, sorted by path.
func (l *Loader) Problems() []Problem {
	var problems []Problem
	for _, s := range l.Sources() {
		problems = append(problems, s.listProblems()...)
	}
	l.sourceMutex.Lock()
	defer l.sourceMutex.Unlock()
	problems = append(problems, l.fileProblems...)
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.File, b.File) })
	return problems
}

// BookkeepingCount returns the number of skipped records that have an unknown type and no content.
// They are not problems.
func (l *Loader) BookkeepingCount() int {
	count := 0
	for _, s := range l.Sources() {
		count += s.bookkeepingCount
	}
	return count
}

func (s *Source) listProblems() []Problem {
	if !s.IsLog() {
		return nil
	}
	problems := s.listInheritedProblems()
	if s.truncationErr != nil {
		problems = append(problems, Problem{File: s.path, Message: s.truncationErr.Error()})
	}
	for _, entry := range s.skippedLines.entries {
		message := entry.reason.Error()
		if entry.lineCount > 1 {
			message += " (" + textfmt.Count(entry.lineCount, "line") + ")"
		}
		problems = append(problems, entry.toProblem(s.path, message))
	}
	for _, outlier := range s.outlierDetector.listOutliers() {
		problems = append(problems, outlier.toProblem(s.path))
	}
	if overflow := s.skippedLines.overflow; overflow.lineCount > 0 {
		message := textfmt.Count(overflow.lineCount, "more line") + " skipped from here on"
		problems = append(problems, overflow.toProblem(s.path, message))
	}
	return problems
}

// listInheritedProblems reports what was unreadable in the logs that a shared copy was exported from.
func (s *Source) listInheritedProblems() []Problem {
	lister, ok := s.reader.(format.OmissionLister)
	if !ok {
		return nil
	}
	var problems []Problem
	for _, omissions := range lister.ListOmissions() {
		if message := runfmt.DescribeSkippedInput(omissions); message != "" {
			problems = append(problems, Problem{File: s.path, SkippedLineCount: omissions.SkippedLineCount, Message: message})
		}
	}
	return problems
}

// newNotLogError returns the error for a source that no format accepted.
func (s *Source) newNotLogError() error {
	if s.Size() == 0 {
		return errors.New("the file is empty")
	}
	formatList := format.Describe(s.config.Formats)
	hasSingleParseError := len(s.skippedLines.entries) == 1 && s.unrecognizedRecordCount == 0
	if hasSingleParseError {
		return fmt.Errorf("not a log (%w). %s", s.skippedLines.entries[0].reason, formatList)
	}
	return errors.New("not a log. " + formatList)
}
