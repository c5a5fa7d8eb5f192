package widget

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/view/scene"
)

// Icon returns the icon with the given name, or a dot if there is none.
// Icons are SVG, because common fonts show the equivalent characters as emoji or boxes.
func Icon(name string) app.HTMLElem { return CustomIcon("", lookUpIconPath(name)) }

// CustomIcon returns a custom icon. pathData is an outline in a 16 by 16 view box.
func CustomIcon(class, pathData string) app.HTMLElem {
	return dom.SVG("svg", "icon "+class, "viewBox", "0 0 16 16", "aria-hidden", "true").
		Body(dom.SVG("path", "", "d", pathData))
}

// StatusIcon returns the icon of status, in the colour of that status.
func StatusIcon(status run.Status) app.HTMLElem {
	name := string(status)
	return dom.SVG("svg", "icon status-"+name, "viewBox", "0 0 16 16", "role", "img", "aria-label", name).
		Body(dom.SVG("path", "", "d", scene.StatusIconPath(status)))
}

func lookUpIconPath(name string) string {
	switch name {
	case "play":
		return "M5 3l8 5-8 5z"
	case "pause":
		return "M5.5 3.5v9M10.5 3.5v9"
	case "left":
		return "M10 3.5L5.5 8l4.5 4.5"
	case "right":
		return "M6 3.5L10.5 8 6 12.5"
	case "down":
		return "M3.5 6L8 10.5 12.5 6"
	case "plus":
		return "M8 3v10M3 8h10"
	case "minus":
		return "M3 8h10"
	case "fit":
		return "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10"
	case "close":
		return "M4 4l8 8M12 4l-8 8"
	case "search":
		return "M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 1 0 0-9M10.5 10.5l3 3"
	case "warning":
		return "M8 2.5l6 11H2zM8 7v3M8 11.8v.1"
	case "thinking":
		return "M8 2.5v11M3.2 5.25l9.6 5.5M3.2 10.75l9.6-5.5"
	case "message":
		return "M2.5 4h11v8h-11zM2.5 4.5L8 9l5.5-4.5"
	case "code":
		return "M5.5 4.5L2 8l3.5 3.5M10.5 4.5L14 8l-3.5 3.5"
	case "compact":
		return "M2.5 8h11M5.5 2.5L8 5l2.5-2.5M5.5 13.5L8 11l2.5 2.5"
	case "download":
		return "M8 2.5v8M4.5 7L8 10.5 11.5 7M3 13.5h10"
	case "more":
		return "M2.6 8a.6.6 0 1 0 0-.01M7.4 8a.6.6 0 1 0 0-.01M12.2 8a.6.6 0 1 0 0-.01"
	case "circle":
		return "M8 3a5 5 0 1 0 0 10a5 5 0 1 0 0-10"
	case "check":
		return "M3.5 8.5l3 3 6-7"
	case "help":
		return "M5.5 5.5a2.5 2.5 0 1 1 3.7 2.2C8.4 8.1 8 8.6 8 9.8M8 12.7v.1"
	}
	return "M8 7.5v1"
}
