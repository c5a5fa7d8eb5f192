package tui

import (
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
)

const (
	maxIndentDepth = 4
	// The model's column shrinks to minModelWidth before a label becomes narrower than minLabelWidth.
	minLabelWidth = 18
	minModelWidth = 6
	maxModelWidth = 16
)

// agentList is the sidebar's tree of phases and agents.
type agentList struct {
	// rows belong to run.
	run  *run.Run
	rows []agentListRow

	scrollOffset int
	// revealedAgentID is the selected agent that was last scrolled into view.
	revealedAgentID string
}

type agentListRow struct {
	run.TreeRow
	// isDetail is set for the line below the heading of a stage.
	isDetail bool
}

func (l *agentList) update(r *run.Run) {
	if l.run == r {
		return
	}
	l.run = r
	l.rows = nil
	for _, row := range r.Tree() {
		l.rows = append(l.rows, agentListRow{TreeRow: row})
		if row.Agent == nil && row.Stage.Detail != "" {
			l.rows = append(l.rows, agentListRow{TreeRow: row, isDetail: true})
		}
	}
}

// countLines returns the height that shows the whole list.
func (l *agentList) countLines(r *run.Run) int {
	l.update(r)
	return len(l.rows) + 1
}

func (l *agentList) render(frame runFrame, area size) section {
	l.update(frame.Run)
	visibleCount := min(len(l.rows), max(area.height-1, 0))
	if l.revealedAgentID != frame.selectedAgent.ID {
		l.revealedAgentID = frame.selectedAgent.ID
		index := slices.IndexFunc(l.rows, func(row agentListRow) bool { return row.Agent == frame.selectedAgent })
		// The agents that started after the followed one are likely to be working too.
		l.scrollOffset = index - visibleCount/3
	}
	l.scrollOffset = max(min(l.scrollOffset, len(l.rows)-visibleCount), 0)
	visibleRows := l.rows[l.scrollOffset:][:visibleCount]

	note := textfmt.Number(len(frame.Run.Agents))
	if l.scrollOffset > 0 {
		note += " ↑"
	}
	if l.scrollOffset+visibleCount < len(l.rows) {
		note += " ↓"
	}
	var result section
	result.add(target{}, renderCaption("Agents", note, area.width))
	columns := measureAgentColumns(frame, visibleRows, area.width)
	for _, row := range visibleRows {
		if row.Agent != nil {
			result.add(target{agentID: row.Agent.ID}, columns.renderAgent(frame, row))
		} else {
			result.add(target{}, renderStageRow(frame, row, area.width))
		}
	}
	return result
}

func renderIndent(row agentListRow) styled.Line { return styled.Spaces(min(row.Depth, maxIndentDepth)) }

func renderStageRow(frame runFrame, row agentListRow, width int) styled.Line {
	if row.isDetail {
		return styled.Concat(renderIndent(row), styled.Muted.WithItalic().Text("  "+row.Stage.Detail)).Truncate(width)
	}
	progress := frame.Progress(row.Stage.Agents)
	name := styled.Concat(renderIndent(row), frame.renderStageIcon(progress), styled.Bold.Text(" "+row.Stage.Name()))
	return styled.Justify(name, joinFitting(width-name.Width()-1, runfmt.Progress(progress)), width)
}

// agentColumns holds the widths of the parts of an agent's line.
type agentColumns struct{ totalWidth, modelWidth, timeWidth int }

func measureAgentColumns(frame runFrame, rows []agentListRow, width int) agentColumns {
	columns := agentColumns{totalWidth: width}
	for _, row := range rows {
		if row.Agent != nil {
			state := frame.State(row.Agent)
			columns.modelWidth = max(columns.modelWidth, styled.Plain.Text(runfmt.Model(state.Model)).Width())
			columns.timeWidth = max(columns.timeWidth, len(runfmt.Elapsed(row.Agent, state)))
		}
	}
	availableWidth := width - columns.timeWidth - minLabelWidth - 2
	columns.modelWidth = min(columns.modelWidth, max(availableWidth, minModelWidth), maxModelWidth)
	return columns
}

func (c agentColumns) renderAgent(frame runFrame, row agentListRow) styled.Line {
	state := frame.State(row.Agent)
	elapsed := runfmt.Elapsed(row.Agent, state)
	details := styled.Concat(
		renderModel(state.Model, c.modelWidth), styled.Spaces(c.timeWidth+1-len(elapsed)), styled.Muted.Text(elapsed))
	isSelected := row.Agent == frame.selectedAgent
	labelStyle := styled.Plain
	if isSelected {
		labelStyle = styled.Accent.WithBold()
	}
	label := styled.Concat(renderIndent(row), frame.renderIcon(state.Status), labelStyle.Text(" "+row.Agent.Label))
	line := styled.Justify(label, details, c.totalWidth)
	if isSelected {
		return line.WithFill(styled.FillPanel)
	}
	return line
}

// renderModel shortens "sonnet-4-5" to "sonnet" rather than cutting off a part of its version.
func renderModel(model string, width int) styled.Line {
	const minFamilyLength = 4
	name := runfmt.Model(model)
	if family, _, _ := strings.Cut(name, "-"); len(name) > width && len(family) >= minFamilyLength {
		name = family
	}
	return styled.Muted.Text(name).Fit(width)
}
