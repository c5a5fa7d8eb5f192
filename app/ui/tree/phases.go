package tree

import (
	"cmp"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/view/follow"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

type phaseStrip struct {
	snapshot           run.Snapshot
	selectedWorkflowID string
	selectAgent        dom.Action
}

// RenderPhaseStrip renders the progress of the selected agent's workflow, or else of the most recent one.
// The result is empty for a run without workflows.
func RenderPhaseStrip(runView *viewer.RunView, links widget.Links) app.UI {
	key := phaseStrip{
		snapshot:           runView.Snapshot(),
		selectedWorkflowID: runView.Agent().WorkflowID,
		selectAgent:        links.SelectAgent,
	}
	return dom.Memo(key, key.render)
}

func (p phaseStrip) render() app.UI {
	stages := follow.FindCurrentStages(p.snapshot.Run, p.snapshot.Time, p.selectedWorkflowID)
	if stages == nil {
		return nil
	}
	phases := make([]app.UI, len(stages))
	for i, stage := range stages {
		phases[i] = p.renderPhase(stage)
	}
	workflow := stages[0].Workflow
	showsError := workflow.Error != "" && p.snapshot.Time >= p.snapshot.Run.End
	return dom.Div("phase-strip",
		dom.Div("workflow",
			dom.TextEl("b", "", cmp.Or(workflow.Name, "Workflow")),
			dom.Span("muted", workflow.Description),
			dom.If(showsError, func() app.UI { return dom.Span("status-failed", workflow.Error) })),
		dom.Div("phases", phases...))
}

func (p phaseStrip) renderPhase(stage run.Stage) app.UI {
	progress := p.snapshot.Progress(stage.Agents)
	var statusIcon app.UI
	firstAgentID := ""
	if progress.StartedCount > 0 {
		firstAgentID = stage.Agents[0].ID
		statusIcon = widget.StatusIcon(progress.Status())
	}
	return widget.Button(dom.ClassIf("phase", progress.ActiveCount > 0, "active"), p.selectAgent, firstAgentID,
		dom.El("span", "phase-name",
			statusIcon,
			dom.Span("name", stage.Name()),
			dom.Span("muted", runfmt.Progress(progress))),
		dom.Span("detail muted", stage.Detail),
	).Attr("title", textfmt.Join(stage.Name(), stage.Detail))
}
