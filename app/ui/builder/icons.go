package builder

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/flowrecord"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
)

// renderIcon renders the builder's icon or node type with the given name, or else the icon of package widget.
func renderIcon(name string) app.HTMLElem {
	if path := lookupIconPath(name); path != "" {
		return widget.CustomIcon("", path)
	}
	return widget.Icon(name)
}

func lookupIconPath(name string) string {
	switch name {
	case string(flow.Start):
		return "M5 3l8 5-8 5z"
	case string(flow.Agent):
		return "M8 2l1.6 4.4L14 8l-4.4 1.6L8 14l-1.6-4.4L2 8l4.4-1.6z"
	case string(flow.If):
		return "M2 8h4c3 0 2-4 5-4h3M6 8c3 0 2 4 5 4h3"
	case string(flow.Approval):
		return "M6.5 2.5a2.3 2.3 0 1 0 0 4.6a2.3 2.3 0 1 0 0-4.6M2 13.5c0-3.5 3.5-4.5 6-3.5M9.5 12l1.7 1.7 3-3.5"
	case string(flow.Join):
		return "M14 8h-4C7 8 8 4 5 4H2M10 8c-3 0-2 4-5 4H2"
	case string(flow.End):
		return "M4 4h8v8H4z"
	case "workflow":
		return "M1.5 6h4v4h-4zM10.5 2h4v4h-4zM10.5 10h4v4h-4zM5.5 8C8 8 8 4 10.5 4M5.5 8C8 8 8 12 10.5 12"
	case "settings":
		return "M2.5 5h5M11 5h2.5M2.5 11H5M8.5 11h5M9.2 3.3v3.4M6.8 9.3v3.4"
	case "undo":
		return "M6 3L3 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H7"
	case "redo":
		return "M10 3l3 3-3 3M13 6H6.5a3.5 3.5 0 0 0 0 7H9"
	case "copy":
		return "M6 6h7.5v7.5H6zM3.5 10h-1V2.5H10v1"
	case "trash":
		return "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.7 9h6.6l.7-9"
	case "history":
		return "M8 2.5a5.5 5.5 0 1 0 0 11a5.5 5.5 0 1 0 0-11M8 5v3l2 1.5"
	case "upload":
		return "M8 10.5v-8M4.5 6L8 2.5 11.5 6M3 13.5h10"
	}
	return ""
}

func renderTypeBadge(nodeType flow.NodeType) app.HTMLElem {
	if nodeType.Title() == "" {
		return dom.El("span", "flow-badge", widget.Icon("warning"))
	}
	return dom.El("span", "flow-badge "+string(nodeType), renderIcon(string(nodeType)))
}

// renderStatusIcon renders a spinner for a running status, and otherwise the viewer's status icon.
func renderStatusIcon(status flow.Status) app.UI {
	switch status {
	case "":
		return nil
	case flow.Running:
		return dom.El("span", "flow-spinner").Attr("role", "img").Attr("aria-label", "running")
	}
	return widget.StatusIcon(flowrecord.ToRunStatus(status))
}
