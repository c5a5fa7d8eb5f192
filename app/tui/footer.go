package tui

import (
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// keyHint is a key with what it does.
type keyHint struct{ key, description string }

// renderKeyHints renders as many of hints as fit in width. It drops the earliest first.
func renderKeyHints(width int, hints ...keyHint) styled.Line {
	parts := make([]styled.Line, len(hints))
	for i, hint := range hints {
		parts[i] = styled.Concat(styled.Plain.Text(hint.key), styled.Muted.Text(" "+hint.description))
	}
	for ; len(parts) > 0; parts = parts[1:] {
		if line := styled.Join(styled.Spaces(2), parts...); line.Width() <= width {
			return line
		}
	}
	return nil
}

func (m *model) renderFooter() styled.Line {
	width := m.terminalSize.width - 2
	status := m.renderFooterStatus(width)
	hints := renderKeyHints(width-status.Width()-2, m.listKeyHints()...)
	return styled.Concat(styled.Spaces(1), styled.Justify(status, hints, width), styled.Spaces(1))
}

func (m *model) renderFooterStatus(width int) styled.Line {
	switch {
	case m.search.isEditing:
		return m.search.input.render(width)
	case m.scheduler.Now().Before(m.toastEndTime):
		return styled.Warning.Text(m.toast)
	case !m.hasRun():
		return nil
	case m.workspace.IsLoading():
		return styled.Accent.Text("Opening the run… " + m.formatProgress())
	case m.search.isActive():
		return m.search.renderStatus()
	}
	status := styled.Success.Text("● Following")
	_, isListed := m.workspace.Live().WatchedSummary()
	switch {
	case m.workspace.RunLoss() != viewer.NotLost:
		status = styled.Warning.Text("The run's logs have been deleted")
	case !isListed && m.workspace.Home().IsReading():
		status = styled.Accent.Text("Looking for more logs of this run…")
	case m.runView.IsPinned():
		status = styled.Concat(styled.Warning.Text("◆ Pinned"), styled.Muted.Text(" (G follows)"))
	}
	var hiddenAgents, otherRuns styled.Line
	if count := m.tiles.hiddenAgentCount; count > 0 {
		hiddenAgents = styled.Muted.Text(textfmt.Number(count) + " more working")
	}
	if count := m.workspace.Attention().CountOtherLiveRuns(); count > 0 {
		otherRuns = styled.Accent.Text(textfmt.Count(count, "other live run"))
	}
	if count := m.workspace.Attention().CountOthers(); count > 0 {
		otherRuns = styled.Warning.WithBold().Text(textfmt.Count(count, "other run") + " waiting for you")
	}
	return styled.Join(dotSeparator, status, hiddenAgents, otherRuns)
}

func (m *model) listKeyHints() []keyHint {
	general := []keyHint{{"w", "runs"}, {"?", "keys"}, {"q", "quit"}}
	switch {
	case m.search.isEditing:
		return []keyHint{{"Enter", "search"}, {"Esc", "cancel"}}
	case m.dialog != nil:
		return nil
	case !m.hasRun():
		return general
	case m.search.isActive():
		return []keyHint{{"n", "next"}, {"N", "previous"}, {"Esc", "end search"}}
	case m.tiles.isZoomed:
		return append([]keyHint{{"↑↓", "scroll"}, {"←→", "select"}, {"/", "search"}, {"Esc", "back"}}, general...)
	}
	return append([]keyHint{{"↑↓", "scroll"}, {"←→", "select"}, {"/", "search"}, {"Enter", "zoom"}}, general...)
}
