package markdown

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/compare"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// WriteComparison writes the differences between two runs.
func WriteComparison(w io.Writer, c *compare.Comparison) error {
	var output strings.Builder
	output.WriteString("## Comparison of two runs\n\n")
	for side, r := range c.Runs {
		description := textfmt.Join(formatText(textfmt.SingleLine(r.Title)), formatCode(textfmt.SingleLine(r.ID)),
			runfmt.StartTime(r), formatText(strings.Join(runfmt.MissingLogNotices(r), " ")))
		fmt.Fprintf(&output, "- **%s:** %s\n", compare.NameSide(side), description)
	}
	if !c.IsDifferent() {
		output.WriteString("\n" + compare.NoDifferenceMessage + "\n")
	}
	output.WriteString("\n| | A | B | Difference |\n|---|--:|--:|--:|\n")
	for _, metric := range c.Metrics {
		label := metric.Label
		if metric.IsCause {
			label = "↳ " + label + " (estimate)"
		}
		output.WriteString(formatRow(label, formatText(metric.Texts[compare.A]), formatText(metric.Texts[compare.B]),
			metric.Difference) + "\n")
	}
	output.WriteString("\n### Agents\n\n| Agent | A | B | Calls |\n|---|---|---|---|\n")
	writeRows(&output, c.Pairs, maxAgents, "agent", func(pair compare.Pair) string {
		label := strings.Repeat("↳ ", min(pair.Depth, maxIndentDepth)) +
			formatText(textfmt.Truncate(pair.Label(), maxLabelLength))
		return formatRow(label, formatText(pair.DescribeAgent(compare.A)), formatText(pair.DescribeAgent(compare.B)),
			pair.Describe())
	})
	writeDivergences(&output, c)
	for side, paths := range c.ExclusiveFiles {
		if len(paths) > 0 {
			fmt.Fprintf(&output, "\n### Files that only %s changed\n\n", compare.NameSide(side))
			writeRows(&output, paths, maxFiles, "file", func(path string) string {
				return "- " + formatCode(textfmt.SingleLine(path))
			})
		}
	}
	_, err := io.WriteString(w, output.String())
	return err
}

func writeDivergences(output *strings.Builder, c *compare.Comparison) {
	pairs := slices.DeleteFunc(slices.Clone(c.Pairs), func(pair compare.Pair) bool { return pair.FirstDifferentRow() < 0 })
	if len(pairs) == 0 {
		return
	}
	output.WriteString("\n### First divergences\n\n| Agent | A | B |\n|---|---|---|\n")
	writeRows(output, pairs, maxAgents, "agent", func(pair compare.Pair) string {
		calls := c.DescribeFirstDifference(&pair)
		return formatRow(formatText(textfmt.Truncate(pair.Label(), maxLabelLength)),
			formatCode(calls[compare.A]), formatCode(calls[compare.B]))
	})
}
