package flow_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/flowtest"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// delayedModel replies "name(input)" after one second per letter of the agent's name. It requires newNamedGraph.
var delayedModel = modelFunc(func(ctx context.Context, request flow.Request) (flow.Reply, error) {
	reply, err := flow.Mock{Delay: time.Duration(len(request.SystemPrompt)) * time.Second}.Respond(ctx, request)
	reply.Text = request.SystemPrompt + "(" + request.Input + ")"
	for _, turn := range request.Turns {
		reply.Text += fmt.Sprint(turn.Outputs)
	}
	return reply, err
})

func TestEngine_SchedulesSteps(t *testing.T) {
	testCases := []struct {
		name      string
		paths     []string
		configure func(*flow.Graph)
		decisions []flow.Decision
	}{
		{
			name:  "a join waits for the slow branch, and keeps the order of its connections",
			paths: []string{"start > slow > join > z", "start > a > join"},
		},
		{
			name:  "a join does not wait for a branch that was not chosen, nor for one that cannot reach it",
			paths: []string{"start > if:false > a > join > z", "if:condition-0 > bb > join", "start > slowest"},
			configure: func(graph *flow.Graph) {
				graph.Node("if").Data.Rules = []flow.Rule{{Operator: flow.Contains, Value: "no"}}
			},
		},
		{
			name:      "a join waits for an approval",
			paths:     []string{"start > a > join > z", "start > bb > approval:approve > join"},
			decisions: []flow.Decision{approve},
		},
		{
			name:      "a join in a loop fires once a turn",
			paths:     []string{"start > a > bb > join > approval:reject > a", "a > c > join"},
			configure: func(graph *flow.Graph) { graph.Node("a").Data.UserPrompt = "{{OUTPUT:c}}" },
			decisions: []flow.Decision{reject, approve},
		},
		{
			name:      "of two joins in one loop, the earlier goes first",
			paths:     []string{"start > a > join1 > join2 > approval:reject > a", "a > join2"},
			decisions: []flow.Decision{approve},
		},
		{
			name: "three approvals are all asked, each after the branch of the one before",
			paths: []string{
				"start > approval1:approve > a > b", "start > approval2:reject > c", "start > approval3:approve > d",
				"start > eee",
			},
			decisions: []flow.Decision{approve, {Port: flow.Reject, Note: "Too long"}, approve},
		},
		{
			name:  "after a failure calls finish, nothing starts and nothing waits",
			paths: []string{"start > bad > a", "start > slower > b", "start > approval:approve > c"},
		},
		{
			name:  "a failed sub-agent is logged as such, and its caller hears why",
			paths: []string{"start > lead:subagent > a:subagent > bbb", "lead:subagent > bad"},
		},
		{
			name:  "placeholders are filled literally and once",
			paths: []string{"start > a > b"},
			configure: func(graph *flow.Graph) {
				graph.Node("start").Data.InitialInput = "$$ $& {{OUTPUT:a}}"
				graph.Node("b").Data.UserPrompt = "{{OUTPUT:Start}} | {{PREVIOUS_OUTPUT}} | {{other}}"
			},
		},
		{
			name:      "the step limit ends a loop",
			paths:     []string{"start > if1:false > if2:false > if1"},
			configure: func(graph *flow.Graph) { graph.MaxSteps = 4 },
		},
		{
			name:  "nothing runs in a graph with a problem",
			paths: []string{"start > a > if"},
		},
	}
	var output strings.Builder
	for _, testCase := range testCases {
		synctest.Test(t, func(t *testing.T) {
			graph := newNamedGraph(testCase.paths...)
			if testCase.configure != nil {
				testCase.configure(&graph)
			}
			record := runGraph(t, delayedModel, graph, testCase.decisions...)
			fmt.Fprintf(&output, "%s\n%s\n", testCase.name, formatRecord(record))
		})
	}
	fixture.AssertGolden(t, "scheduling", output.String())
}

func TestEngine_CancelAbortsRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		graph := newNamedGraph("start > a > slower > b", "start > leader:subagent > c")
		record := flow.NewRecord("1", graph, time.Now())
		requireNoError(t, flow.Engine{Model: delayedModel, Now: time.Now}.Run(ctx, record))
		expected := "cancelled, waiting: false, steps: start=completed a=completed leader=cancelled slower=cancelled\n"
		if actual := formatRecord(record); !strings.HasSuffix(actual, expected) {
			t.Errorf("record:\n%sexpected the suffix %q", actual, expected)
		}
		if simulatedMillis := record.EndedAt - record.StartedAt; simulatedMillis != 2000 {
			t.Errorf("simulated duration = %d ms, expected 2000", simulatedMillis)
		}
	})
}

