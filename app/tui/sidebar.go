package tui

import (
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const (
	minSidebarWidth = 34
	maxSidebarWidth = 48
	// minWidthForSidebar is the width of the narrowest terminal that shows the sidebar by default.
	minWidthForSidebar     = 76
	minSpacedSidebarHeight = 30
)

// sidebar shows the run's description, its agents by phase, and its findings.
type sidebar struct {
	runView *viewer.RunView
	// isToggled is set while the user has reversed the default visibility.
	isToggled   bool
	agentList   agentList
	findingList findingList
	// area and targets describe the last frame. targets has one entry per line.
	area    rect
	targets []target
}

// section is a part of the sidebar.
type section struct {
	lines   []styled.Line
	targets []target
}

func (s *section) add(clickResult target, lines ...styled.Line) {
	s.lines = append(s.lines, lines...)
	s.targets = append(s.targets, slices.Repeat([]target{clickResult}, len(lines))...)
}

// computeWidth returns 0 while the sidebar is hidden.
func (s *sidebar) computeWidth(terminalWidth int, isZoomed bool) int {
	isVisibleByDefault := terminalWidth >= minWidthForSidebar
	if isZoomed || isVisibleByDefault == s.isToggled {
		return 0
	}
	return min(max(terminalWidth*2/7, minSidebarWidth), maxSidebarWidth, terminalWidth/2)
}

func (s *sidebar) render(frame runFrame, area rect) []styled.Line {
	s.area = area
	if area.width == 0 {
		return make([]styled.Line, area.height)
	}
	width := area.width - 2
	description := renderDescription(frame, size{width, min(area.height/8, 4)})
	// In a tall sidebar, an empty line precedes each section.
	gapHeight := min(area.height/minSpacedSidebarHeight, 1)
	remainingHeight := area.height - len(description.lines) - 2*gapHeight
	// The findings may take a third of the height, and whatever the agents do not need.
	agentHeight := s.agentList.countLines(frame.Run)
	findings := s.findingList.render(frame.Run, size{width, max(remainingHeight/3, remainingHeight-agentHeight)})
	remainingHeight -= len(findings.lines)
	agents := s.agentList.render(frame, size{width, remainingHeight})
	remainingHeight -= len(agents.lines) + gapHeight
	plan := renderPlan(s.runView.Checklist(frame.selectedAgent), size{width, remainingHeight})

	content := description
	for _, part := range []section{agents, findings, plan} {
		if len(part.lines) > 0 {
			content.add(target{}, make([]styled.Line, gapHeight)...)
			content.lines = append(content.lines, part.lines...)
			content.targets = append(content.targets, part.targets...)
		}
	}
	s.targets = content.targets
	return fitLines(styled.Indent(styled.Spaces(1), content.lines), area.size)
}

func (s *sidebar) handleClick(y int) {
	if index := y - s.area.y; index < len(s.targets) {
		s.targets[index].show(s.runView)
	}
}

// renderCaption renders the heading of a section, with note at its end.
func renderCaption(title, note string, width int) styled.Line {
	label := styled.Muted.WithBold().Text(title + " ")
	noteLabel := styled.Muted.Text(note)
	if note != "" {
		noteLabel = styled.Concat(styled.Spaces(1), noteLabel)
	}
	return styled.Concat(label, styled.Border.Repeat("─", width-label.Width()-noteLabel.Width()), noteLabel)
}
