package otel_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/export/rawlog"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/otel"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func wrapSpans(spans ...string) string {
	return `{"resourceSpans":[{"scopeSpans":[{"spans":[` + strings.Join(spans, ",") + "]}]}]}\n"
}

// formatSpan returns a span of the trace "t" that lasts one second from startSecond.
func formatSpan(id, parentID string, startSecond int, attributes ...string) string {
	const template = `{"traceId":"t","spanId":%q,"parentSpanId":%q,"name":"span %[1]s",` +
		`"startTimeUnixNano":"17000000%02[3]d000000000","endTimeUnixNano":17000000%02d000000000,"attributes":[%s]}`
	return fmt.Sprintf(template, id, parentID, startSecond, startSecond+1, strings.Join(attributes, ","))
}

func formatText(key, text string) string {
	return fmt.Sprintf(`{"key":%q,"value":{"stringValue":%q}}`, key, text)
}

func formatOperation(name string) string { return formatText("gen_ai.operation.name", name) }

func formatInputTokens(count int) string {
	return fmt.Sprintf(`{"key":"gen_ai.usage.input_tokens","value":{"intValue":"%d"}}`, count)
}

func formatChat(id, parentID string, startSecond, inputTokens int, attributes ...string) string {
	attributes = append(attributes, formatOperation("chat"), formatInputTokens(inputTokens))
	return formatSpan(id, parentID, startSecond, attributes...)
}

func loadSpans(t *testing.T, spans ...string) *loader.Loader {
	t.Helper()
	return fixture.Load(t, source.FromBytes("trace.json", []byte(wrapSpans(spans...))))
}

// describeAgents returns "ID<PARENT STATUS INPUT_TOKENS" for each agent of all runs.
func describeAgents(loaded *loader.Loader) string {
	var descriptions []string
	for _, r := range loaded.ListedRuns() {
		for _, agent := range r.Agents {
			inputTokens := agent.FinalState().Usage.Tokens.Input
			description := fmt.Sprintf("%s<%s %s %d", agent.ID, agent.ParentID, agent.Status(), inputTokens)
			descriptions = append(descriptions, description)
		}
	}
	return strings.Join(descriptions, ", ")
}

func TestLink_AssignsSpansToAgents(t *testing.T) {
	agent := formatOperation("invoke_agent")
	for _, test := range []struct {
		name     string
		spans    []string
		expected string
	}{
		{"no GenAI span", []string{formatSpan("a", "", 0), formatSpan("b", "a", 0)}, ""},
		{"bare request", []string{formatChat("c", "", 0, 5)}, "c< complete 5"},
		{
			"requests without an agent",
			[]string{formatChat("c", "h", 1, 5), formatChat("d", "h", 2, 6), formatSpan("h", "", 0)},
			"h< complete 11",
		},
		{
			"other spans in between",
			[]string{
				formatChat("c", "x", 2, 5), formatSpan("x", "a", 1), formatSpan("a", "h", 1, agent), formatSpan("h", "", 0),
			},
			"a< complete 5",
		},
		{
			"consecutive agents",
			[]string{formatSpan("a", "h", 1, agent), formatSpan("b", "h", 2, agent), formatSpan("h", "", 0)},
			"a< complete 0, b< complete 0",
		},
		{"parent in another service", []string{formatSpan("a", "gone", 0, agent)}, "a< complete 0"},
		{
			"request whose parent is in another service",
			[]string{strings.Replace(formatChat("c", "gone", 0, 5), "{", `{"flags":769,`, 1)},
			"c< complete 5",
		},
		{"agent that has not ended", []string{formatChat("c", "a", 0, 5)}, "a< running 5"},
		{"total of a remote agent", []string{formatSpan("a", "", 0, agent, formatInputTokens(9))}, "a< complete 9"},
		{
			"request recorded by two libraries",
			[]string{formatChat("inner", "outer", 1, 5), formatChat("outer", "a", 1, 5), formatSpan("a", "", 0, agent)},
			"a< complete 5",
		},
		{
			"cycle",
			[]string{formatChat("c", "x", 1, 5), formatSpan("x", "y", 0), formatSpan("y", "x", 0)},
			"x< complete 5",
		},
	} {
		if actual := describeAgents(loadSpans(t, test.spans...)); actual != test.expected {
			t.Errorf("%s: agents = %q, expected %q", test.name, actual, test.expected)
		}
	}
}

