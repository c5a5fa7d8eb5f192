package graph

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/view/scene"
)

// legendKey lists the kinds of edge that the graph shows.
type legendKey struct {
	hasCriticalPath, hasHandoff, hasMessage bool
}

func renderLegend(overlay scene.Overlay) app.UI {
	key := legendKey{hasCriticalPath: len(overlay.CriticalAgents) > 0}
	for _, link := range overlay.Links {
		key.hasHandoff = key.hasHandoff || link.Kind == scene.LinkInferred
		key.hasMessage = key.hasMessage || link.Kind == scene.LinkMessage
	}
	return dom.Memo(key, key.render)
}

func (k legendKey) render() app.UI {
	renderEntry := func(isShown bool, class, label, tooltip string) app.UI {
		if !isShown {
			return nil
		}
		line := dom.SVG("svg", "scene", "viewBox", "0 0 22 6", "aria-hidden", "true").
			Body(dom.SVG("path", "edge "+class, "d", "M1 3H21"))
		return dom.El("span", "", line, app.Text(label)).Attr("title", tooltip)
	}
	return dom.Div("graph-legend",
		renderEntry(k.hasCriticalPath, "critical", "Critical path", "The chain of agents that set the run's length"),
		renderEntry(k.hasHandoff, "inferred", "Hand-off (inferred)",
			"The later agent's prompt quotes the earlier one's result"),
		renderEntry(k.hasMessage, "message", "Message", "One agent wrote to the other"))
}
