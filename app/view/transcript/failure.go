package transcript

import (
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/text/diagnostic"
)

// OutputLine is a visible line of a failed call's output, or a gap that replaces hidden lines.
type OutputLine struct {
	// Text may contain ANSI escapes.
	Text      string
	IsFailing bool
	// HiddenLineCount is above 0 for a gap.
	HiddenLineCount int
}

// SelectFailingLines returns about lineCount lines of output: those that report the failure, the last of which is
// usually a summary, and as much of their context as fits. If no line reports it, it returns the end of output.
// Each line is limited to a few screen lines.
func SelectFailingLines(output string, lineCount int) []OutputLine {
	output = strings.TrimRight(output, " \t\r\n")
	lines := strings.Split(output, "\n")
	isFailing := map[int]bool{}
	var failingIndexes []int
	for _, lineRange := range diagnostic.FindFailingLines(output) {
		for i := lineRange.Start; i < lineRange.End; i++ {
			isFailing[i] = true
			failingIndexes = append(failingIndexes, i)
		}
	}
	var visibleIndexes []int
	switch {
	case len(lines) <= lineCount || len(failingIndexes) == 0:
		for i := max(len(lines)-lineCount, 0); i < len(lines); i++ {
			visibleIndexes = append(visibleIndexes, i)
		}
	case len(failingIndexes) > lineCount:
		// Test runners list their failures again at the end, and compilers report the root cause first.
		visibleIndexes = slices.Delete(failingIndexes, lineCount/2, len(failingIndexes)-(lineCount+1)/2)
	default:
		visibleIndexes = addContext(failingIndexes, lines, lineCount)
	}
	return buildOutputLines(lines, visibleIndexes, isFailing)
}

// addContext adds the nearest non-blank neighbours to the sorted lineIndexes, up to a total of lineCount.
func addContext(lineIndexes []int, lines []string, lineCount int) []int {
	result := slices.Clone(lineIndexes)
	for _, offset := range []int{1, -1, 2, -2} {
		for _, lineIndex := range lineIndexes {
			neighbour := lineIndex + offset
			hasText := neighbour >= 0 && neighbour < len(lines) && strings.TrimSpace(lines[neighbour]) != ""
			if hasText && len(result) < lineCount && !slices.Contains(result, neighbour) {
				result = append(result, neighbour)
			}
		}
	}
	slices.Sort(result)
	return result
}

func buildOutputLines(lines []string, visibleIndexes []int, isFailing map[int]bool) []OutputLine {
	const maxWrappedLineCount = 4
	var result []OutputLine
	appendLine := func(lineIndex int) {
		line := lines[lineIndex]
		end := skipLinesForward(line, 0, maxWrappedLineCount)
		result = append(result, OutputLine{Text: line[:end], IsFailing: isFailing[lineIndex]})
		if end < len(line) {
			result = append(result, OutputLine{HiddenLineCount: 1})
		}
	}
	nextIndex := 0
	for _, lineIndex := range append(visibleIndexes, len(lines)) {
		switch gapSize := lineIndex - nextIndex; {
		case gapSize == 1:
			appendLine(nextIndex) // A gap would be as tall.
		case gapSize > 1:
			result = append(result, OutputLine{HiddenLineCount: gapSize})
		}
		if lineIndex < len(lines) {
			appendLine(lineIndex)
		}
		nextIndex = lineIndex + 1
	}
	return result
}

// FindFailureOffset returns the offset in output of the first line that reports a failure, or else of its end.
func FindFailureOffset(output string) int {
	ranges := diagnostic.FindFailingLines(output)
	if len(ranges) == 0 {
		return len(output)
	}
	offset := 0
	for range ranges[0].Start {
		offset += strings.IndexByte(output[offset:], '\n') + 1
	}
	return offset
}
