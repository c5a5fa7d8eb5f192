// Package findings is the panel that lists the problems of the open run at the playhead.
package findings

import (
	"slices"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// pageSize is the number of findings or occurrences that are shown initially, and that a "more" button adds.
const pageSize = 20

// cursor is the occurrence of a finding to which the user last navigated.
type cursor struct {
	// findingIndex is -1 if there is none.
	findingIndex    int
	occurrenceIndex int
	// focus is the run view's focus that resulted from the navigation.
	focus *viewer.Focus
}

// expansion is the minor finding whose occurrences are listed. Its index changes with the playhead.
type expansion struct {
	runID           string
	kind            findings.Kind
	firstOccurrence run.EventID
}

type panel struct {
	workspace *viewer.Workspace
	runView   *viewer.RunView
	links     widget.Links

	maxFindingCount, maxOccurrenceCount int
	lastCursor                          cursor
	expanded                            expansion
	// rendered are the findings of the last frame, and revision counts their changes.
	rendered []findings.Finding
	revision int

	openFinding, toggleFinding, showMoreFindings, showMoreOccurrences, copyBrief dom.Action
}

// Install adds the findings to the left pane.
func Install(
	win *window.Window, keys *window.Keymap, workspace *viewer.Workspace, runView *viewer.RunView,
	copyBrief func(findings.Finding),
) {
	p := &panel{workspace: workspace, runView: runView, links: widget.NewLinks(runView), maxFindingCount: pageSize}
	p.openFinding = dom.NewAction(func(e dom.Event) { p.showFinding(e.IntArg()) })
	p.toggleFinding = dom.NewAction(func(e dom.Event) { p.toggleExpansion(e.IntArg()) })
	p.copyBrief = dom.NewAction(func(e dom.Event) {
		if allFindings := runView.Findings(); e.IntArg() < len(allFindings) {
			copyBrief(allFindings[e.IntArg()])
		}
	})
	p.showMoreFindings = dom.NewSimpleAction(func() { p.maxFindingCount += pageSize })
	p.showMoreOccurrences = dom.NewSimpleAction(func() { p.maxOccurrenceCount += pageSize })
	win.AddToSlot(window.SlotFindings, p.render)
	// In a narrow window the left pane is a tab, so its badge announces the findings.
	win.SetTabBadge(window.TabAgents, p.formatBadge)
	keys.Add(window.Key{
		Names: []string{"F"},
		Group: "Run",
		Help:  "Go to the next finding",
		Do:    func(string) { p.showNextFinding() },
	})
}

func (p *panel) formatBadge() string {
	if p.workspace.IsLoading() {
		return ""
	}
	cardCount := 0
	for _, finding := range p.runView.Findings() {
		if !finding.IsMinor {
			cardCount++
		}
	}
	if cardCount == 0 {
		return ""
	}
	return textfmt.Count(cardCount, "finding")
}

// cursor returns lastCursor, unless the user has navigated elsewhere since.
func (p *panel) cursor() cursor {
	if focus := p.runView.Focus(); focus == nil || focus != p.lastCursor.focus {
		return cursor{findingIndex: -1}
	}
	return p.lastCursor
}

func (p *panel) showNextFinding() {
	if findingCount := len(p.runView.Findings()); findingCount > 0 {
		p.showFinding((p.cursor().findingIndex + 1) % findingCount)
	}
}

// showFinding navigates to the first occurrence of a finding or, if that finding is current, to its next one.
func (p *panel) showFinding(findingIndex int) {
	allFindings := p.runView.Findings()
	if findingIndex >= len(allFindings) {
		return
	}
	finding := allFindings[findingIndex]
	occurrenceIndex := 0
	if current := p.cursor(); current.findingIndex == findingIndex {
		occurrenceIndex = (current.occurrenceIndex + 1) % finding.Count()
	}
	p.runView.ShowEvent(finding.Occurrences[occurrenceIndex])
	p.lastCursor = cursor{findingIndex: findingIndex, occurrenceIndex: occurrenceIndex, focus: p.runView.Focus()}
	p.maxFindingCount = max(p.maxFindingCount, findingIndex+1)
}

func (p *panel) newExpansion(finding findings.Finding) expansion {
	return expansion{p.runView.Run().ID, finding.Kind, finding.Occurrences[0]}
}

func (p *panel) toggleExpansion(findingIndex int) {
	allFindings := p.runView.Findings()
	if findingIndex >= len(allFindings) {
		return
	}
	p.maxOccurrenceCount = pageSize
	if clicked := p.newExpansion(allFindings[findingIndex]); clicked != p.expanded {
		p.expanded = clicked
	} else {
		p.expanded = expansion{}
	}
}

func haveSameContent(a, b findings.Finding) bool {
	return a.Headline == b.Headline && a.Detail == b.Detail && slices.Equal(a.Occurrences, b.Occurrences)
}

// viewState determines the appearance of the panel.
type viewState struct {
	run                                           *run.Run
	revision, maxFindingCount, maxOccurrenceCount int
	cursor                                        cursor
	expanded                                      expansion
	hasFindings, isAtEnd                          bool
}

func (p *panel) render() app.UI {
	if p.workspace.IsLoading() {
		return nil // A partly loaded run would be reported as truncated.
	}
	if current := p.runView.Findings(); !slices.EqualFunc(current, p.rendered, haveSameContent) {
		p.rendered = current
		p.revision++
	}
	state := viewState{
		run:                p.runView.Run(),
		revision:           p.revision,
		maxFindingCount:    p.maxFindingCount,
		maxOccurrenceCount: p.maxOccurrenceCount,
		cursor:             p.cursor(),
		expanded:           p.expanded,
		hasFindings:        p.runView.HasFindings(),
		isAtEnd:            p.runView.IsAtEnd(),
	}
	return dom.Memo(state, func() app.UI {
		return dom.El("section", "side-section findings",
			dom.TextEl("h2", "caption", dom.ChooseString(state.isAtEnd, "Findings", "Findings at the playhead")),
			dom.If(len(p.rendered) == 0, func() app.UI { return renderEmptyState(state) }),
			p.renderList(state),
			p.renderReadError())
	})
}
