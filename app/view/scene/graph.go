package scene

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/view/layout"
)

// RenderGraph renders all of graph at snapshot, in back-to-front order.
func RenderGraph(graph *layout.Graph, snapshot run.Snapshot, overlay Overlay) []Shape {
	var shapes []Shape
	for _, box := range graph.Boxes {
		if IsBoxVisible(box, snapshot) {
			shapes = append(shapes, RenderBox(box, snapshot.Progress(box.Agents), graph.Font))
		}
	}
	for _, edge := range ListEdges(graph, snapshot, overlay) {
		shapes = append(shapes, edge.Render())
	}
	for _, card := range graph.Cards {
		if state := snapshot.State(card.Agent); state.Started {
			shapes = append(shapes, RenderCard(snapshot.Run, card, state, graph.Font, overlay.CriticalAgents[card.Agent]))
		}
	}
	return shapes
}

// IsBoxVisible reports whether box is visible in snapshot. All boxes of a workflow appear when its first agent starts.
func IsBoxVisible(box *layout.Box, snapshot run.Snapshot) bool {
	for ; box != nil; box = box.Previous {
		if len(box.Agents) > 0 && box.Agents[0].Start <= snapshot.Time {
			return true
		}
	}
	return snapshot.Time >= snapshot.Run.End
}

// RenderBox renders the frame of a phase or a large fan-out.
func RenderBox(box *layout.Box, progress run.Progress, font layout.Font) Shape {
	progressText := runfmt.Progress(progress)
	lineWidth := box.W - 36
	if font.Measure(box.Title, layout.LabelStyle)+font.Measure(progressText, metricsStyle) > lineWidth {
		progressText = strings.Replace(strings.Replace(progressText, " of ", "/", 1), " done", "", 1)
	}
	progressText = font.Truncate(progressText, 0.7*lineWidth, metricsStyle)
	titleWidth := lineWidth - font.Measure(progressText, metricsStyle)
	shape := Shape{Tag: "g", Class: "box", Children: []Shape{
		newRect("frame", box.Rect, 10),
		newText("name", box.X+14, box.Y+24, font.Truncate(box.Title, titleWidth, layout.LabelStyle)),
		newText("progress", box.Right()-14, box.Y+24, progressText),
	}}
	if box.IsFoldable {
		shape.Children = append(shape.Children, renderBoxToggle(box))
	}
	return shape
}

func renderBoxToggle(box *layout.Box) Shape {
	label := "Show fewer"
	if box.HiddenCount > 0 {
		label = "Show " + textfmt.Number(box.HiddenCount) + " more"
	}
	bounds := box.ToggleBounds()
	return Shape{Tag: "g", Class: "more", Attrs: []string{"data-fold", box.Key}, Children: []Shape{
		newRect("", bounds, 8),
		newText("", bounds.X+bounds.W/2, bounds.Y+21, label),
	}}
}
