package widget

import (
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run/diff"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
)

// maxDiffLineLength is the length at which a line of a diff is truncated.
const maxDiffLineLength = 2000

// RenderDiffRow renders one row of a diff, for a parent of class "code diff". renderText renders the line's text.
func RenderDiffRow(row diff.Row, renderText func(text string) []app.UI) app.HTMLElem {
	class := "diff-line"
	switch row.Sign {
	case 0:
		return renderFoldedLines(row.FoldedLineCount)
	case '+':
		class += " added"
	case '-':
		class += " removed"
	}
	line := dom.Div(class, renderText(textfmt.Truncate(row.Text, maxDiffLineLength))...)
	if row.LineNumber > 0 {
		line.Attr("data-line", strconv.Itoa(row.LineNumber))
	}
	return line
}

func renderFoldedLines(lineCount int) app.HTMLElem {
	label := "⋯"
	if lineCount > 0 {
		label += " " + textfmt.Count(lineCount, "unchanged line")
	}
	return dom.TextEl("div", "diff-fold", label)
}

// RenderDiffStat renders the numbers of added and removed lines. It returns nil if both are 0.
func RenderDiffStat(addedCount, removedCount int) app.UI {
	if addedCount+removedCount == 0 {
		return nil
	}
	return dom.El("span", "diff-stat",
		dom.Span("added", "+"+textfmt.Number(addedCount)),
		dom.Span("removed", " −"+textfmt.Number(removedCount)))
}
