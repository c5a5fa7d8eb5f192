// Package tree lists a run's agents by parent and phase.
package tree

import (
	"slices"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const (
	rowHeight = 30
	// maxMinHeight caps the min-height of the list, in pixels.
	maxMinHeight = 90
	// maxBasis limits the share of the pane that a long list takes from the turns.
	maxBasis = 450
)

type view struct {
	runView *viewer.RunView
	links   widget.Links
	list    *widget.List

	allRows     dom.Cached[*run.Run, []run.TreeRow]
	startedRows dom.Cached[run.Snapshot, []run.TreeRow]
	// selectedAgentID is the selection of the last frame.
	selectedAgentID string
}

// Install adds the agent tree to the left pane.
func Install(win *window.Window, keys *window.Keymap, runView *viewer.RunView) {
	v := &view{runView: runView, links: widget.NewLinks(runView), list: widget.NewList(rowHeight)}
	win.AddToSlot(window.SlotLeft, v.render)
	keys.Add(window.NewKeyPair("k", "j", "Run", "Select the previous or next agent", v.moveSelection))
}

// rows returns the rows that have started by the playhead.
func (v *view) rows() []run.TreeRow {
	snapshot := v.runView.Snapshot()
	return v.startedRows.Get(snapshot, func() []run.TreeRow {
		allRows := v.allRows.Get(snapshot.Run, snapshot.Run.Tree)
		return slices.DeleteFunc(slices.Clone(allRows), func(row run.TreeRow) bool { return row.StartTime > snapshot.Time })
	})
}

func (v *view) findSelectedRow() int {
	selectedAgent := v.runView.Agent()
	return slices.IndexFunc(v.rows(), func(row run.TreeRow) bool { return row.Agent == selectedAgent })
}

func (v *view) moveSelection(direction int) {
	rows := v.rows()
	for i := v.findSelectedRow() + direction; i >= 0 && i < len(rows); i += direction {
		if rows[i].Agent != nil {
			v.runView.ChooseAgent(rows[i].Agent)
			return
		}
	}
}

func (v *view) render() app.UI {
	if len(v.runView.Run().Agents) == 1 {
		return nil
	}
	if agentID := v.runView.Agent().ID; v.selectedAgentID != agentID {
		v.selectedAgentID = agentID
		v.list.ScrollIntoView(max(v.findSelectedRow(), 0))
	}
	rows := v.rows()
	snapshot := v.runView.Snapshot()
	list := v.list.Render("Agents", len(rows), func(i int) app.UI { return v.renderRow(rows[i], snapshot) })
	height := estimateHeight(rows)
	return dom.Div("slot",
		dom.Div("outline-caption", dom.TextEl("h2", "caption", "Agents")),
		dom.Div("tree", list).
			Style("flex-basis", dom.FormatPixels(min(height, maxBasis))).
			Style("max-height", dom.FormatPixels(height)).
			Style("min-height", dom.FormatPixels(min(height, maxMinHeight))))
}

// estimateHeight returns the approximate height of rows, so that the next element of the pane directly follows them.
func estimateHeight(rows []run.TreeRow) int {
	const (
		maxRowCount   = 40
		maxLineLength = 18
		padding       = 8
		stageMargin   = 6
		lineHeight    = 16
	)
	height := padding
	for _, row := range rows[:min(len(rows), maxRowCount)] {
		height += rowHeight
		if row.Agent == nil {
			height += stageMargin
		} else if len(row.Agent.Label) > maxLineLength && canWrap(row.Agent.Label) {
			height += lineHeight
		}
	}
	return height
}

// canWrap reports whether label may take two lines. A single long word is truncated instead.
func canWrap(label string) bool { return strings.Contains(label, " ") }

func withIndent(element app.HTMLElem, depth int) app.HTMLElem {
	const maxDepth = 8
	return element.Style("padding-left", dom.FormatPixels(8+14*min(depth, maxDepth)))
}

func (v *view) renderRow(row run.TreeRow, snapshot run.Snapshot) app.UI {
	if row.Agent == nil {
		return renderStageRow(row, snapshot.Progress(row.Stage.Agents))
	}
	state := snapshot.State(row.Agent)
	key := agentRow{
		agent:       row.Agent,
		depth:       row.Depth,
		status:      state.Status,
		isSelected:  row.Agent == v.runView.Agent(),
		selectAgent: v.links.SelectAgent,
	}
	if !row.Agent.Untimed {
		activeTime := v.runView.Analysis().ActiveTime(row.Agent, snapshot)
		key.activeTime = textfmt.Duration(activeTime)
		key.timeHint = runfmt.WallAndActiveTime(state.Elapsed, activeTime)
	}
	return dom.Memo(key, key.render)
}

func renderStageRow(row run.TreeRow, progress run.Progress) app.UI {
	progressLabel := runfmt.Progress(progress)
	if progress.StartedCount > 0 {
		progressLabel = textfmt.Number(progress.CompleteCount) + "/" + textfmt.Number(progress.StartedCount)
	}
	var failures app.UI
	if progress.FailedCount > 0 {
		failures = dom.Span("status-failed", textfmt.Number(progress.FailedCount)+" failed")
	}
	element := dom.Div("tree-stage caption", dom.Span("name", row.Stage.Name()), failures, dom.Span("", progressLabel))
	return withIndent(element, row.Depth).Attr("title", row.Stage.Detail)
}

type agentRow struct {
	agent                *run.Agent
	depth                int
	status               run.Status
	activeTime, timeHint string
	isSelected           bool
	selectAgent          dom.Action
}

func (r agentRow) render() app.UI {
	label := r.agent.Label
	button := widget.Button("tree-row", r.selectAgent, r.agent.ID,
		widget.StatusIcon(r.status),
		dom.Span(dom.ClassIf("name", canWrap(label), "wraps"), label),
		dom.Span("muted", r.activeTime).Attr("title", r.timeHint))
	return widget.WithAgentAttributes(withIndent(button, r.depth), r.agent, r.status).
		Attr("title", label).
		Attr("aria-current", r.isSelected)
}
