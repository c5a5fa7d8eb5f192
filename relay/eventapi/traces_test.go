package eventapi

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
)

// postTraces sends body without the token. headers alternates names and values.
func (s testServer) postTraces(body []byte, headers ...string) *httptest.ResponseRecorder {
	r := newRequest("POST /v1/traces", bytes.NewReader(body))
	r.Header.Del("Authorization")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	return s.serveRequest(r)
}

func (s testServer) listLogFiles() []source.File {
	s.t.Helper()
	files, err := diskfs.ListFiles(s.dataDir.ListHookLogPaths()...)
	if err != nil {
		s.t.Fatal(err)
	}
	return files
}

func compress(t *testing.T, data []byte) []byte {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	if _, err := io.Copy(writer, bytes.NewReader(data)); err != nil || writer.Close() != nil {
		t.Fatal("compression failed: ", err)
	}
	return compressed.Bytes()
}

func TestTraces_CountsResentSpansOnceAcrossRestarts(t *testing.T) {
	const fixtureCase = "otel/ai-7.1.27/subagents"
	s := newTestServer(t)
	for request := range bytes.Lines(fixture.Read(t, fixtureCase+"/traces.jsonl")) {
		if response := s.postTraces(request); response.Code != http.StatusOK || response.Body.String() != "{}\n" {
			t.Fatalf("response = %d %s, expected 200 {}", response.Code, response.Body)
		}
		s = newTestServerIn(t, s.dataDir)
		if response := s.postTraces(compress(t, request), "Content-Encoding", "gzip"); response.Code != http.StatusOK {
			t.Fatalf("response to gzip = %d %s", response.Code, response.Body)
		}
	}
	formattest.CheckExpected(t, fixtureCase, s.listLogFiles())
}

func TestTraces_AcceptsProtobuf(t *testing.T) {
	span := &tracepb.Span{
		TraceId: []byte{0xab}, SpanId: []byte{0xcd}, StartTimeUnixNano: 17e17, EndTimeUnixNano: 17e17,
		Attributes: []*commonpb.KeyValue{
			{
				Key:   "gen_ai.operation.name",
				Value: &commonpb.AnyValue{Value: &commonpb.AnyValue_StringValue{StringValue: "chat"}},
			},
			{Key: "gen_ai.usage.input_tokens", Value: &commonpb.AnyValue{Value: &commonpb.AnyValue_IntValue{IntValue: 42}}},
		},
	}
	request, err := proto.Marshal(&tracepb.TracesData{
		ResourceSpans: []*tracepb.ResourceSpans{{ScopeSpans: []*tracepb.ScopeSpans{{Spans: []*tracepb.Span{span}}}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	s := newTestServer(t)
	response := s.postTraces(compress(t, request), "Content-Type", protobufMediaType, "Content-Encoding", "gzip")
	isEmptyMessage := response.Header().Get("Content-Type") == protobufMediaType && response.Body.Len() == 0
	if response.Code != http.StatusOK || !isEmptyMessage {
		t.Fatalf("response = %d %s, expected an empty protobuf message", response.Code, response.Body)
	}
	r := fixture.Load(t, s.listLogFiles()...).ListedRuns()[0]
	if r.ID != "ab" || r.Agents[0].ID != "cd" || r.FinalTotals().Usage.Tokens.Input != 42 {
		t.Errorf("run %s has totals %+v, expected run ab with 42 tokens", r.ID, r.FinalTotals())
	}
}

func TestTraces_StoresNothingForBadOrEmptyRequests(t *testing.T) {
	s := newTestServer(t)
	oversized := string(compress(t, make([]byte, maxBodyBytes+1)))
	for _, test := range []struct {
		body, header, value string
		status              int
		detail              string
	}{
		{`{}`, "Accept", "*/*", http.StatusOK, "{}"},
		{`{"resourceSpans":[`, "Accept", "*/*", http.StatusBadRequest, "resourceSpans"},
		{`{"resourceSpans":[{"scopeSpans":[{"spans":[{}]}]}]}`, "Accept", "*/*", http.StatusBadRequest, "spanId"},
		{"\x0a\x05", "Content-Type", protobufMediaType, http.StatusBadRequest, "protobuf"},
		{`{}`, "Content-Encoding", "gzip", http.StatusBadRequest, "gzip"},
		{`{}`, "Content-Encoding", "br", http.StatusUnsupportedMediaType, "Content-Encoding"},
		{oversized, "Content-Encoding", "gzip", http.StatusRequestEntityTooLarge, "64 MB"},
		{`{}`, "Origin", "https://example.com", http.StatusForbidden, "Origin"},
	} {
		response := s.postTraces([]byte(test.body), test.header, test.value)
		if response.Code != test.status || !strings.Contains(response.Body.String(), test.detail) {
			t.Errorf("%s %s: response = %d %s, expected %d with %q",
				test.header, test.value, response.Code, response.Body, test.status, test.detail)
		}
	}
	if files := s.listLogFiles(); len(files) != 0 {
		t.Errorf("%d files were stored", len(files))
	}
}
