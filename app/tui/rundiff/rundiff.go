// Package rundiff lays out the comparison of two runs for a terminal.
package rundiff

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/compare"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
)

const (
	labelWidth = 27
	valueWidth = 16
	// maxIndentDepth keeps the lines of a deep tree short.
	maxIndentDepth = 8
)

// Format returns the lines of c, each at most width cells wide.
func Format(c *compare.Comparison, width int) []styled.Line {
	var lines []styled.Line
	for side, r := range c.Runs {
		lines = append(lines, styled.Concat(formatSideName(side), styled.Bold.Text(r.Title)),
			styled.Muted.Text("   "+textfmt.Join(r.ID, runfmt.StartTime(r))))
		for _, notice := range runfmt.MissingLogNotices(r) {
			lines = append(lines, styled.Warning.Text("   "+notice))
		}
	}
	lines = append(lines, nil, formatColumns(styled.Muted, "", [2]string{"A", "B"}, "Difference"))
	for _, metric := range c.Metrics {
		label := metric.Label
		if metric.IsCause {
			label = "  " + label
		}
		lines = append(lines, formatColumns(selectStyle(metric.IsDifferent()), label, metric.Texts, metric.Difference))
	}
	lines = append(lines, nil, styled.Bold.Text("Agents"))
	for i := range c.Pairs {
		lines = append(lines, formatPair(c, &c.Pairs[i])...)
	}
	for side, paths := range c.ExclusiveFiles {
		if len(paths) > 0 {
			lines = append(lines, nil, styled.Bold.Text("Files that only "+compare.NameSide(side)+" changed"))
		}
		for _, path := range paths {
			lines = append(lines, styled.Plain.Text("  "+textfmt.SingleLine(path)))
		}
	}
	if !c.IsDifferent() {
		lines = append(lines, nil, styled.Success.Text(compare.NoDifferenceMessage))
	}
	for i := range lines {
		lines[i] = lines[i].Truncate(width)
	}
	return lines
}

func formatSideName(side int) styled.Line { return styled.Accent.Text(compare.NameSide(side) + "  ") }

func selectStyle(isDifferent bool) styled.Style {
	if isDifferent {
		return styled.Plain
	}
	return styled.Muted
}

func formatColumns(style styled.Style, label string, values [2]string, difference string) styled.Line {
	line := style.Text(label).Fit(labelWidth)
	for _, value := range values {
		line = styled.Concat(line, styled.Justify(nil, style.Text(value), valueWidth))
	}
	if difference == "" {
		return line
	}
	return styled.Concat(line, style.Text("  "+difference))
}

func formatPair(c *compare.Comparison, pair *compare.Pair) []styled.Line {
	indent := styled.Plain.Text(strings.Repeat("  ", 1+min(pair.Depth, maxIndentDepth)))
	summaryStyle := styled.Muted
	if pair.IsDifferent() {
		summaryStyle = styled.Warning
	}
	lines := []styled.Line{styled.Concat(indent, styled.Plain.Text(pair.Label()+"  "), summaryStyle.Text(pair.Describe()))}
	if !pair.HasBoth() || !pair.IsDifferent() {
		return lines
	}
	calls := c.DescribeFirstDifference(pair)
	for side := range pair.Agents {
		prefix := styled.Concat(indent, styled.Spaces(2), formatSideName(side))
		lines = append(lines, styled.Concat(prefix, styled.Muted.Text(pair.DescribeAgent(side))))
		if pair.FirstDifferentRow() >= 0 {
			lines = append(lines, styled.Concat(styled.Spaces(prefix.Width()), styled.Code.Text(calls[side])))
		}
	}
	return lines
}
