// Package runtree lays out the text output of `awv inspect`.
package runtree

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/attribution"
	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/analysis/turns"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/tui/icon"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
)

const fieldSeparator = " · "

// Render returns the run of input as of now, as lines of at most width cells. width may be [styled.Unlimited].
func Render(ctx context.Context, input findings.Input, now run.Time, width int) []styled.Line {
	r := input.Run
	wrapper := styled.Wrapper{Width: width}
	totals := r.FinalTotals()
	origin := textfmt.Join(r.Format, textfmt.SingleLine(r.ID), textfmt.SingleLine(r.Cwd), r.Branch)
	summary := splitFields(runfmt.Summary(r, totals, timing.FormatRunDuration(r)), styled.Plain)
	summary[0] = icon.StatusStyle(totals.Status).Text(summary[0].String())
	lines := slices.Concat(
		wrapper.Wrap(styled.Bold.Text(textfmt.SingleLine(cmp.Or(r.Title, r.ID)))),
		wrapFields(splitFields(origin, styled.Muted), wrapper),
		wrapFields(summary, wrapper),
		[]styled.Line{nil})
	tree := agentTree{run: r, wrapper: wrapper}
	for _, root := range r.Roots {
		tree.addAgent(root, "", "")
	}
	lines = slices.Concat(lines, tree.lines,
		renderSection("Findings", renderFindings(findings.Find(ctx, input, now), wrapper)),
		renderSection("Turns", renderTurns(turns.Build(r), width)),
		renderSection("Cost by cause (estimated)", renderCauses(input.Attribution, width)))
	for _, notice := range runfmt.MissingLogNotices(r) {
		lines = append(lines, wrapper.Wrap(nil, styled.Warning.Text(notice))...)
	}
	for i, line := range lines {
		lines[i] = line.Truncate(width)
	}
	return lines
}

// splitFields is the inverse of [textfmt.Join].
func splitFields(text string, style styled.Style) []styled.Line {
	var fields []styled.Line
	for field := range strings.SplitSeq(text, fieldSeparator) {
		fields = append(fields, style.Text(field))
	}
	return fields
}

// wrapFields joins fields, and breaks lines between rather than inside them.
func wrapFields(fields []styled.Line, wrapper styled.Wrapper) []styled.Line {
	lines := []styled.Line{fields[0]}
	for _, field := range fields[1:] {
		lastIndex := len(lines) - 1
		joined := styled.Concat(lines[lastIndex], styled.Muted.Text(fieldSeparator), field)
		if joined.Width() <= wrapper.Width {
			lines[lastIndex] = joined
		} else {
			lines = append(lines, field)
		}
	}
	return wrapper.Wrap(lines...)
}

func renderSection(title string, lines []styled.Line) []styled.Line {
	if len(lines) == 0 {
		return nil
	}
	return append([]styled.Line{nil, styled.Bold.Text(title)}, lines...)
}

func renderFindings(runFindings []findings.Finding, wrapper styled.Wrapper) []styled.Line {
	var lines []styled.Line
	for _, finding := range runFindings {
		label := icon.SeverityStyle(finding.Severity).Text(fmt.Sprintf("  %-7s  ", finding.Severity))
		lines = append(lines, wrapper.WrapAfter(label, styled.Plain.Text(finding.Message()))...)
	}
	return lines
}

// renderTurns renders nothing for a single turn, whose totals are those of the run.
func renderTurns(runTurns []turns.Turn, width int) []styled.Line {
	if len(runTurns) < 2 {
		return nil
	}
	const maxPromptWidth, minPromptWidth = 60, 16
	numberWidth := len(textfmt.Number(len(runTurns)))
	var promptWidth, totalsWidth int
	totals := make([]styled.Line, len(runTurns))
	for i, turn := range runTurns {
		totals[i] = styled.Muted.Text(textfmt.Join(runfmt.Calls(turn.CallCount, turn.ErrorCount), runfmt.Cost(turn.Usage)))
		totalsWidth = max(totalsWidth, totals[i].Width())
		promptWidth = max(promptWidth, styled.Plain.Text(turn.Prompt).Width())
	}
	var lines []styled.Line
	for i, turn := range runTurns {
		number := styled.Muted.Text(fmt.Sprintf("  %*s ", numberWidth, textfmt.Number(i+1)))
		label := styled.Concat(number, icon.Status(turn.Status, icon.Still), styled.Spaces(1))
		availableWidth := max(width-label.Width()-totalsWidth-2, minPromptWidth)
		prompt := styled.Plain.Text(turn.Prompt).Fit(min(promptWidth, maxPromptWidth, availableWidth))
		lines = append(lines, styled.Concat(label, prompt, styled.Spaces(2), totals[i]))
	}
	return lines
}

func renderCauses(costs *attribution.Attribution, width int) []styled.Line {
	if costs.Usage.USD == 0 {
		return nil
	}
	const maxBarWidth = 30
	shares := slices.DeleteFunc(costs.RankCauses(), func(share attribution.Share) bool { return share.USD == 0 })
	labelWidth := 0
	for _, share := range shares {
		labelWidth = max(labelWidth, len(share.Cause.Label()))
	}
	var lines []styled.Line
	for _, share := range shares {
		fraction := share.USD / costs.Usage.USD
		line := styled.Plain.Text(
			fmt.Sprintf("  %-*s %8s %3.0f%%", labelWidth, share.Cause.Label(), textfmt.USD(share.USD), 100*fraction))
		barWidth := int(fraction*float64(min(width-line.Width()-1, maxBarWidth)) + 0.5)
		lines = append(lines, styled.Join(styled.Spaces(1), line, styled.Accent.Repeat("▇", barWidth)))
	}
	return lines
}
