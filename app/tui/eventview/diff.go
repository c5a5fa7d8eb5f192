package eventview

import (
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/diff"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
)

func (r renderer) renderEdit(edit run.FileEdit) []styled.Line {
	wrapper := r.wrapper.Narrow(resultIndent.Width())
	rows := diff.BuildRows(edit.Hunks, r.limits.ContextLineCount)
	numberWidth := 0
	for _, row := range rows {
		if row.LineNumber > 0 {
			numberWidth = max(numberWidth, len(strconv.Itoa(row.LineNumber)))
		}
	}
	var lines []styled.Line
	for len(rows) > 0 && len(lines) <= r.limits.DiffLineCount {
		lines = append(lines, renderDiffRow(rows[0], numberWidth, wrapper, r.limits.DiffLineCount+2)...)
		rows = rows[1:]
	}
	lines = clipLines(lines, len(rows), wrapper.Width, r.limits.DiffLineCount)
	return append(r.wrapResult(r.summarizeEdit(edit)), styled.Indent(resultIndent, lines)...)
}

func (r renderer) summarizeEdit(edit run.FileEdit) styled.Line {
	var parts []styled.Line
	// The call's heading names the file of an ordinary edit.
	if len(r.Body.Edits) > 1 || r.Body.Command != "" || edit.MovedTo != "" || edit.Op == run.EditDelete {
		parts = append(parts, styled.Plain.Text(runfmt.EditedFile(edit, r.Cwd)))
	}
	addedCount, removedCount := diff.CountLines(edit)
	if addedCount > 0 {
		parts = append(parts, styled.Success.Text("+"+textfmt.Number(addedCount)))
	}
	if removedCount > 0 {
		parts = append(parts, styled.Failure.Text("−"+textfmt.Number(removedCount)))
	}
	if len(parts) == 0 {
		return styled.Muted.Text("The log holds no lines of this change")
	}
	return styled.Join(styled.Spaces(1), parts...)
}

// renderDiffRow wraps as much of row as can fill maxLineCount lines.
func renderDiffRow(row diff.Row, numberWidth int, wrapper styled.Wrapper, maxLineCount int) []styled.Line {
	if row.Sign == 0 {
		label := "⋮"
		if row.FoldedLineCount > 0 {
			label += " " + textfmt.Count(row.FoldedLineCount, "unchanged line")
		}
		return wrapper.WrapAfter(styled.Spaces(numberWidth-1), styled.Muted.Text(label))
	}
	style, fill := styled.Muted, styled.FillNone
	switch row.Sign {
	case '+':
		style, fill = styled.Success, styled.FillAdded
	case '-':
		style, fill = styled.Failure, styled.FillRemoved
	}
	number := ""
	if row.LineNumber > 0 {
		number = strconv.Itoa(row.LineNumber)
	}
	gutter := style.Text(string(row.Sign) + " ")
	if numberWidth > 0 {
		gutter = styled.Concat(styled.Muted.Text(fmt.Sprintf("%*s ", numberWidth, number)), gutter)
	}
	text := row.Text[:measureHead(row.Text, 1, maxLineCount*wrapper.Width*utf8.UTFMax)]
	lines := wrapper.WrapAfter(gutter, style.Text(text))
	for i, line := range lines {
		lines[i] = line.Fit(wrapper.Width).WithFill(fill)
	}
	return lines
}
