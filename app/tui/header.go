package tui

import (
	"cmp"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/tui/icon"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
)

// minNameWidth is the space that the name needs to share a line with the totals.
const minNameWidth = 36

var dotSeparator = styled.Muted.Text(" · ")

// renderHeader renders the run's name, status and totals, and the phases of its workflow.
func renderHeader(frame runFrame, width int) []styled.Line {
	innerWidth := width - 2
	totals := frame.Totals()
	name, id := cmp.Or(frame.Run.Title, frame.Run.ID), ""
	if frame.stages != nil {
		workflow := frame.stages[0].Workflow
		name, id = cmp.Or(workflow.Name, name), workflow.ID
	}
	if name == id {
		id = ""
	}
	status := findRunStatus(frame, totals)
	statusStyle := icon.StatusStyle(status).WithBold()
	statusLabel := styled.Concat(frame.renderIcon(status), statusStyle.Text(" "+formatStatus(status)))
	metrics := renderMetrics(frame, totals, status)
	renderName := func(width int) styled.Line {
		idLabel := styled.Muted.Text(id).Truncate(width / 2)
		nameLabel := styled.Bold.Text(textfmt.SingleLine(name)).Truncate(width - idLabel.Width() - 4)
		return styled.Join(styled.Spaces(2), nameLabel, idLabel)
	}
	var lines []styled.Line
	if right := styled.Concat(statusLabel, dotSeparator, metrics); right.Width()+minNameWidth <= innerWidth {
		lines = append(lines, styled.Justify(renderName(innerWidth-right.Width()), right, innerWidth))
	} else {
		lines = append(lines, styled.Justify(renderName(innerWidth-statusLabel.Width()), statusLabel, innerWidth), metrics)
	}
	if frame.stages != nil {
		lines = append(lines, renderPhaseStrip(frame, innerWidth))
	}
	return fitLines(styled.Indent(styled.Spaces(1), lines), size{width: width, height: len(lines)})
}

// findRunStatus prefers the workflow's status if its session is not loaded, since no agent works between two phases.
func findRunStatus(frame runFrame, totals run.Totals) run.Status {
	if frame.stages == nil || frame.Run.HasRoot() || totals.Status != run.Complete {
		return totals.Status
	}
	status := cmp.Or(frame.stages[0].Workflow.Status, totals.Status)
	if frame.IsIdle && !status.HasEnded() {
		return totals.Status
	}
	return status
}

func formatStatus(status run.Status) string {
	if status == run.Waiting {
		return "waiting for you"
	}
	return string(status)
}

func renderMetrics(frame runFrame, totals run.Totals, status run.Status) styled.Line {
	var elapsed, outputTokens string
	switch {
	case frame.Run.Untimed:
	case status.HasEnded():
		elapsed = textfmt.Duration(frame.Run.Duration())
	default:
		elapsed = textfmt.Duration(frame.Time.Sub(frame.Run.Start))
	}
	if totals.Usage.RequestCount > 0 {
		outputTokens = textfmt.CompactNumber(totals.Usage.Tokens.Output) + " output tokens"
	}
	return styled.Join(dotSeparator,
		styled.Plain.Text(elapsed),
		styled.Plain.Text(runfmt.Calls(totals.CallCount, totals.ErrorCount)),
		styled.Plain.Text(outputTokens),
		styled.Bold.Text(runfmt.Cost(totals.Usage)))
}

// renderPhaseStrip drops the counts, and then the earliest phases, until the current phase fits.
func renderPhaseStrip(frame runFrame, width int) styled.Line {
	var detailed, brief []styled.Line
	currentIndex := 0
	for i, stage := range frame.stages {
		progress := frame.Progress(stage.Agents)
		nameStyle := styled.Plain
		switch {
		case progress.StartedCount == 0:
			nameStyle = styled.Muted
		case progress.ActiveCount > 0:
			nameStyle = styled.Accent.WithBold()
		}
		label := styled.Concat(frame.renderStageIcon(progress), nameStyle.Text(" "+textfmt.SingleLine(stage.Name())))
		brief = append(brief, label)
		if progress.StartedCount > 0 {
			currentIndex = i
			label = styled.Concat(label, styled.Muted.Text(" "+runfmt.Progress(progress)))
		}
		detailed = append(detailed, label)
	}
	arrow := styled.Muted.Text(" → ")
	if strip := styled.Join(arrow, detailed...); strip.Width() <= width {
		return strip
	}
	brief[currentIndex] = detailed[currentIndex]
	ellipsis := styled.Muted.Text("…")
	firstIndex := currentIndex
	usedWidth := brief[currentIndex].Width() + 2*(arrow.Width()+ellipsis.Width())
	for firstIndex > 0 && usedWidth+brief[firstIndex-1].Width()+arrow.Width() <= width {
		firstIndex--
		usedWidth += brief[firstIndex].Width() + arrow.Width()
	}
	if firstIndex > 0 {
		brief = slices.Insert(brief[firstIndex:], 0, ellipsis)
	}
	return styled.Join(arrow, brief...)
}
