package transcript

import (
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
)

// section is a part of an event that is expanded independently.
type section uint8

const (
	sectionText section = iota
	sectionInput
	sectionOutput
	sectionDiff
	// sectionDetail is hidden initially: a result, thinking, or the unchanged lines of a diff.
	sectionDetail
	sectionCount
)

// sectionID identifies one section of one event of an agent.
type sectionID int

func newSectionID(eventIndex int, kind section) sectionID {
	return sectionID(eventIndex*int(sectionCount) + int(kind))
}

// countExtraLines returns the number of lines that the user has added to a section. It grows quadratically.
func (r row) countExtraLines(kind section) int {
	const lineStep = 400
	return lineStep * r.expandCounts[kind] * r.expandCounts[kind]
}

func (r row) scaleLineCount(initialLineCount int) int {
	if r.isExpanded {
		return 2 * initialLineCount
	}
	return initialLineCount
}

// computeLineLimit returns the number of lines to show of a section that starts at its top.
func (r row) computeLineLimit(kind section, initialLineCount int) int {
	return r.scaleLineCount(initialLineCount) + r.countExtraLines(kind)
}

// findMatchOffset returns the offset of the first search match in text if the event is focused, and -1 otherwise.
func (r row) findMatchOffset(text string) int {
	if !r.isFocused {
		return -1
	}
	return transcript.FindMatchOffset(text, r.highlight)
}

func (r row) renderSectionButton(class string, action dom.Action, kind section, content ...app.UI) app.HTMLElem {
	return widget.Button(class, action, strconv.Itoa(int(newSectionID(r.eventIndex, kind))), content...)
}

// isDetailOpen reports whether the hidden section is shown. The toggle inverts its initial state, which is open
// for the target of a jump and for thinking in a group that the user has expanded.
func (r row) isDetailOpen() bool {
	isInitiallyOpen := r.isFocused || r.isInGroup && r.event.Kind == run.KindThinking
	return isInitiallyOpen != (r.expandCounts[sectionDetail] > 0)
}

func (r row) renderDetailToggle(class string, content ...app.UI) app.UI {
	action := r.actions.expand
	if r.expandCounts[sectionDetail] > 0 {
		action = r.actions.collapse
	}
	return r.renderSectionButton(class, action, sectionDetail, content...).Attr("aria-expanded", r.isDetailOpen())
}

// renderMoreButton returns the button that shows more lines of a section or, if none is hidden, collapses it.
func (r row) renderMoreButton(kind section, hiddenLineCount int) app.UI {
	switch {
	case hiddenLineCount > 0:
		label := "… " + textfmt.Count(hiddenLineCount, "more line")
		return r.renderSectionButton("link more", r.actions.expand, kind, app.Text(label))
	case r.expandCounts[kind] > 0:
		return r.renderSectionButton("link more", r.actions.collapse, kind, app.Text("Show less"))
	}
	return nil
}

// renderGapButton returns the button that replaces hidden lines before the end of a section, or nil if there are none.
func (r row) renderGapButton(kind section, hiddenLineCount int) app.UI {
	if hiddenLineCount == 0 {
		return nil
	}
	label := "… " + textfmt.Count(hiddenLineCount, "line")
	return r.renderSectionButton("link more", r.actions.expand, kind, app.Text(label))
}

// renderTerminalSection renders the start of text or, in the focused event, the lines around the first search match.
func (r row) renderTerminalSection(kind section, class, text string, initialLineCount int) app.UI {
	return r.renderExcerpt(kind, class, text, max(r.findMatchOffset(text), 0), initialLineCount)
}

func (r row) renderExcerpt(kind section, class, text string, targetOffset, initialLineCount int) app.UI {
	excerpt := transcript.CutExcerpt(text, targetOffset, r.scaleLineCount(initialLineCount), r.countExtraLines(kind))
	return dom.Div("",
		r.renderGapButton(kind, excerpt.LinesBefore),
		dom.Div(class, widget.RenderTerminalText(excerpt.Text, r.highlight)...),
		r.renderMoreButton(kind, excerpt.LinesAfter))
}

// renderFailedOutput renders the lines of output that report the failure. Expanding it shows all lines around them.
func (r row) renderFailedOutput(output string, initialLineCount int) app.UI {
	if matchOffset := r.findMatchOffset(output); matchOffset >= 0 {
		return r.renderExcerpt(sectionOutput, "output", output, matchOffset, initialLineCount)
	}
	if r.expandCounts[sectionOutput] > 0 {
		return r.renderExcerpt(sectionOutput, "output", output, transcript.FindFailureOffset(output), initialLineCount)
	}
	var elements []app.UI
	for _, line := range transcript.SelectFailingLines(output, r.scaleLineCount(initialLineCount)) {
		if line.HiddenLineCount > 0 {
			elements = append(elements, r.renderGapButton(sectionOutput, line.HiddenLineCount))
			continue
		}
		class := dom.ClassIf("output-line", line.IsFailing, "failing")
		elements = append(elements, dom.Div(class, widget.RenderTerminalText(line.Text, r.highlight)...))
	}
	return dom.Div("output", elements...)
}
