package compare

import (
	"cmp"
	"slices"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// picker lets the user choose the second run from files or from Home's runs.
type picker struct {
	home       *viewer.Home
	list       *widget.List
	candidates dom.Cached[candidatesKey, []*history.Summary]

	chooseRun, openFilePicker dom.Action
}

type candidatesKey struct {
	report *viewer.Report
	first  *run.Run
}

func newPicker(workspace *viewer.Workspace) *picker {
	return &picker{
		home:           workspace.Home(),
		list:           widget.NewList(pairHeight),
		chooseRun:      dom.NewAction(func(e dom.Event) { workspace.Comparison().ChooseSecondRun(e.Arg) }),
		openFilePicker: dom.NewAction(func(e dom.Event) { dom.GetElementByID(e.Arg).Call("click") }),
	}
}

// listCandidates returns the runs of report other than first, those of its project before the others.
func listCandidates(report *viewer.Report, first *run.Run) []*history.Summary {
	var sameProject, others []*history.Summary
	for _, summary := range report.Runs {
		switch {
		case summary.ID == first.ID:
		case summary.Cwd == first.Cwd:
			sameProject = append(sameProject, summary)
		default:
			others = append(others, summary)
		}
	}
	return slices.Concat(sameProject, others)
}

func (p *picker) render(first *run.Run) app.UI {
	report := p.home.Report()
	candidates := p.candidates.Get(candidatesKey{report, first}, func() []*history.Summary {
		return listCandidates(report, first)
	})
	renderCandidate := func(i int) app.UI {
		summary := candidates[i]
		var startTime string
		if summary.Start != 0 {
			startTime = platform.FormatLocalTime(summary.Start)
		}
		facts := textfmt.Join(report.ProjectLabels[summary.Cwd], summary.Branch, startTime, runfmt.Cost(summary.Usage))
		return widget.Button("compare-pair", p.chooseRun, summary.ID,
			widget.StatusIcon(summary.StatusAt(report.Now)),
			dom.El("span", "compare-title", dom.Span("name", cmp.Or(summary.Title, summary.ID)), dom.Span("name muted", facts)),
		).Attr("data-run-id", summary.ID)
	}
	return dom.Div("slot",
		dom.Div("compare-drop",
			dom.TextEl("b", "", "Drop the second run here"),
			dom.Span("muted", "A log, its directory, an archive or an .awv file"),
			dom.Div("compare-caption",
				widget.TextButton("button", p.openFilePicker, "open-files", "Choose files"),
				widget.TextButton("button", p.openFilePicker, "open-folder", "Choose a folder"))),
		dom.If(len(candidates) > 0, func() app.UI {
			return dom.Div("slot",
				dom.TextEl("h2", "caption", "Or choose one of "+textfmt.Count(len(candidates), "run")),
				p.list.Render("Runs", len(candidates), renderCandidate))
		}))
}
