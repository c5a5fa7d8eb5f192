// Package outline renders the sections of the left pane that summarize a run: its turns, its outcome and its plan.
package outline

import (
	"cmp"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/attribution"
	"github.com/agentic-workflow-viewer/awv/app/analysis/turns"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// The heights of the rows in pixels. They match outline.css.
const (
	turnHeight       = 50
	compactionHeight = 32
	// maxCompactionRowCount is the number of compactions of one turn that are listed individually.
	maxCompactionRowCount = 2
)

type turnList struct {
	runView *viewer.RunView
	list    *widget.List
	layout  dom.Cached[*run.Run, turnLayout]
	// runID and currentIndex are the values of the last frame.
	runID        string
	currentIndex int

	showTurn dom.Action
	links    widget.Links
}

// turnLayout holds what depends on all turns of a run.
type turnLayout struct {
	height int
	// costliestIndex is the turn with the highest cost, or else with the most calls.
	costliestIndex int
	hasPrices      bool
}

// InstallTurns adds the turns and the outcome to the left pane.
func InstallTurns(win *window.Window, keys *window.Keymap, runView *viewer.RunView) {
	l := &turnList{runView: runView, list: widget.NewList(turnHeight), links: widget.NewLinks(runView)}
	l.showTurn = dom.NewAction(func(e dom.Event) {
		if turnIndex := e.IntArg(); turnIndex < len(runView.Analysis().Turns()) {
			runView.ShowTurn(turnIndex)
		}
	})
	win.AddToSlot(window.SlotLeft, l.render)
	win.AddToSlot(window.SlotLeft, newOutcome(runView).render)
	keys.Add(window.NewKeyPair("T", "t", "Run", "Previous or next turn", runView.StepTurn))
}

func measureTurns(allTurns []turns.Turn) turnLayout {
	var layout turnLayout
	for i := range allTurns {
		layout.height += turnHeight + compactionHeight*len(describeCompactions(allTurns[i].Compactions))
		layout.hasPrices = layout.hasPrices || allTurns[i].Usage.USD > 0
	}
	for i := range allTurns {
		if layout.weigh(&allTurns[i]) > layout.weigh(&allTurns[layout.costliestIndex]) {
			layout.costliestIndex = i
		}
	}
	return layout
}

// weigh returns the value that the bar of turn shows.
func (l turnLayout) weigh(turn *turns.Turn) float64 {
	if l.hasPrices {
		return turn.Usage.USD
	}
	return float64(turn.CallCount)
}

func (l *turnList) render() app.UI {
	const maxBasis, maxMinHeight = 600, 2.5 * turnHeight
	allTurns := l.runView.Analysis().Turns()
	layout := l.layout.Get(l.runView.Run(), func() turnLayout { return measureTurns(allTurns) })
	l.scrollToCurrentTurn()
	list := l.list.Render("Turns", len(allTurns), func(i int) app.UI { return l.renderTurn(allTurns, i, layout) })
	return dom.Div("slot",
		l.renderCaption(allTurns, layout),
		dom.Div("turns", list).
			Style("flex-basis", dom.FormatPixels(min(layout.height, maxBasis))).
			Style("max-height", dom.FormatPixels(layout.height)).
			Style("min-height", dom.FormatPixels(min(layout.height, maxMinHeight))))
}

func (l *turnList) scrollToCurrentTurn() {
	runID := l.runView.Run().ID
	currentIndex := l.runView.CurrentTurnIndex()
	if runID != l.runID || currentIndex != l.currentIndex {
		l.list.ScrollIntoView(currentIndex)
	}
	l.runID = runID
	l.currentIndex = currentIndex
}

func (l *turnList) renderCaption(allTurns []turns.Turn, layout turnLayout) app.UI {
	// Fewer turns fit the pane, so their bars show the costliest.
	const minCountForLink = 7
	if len(allTurns) < minCountForLink {
		return dom.Div("outline-caption", dom.TextEl("h2", "caption", "Turns"))
	}
	var costliestLink app.UI
	if layout.hasPrices {
		label := "Costliest: " + textfmt.USD(allTurns[layout.costliestIndex].Usage.USD)
		costliestLink = widget.TextButton("link", l.showTurn, strconv.Itoa(layout.costliestIndex), label)
	}
	return dom.Div("outline-caption", dom.TextEl("h2", "caption", "Turns · "+textfmt.Number(len(allTurns))), costliestLink)
}

func (l *turnList) renderTurn(allTurns []turns.Turn, turnIndex int, layout turnLayout) app.UI {
	type memoKey struct {
		turn      *turns.Turn
		status    run.Status
		isCurrent bool
	}
	turn := &allTurns[turnIndex]
	key := memoKey{turn, transcript.TurnStatus(turn, l.runView.Snapshot()), turnIndex == l.currentIndex}
	r := l.runView.Run()
	activity := l.runView.Analysis().Activity()
	return dom.Memo(key, func() app.UI {
		prompt := cmp.Or(turn.Prompt, dom.ChooseString(turn.PromptIndex < 0, "(before the first prompt)", "(no text)"))
		facts := textfmt.Join(platform.FormatTurnStart(r, allTurns, turnIndex), transcript.FormatTurnWork(r, turn, activity))
		barFraction := layout.weigh(turn) / cmp.Or(layout.weigh(&allTurns[layout.costliestIndex]), 1)
		button := widget.Button(dom.ClassIf("turn", key.status == "", "upcoming"), l.showTurn, strconv.Itoa(turnIndex),
			renderTurnIcon(key.status),
			dom.Span("name", prompt),
			dom.Span("turn-cost", formatPrice(turn.Usage)),
			dom.Span("turn-facts name", facts),
			dom.El("span", "turn-bar", dom.El("span", "").Style("width", dom.FormatPercent(barFraction))),
		).
			Attr("title", textfmt.Join("Turn "+textfmt.Number(turnIndex+1), turn.Reason)+"\n"+prompt).
			Attr("data-turn", turnIndex+1).
			Attr("aria-current", key.isCurrent)
		return dom.Div("", append([]app.UI{button}, l.renderCompactions(r.Agents[0], turn)...)...)
	})
}

func renderTurnIcon(status run.Status) app.UI {
	if status == "" {
		return widget.Icon("circle")
	}
	return widget.StatusIcon(status)
}

func formatPrice(usage run.Usage) string {
	if !usage.HasPrice() {
		return ""
	}
	return runfmt.Cost(usage)
}

func (l *turnList) renderCompactions(mainAgent *run.Agent, turn *turns.Turn) []app.UI {
	var elements []app.UI
	for i, label := range describeCompactions(turn.Compactions) {
		elements = append(elements, l.links.RenderLink("compaction name", mainAgent, turn.Compactions[i].EventIndex, label))
	}
	return elements
}

func describeCompactions(compactions []attribution.Compaction) []string {
	if len(compactions) > maxCompactionRowCount {
		return []string{"Context compacted " + textfmt.Count(len(compactions), "time")}
	}
	labels := make([]string, len(compactions))
	for i, compaction := range compactions {
		labels[i] = transcript.DescribeCompaction(compaction)
	}
	return labels
}
