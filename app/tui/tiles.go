package tui

import (
	"cmp"
	"maps"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/tui/icon"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
	"github.com/agentic-workflow-viewer/awv/app/view/follow"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// tiles shows the transcripts of the working agents side by side.
type tiles struct {
	runView *viewer.RunView
	// panes holds the pane of each agent that has a tile, or would have one without the zoom, by agent ID.
	panes    map[string]*pane
	isZoomed bool
	// areas and hiddenAgentCount describe the last frame.
	areas            map[string]rect
	hiddenAgentCount int
}

func newTiles(runView *viewer.RunView) *tiles {
	return &tiles{runView: runView, panes: map[string]*pane{}, areas: map[string]rect{}}
}

func (t *tiles) render(frame runFrame, area rect) []styled.Line {
	agents := follow.SelectTileAgents(frame.Run, frame.Time, frame.selectedAgent, countFittingTiles(area.size))
	maps.DeleteFunc(t.panes, func(id string, _ *pane) bool { return !slices.Contains(agents, frame.Run.Agent(id)) })
	if t.isZoomed {
		agents = []*run.Agent{frame.selectedAgent}
	}
	t.hiddenAgentCount = 0
	if !frame.IsIdle {
		t.hiddenAgentCount = follow.CountHiddenAgents(frame.Run, frame.Time, agents)
	}
	clear(t.areas)
	var lines []styled.Line
	for _, row := range layOutGrid(area, len(agents)) {
		var columns [][]styled.Line
		for i, tileArea := range row {
			t.areas[agents[i].ID] = tileArea
			columns = append(columns, t.renderTile(frame, agents[i], tileArea.size))
		}
		agents = agents[len(row):]
		lines = append(lines, joinColumns(columns...)...)
	}
	return lines
}

func (t *tiles) renderTile(frame runFrame, agent *run.Agent, outer size) []styled.Line {
	agentPane := t.getPane(agent.ID)
	contentSize := getBoxContentSize(outer)
	options := paneOptions{size: contentSize, isZoomed: t.isZoomed}
	content := agentPane.render(frame.Snapshot, agent, options)

	state := frame.State(agent)
	border := box{isSelected: agent == frame.selectedAgent}
	border.title = styled.Concat(frame.renderIcon(state.Status), styled.Bold.Text(" "+textfmt.SingleLine(agent.Label)))
	details := []string{agent.Phase, runfmt.Model(state.Model), runfmt.Elapsed(agent, state)}
	border.titleRight = joinFitting(contentSize.width-border.title.Width()-6, details...)
	if state.Status != run.Running && state.Status != run.Complete {
		border.footer = icon.StatusStyle(state.Status).Text(textfmt.Join(formatStatus(state.Status), state.Reason))
	}
	border.footerRight = joinFitting(contentSize.width-border.footer.Width()-6,
		runfmt.Tokens(state.Usage), runfmt.Calls(state.CallCount, state.ErrorCount), runfmt.Cost(state.Usage))
	if agentPane.hasLinesBelow {
		border.footerRight = styled.Warning.Text("↓ more")
	}
	return border.render(content, outer)
}

// joinFitting joins as many of the last parts as fit in width.
func joinFitting(width int, parts ...string) styled.Line {
	for ; len(parts) > 0; parts = parts[1:] {
		if line := styled.Muted.Text(textfmt.Join(parts...)); line.Width() <= width {
			return line
		}
	}
	return nil
}

func (t *tiles) getPane(agentID string) *pane {
	if t.panes[agentID] == nil {
		t.panes[agentID] = newPane(t.runView)
	}
	return t.panes[agentID]
}

func (t *tiles) selectAdjacentAgent(direction int) {
	view := t.runView
	view.PinAgent(follow.FindAdjacentAgent(view.Run(), view.Position(), view.Agent(), direction, true))
}

// findAgentAt returns the agent whose tile contains the cell, or nil.
func (t *tiles) findAgentAt(x, y int) *run.Agent {
	for agentID, area := range t.areas {
		if area.contains(x, y) {
			return t.runView.Run().Agent(agentID)
		}
	}
	return nil
}

func (t *tiles) selectAt(x, y int) {
	if agent := t.findAgentAt(x, y); agent != nil {
		t.runView.PinAgent(agent)
	}
}

// scroll moves the transcript of agent by lineCount lines. Scrolling up pins the agent.
func (t *tiles) scroll(agent *run.Agent, lineCount int) {
	if lineCount < 0 {
		t.runView.PinAgent(agent)
	}
	t.getPane(agent.ID).scrollBy(lineCount)
}

// scrollAt scrolls the tile that contains the cell, or else the selected one.
func (t *tiles) scrollAt(x, y, lineCount int) {
	t.scroll(cmp.Or(t.findAgentAt(x, y), t.runView.Agent()), lineCount)
}

func (t *tiles) scrollSelected(lineCount int) { t.scroll(t.runView.Agent(), lineCount) }

func (t *tiles) scrollSelectedByPage(direction int) {
	pageHeight := getBoxContentSize(t.areas[t.runView.Agent().ID].size).height
	t.scrollSelected(direction * max(pageHeight-1, 1))
}

func (t *tiles) scrollSelectedToTop() {
	t.runView.PinAgent(t.runView.Agent())
	t.getPane(t.runView.Agent().ID).scrollToTop()
}

func (t *tiles) resumeFollowing(restingAgentID string) {
	t.runView.ResumeFollowing(restingAgentID)
	t.runView.ClearFocus()
	for _, agentPane := range t.panes {
		agentPane.followEnd()
	}
}

func (t *tiles) toggleDetail() {
	if t.runView.Detail() == transcript.DetailAll {
		t.runView.SetDetail(transcript.DetailConversation)
	} else {
		t.runView.SetDetail(transcript.DetailAll)
	}
}
