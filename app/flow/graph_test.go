package flow_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/flowtest"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

func TestValidate_ReportsNodeAndProblem(t *testing.T) {
	var output strings.Builder
	writeProblems := func(paths string, configure func(*flow.Graph)) {
		graph := flowtest.NewGraph(strings.Split(paths, ", ")...)
		if configure != nil {
			configure(&graph)
		}
		fmt.Fprintln(&output, paths)
		for _, problem := range flow.Validate(&graph) {
			fmt.Fprintf(&output, "  %q %s\n", problem.NodeID, problem.Message)
		}
	}
	for _, paths := range []string{
		"a > b", "start", "start > a, start2 > a", "start > if", "start > approval, if, a > b", "start > approval > a",
		"start > a:subagent > a", "start > a:subagent > approval", "start > a:subagent > b > c",
		"start > a:subagent > b:subagent > c:subagent > b", "start > a:subagent > b, start > b",
	} {
		writeProblems(paths, nil)
	}
	writeProblems("start > a:subagent > b", func(graph *flow.Graph) { graph.Node("a").Data.Tools.SubAgents = false })
	writeProblems("start > a > gone > b", func(graph *flow.Graph) { graph.Node("gone").ID = "" })
	writeProblems("start > a, b", func(graph *flow.Graph) {
		graph.Node("a").Type = "loop"
		graph.Node("b").ID = "a"
		graph.MaxSteps = -1
	})
	writeProblems("start > if:false > a", func(graph *flow.Graph) {
		graph.Node("if").Data.Rules = []flow.Rule{
			{Operator: flow.Regex, Value: "(a"},
			{Operator: flow.Greater, Value: "many"},
		}
	})
	writeProblems("start > a, start > b, approval1, approval2", func(graph *flow.Graph) {
		graph.Node("a").Data.UserPrompt = "{{OUTPUT:b}} {{OUTPUT:c}} {{OUTPUT:Approval}}"
	})
	fixture.AssertGolden(t, "validation", output.String())
}

func TestRule_MatchesInput(t *testing.T) {
	for _, testCase := range []struct {
		operator flow.Operator
		value    string
		input    string
		expected bool
	}{
		{flow.Equal, " Status ", "STATUS", true},
		{flow.Equal, "status", "status ", false},
		{flow.Equal, "", "", false},
		{"unknown operator", "a", "A", true},
		{flow.Contains, `"É"`, `say "é"`, true},
		{flow.Contains, " ", "a b", false},
		{flow.Regex, `^order \d+$`, "Order 12", true},
		{flow.Regex, `(?-i)a`, "A", false},
		{flow.AtLeast, "7", "Score: 7/10", true},
		{flow.Greater, "7", "Score: 7/10", false},
		{flow.Less, "0", "It is −3.5 outside", true},
		{flow.Less, "0", "a loss of -$20", true},
		{flow.NumberEqual, "1200.5", "$1,200.50 in all", true},
		{flow.NumberEqual, "0.5", "about .5", true},
		{flow.NumberEqual, "8", "gpt-5.1 gave Q3 an 8.", true},
		{flow.AtMost, "9", "no number", false},
	} {
		graph := flowtest.NewGraph("start > if:condition-0 > end").WithInput(testCase.input)
		graph.Node("if").Data.Rules = []flow.Rule{{Operator: testCase.operator, Value: flow.Operand(testCase.value)}}
		isMatch := len(listVisitedNodes(runGraph(t, flow.Mock{}, graph))) == 3
		if isMatch != testCase.expected {
			t.Errorf("%+v: match = %t", testCase, isMatch)
		}
	}
}

func TestDecision_UnmarshalJSON_RejectsAmbiguousInput(t *testing.T) {
	// An empty port means that an error is expected.
	for input, expected := range map[string]flow.Port{
		`"Approve"`:                        flow.Approve,
		`"rejected"`:                       flow.Reject,
		`{"decision":"REJECT","note":"x"}`: flow.Reject,
		`"deny"`:                           "",
		`"do not approve"`:                 "",
		`{}`:                               "",
		`{"note":"approve"}`:               "",
		`true`:                             "",
		`null`:                             "",
	} {
		var actual flow.Decision
		err := json.Unmarshal([]byte(input), &actual)
		if actual.Port != expected || (err == nil) != (expected != "") {
			t.Errorf("%s: port %q, error %v; expected port %q", input, actual.Port, err, expected)
		}
	}
}

const legacyGraphJSON = `{"nodes":[
  {"id":"s","type":"start","x":-1.5,"y":2},
  {"id":"i","type":"if","data":{"condition":"é","colour":{"r":1}}},
  {"id":"n","type":"if","data":{"conditions":[{"operator":"gt","value":5}]}},
  {"id":"p","type":"input","data":null}],
 "connections":[{"source":"s","target":"i"},{"source":"i","target":"p","sourceHandle":"true"}]}`

func TestParse_PreservesLegacyGraphData(t *testing.T) {
	file, err := flow.Parse([]byte(legacyGraphJSON))
	requireNoError(t, err)
	encoded, err := flow.Encode(&file.Graph)
	requireNoError(t, err)
	fixture.AssertGolden(t, "old-graph", string(encoded))
}

func TestOpen_AcceptsEncodingsAndCompression(t *testing.T) {
	expected, err := flow.Parse([]byte(legacyGraphJSON))
	requireNoError(t, err)
	utf16Text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(legacyGraphJSON)
	var compressed bytes.Buffer
	gzipWriter := gzip.NewWriter(&compressed)
	_, _ = gzipWriter.Write([]byte(legacyGraphJSON))
	_ = gzipWriter.Close()
	for name, content := range map[string]string{
		"notepad": "\uFEFF" + strings.ReplaceAll(legacyGraphJSON, "\n", "\r\n"),
		"utf-16":  utf16Text,
		"gzip":    compressed.String(),
		"request": `{"graph":` + legacyGraphJSON + `}`,
	} {
		actual, err := flow.Open(source.FromBytes(name, []byte(content)), nil)
		if diff := cmp.Diff(expected, actual); err != nil || diff != "" {
			t.Errorf("%s: error %v, file (-expected +actual):\n%s", name, err, diff)
		}
	}
}

func TestParse_ErrorNamesCause(t *testing.T) {
	for _, testCase := range []struct{ input, expected string }{
		{"{\n\"nodes\": [,]}", "not valid JSON at line 2"},
		{`{"nodes":[]}`, `needs the lists "nodes" and "connections"`},
		{`{"nodes":[{"id":"n","data":{"model":5}}],"connections":[]}`, "node n: model cannot be a JSON number"},
		{`{"awvVersion":2,"nodes":[],"connections":[]}`, "needs a newer awv"},
		{`{"awvVersion":2,"runId":"1","logs":[]}`, "needs a newer awv"},
		{`{"awvVersion":1,"runId":"1","logs":[],"steps":[{"after":[1]}]}`, "steps are damaged"},
		{`{"nodes":[{}` + strings.Repeat(",{}", flow.MaxNodes) + `],"connections":[]}`, "limit of 2000 nodes"},
	} {
		if _, err := flow.Parse([]byte(testCase.input)); err == nil || !strings.Contains(err.Error(), testCase.expected) {
			t.Errorf("%.60s: error %v, expected %q", testCase.input, err, testCase.expected)
		}
	}
}
