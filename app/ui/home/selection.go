package home

import (
	"cmp"
	"slices"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// runSelection renders the controls that select two runs to compare.
type runSelection struct {
	home            *viewer.Home
	toggle, compare dom.Action
}

func newRunSelection(home *viewer.Home) *runSelection {
	return &runSelection{
		home:    home,
		toggle:  dom.NewAction(func(e dom.Event) { home.ToggleSelection(e.Arg) }),
		compare: dom.NewSimpleAction(home.CompareSelection),
	}
}

func (s *runSelection) renderCheckbox(summary *history.Summary) app.UI {
	isSelected := slices.Contains(s.home.SelectedIDs(), summary.ID)
	var mark app.UI
	if isSelected {
		mark = widget.Icon("check")
	}
	return widget.Button("select-run", s.toggle, summary.ID, dom.El("span", "", mark)).
		Attr("role", "checkbox").
		Attr("aria-checked", dom.ChooseString(isSelected, "true", "false")).
		Attr("aria-label", "Compare "+cmp.Or(summary.Title, summary.ID)).
		Attr("title", "Select two runs to compare them")
}

func (s *runSelection) renderButton() app.UI {
	switch len(s.home.SelectedIDs()) {
	case 0:
		return nil
	case 1:
		return widget.TextButton("button", s.compare, "", "Compare with…").ID("compare-runs")
	}
	return widget.TextButton("button primary", s.compare, "", "Compare 2").ID("compare-runs")
}
