// Package svg writes a run's graph as a self-contained image without scripts, links or external files.
package svg

import (
	"bufio"
	_ "embed" // For the style sheet.
	"encoding/xml"
	"io"
	"math"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/view/layout"
	"github.com/agentic-workflow-viewer/awv/app/view/scene"
)

// style differs from the page's style sheet, because SVG renderers support neither CSS variables nor :is().
//
//go:embed style.css
var style string

const (
	margin, headerHeight, legendHeight = 24, 56, 24
	noticeHeight                       = 18
	titleBaseline, summaryBaseline     = 12, 33
	minWidth                           = 640
)

// The styles of the captions, as in style.css.
var (
	headingStyle = layout.TextStyle{Size: 16, IsBold: true}
	captionStyle = layout.TextStyle{Size: 12}
)

// Write renders the final state of r with every agent visible.
func Write(w io.Writer, r *run.Run, now run.Time) error {
	snapshot := r.FinalSnapshot(now)
	graph := layOutExpanded(r)
	totals := snapshot.Totals()
	overlay := scene.NewOverlay(r, timing.FindCriticalPath(r, timing.BuildLanes(r)), nil)
	notices := runfmt.DescribeOmissions(r)
	graphTop := float64(margin + headerHeight + len(notices)*noticeHeight)
	summary := runfmt.Summary(r, totals, timing.FormatRunDuration(r))
	width := max(max(graph.Bounds.W, math.Ceil(graph.Font.Measure(summary, captionStyle)))+2*margin, minWidth)
	height := graphTop + graph.Bounds.H + legendHeight + margin
	sizeAttrs := []string{"width", scene.FormatNumber(width), "height", scene.FormatNumber(height)}
	newCaption := func(class string, y float64, text string) scene.Shape {
		return scene.Shape{
			Tag:   "text",
			Class: class,
			Attrs: []string{"x", scene.FormatNumber(margin), "y", scene.FormatNumber(margin + y)},
			Text:  text,
		}
	}
	viewBox := "0 0 " + scene.FormatNumber(width) + " " + scene.FormatNumber(height)
	document := scene.Shape{
		Tag:   "svg",
		Attrs: append([]string{"xmlns", "http://www.w3.org/2000/svg", "role", "img", "viewBox", viewBox}, sizeAttrs...),
		Children: []scene.Shape{
			{Tag: "title", Text: r.Title},
			{Tag: "style", Text: style},
			{Tag: "rect", Class: "back", Attrs: sizeAttrs},
			newCaption("heading", titleBaseline, graph.Font.Truncate(textfmt.SingleLine(r.Title), width-2*margin, headingStyle)),
			newCaption("", summaryBaseline, summary),
			{
				Tag: "g", Attrs: []string{"transform", scene.FormatTranslation(margin-graph.Bounds.X, graphTop-graph.Bounds.Y)},
				Children: scene.RenderGraph(graph, snapshot, overlay),
			},
			buildLegend(scene.ListEdges(graph, snapshot, overlay), overlay, height-margin),
		},
	}
	for i, notice := range notices {
		document.Children = append(document.Children, newCaption("", float64(summaryBaseline+(i+1)*noticeHeight), notice))
	}
	output := bufio.NewWriter(w)
	encodeShape(output, document)
	return output.Flush()
}

// buildLegend returns one entry for the critical path and one for messages, if the graph has them.
func buildLegend(edges []scene.Edge, overlay scene.Overlay, y float64) scene.Shape {
	const entryWidth = 130
	group := scene.Shape{Tag: "g", Attrs: []string{"transform", scene.FormatTranslation(margin, y)}}
	addEntry := func(class, name string, isShown bool) {
		if x := float64(len(group.Children) / 2 * entryWidth); isShown {
			group.Children = append(group.Children,
				scene.Shape{Tag: "path", Class: "edge " + class, Attrs: []string{"d", "M" + scene.FormatNumber(x) + " 0h24"}},
				scene.Shape{Tag: "text", Attrs: []string{"x", scene.FormatNumber(x + 32), "y", "4"}, Text: name})
		}
	}
	addEntry("critical", "Critical path", len(overlay.CriticalAgents) > 0)
	isMessage := func(edge scene.Edge) bool { return edge.Kind == scene.LinkMessage }
	addEntry("message", "Message", slices.ContainsFunc(edges, isMessage))
	return group
}

// layOutExpanded lays out r with every group expanded. It repeats the layout because box keys are assigned during
// layout, and expanding one box can reveal others.
func layOutExpanded(r *run.Run) *layout.Graph {
	folds := layout.Folds{}
	for _, agent := range r.Agents {
		folds[agent.ID] = false
	}
	for {
		graph := layout.NewGraph(r, folds, nil, layout.WidestFont)
		previousCount := len(folds)
		for _, box := range graph.Boxes {
			if box.HiddenCount > 0 {
				folds[box.Key] = false
			}
		}
		if len(folds) == previousCount {
			return graph
		}
	}
}

// encodeShape writes shape without the buttons, which work only in the page. output retains its first error, which
// Flush returns.
func encodeShape(output *bufio.Writer, shape scene.Shape) {
	if shape.Class == "fold" || shape.Class == "more" {
		return
	}
	write := func(markup, text string) {
		_, _ = output.WriteString(markup)
		_ = xml.EscapeText(output, []byte(textfmt.Sanitize(text)))
	}
	write("<"+shape.Tag, "")
	attrs := shape.Attrs
	if shape.Class != "" {
		attrs = append([]string{"class", shape.Class}, attrs...)
	}
	for i := 0; i+1 < len(attrs); i += 2 {
		write(" "+attrs[i]+`="`, attrs[i+1])
		write(`"`, "")
	}
	write(">", shape.Text)
	for _, child := range shape.Children {
		encodeShape(output, child)
	}
	write("</"+shape.Tag+">", "")
	// A line break between tspan elements would render as a space.
	if shape.Tag != "tspan" {
		write("\n", "")
	}
}