func TestEngine_EnforcesLimits(t *testing.T) {
	growingGraph := flowtest.NewGraph("start > a > if:false > a")
	growingGraph.Node("a").Data.UserPrompt = strings.Repeat(flow.PreviousOutput, 20)
	// Without the previous turns, the mock calls its tools in every turn.
	loopingModel := modelFunc(func(ctx context.Context, request flow.Request) (flow.Reply, error) {
		request.Turns = nil
		return flow.Mock{}.Respond(ctx, request)
	})
	for _, testCase := range []struct {
		graph    flow.Graph
		model    flow.Model
		expected string
	}{
		{flowtest.NewGraph("start > if1:false > if2:false > if1"), flow.Mock{}, "step limit of 503"},
		{growingGraph, flow.Mock{}, "limit of 32 MB"},
		{flowtest.NewGraph("start > if1:false > join > if1", "if1:false > if2:false > join"), flow.Mock{}, "limit of 32 MB"},
		{flowtest.NewGraph("start > lead:subagent > a"), loopingModel, "limit of 20 turns"},
	} {
		record := flow.NewRecord("1", testCase.graph, time.Now())
		requireNoError(t, flow.Engine{Model: testCase.model, Now: time.Now}.Run(t.Context(), record))
		lastMessage := record.Logs[len(record.Logs)-1].Content
		if record.Status != flow.Failed || !strings.Contains(lastMessage, testCase.expected) {
			t.Errorf("status %s with %q, expected failed with %q",
				record.Status, textfmt.SingleLine(lastMessage), testCase.expected)
		}
	}
}

func TestEngine_RecordsEveryBilledRequest(t *testing.T) {
	billingModel := modelFunc(func(ctx context.Context, request flow.Request) (flow.Reply, error) {
		reply, err := flow.Mock{}.Respond(ctx, request)
		reply.Billing = &flow.Billing{Model: request.Model, Tokens: flow.Tokens{Input: 100, CacheRead: 20, Output: 3}}
		return reply, err
	})
	priceRequest := func(request run.Request) (float64, bool) { return 0.25, request.Model != flow.MockFailModel }
	engine := flow.Engine{Model: billingModel, Now: time.Now, Price: priceRequest}
	for path, expected := range map[string]string{
		"start > lead:subagent > a":   "{300 60 0 9} 0.75",
		"start > lead:subagent > bad": "{300 60 0 9} unknown",
	} {
		record := flow.NewRecord("1", newNamedGraph(path), time.Now())
		requireNoError(t, engine.Run(t.Context(), record))
		actual := fmt.Sprint(*record.Tokens, " unknown")
		if record.CostUSD != nil {
			actual = fmt.Sprint(*record.Tokens, *record.CostUSD)
		}
		if actual != expected {
			t.Errorf("%s: tokens and cost %s, expected %s", path, actual, expected)
		}
	}
}

func TestEngine_SavesAfterEveryStep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var savedStates []string
		errDiskFull := errors.New("disk full")
		engine := flow.Engine{Model: delayedModel, Now: time.Now, Save: func(record *flow.Record) error {
			savedStates = append(savedStates, fmt.Sprint(record.Status, len(collectReplies(record))))
			return errDiskFull
		}}
		err := engine.Run(t.Context(), flow.NewRecord("1", newNamedGraph("start > a > b > c"), time.Now()))
		const expected = "running0 running1 running2 completed3"
		if actual := strings.Join(savedStates, " "); actual != expected || !errors.Is(err, errDiskFull) {
			t.Errorf("saved %q with error %v, expected %q with %v", actual, err, expected, errDiskFull)
		}
	})
}

func BenchmarkStep(b *testing.B) {
	graph := flowtest.NewWideGraph(200)
	engine := flow.Engine{Model: flow.Mock{}, Now: time.Now}
	stepCount := 0
	for b.Loop() {
		record := flow.NewRecord("1", graph, time.Now())
		if err := engine.Run(b.Context(), record); err != nil || record.Status != flow.Completed {
			b.Fatal(record.Status, err)
		}
		stepCount += len(record.Steps)
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(stepCount), "µs/step")
}
