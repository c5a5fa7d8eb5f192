// Package compare is the screen that shows the differences between two runs.
package compare

import (
	"context"
	"io"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/compare"
	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/transcript"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// The heights of the rows in pixels. They match compare.css.
const (
	pairHeight = 44
	callHeight = 26
)

type screen struct {
	workspace  *viewer.Workspace
	comparison *viewer.Comparison
	picker     *picker
	panes      [2]*transcript.Pane
	pairList   *widget.List
	callList   *widget.List
	// rendered is the selection of the last frame. The list of calls scrolls when it changes.
	rendered selection

	selectPair, selectRow, stepDifference, changeSecondRun, saveMarkdown dom.Action
}

type selection struct {
	result              *compare.Comparison
	pairIndex, rowIndex int
}

func (s selection) pair() *compare.Pair { return &s.result.Pairs[s.pairIndex] }

// Install adds the comparison screen, and the menu item that starts a comparison with the open run.
func Install(
	ctx context.Context, win *window.Window, keys *window.Keymap, workspace *viewer.Workspace,
	downloader platform.Downloader,
) {
	comparison := workspace.Comparison()
	s := &screen{
		workspace:  workspace,
		comparison: comparison,
		picker:     newPicker(workspace),
		pairList:   widget.NewList(pairHeight),
		callList:   widget.NewList(callHeight),
	}
	for side := range s.panes {
		s.panes[side] = transcript.NewPane(win, comparison.Side(side).View, transcript.PaneOptions{})
	}
	s.selectPair = dom.NewAction(func(e dom.Event) { comparison.Select(e.IntArg(), -1) })
	s.selectRow = dom.NewAction(func(e dom.Event) { comparison.Select(s.rendered.pairIndex, e.IntArg()) })
	s.stepDifference = dom.NewAction(func(e dom.Event) { comparison.StepDifference(e.IntArg()) })
	s.changeSecondRun = dom.NewSimpleAction(func() { comparison.ChooseSecondRun("") })
	s.saveMarkdown = dom.NewSimpleAction(func() { s.downloadMarkdown(ctx, downloader) })
	comparison.OnClear(s.releaseRuns)
	win.AddScreen(viewer.ScreenCompare, s.render)
	win.AddToSlot(window.SlotEnd, func() app.UI {
		return dom.If(s.hasResult(), func() app.UI {
			return widget.TextButton("button primary", s.saveMarkdown, "", "Export Markdown").
				Attr("title", "Download the comparison, with secrets redacted")
		})
	})
	win.AddMenuItem(window.MenuItem{
		Label:     "Compare with…",
		IsVisible: workspace.IsRunShown,
		IsEnabled: func() bool { return !workspace.IsLoading() },
		Do:        comparison.ShowOpenRun,
	})
	stepKeys := window.NewKeyPair("D", "d", "Comparison", "Previous or next difference", comparison.StepDifference)
	stepKeys.When = s.hasResult
	keys.Add(stepKeys)
}

// releaseRuns drops the references to the compared runs, so that their memory can be freed.
func (s *screen) releaseRuns() {
	s.rendered = selection{}
	s.picker.candidates = dom.Cached[candidatesKey, []*history.Summary]{}
	for _, pane := range s.panes {
		pane.ReleaseRun()
	}
}

func (s *screen) hasResult() bool {
	result, _ := s.comparison.Result()
	return result != nil && s.workspace.Screen() == viewer.ScreenCompare
}

func (s *screen) downloadMarkdown(ctx context.Context, downloader platform.Downloader) {
	result, _ := s.comparison.Result()
	loaders := [2]*loader.Loader{s.comparison.Side(compare.A).View.Loader(), s.comparison.Side(compare.B).View.Loader()}
	yield := func(float64) error {
		timeslice.Yield(ctx)
		return ctx.Err()
	}
	downloader.SaveStream(export.Markdown.MediaType, func(w io.Writer) (string, error) {
		return "awv-comparison.md", export.WriteComparison(ctx, w, result, loaders, yield)
	})
}

func (s *screen) render() app.UI {
	result, err := s.comparison.Result()
	if result == nil {
		return dom.El("main", "compare-start",
			dom.TextEl("h1", "", "Compare two runs"),
			dom.Div("compare-columns", s.renderRunHeading(compare.A), s.renderRunHeading(compare.B)),
			s.renderPendingState(err))
	}
	current := selection{result: result}
	current.pairIndex, current.rowIndex = s.comparison.Selection()
	if current != s.rendered {
		const contextRowCount = 2
		isSamePair := current.result == s.rendered.result && current.pairIndex == s.rendered.pairIndex
		if isSamePair {
			s.callList.ScrollIntoView(max(current.rowIndex, 0))
		} else {
			s.callList.ScrollTo(max(current.rowIndex-contextRowCount, 0))
		}
		s.rendered = current
	}
	return dom.El("main", "compare",
		s.renderSidebar(current),
		dom.Div("compare-detail",
			dom.Div("compare-columns", s.renderRunHeading(compare.A), s.renderRunHeading(compare.B)),
			s.renderCalls(current),
			dom.Div("compare-columns compare-transcripts",
				s.renderTranscript(current, compare.A), s.renderTranscript(current, compare.B))))
}

func (s *screen) renderPendingState(err error) app.UI {
	first := s.comparison.Side(compare.A)
	switch {
	case err != nil:
		return dom.TextEl("p", "status-failed", "The runs could not be compared: "+err.Error())
	case s.comparison.IsBusy():
		return dom.TextEl("p", "muted", "Reading both runs…").Attr("role", "status")
	case first.View.Run() == nil:
		return dom.TextEl("p", "muted", "Open the logs that hold these runs, or choose two runs on Home.")
	}
	return s.picker.render(first.View.Run())
}

func (s *screen) renderTranscript(current selection, side int) app.UI {
	view := s.comparison.Side(side).View
	if current.pair().Agents[side] == nil {
		return dom.Div("compare-pane", widget.RenderEmptyState(true, "Run "+compare.NameSide(side)+" has no such agent."))
	}
	return dom.Div("compare-pane", s.panes[side].Render(view.Agent(), false)).Attr("data-side", compare.NameSide(side))
}

func (s *screen) renderCalls(current selection) app.UI {
	const maxVisibleRowCount = 8
	pair := current.pair()
	if !pair.HasBoth() {
		return nil
	}
	list := s.callList.Render("Aligned calls", len(pair.Rows), func(rowIndex int) app.UI {
		return s.renderCallRow(current, rowIndex)
	})
	return dom.El("section", "compare-calls",
		dom.Div("compare-caption",
			dom.TextEl("h2", "caption", "Calls"),
			dom.Span("muted name spacer", pair.Describe()),
			dom.If(pair.FirstDifferentRow() >= 0, func() app.UI {
				return dom.Div("joined",
					widget.IconButton("left", "Previous difference (D)", s.stepDifference, "-1"),
					widget.IconButton("right", "Next difference (d)", s.stepDifference, "1"))
			})),
		dom.Div("compare-list", list).Style("height", dom.FormatPixels(callHeight*min(len(pair.Rows), maxVisibleRowCount))))
}

func (s *screen) renderCallRow(current selection, rowIndex int) app.UI {
	type memoKey struct {
		row       *compare.Row
		isCurrent bool
	}
	pair := current.pair()
	key := memoKey{&pair.Rows[rowIndex], rowIndex == current.rowIndex}
	return dom.Memo(key, func() app.UI {
		var cells []app.UI
		for side, eventIndex := range key.row.Events {
			if eventIndex == compare.Absent {
				cells = append(cells, dom.Span("compare-call absent", ""))
				continue
			}
			description := current.result.DescribeCall(pair, side, eventIndex)
			hasFailed := pair.Agents[side].Events[eventIndex].HasFailed()
			cells = append(cells, dom.El("span", "compare-call",
				dom.Span("compare-sign", dom.ChooseString(key.row.IsEqual, "=", "≠")),
				dom.Span("name mono", description),
				dom.If(hasFailed, func() app.UI { return dom.Span("status-failed", "failed") }),
			).Attr("title", description))
		}
		class := dom.ClassIf("compare-columns compare-row", !key.row.IsEqual, "different")
		return widget.Button(class, s.selectRow, strconv.Itoa(rowIndex), cells...).Attr("aria-current", key.isCurrent)
	})
}
