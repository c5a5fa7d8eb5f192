package outline

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/plan"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const (
	planID = "plan"
	// maxPlanItemCount is the number of steps that are rendered, because the list is not virtualized.
	maxPlanItemCount = 200
)

// InstallPlan adds the checklist of the selected agent, or else of the main agent, to the left pane.
func InstallPlan(win *window.Window, runView *viewer.RunView) {
	links := widget.NewLinks(runView)
	win.AddToSlot(window.SlotLeft, func() app.UI {
		r := runView.Run()
		checklist := runView.Checklist(runView.Agent())
		if len(checklist) == 0 {
			checklist = runView.Checklist(r.Agents[0])
		}
		if len(checklist) == 0 {
			return nil
		}
		// Each update of a plan gives a new slice.
		return dom.Memo(&checklist[0], func() app.UI { return renderPlan(r, checklist, links) })
	})
}

func renderPlan(r *run.Run, checklist plan.Checklist, links widget.Links) app.UI {
	currentStep, _ := checklist.FindCurrentStep()
	var elements []app.UI
	for _, item := range checklist[max(len(checklist)-maxPlanItemCount, 0):] {
		agent := r.Agent(item.AgentID)
		if agent == nil {
			continue
		}
		elements = append(elements, widget.Button("plan-item", links.ShowEvent, widget.FormatEventArg(agent, item.EventIndex),
			widget.PlanIcon(item.Status),
			dom.Span("name", item.Text),
		).Attr("title", item.Text).Attr("data-plan-status", string(item.Status)).Attr("aria-current", item == currentStep))
	}
	dom.AfterRender(scrollToCurrentStep)
	progress := textfmt.Number(checklist.CompletedCount()) + " of " + textfmt.Number(len(checklist))
	return dom.Div("slot",
		dom.Div("outline-caption", dom.TextEl("h2", "caption", "Plan · "+progress)),
		dom.Div("plan", elements...).ID(planID))
}

// scrollToCurrentStep centres the current step. scrollIntoView would also scroll the pane.
func scrollToCurrentStep() {
	container := dom.GetElementByID(planID)
	if !container.Truthy() {
		return
	}
	step := container.Call("querySelector", "[aria-current=true]")
	if !step.Truthy() {
		container.Set("scrollTop", 0)
		return
	}
	margin := (container.Get("clientHeight").Float() - step.Get("offsetHeight").Float()) / 2
	container.Set("scrollTop", step.Get("offsetTop").Float()-margin)
}
