package tui

import (
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/tui/icon"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
	"github.com/agentic-workflow-viewer/awv/app/view/follow"
)

// minTerminalSize fits the header, one tile and the footer.
var minTerminalSize = size{width: 24, height: 8}

// minSpacedScreenHeight is the height from which an empty line follows the header.
const minSpacedScreenHeight = 36

// runFrame is the open run as one frame shows it.
type runFrame struct {
	run.Snapshot
	selectedAgent *run.Agent
	// stages belong to the current workflow. They are nil if there is none.
	stages       []run.Stage
	spinnerFrame int
}

func (f runFrame) renderIcon(status run.Status) styled.Line {
	return icon.Status(status, f.spinnerFrame)
}

// renderStageIcon renders the aggregate status of a stage, or an empty circle if it has not started.
func (f runFrame) renderStageIcon(progress run.Progress) styled.Line {
	if progress.StartedCount == 0 {
		return styled.Muted.Text("○")
	}
	return f.renderIcon(progress.Status())
}

// renderFrame returns exactly as many lines and cells as the terminal has.
func (m *model) renderFrame() []styled.Line {
	if m.terminalSize.width < minTerminalSize.width || m.terminalSize.height < minTerminalSize.height {
		return fitLines(styled.Plain.Text("The window is too small.").Wrap(max(m.terminalSize.width, 1)), m.terminalSize)
	}
	area := size{width: m.terminalSize.width, height: m.terminalSize.height - 1}
	var lines []styled.Line
	if m.hasRun() {
		lines = m.renderRun(area)
	} else {
		lines = m.renderEmptyScreen(area)
	}
	if m.dialog != nil {
		lines = overlayCentered(lines, m.dialog.render(area), area)
	}
	return append(lines, m.renderFooter())
}

func (m *model) renderRun(area size) []styled.Line {
	frame := runFrame{Snapshot: m.runView.Snapshot(), selectedAgent: m.runView.Agent()}
	frame.stages = follow.FindCurrentStages(frame.Run, frame.Time, frame.selectedAgent.WorkflowID)
	if frame.Progress(frame.Run.Agents).ActiveCount > 0 {
		frame.spinnerFrame = m.spinner.advance(frame.Run)
	}
	header := renderHeader(frame, area.width)
	if area.height >= minSpacedScreenHeight {
		header = append(header, styled.Spaces(area.width))
	}
	body := rect{y: len(header), size: size{width: area.width, height: area.height - len(header)}}
	sidebarArea := body
	sidebarArea.width = m.sidebar.computeWidth(area.width, m.tiles.isZoomed)
	tileArea := body
	tileArea.x = sidebarArea.width
	tileArea.width -= sidebarArea.width
	return slices.Concat(header, joinColumns(m.sidebar.render(frame, sidebarArea), m.tiles.render(frame, tileArea)))
}

func (m *model) renderEmptyScreen(area size) []styled.Line {
	const maxTextWidth = 72
	wrapper := styled.Wrapper{Width: min(area.width-2, maxTextWidth)}
	var lines []styled.Line
	switch {
	case len(m.workspace.LoadErrors()) > 0:
		for _, message := range m.workspace.LoadErrors() {
			lines = append(lines, wrapper.WrapAfter(styled.Failure.Text("✗ "), styled.Plain.Text(message))...)
		}
	case m.workspace.IsLoading():
		lines = []styled.Line{m.renderBusyLine("Reading logs… " + m.formatProgress())}
	default:
		lines = []styled.Line{m.renderBusyLine("Waiting for a run"), nil}
		lines = append(lines, wrapper.Wrap(styled.Plain.Text("Start an agent in another terminal. Watching:"))...)
		for _, path := range m.config.WatchedPaths {
			lines = append(lines, wrapper.WrapAfter(styled.Spaces(2), styled.Muted.Text(path))...)
		}
	}
	textWidth := 0
	for _, line := range lines {
		textWidth = max(textWidth, line.Width())
	}
	topMargin := make([]styled.Line, max(area.height-len(lines), 0)/2)
	return fitLines(slices.Concat(topMargin, styled.Indent(styled.Spaces((area.width-textWidth)/2), lines)), area)
}

func (m *model) renderBusyLine(text string) styled.Line {
	return styled.Concat(icon.Status(run.Running, m.spinner.advance(nil)), styled.Bold.Text(" "+text))
}

func (m *model) formatProgress() string {
	progress := m.workspace.Progress()
	if progress.TotalBytes == 0 {
		return ""
	}
	return textfmt.Bytes(progress.DoneBytes) + " of " + textfmt.Bytes(progress.TotalBytes)
}
