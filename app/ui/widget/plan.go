package widget

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/view/scene"
)

// PlanIcon returns the icon of a checklist item with the given status.
func PlanIcon(status run.PlanStatus) app.HTMLElem {
	class := "muted"
	label := "pending"
	pathData := lookUpIconPath("circle")
	switch status {
	case run.PlanCompleted:
		class, label, pathData = "status-complete", "completed", scene.StatusIconPath(run.Complete)
	case run.PlanInProgress:
		class, label, pathData = "in-progress", "in progress", scene.StatusIconPath(run.Running)
	case run.PlanRemoved:
		label, pathData = "removed", lookUpIconPath("minus")
	case run.PlanPending:
	}
	return dom.SVG("svg", "icon "+class, "viewBox", "0 0 16 16", "role", "img", "aria-label", label).
		Body(dom.SVG("path", "", "d", pathData))
}
