// Package chart renders a [plot.Data] with axes, a tooltip, and selection of a column by pointer or keyboard.
package chart

import (
	"slices"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/view/plot"
)

// NoPlayhead is the playhead position at which no part of a chart is dimmed.
const NoPlayhead = 1.0

const noColumn = -1

// Chart is an interactive chart. Its height is the CSS variable --chart-height.
type Chart struct {
	// data is the argument of the last Render call.
	data *plot.Data
	// activeColumn has the tooltip. It is noColumn unless the chart is hovered or navigated by keyboard.
	activeColumn int
	onSelect     func(column int)

	hover, leave, click, pressKey dom.Action
}

// New returns a chart that calls onSelect for a click on a column, or Enter. Call it once, when a view is created.
func New(onSelect func(column int)) *Chart {
	c := &Chart{activeColumn: noColumn, onSelect: onSelect}
	c.hover = dom.NewAction(func(e dom.Event) { c.activeColumn = c.findColumn(e) })
	c.leave = dom.NewSimpleAction(func() { c.activeColumn = noColumn })
	c.click = dom.NewAction(func(e dom.Event) {
		c.activeColumn = noColumn
		c.onSelect(c.findColumn(e))
	})
	c.pressKey = dom.NewAction(c.handleKey)
	return c
}

func (c *Chart) findColumn(e dom.Event) int {
	x, _, width, _ := e.PointIn(e.Element)
	return c.data.FindColumn(x / max(width, 1))
}

func (c *Chart) handleKey(e dom.Event) {
	columnCount := c.data.ColumnCount()
	column := c.activeColumn
	if column == noColumn {
		column = columnCount - 1
	}
	pageSize := max(columnCount/10, 1)
	switch dom.KeyName(e) {
	case "ArrowLeft":
		column--
	case "ArrowRight":
		column++
	case "PageUp":
		column -= pageSize
	case "PageDown":
		column += pageSize
	case "Home":
		column = 0
	case "End":
		column = columnCount - 1
	case "Enter":
		c.onSelect(column)
	default:
		return
	}
	e.PreventDefault()
	c.activeColumn = max(min(column, columnCount-1), 0)
}

// Render returns the chart of data, or nil if it has no columns. data is a memo key, so the caller caches it.
// The part to the right of playhead, a position from 0 to 1, is dimmed.
func (c *Chart) Render(data *plot.Data, playhead float64) app.UI {
	c.data = data
	c.activeColumn = min(c.activeColumn, data.ColumnCount()-1)
	if data.ColumnCount() == 0 {
		return nil
	}
	type memoKey struct {
		data         *plot.Data
		activeColumn int
		playhead     float64
	}
	return dom.Memo(memoKey{data, c.activeColumn, playhead}, func() app.UI {
		return dom.Div("chart",
			dom.Memo(data, func() app.UI { return renderValueLabels(data) }),
			c.renderPlot(playhead),
			dom.Memo(data, func() app.UI { return renderColumnLabels(data) }))
	})
}

func (c *Chart) renderPlot(playhead float64) app.UI {
	data := c.data
	columnWidth := 1 / float64(data.ColumnCount())
	var future, cursor, tooltip app.UI
	if playhead < NoPlayhead {
		future = dom.Div("future").Style("left", dom.FormatPercent(playhead))
	}
	column := data.ColumnCount() - 1
	if c.activeColumn != noColumn {
		column = c.activeColumn
		cursor = dom.Div("chart-cursor").
			Style("left", dom.FormatPercent(float64(column)*columnWidth)).
			Style("width", dom.FormatPercent(columnWidth))
		tooltip = renderColumnTooltip(data, column, (float64(column)+0.5)*columnWidth)
	}
	heading, detail := data.DescribeColumn(column)
	return dom.Div("chart-plot", dom.Memo(data, func() app.UI { return renderSeries(data) }), future, cursor, tooltip).
		TabIndex(0).
		Attr("role", "slider").
		Attr("aria-label", data.Title).
		Attr("aria-valuemin", 1).
		Attr("aria-valuemax", data.ColumnCount()).
		Attr("aria-valuenow", column+1).
		Attr("aria-valuetext", textfmt.Join(heading, data.Unit.Format(data.Total(column)), detail)).
		Attr(c.hover.On("pointermove", "")).
		Attr(c.leave.On("pointerleave", "")).
		Attr(c.leave.On("focusout", "")).
		Attr(c.pressKey.On("keydown", "")).
		Attr(c.click.Click(""))
}

func renderSeries(data *plot.Data) app.UI {
	ticks := data.Ticks()
	width := strconv.Itoa(data.ColumnCount())
	height := strconv.Itoa(plot.Height)
	var gridLines, markers strings.Builder
	for i := range ticks {
		gridLines.WriteString("M0 " + strconv.Itoa(plot.Height*i/(len(ticks)-1)) + "H" + width)
	}
	markers.WriteString("M0 0")
	for _, column := range data.MarkerColumns {
		markers.WriteString("M" + strconv.Itoa(column) + " 0V" + height)
	}
	shapes := []app.UI{dom.SVG("path", "chart-grid", "d", gridLines.String())}
	for i, path := range slices.Backward(data.FormatPaths(ticks[len(ticks)-1])) {
		shapes = append(shapes, dom.SVG("path", "chart-series "+data.Series[i].Class, "d", "M0 0"+path))
	}
	shapes = append(shapes, dom.SVG("path", "chart-markers", "d", markers.String()))
	viewBox := "0 0 " + width + " " + height
	return dom.SVG("svg", "", "viewBox", viewBox, "preserveAspectRatio", "none", "aria-hidden", "true").Body(shapes...)
}

func renderValueLabels(data *plot.Data) app.UI {
	var labels []app.UI
	for _, tick := range slices.Backward(data.Ticks()) {
		labels = append(labels, dom.Span("", data.Unit.FormatTick(tick)))
	}
	return dom.Div("chart-y-axis", labels...)
}

func renderColumnLabels(data *plot.Data) app.UI {
	labels := make([]app.UI, len(data.XLabels))
	for i, label := range data.XLabels {
		labels[i] = dom.Span("name", label)
	}
	return dom.Div("chart-x-axis", labels...)
}
