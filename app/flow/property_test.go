package flow_test

import (
	"context"
	"fmt"
	"hash/fnv"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/agentic-workflow-viewer/awv/app/flow"
)

// hashModel replies with a hash of its prompts, so any change in an agent's input changes the reply.
// Its requests run concurrently, so the order of replies varies between runs.
var hashModel = modelFunc(func(ctx context.Context, request flow.Request) (flow.Reply, error) {
	reply, err := flow.Mock{}.Respond(ctx, request)
	hash := fnv.New32()
	_, _ = fmt.Fprint(hash, request.SystemPrompt, request.Input)
	reply.Text = fmt.Sprint(hash.Sum32() % 1000)
	return reply, err
})

var approveAll = slices.Repeat([]flow.Decision{approve}, 5000)

// generateGraph returns a valid acyclic graph in which every node is reachable. Node IDs begin with one of idPrefixes.
func generateGraph(t *rapid.T, idPrefixes ...string) flow.Graph {
	ports := []string{"start"}
	var paths []string
	for i := range rapid.IntRange(1, 9).Draw(t, "node count") {
		idPrefix := rapid.SampledFrom(idPrefixes).Draw(t, "ID prefix")
		nodeID := fmt.Sprint(idPrefix, i)
		for _, source := range rapid.SliceOfNDistinct(rapid.SampledFrom(ports), 1, 2, rapid.ID).Draw(t, "sources") {
			paths = append(paths, source+" > "+nodeID)
		}
		switch idPrefix {
		case "if":
			ports = append(ports, nodeID+":condition-0", nodeID+":false")
			paths = append(paths, nodeID+":false > end")
		case "approval":
			ports = append(ports, nodeID+":approve", nodeID+":reject")
		case "lead":
			ports = append(ports, nodeID)
			paths = append(paths, nodeID+":subagent > helper"+nodeID)
		default:
			ports = append(ports, nodeID)
		}
	}
	graph := newNamedGraph(paths...)
	graph.MaxSteps = flow.MaxStepLimit
	for i := range graph.Nodes {
		switch node := &graph.Nodes[i]; {
		case node.Type == flow.If:
			node.Data.Rules = []flow.Rule{{Operator: flow.Less, Value: "500"}}
		case node.Type == flow.Agent && rapid.Bool().Draw(t, "references the run input"):
			node.Data.UserPrompt = flow.OutputPlaceholder("start") + flow.PreviousOutput
		}
	}
	return graph
}

func assertSameReplies(t *rapid.T, expected, actual *flow.Record) {
	if diff := cmp.Diff(collectReplies(expected), collectReplies(actual)); diff != "" || actual.Status != flow.Completed {
		t.Fatalf("status %s, replies (-expected +actual):\n%s\n%s", actual.Status, diff, formatRecord(actual))
	}
}

func TestEngine_InsertedApprovalsDoNotChangeReplies(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		graph := generateGraph(t, "a", "a", "lead", "if", "join")
		modified := graph.Clone()
		for i, connection := range graph.Connections {
			if connection.Port == flow.SubAgent || !rapid.Bool().Draw(t, "insert approval") {
				continue
			}
			approvalID := fmt.Sprint("pause", i)
			modified.Nodes = append(modified.Nodes, flow.Node{ID: approvalID, Type: flow.Approval})
			modified.Connections[i] = flow.Connection{Source: approvalID, Port: flow.Approve, Target: connection.Target}
			connection.Target = approvalID
			modified.Connections = append(modified.Connections, connection)
		}
		assertSameReplies(t, runGraph(t, hashModel, graph), runGraph(t, hashModel, modified, approveAll...))
	})
}

func TestEngine_ResumesFromAnySnapshot(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var snapshots []*flow.Record
		engine := flow.Engine{Model: hashModel, Now: time.Now, Save: func(record *flow.Record) error {
			snapshots = append(snapshots, roundTripRecord(t, record))
			return nil
		}}
		expected := flow.NewRecord("1", generateGraph(t, "a", "a", "lead", "if", "join", "approval"), time.Now())
		requireNoError(t, engine.Run(context.Background(), expected))
		for expected.PendingApproval() != 0 {
			requireNoError(t, expected.ApplyDecision(approve, time.Now()))
			requireNoError(t, engine.Run(context.Background(), expected))
		}
		// The snapshot count depends on timing, so it must not be a bound of the generated value.
		snapshotIndex := rapid.IntRange(0, 99).Draw(t, "percent") * len(snapshots) / 100
		assertSameReplies(t, expected, resumeRun(t, hashModel, snapshots[snapshotIndex], approveAll...))
	})
}

// Without joins, a node executes once per path from Start, so a depth-first traversal yields the expected steps.
func TestEngine_ExecutesEveryBranchAcrossApprovals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		graph := generateGraph(t, "a", "approval", "approval")
		decision := rapid.SampledFrom([]flow.Decision{approve, reject}).Draw(t, "decision")
		var expected []string
		var visitNode func(nodeID string)
		visitNode = func(nodeID string) {
			expected = append(expected, nodeID)
			for _, connection := range graph.Connections {
				isSelected := connection.Port == flow.Output || connection.Port == decision.Port
				if connection.Source == nodeID && isSelected {
					visitNode(connection.Target)
				}
			}
		}
		visitNode("start")
		decisions := slices.Repeat([]flow.Decision{decision}, len(expected))
		actual := listVisitedNodes(runGraph(t, hashModel, graph, decisions...))
		slices.Sort(expected)
		slices.Sort(actual)
		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Fatalf("visited nodes (-expected +actual):\n%s", diff)
		}
	})
}

func TestEngine_TerminatesCyclicGraphs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		graph := generateGraph(t, "a", "if", "join", "join", "approval")
		graph.MaxSteps = 60
		for range 3 {
			connection := rapid.SampledFrom(graph.Connections).Draw(t, "source")
			connection.Target = rapid.SampledFrom(graph.Connections).Draw(t, "target").Target
			graph.Connections = append(graph.Connections, connection)
		}
		record := runGraph(t, hashModel, graph, approveAll...)
		if !record.Status.IsTerminal() || len(record.Steps) > graph.MaxSteps {
			t.Fatalf("the run did not end within %d steps:\n%s", graph.MaxSteps, formatRecord(record))
		}
	})
}
