package flow_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/flowtest"
)

var (
	approve = flow.Decision{Port: flow.Approve}
	reject  = flow.Decision{Port: flow.Reject}
)

// testingT is the subset of testing.T that rapid.T also implements.
type testingT interface {
	Helper()
	Fatal(args ...any)
}

// modelFunc adapts a function to [flow.Model].
type modelFunc func(context.Context, flow.Request) (flow.Reply, error)

func (f modelFunc) Respond(ctx context.Context, request flow.Request) (flow.Reply, error) {
	return f(ctx, request)
}

func requireNoError(t testingT, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newNamedGraph is flowtest.Graph with each agent's ID as its system prompt. The agent "bad" uses the failing model.
func newNamedGraph(paths ...string) flow.Graph {
	graph := flowtest.NewGraph(paths...)
	for i := range graph.Nodes {
		node := &graph.Nodes[i]
		if node.Type != flow.Agent {
			continue
		}
		node.Data.SystemPrompt = node.ID
		if node.ID == "bad" {
			node.Data.Model = flow.MockFailModel
		}
	}
	return graph
}

func mustParseRecord(t testingT, data []byte) *flow.Record {
	t.Helper()
	record, err := flow.ParseRecord(data)
	requireNoError(t, err)
	return record
}

// roundTripRecord encodes and decodes record, as a restart of the process does.
func roundTripRecord(t testingT, record *flow.Record) *flow.Record {
	t.Helper()
	data, err := flow.Encode(record)
	requireNoError(t, err)
	return mustParseRecord(t, data)
}

func runGraph(t testingT, model flow.Model, graph flow.Graph, decisions ...flow.Decision) *flow.Record {
	t.Helper()
	return resumeRun(t, model, flow.NewRecord("1", graph, time.Now()), decisions...)
}

// resumeRun runs record until it ends or decisions is exhausted. It round-trips the record at each pause.
func resumeRun(t testingT, model flow.Model, record *flow.Record, decisions ...flow.Decision) *flow.Record {
	t.Helper()
	engine := flow.Engine{Model: model, Now: time.Now}
	for {
		requireNoError(t, engine.Run(context.Background(), record))
		record = roundTripRecord(t, record)
		if record.PendingApproval() == 0 || len(decisions) == 0 {
			return record
		}
		requireNoError(t, record.ApplyDecision(decisions[0], time.Now()))
		decisions = decisions[1:]
	}
}

func listVisitedNodes(record *flow.Record) []string {
	var nodeIDs []string
	for _, entry := range record.Logs {
		if entry.Type == flow.StepStart {
			nodeIDs = append(nodeIDs, entry.NodeID)
		}
	}
	return nodeIDs
}

// collectTexts returns the sorted texts of the entries of entryType, by node ID.
func collectTexts(record *flow.Record, entryType flow.EntryType) map[string][]string {
	textsByNode := map[string][]string{}
	for _, entry := range record.Logs {
		if entry.Type == entryType {
			textsByNode[entry.NodeID] = append(textsByNode[entry.NodeID], entry.Text())
		}
	}
	for _, texts := range textsByNode {
		slices.Sort(texts)
	}
	return textsByNode
}

func collectReplies(record *flow.Record) map[string][]string {
	return collectTexts(record, flow.Response)
}

// formatRecord returns the log of record, followed by one line with its status and those of its steps.
func formatRecord(record *flow.Record) string {
	var output strings.Builder
	for _, entry := range record.Logs {
		if entry.Type != flow.Prompt && entry.Type != flow.WaitInput {
			elapsedSeconds := (entry.Time - record.StartedAt) / 1000
			fmt.Fprintf(&output, "  %2ds %-10s %-20s %q\n", elapsedSeconds, entry.NodeID, entry.Type, entry.Text())
		}
	}
	fmt.Fprintf(&output, "  %s, waiting: %t, steps:", record.Status, record.WaitingForInput)
	for _, step := range record.Steps {
		fmt.Fprintf(&output, " %s=%s", step.NodeID, step.Status)
	}
	return output.String() + "\n"
}
