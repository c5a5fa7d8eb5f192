package edit_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/edit"
	"github.com/agentic-workflow-viewer/awv/app/flow/flowtest"
)

func TestTemplates_RunToCompletion(t *testing.T) {
	var output strings.Builder
	engine := flow.Engine{Model: flow.Mock{}, Now: time.Now}
	for _, template := range edit.ListTemplates() {
		record := flow.NewRecord("1", template.Graph, time.Now())
		for _, port := range []flow.Port{flow.Reject, flow.Approve, ""} {
			requireNoError(t, engine.Run(t.Context(), record))
			if err := record.ApplyDecision(flow.Decision{Port: port}, time.Now()); err != nil {
				break
			}
		}
		fmt.Fprintln(&output, template.Name, "is", record.Status)
		for _, step := range record.Steps {
			node := template.Node(step.NodeID)
			fmt.Fprintf(&output, "  %s at %v,%v leaves by %q\n", node.Name(), node.X, node.Y, step.Port)
		}
	}
	fixture.AssertGolden(t, "templates", output.String())
}

func TestEditor_RemoveRule_RenumbersConnections(t *testing.T) {
	graph := flowtest.NewGraph("start > if:condition-0 > a", "if:condition-1 > b", "if:condition-2 > c", "if:false > d")
	graph.Node("if").Data.Rules = []flow.Rule{{Value: "a"}, {Value: "b"}, {Value: "c"}}
	editor := edit.NewEditor(graph)
	editor.RemoveRule("if", 1)
	expected := flowtest.NewGraph("start > if:condition-0 > a", "if:condition-1 > c", "if:false > d").Connections
	if diff := cmp.Diff(expected, editor.Graph().Connections); diff != "" {
		t.Errorf("connections (-expected +actual):\n%s", diff)
	}
}

func TestEditor_Undo_GroupsEditsOfOneField(t *testing.T) {
	editor := edit.NewEditor(flowtest.NewGraph("start > a"))
	for _, name := range []string{"W", "Wr", "Writer"} {
		editor.UpdateData("a", "name", func(data *flow.Data) { data.AgentName = name })
	}
	editor.SetModelText("a", "local")
	editor.SetInput("typed later")
	for _, expectedName := range []string{"Writer", "a"} {
		editor.Undo()
		graph := editor.Graph()
		if name := graph.Node("a").Name(); name != expectedName || graph.Input() != "typed later" {
			t.Errorf("after Undo: name %q, input %q; expected %q and the latest input", name, graph.Input(), expectedName)
		}
	}
	if editor.CanUndo() {
		t.Error("CanUndo = true after 2 undo steps")
	}
}

func TestEditor_RejectsInvalidEdits(t *testing.T) {
	editor := edit.NewEditor(flowtest.NewGraph("start > a:subagent > b", "a > end"))
	_, duplicateStartErr := editor.DuplicateNode("start")
	for i, err := range []error{
		duplicateStartErr,
		editor.RemoveNode("start"),
		editor.Connect(flow.Connection{Source: "start", Port: flow.Output, Target: "a"}),
		editor.Connect(flow.Connection{Source: "a", Port: flow.Output, Target: "start"}),
		editor.Connect(flow.Connection{Source: "end", Port: flow.Output, Target: "a"}),
		editor.Reconnect(flow.Connection{Source: "a", Port: flow.SubAgent, Target: "b"}, "end"),
	} {
		if err == nil || editor.CanUndo() {
			t.Errorf("edit %d: error %v, CanUndo %t; expected an error and no change", i, err, editor.CanUndo())
		}
	}
}

func applyRandomEdit(t *rapid.T, editor *edit.Editor) {
	node := rapid.SampledFrom(editor.Graph().Nodes).Draw(t, "node")
	connection := flow.Connection{
		Source: node.ID,
		Target: rapid.SampledFrom(editor.Graph().Nodes).Draw(t, "target").ID,
		Port:   rapid.SampledFrom(append(node.Ports(), "none")).Draw(t, "port"),
	}
	nodeTypes := []flow.NodeType{flow.Agent, flow.If, flow.Approval, flow.Join, flow.End}
	nodeType := rapid.SampledFrom(nodeTypes).Draw(t, "node type")
	toggleSubAgents := func(data *flow.Data) { data.Tools.SubAgents = !data.Tools.SubAgents }
	edits := []func(){
		func() { _, _ = editor.AddNodeAfter(nodeType, node.ID) },
		func() { _, _ = editor.AddNode(nodeType, edit.Point{X: 33}) },
		func() { _ = editor.Connect(connection) },
		func() { _ = editor.Reconnect(connection, node.ID) },
		func() { editor.Disconnect(connection) },
		func() { _, _ = editor.DuplicateNode(node.ID) },
		func() { _ = editor.RemoveNode(node.ID) },
		func() { _ = editor.AddRule(node.ID) },
		func() { editor.RemoveRule(node.ID, 0) },
		func() { editor.UpdateData(node.ID, "", toggleSubAgents) },
		func() { editor.MoveNode(node.ID, edit.Point{X: node.X + 14}) },
		editor.AutoLayout,
	}
	edits[rapid.IntRange(0, len(edits)-1).Draw(t, "edit")]()
	editor.EndUndoGroup()
}

func assertGraphsEqual(t *rapid.T, expected, actual *flow.Graph) {
	if diff := cmp.Diff(expected, actual, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("graph (-expected +actual):\n%s", diff)
	}
}

func assertRoundTrips(t *rapid.T, graph *flow.Graph) {
	data, _ := flow.Encode(graph)
	file, err := flow.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	assertGraphsEqual(t, &file.Graph, graph)
	for _, connection := range file.Graph.Connections {
		if edit.IsDangling(flow.NewIndexedGraph(graph), connection) {
			t.Fatalf("connection %v is dangling", connection)
		}
	}
}

func assertNoOverlap(t *rapid.T, nodes []flow.Node) {
	for i, node := range nodes {
		for _, other := range nodes[:i] {
			overlapsX := math.Abs(node.X-other.X) < edit.CardWidth
			overlapsY := node.Y < other.Y+edit.CardHeight(&other) && other.Y < node.Y+edit.CardHeight(&node)
			if overlapsX && overlapsY {
				t.Fatalf("%s overlaps %s", node.ID, other.ID)
			}
		}
	}
}

func TestEditor_RandomEditsSupportEncodingUndoAndLayout(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		editor := edit.NewEditor(rapid.SampledFrom(edit.ListTemplates()).Draw(t, "template").Graph)
		snapshots := []flow.Graph{editor.Graph().Clone()}
		for range 25 {
			previous := editor.Graph()
			applyRandomEdit(t, editor)
			if editor.Graph() != previous {
				snapshots = append(snapshots, editor.Graph().Clone())
			}
		}
		assertRoundTrips(t, editor.Graph())

		for range snapshots {
			editor.Undo()
		}
		for _, snapshot := range snapshots {
			assertGraphsEqual(t, &snapshot, editor.Graph())
			editor.Redo()
		}

		editor.AutoLayout()
		assertNoOverlap(t, editor.Graph().Nodes)
	})
}
