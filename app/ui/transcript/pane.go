// Package transcript renders the prompts, thinking, calls and answers of one agent.
package transcript

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// PaneOptions configures a [Pane].
type PaneOptions struct {
	// IsPrimary is set for the pane of the selected agent, which follows the view's level of detail and reports
	// the reading position. Other panes show every event.
	IsPrimary bool
	// StartsAtEnd opens every agent at its end. By default an agent that has ended opens at its top.
	StartsAtEnd bool
	// OnScrollAway, if set, is called when the user scrolls to anywhere but the end.
	OnScrollAway func()
}

// Pane shows one agent's transcript up to the playhead.
type Pane struct {
	runView *viewer.RunView
	options PaneOptions
	list    *widget.List
	model   transcript.Model
	actions rowActions

	// These are the values of the last frame, from which navigation is detected.
	visitCount int
	agentID    string
	playhead   run.Time
	focus      *viewer.Focus
	snapshot   run.Snapshot
	// isAwaitingBodies is set while snapshot lags behind the playhead.
	isAwaitingBodies bool
	// isAtFocus is set from a jump to the focused event until the next scroll.
	isAtFocus bool
	// isRevealPending is set from that jump until [Pane.revealFocus] has completed it.
	isRevealPending bool
	// expandCounts holds how often the user has expanded each section.
	expandCounts map[sectionID]int
}

// NewPane returns a pane. Call it once, when a view is created.
func NewPane(win *window.Window, runView *viewer.RunView, options PaneOptions) *Pane {
	p := &Pane{runView: runView, options: options, list: widget.NewList(56)}
	p.actions = p.newRowActions(win)
	p.list.OnUserScroll(func() {
		p.isAtFocus = false
		if options.OnScrollAway != nil && !p.list.IsFollowingEnd() {
			options.OnScrollAway()
		}
	})
	return p
}

// ScrollToTop scrolls to the first event.
func (p *Pane) ScrollToTop() {
	p.isAtFocus = false
	p.list.ScrollTo(0)
}

// FollowEnd scrolls to the last event and stays there, until the user scrolls away.
func (p *Pane) FollowEnd() {
	p.isAtFocus = false
	p.list.FollowEnd()
}

// ScrollBy scrolls by distance pixels on behalf of the user.
func (p *Pane) ScrollBy(distance float64) { p.list.ScrollBy(distance) }

// ViewportHeight returns the height in pixels of the visible part of the transcript.
func (p *Pane) ViewportHeight() float64 { return p.list.ViewportHeight() }

// Render returns the heading and transcript of agent, which fill a flex column.
// If isExpanded is set, twice as many lines of each diff and output are shown initially.
func (p *Pane) Render(agent *run.Agent, isExpanded bool) app.HTMLElem {
	rows := p.renderRows(agent, isExpanded)
	return dom.Div("transcript", p.renderHeading(agent, nil), rows)
}

// ReleaseRun drops the references to the run of the last frame.
func (p *Pane) ReleaseRun() {
	p.model = transcript.Model{}
	p.snapshot = run.Snapshot{}
}

// renderRows also updates p.snapshot, so it must be called before the heading is rendered.
func (p *Pane) renderRows(agent *run.Agent, isExpanded bool) app.UI {
	p.updateModel(agent)
	p.isAwaitingBodies = p.prefetchBodies(agent)
	if !p.isAwaitingBodies {
		p.snapshot = p.runView.Snapshot()
		p.updateScrollPosition(agent)
	}
	rowCount := p.model.RowCountAt(p.snapshot.Time)
	agentStatus := p.snapshot.State(agent).Status
	list := p.list.Render("Transcript of "+agent.Label, rowCount, func(rowIndex int) app.UI {
		switch modelRow := p.model.Row(rowIndex); modelRow.Kind {
		case transcript.RowTurn:
			return p.renderTurnHeading(modelRow.TurnIndex)
		case transcript.RowGroup:
			return p.renderGroup(modelRow)
		default:
			key := p.buildRowKey(agent, agentStatus, modelRow, isExpanded)
			return dom.Memo(key, row{rowKey: key, event: &agent.Events[modelRow.Start], actions: p.actions}.render)
		}
	})
	// These run after the list's own layout, which Render has scheduled.
	if p.options.IsPrimary && !p.isAwaitingBodies {
		dom.AfterRender(p.reportReadingPosition)
	}
	if p.isRevealPending {
		dom.AfterRender(p.revealFocus)
	}
	return dom.Div("slot", widget.RenderEmptyState(rowCount == 0, describeEmptyState(agent)), list)
}

