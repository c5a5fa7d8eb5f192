package tui

import (
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// minSpacedHeight is the height of the lowest pane that has an empty line between its rows.
const minSpacedHeight = 20

// pane is a scrolling transcript. It renders only the rows in view, so its cost is independent of the log's size.
type pane struct {
	rows    rowRenderer
	options paneOptions
	// top is the first line in view, and topRow its row, by which it is found again after a rebuild.
	top    linePosition
	topRow transcript.Row
	// followsEnd keeps the last line in view.
	followsEnd bool
	// pendingScroll is the number of lines by which the next frame scrolls down.
	pendingScroll int
	// revealedFocus is the focus that was last scrolled into view.
	revealedFocus *viewer.Focus
	// hasLinesBelow describes the last frame.
	hasLinesBelow bool
}

type paneOptions struct {
	size
	isZoomed bool
}

type linePosition struct{ rowIndex, lineIndex int }

func newPane(runView *viewer.RunView) *pane {
	return &pane{rows: rowRenderer{runView: runView}, followsEnd: true}
}

func (p *pane) scrollBy(lineCount int) { p.pendingScroll += lineCount }

func (p *pane) scrollToTop() {
	p.followsEnd = false
	p.top = linePosition{}
	p.topRow = transcript.Row{Kind: transcript.RowTurn}
}

func (p *pane) followEnd() { p.followsEnd = true }

func (p *pane) render(snapshot run.Snapshot, agent *run.Agent, options paneOptions) []styled.Line {
	p.options = options
	layout := rowLayout{width: options.width, isZoomed: options.isZoomed, highlight: p.rows.runView.Highlight()}
	p.rows.update(snapshot, agent, layout)
	if p.rows.countRows() == 0 {
		return []styled.Line{styled.Muted.Text("No events yet")}
	}
	p.updateTop(agent)
	p.topRow = p.rows.model.Row(p.top.rowIndex)
	lines := p.collectLines(p.top, options.height+1)
	p.hasLinesBelow = len(lines) > options.height
	return lines[:min(len(lines), options.height)]
}

func (p *pane) updateTop(agent *run.Agent) {
	scrollDistance := p.pendingScroll
	p.pendingScroll = 0
	if focus := p.rows.runView.Focus(); focus != nil && focus != p.revealedFocus && focus.AgentID == agent.ID {
		p.revealedFocus = focus
		p.followsEnd = false
		p.top = p.findFocusPosition(focus.EventIndex)
	} else if p.followsEnd {
		p.top = p.findLastPage()
	} else {
		p.top.rowIndex = min(p.rows.model.FindEquivalentRow(p.topRow), p.rows.countRows()-1)
		p.top.lineIndex = max(min(p.top.lineIndex, len(p.renderRow(p.top.rowIndex))-1), 0)
	}
	p.top = p.move(p.top, scrollDistance)
	isAtEnd := len(p.collectLines(p.top, p.options.height+1)) <= p.options.height
	if isAtEnd {
		p.top = p.findLastPage()
	}
	if scrollDistance != 0 {
		p.followsEnd = isAtEnd
	}
}

// findFocusPosition returns the position that shows the start of the event, or else its first search match.
func (p *pane) findFocusPosition(eventIndex int) linePosition {
	p.rows.model.SetExpanded(eventIndex, true)
	position := linePosition{rowIndex: min(p.rows.model.FindRow(eventIndex), p.rows.countRows()-1)}
	matchIndex := slices.IndexFunc(p.renderRow(position.rowIndex), styled.Line.HasMatch)
	if matchIndex >= p.options.height-1 {
		position.lineIndex = matchIndex - p.options.height/3
	}
	return position
}

func (p *pane) findLastPage() linePosition {
	return p.move(linePosition{rowIndex: p.rows.countRows()}, -p.options.height)
}

// renderRow returns the lines of a row, with the empty line that separates it from the next.
func (p *pane) renderRow(rowIndex int) []styled.Line {
	lines := p.rows.renderRow(rowIndex)
	if p.options.height < minSpacedHeight || len(lines) == 0 || rowIndex == p.rows.countRows()-1 {
		return lines
	}
	return append(slices.Clip(lines), nil)
}

// move returns the position that is lineCount lines after position, limited to the first and the last row.
func (p *pane) move(position linePosition, lineCount int) linePosition {
	position.lineIndex += lineCount
	for position.lineIndex < 0 && position.rowIndex > 0 {
		position.rowIndex--
		position.lineIndex += len(p.renderRow(position.rowIndex))
	}
	position.lineIndex = max(position.lineIndex, 0)
	for position.rowIndex < p.rows.countRows()-1 {
		rowHeight := len(p.renderRow(position.rowIndex))
		if position.lineIndex < rowHeight {
			break
		}
		position.lineIndex -= rowHeight
		position.rowIndex++
	}
	return position
}

// collectLines returns at most lineCount lines from position on.
func (p *pane) collectLines(position linePosition, lineCount int) []styled.Line {
	var lines []styled.Line
	skipCount := position.lineIndex
	for rowIndex := position.rowIndex; rowIndex < p.rows.countRows() && len(lines) < lineCount; rowIndex++ {
		rowLines := p.renderRow(rowIndex)
		rowLines = rowLines[min(skipCount, len(rowLines)):]
		lines = append(lines, rowLines[:min(len(rowLines), lineCount-len(lines))]...)
		skipCount = 0
	}
	return lines
}
