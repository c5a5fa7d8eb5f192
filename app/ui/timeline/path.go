package timeline

import (
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
)

// pathBuilder builds SVG path data from straight lines with integer coordinates.
type pathBuilder struct{ data []byte }

func (b *pathBuilder) addCommand(command byte, coordinates ...int) {
	b.data = append(b.data, command)
	for _, coordinate := range coordinates {
		b.data = append(strconv.AppendInt(b.data, int64(coordinate), 10), ' ')
	}
}

func (b *pathBuilder) addHorizontalLine(startX, endX, y int) {
	b.addCommand('M', startX, y)
	b.addCommand('H', endX)
}

// addInterval adds a line for the visible part of interval. It is at least one pixel long.
func (b *pathBuilder) addInterval(p projection, interval timing.Interval, y int) {
	startX := p.timeToX(interval.Start)
	endX := p.timeToX(interval.End)
	isVisible := endX >= 0 && startX <= p.viewport.Width
	if isVisible && interval.Length() > 0 {
		b.addHorizontalLine(int(max(startX, 0)), int(min(max(endX, startX+1), p.viewport.Width)), y)
	}
}

// render always sets the d attribute, because go-app cannot clear an attribute.
func (b *pathBuilder) render(class string) app.UI {
	return dom.SVG("path", class, "d", "M0 0"+string(b.data))
}