// updateModel rebuilds the rows if needed, and keeps the first visible one in position.
func (p *Pane) updateModel(agent *run.Agent) {
	detail := transcript.DetailAll
	if p.options.IsPrimary {
		detail = p.runView.Detail()
	}
	topRow, hasTopRow := p.findRow(p.list.TopRowIndex())
	if !p.model.Update(p.runView.TranscriptSource(agent), detail) {
		return
	}
	switch {
	case p.list.IsFollowingEnd():
	case p.isAtFocus && p.focus != nil && p.focus.AgentID == agent.ID:
		p.scrollToFocus()
	case hasTopRow:
		p.list.MoveTopRow(p.model.FindEquivalentRow(topRow))
	}
}

// findRow returns the row at rowIndex, which the list measured before the model's last rebuild.
func (p *Pane) findRow(rowIndex int) (modelRow transcript.Row, exists bool) {
	if rowIndex >= p.model.RowCountAt(run.Forever) {
		return transcript.Row{}, false
	}
	return p.model.Row(rowIndex), true
}

// prefetchBodies requests the bodies that a moved playhead will show, and reports whether any is missing.
// Waiting for them is faster than rendering the rows twice, and avoids flicker.
func (p *Pane) prefetchBodies(agent *run.Agent) (isMissing bool) {
	const extraRowCount = 4
	runView := p.runView
	showsSameContent := p.snapshot.Run == runView.Run() && p.agentID == agent.ID && p.focus == runView.Focus()
	hasFetchEnded := p.isAwaitingBodies && !runView.IsFetchingBodies()
	if p.playhead == runView.Playhead() || !showsSameContent || hasFetchEnded {
		return false
	}
	rowCount := p.model.RowCountAt(runView.Snapshot().Time)
	for i := max(rowCount-p.list.RowsPerScreen()-extraRowCount, 0); i < rowCount; i++ {
		modelRow := p.model.Row(i)
		if modelRow.Kind == transcript.RowEvent && runView.Body(&agent.Events[modelRow.Start]) == nil {
			isMissing = true
		}
	}
	return isMissing
}

// updateScrollPosition responds to a change of route, agent, playhead or focus since the last frame.
func (p *Pane) updateScrollPosition(agent *run.Agent) {
	if p.visitCount != p.runView.VisitCount() || p.agentID != agent.ID {
		p.switchAgent(agent)
	}
	if playhead := p.runView.Playhead(); p.playhead != playhead {
		p.playhead = playhead
		p.FollowEnd()
	}
	if focus := p.runView.Focus(); p.focus != focus {
		p.focus = focus
		p.isAtFocus = false
		if focus != nil && focus.AgentID == agent.ID {
			p.scrollToFocus()
		}
	}
}

func (p *Pane) switchAgent(agent *run.Agent) {
	p.visitCount = p.runView.VisitCount()
	p.agentID = agent.ID
	p.playhead = p.runView.Playhead()
	p.focus = nil
	p.expandCounts = map[sectionID]int{}
	p.ScrollToTop()
	isRunning := !p.snapshot.State(agent).Status.HasEnded() && !p.runView.IsPartial()
	if p.options.StartsAtEnd || isRunning {
		p.list.FollowEnd()
	}
}

func (p *Pane) reportReadingPosition() {
	agent := p.model.Source().Agent
	if p.runView.Agent() != agent || p.runView.Focus() != p.focus {
		return // The user has navigated since this frame began.
	}
	switch readingRow, _ := p.findRow(p.list.ReadingRowIndex()); {
	case p.list.IsFollowingEnd():
		p.runView.SetReadingPosition(max(agent.EventCountAt(p.snapshot.Time)-1, 0))
	case p.isAtFocus && p.focus != nil:
		p.runView.SetReadingPosition(p.focus.EventIndex)
	default:
		p.runView.SetReadingPosition(readingRow.Start)
	}
}

func describeEmptyState(agent *run.Agent) string {
	if len(agent.Events) == 0 {
		return "The log holds no messages or calls of this agent."
	}
	return "Nothing from this agent up to the playhead."
}