func TestRead_DecodesStructuredMessages(t *testing.T) {
	formatMap := func(fields ...string) string { return `{"kvlistValue":{"values":[` + strings.Join(fields, ",") + `]}}` }
	formatList := func(key, item string) string {
		return fmt.Sprintf(`{"key":%q,"value":{"arrayValue":{"values":[%s]}}}`, key, item)
	}
	part := formatMap(formatText("type", "text"), formatText("content", "Count the orders."))
	messages := formatList("gen_ai.input.messages", formatMap(formatText("role", "user"), formatList("parts", part)))
	loaded := loadSpans(t, formatChat("c", "", 0, 5, messages))
	prompt := &loaded.ListedRuns()[0].Agents[0].Events[0]
	body, err := loaded.ReadBody(prompt)
	if err != nil || prompt.Kind != run.KindPrompt || body.Text != "Count the orders." {
		t.Errorf("first event = %+v with body %+v (%v), expected the prompt", prompt, body, err)
	}
}

func TestLink_ListsCallsWithoutToolSpans(t *testing.T) {
	formatCall := func(id string) string {
		return formatText("gen_ai.output.messages", `[{"parts":[{"type":"tool_call","id":"`+id+`","name":"ping"}]}]`)
	}
	loaded := loadSpans(t, formatChat("c", "a", 0, 5, formatCall("1")), formatChat("d", "a", 2, 5, formatCall("2")))
	agent := loaded.ListedRuns()[0].Agents[0]
	outcomes := []run.Outcome{agent.Events[1].Outcome, agent.Events[2].Outcome}
	if !slices.Equal(outcomes, []run.Outcome{run.OutcomeOK, run.OutcomePending}) || !agent.ErrorsUnknown {
		t.Errorf("outcomes = %v, ErrorsUnknown = %t; expected ok, pending and true", outcomes, agent.ErrorsUnknown)
	}
}

func TestReduce_DropsTraceOfLoadedTranscript(t *testing.T) {
	const pattern = "opencode/1.19.6/simple/export"
	original, _ := fixture.LoadRun(t, pattern)
	trace := wrapSpans(formatChat("c", "", 0, 5, formatText("gen_ai.conversation.id", original.ID)))
	runs := fixture.Load(t, append(fixture.Files(t, pattern), source.FromBytes("t", []byte(trace)))...).ListedRuns()
	if len(runs) != 1 || runs[0].FinalTotals() != original.FinalTotals() {
		t.Errorf("runs = %+v, expected only the transcript's", runs)
	}
}

func TestSave_OmitsOtherTraces(t *testing.T) {
	other := strings.Replace(formatChat("private", "", 0, 7), `"traceId":"t"`, `"traceId":"u"`, 1)
	loaded := loadSpans(t, formatChat("c", "", 5, 5), other)
	var saved bytes.Buffer
	if _, err := rawlog.Collect(loaded, loaded.ListedRuns()[0]).Save(&saved); err != nil {
		t.Fatal(err)
	}
	if actual := describeAgents(fixture.Load(t, source.FromBytes("saved", saved.Bytes()))); actual != "c< complete 5" {
		t.Errorf("agents in the saved log = %q, expected only c", actual)
	}
}

func TestEncodeJournalLine_DropsAttributesOfOtherSpans(t *testing.T) {
	request := wrapSpans(formatChat("c", "h", 1, 5), formatSpan("h", "", 0, formatText("db.statement", "private")))
	line, err := otel.EncodeJournalLine([]byte(strings.ReplaceAll(request, ",", ",\n")))
	if err != nil || bytes.Contains(line, []byte("private")) || bytes.IndexByte(line, '\n') != len(line)-1 {
		t.Fatalf("line = %s (%v), expected one line without db.statement", line, err)
	}
	if actual := describeAgents(fixture.Load(t, source.FromBytes("journal", line))); actual != "h< complete 5" {
		t.Errorf("agents = %q, expected h with the request", actual)
	}
}
