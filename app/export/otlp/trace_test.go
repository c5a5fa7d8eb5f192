package otlp_test

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"
	"testing"

	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/agentic-workflow-viewer/awv/app/export/exporttest"
	"github.com/agentic-workflow-viewer/awv/app/export/otlp"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func priceAtOneCent(run.Request) (float64, bool) { return 0.01, true }

// decodeSpans decodes request with the official types, which reject unknown fields. OTLP's JSON differs from
// protobuf's only in that IDs are hex rather than base64.
func decodeSpans(t *testing.T, request []byte) []*tracepb.Span {
	t.Helper()
	ids := regexp.MustCompile(`("(?:traceId|spanId|parentSpanId)":")([^"]*)`)
	request = ids.ReplaceAllFunc(request, func(field []byte) []byte {
		parts := ids.FindSubmatch(field)
		id, err := hex.DecodeString(string(parts[2]))
		if err != nil {
			t.Fatal(err)
		}
		return base64.StdEncoding.AppendEncode(bytes.Clone(parts[1]), id)
	})
	var data tracepb.TracesData
	if err := protojson.Unmarshal(request, &data); err != nil {
		t.Fatal(err)
	}
	return data.GetResourceSpans()[0].GetScopeSpans()[0].GetSpans()
}

func exportSpans(t *testing.T, r *run.Run) []*tracepb.Span {
	t.Helper()
	var file bytes.Buffer
	if err := otlp.Write(&file, r, priceAtOneCent); err != nil {
		t.Fatal(err)
	}
	return decodeSpans(t, file.Bytes())
}

func TestWrite_ProducesTreeWithRunTotals(t *testing.T) {
	for _, r := range append(fixture.Load(t, fixture.Files(t, "*")...).ListedRuns(), exporttest.NewInjectionRun(t)) {
		spans := exportSpans(t, r)
		ids := map[string]bool{}
		for _, span := range spans {
			ids[string(span.GetSpanId())] = true
		}
		rootCount := 0
		sums := map[string]int64{}
		for _, span := range spans {
			hasValidIDs := len(span.GetTraceId()) == 16 && len(span.GetSpanId()) == 8
			if !hasValidIDs || span.GetEndTimeUnixNano() < span.GetStartTimeUnixNano() {
				t.Errorf("%s: span has an invalid ID or a negative duration: %v", r.ID, span)
			}
			if parent := span.GetParentSpanId(); len(parent) == 0 {
				rootCount++
			} else if !ids[string(parent)] {
				t.Errorf("%s: %q has no parent", r.ID, span.GetName())
			}
			for _, attribute := range span.GetAttributes() {
				sums[attribute.GetKey()] += attribute.GetValue().GetIntValue()
				if attribute.GetKey() == "gen_ai.operation.name" {
					sums[attribute.GetValue().GetStringValue()]++
				}
			}
		}
		totals := r.FinalTotals()
		actual := fmt.Sprint(
			len(ids), sums["invoke_agent"], sums["execute_tool"], sums["gen_ai.usage.input_tokens"],
			sums["gen_ai.usage.output_tokens"],
		)
		expected := fmt.Sprint(
			len(spans), totals.AgentCount, totals.CallCount, totals.Usage.Tokens.Context(), totals.Usage.Tokens.Output,
		)
		if actual != expected || r.HasRoot() && rootCount != len(r.Roots) {
			t.Errorf(
				"%s: counts of IDs, agents, calls and tokens are %s, expected %s; %d roots", r.ID, actual, expected, rootCount,
			)
		}
	}
}

func TestWrite_MatchesGolden(t *testing.T) {
	r, _ := fixture.LoadRun(t, "codex/*/team-v2/sessions")
	spans := exportSpans(t, r)
	var output strings.Builder
	var writeSubtree func(parent []byte, indent string)
	writeSubtree = func(parent []byte, indent string) {
		for _, span := range spans {
			if bytes.Equal(span.GetParentSpanId(), parent) {
				fmt.Fprintln(&output, strings.TrimRight(fmt.Sprintf("%s%s %dms %s", indent, span.GetName(),
					(span.GetEndTimeUnixNano()-span.GetStartTimeUnixNano())/1e6, span.GetStatus().GetMessage()), " "))
				writeSubtree(span.GetSpanId(), indent+"  ")
			}
		}
	}
	writeSubtree(nil, "")
	fixture.AssertGolden(t, "team", output.String())
}

func TestSend_ReportsResultOfLastBatch(t *testing.T) {
	const callCount = 2500
	thread := &run.Thread{ID: "root"}
	for i := range run.Time(callCount) {
		thread.Events = append(thread.Events, run.Event{Kind: run.KindCall, Time: 1_800_000_000_000 + i})
	}
	r := run.Reduce(t.Context(), []*run.Thread{thread}, priceAtOneCent)[0]
	for expected, lastResponse := range map[string]struct {
		statusCode int
		body       string
	}{
		"2501 <nil>": {200, `{"partialSuccess":{}}`},
		"2000 after 2,000 spans: the endpoint answered 401 no key": {401, "no\x1b[2J key\n"},
		"2000 after 2,000 spans: the endpoint rejected 7 spans: too old": {
			200, `{"partialSuccess":{"rejectedSpans":"7","errorMessage":"too old"}}`,
		},
	} {
		receivedCount := 0
		sentCount, err := otlp.Send(t.Context(), r, priceAtOneCent, func(body []byte) (otlp.Response, error) {
			receivedCount += len(decodeSpans(t, body))
			if receivedCount > callCount {
				return otlp.Response{StatusCode: lastResponse.statusCode, Body: []byte(lastResponse.body)}, nil
			}
			return otlp.Response{StatusCode: 200}, nil
		})
		if actual := fmt.Sprint(sentCount, err); actual != expected || receivedCount != callCount+1 {
			t.Errorf("result is %q after %d spans, expected %q", actual, receivedCount, expected)
		}
	}
}

func TestEndpoint_AppendsTracesPath(t *testing.T) {
	for rawURL, expected := range map[string]string{
		"http://localhost:4318":                "http://localhost:4318/v1/traces",
		"http://localhost:4318/v1/traces/":     "http://localhost:4318/v1/traces",
		"https://example.com/api/public/otel/": "https://example.com/api/public/otel/v1/traces",
		"grpc://localhost:4317":                "",
		"localhost:4318":                       "",
	} {
		if actual, err := otlp.ResolveEndpoint(rawURL); actual != expected || (err == nil) != (expected != "") {
			t.Errorf("endpoint of %s is %q (error: %v), expected %q", rawURL, actual, err, expected)
		}
	}
}
