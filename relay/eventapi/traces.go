package eventapi

import (
	"compress/gzip"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/otel"
	"github.com/agentic-workflow-viewer/awv/relay/otlpproto"
	"github.com/agentic-workflow-viewer/awv/relay/server"
)

const (
	// traceDirectory holds the journal of spans, because each log has one format.
	traceDirectory    = "traces"
	protobufMediaType = "application/x-protobuf"
)

// encodeNoHeader makes a journal's files plain OTLP/JSON, which other programs can read.
func encodeNoHeader(string, time.Time, string) []byte { return nil }

// handleTraces implements OTLP/HTTP for traces.
func (s *service) handleTraces(w http.ResponseWriter, r *http.Request) {
	if !decompressBody(w, r) {
		return
	}
	body, ok := readBody(w, r)
	if !ok {
		return
	}
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // Any other type is read as JSON.
	isProtobuf := mediaType == protobufMediaType || mediaType == "application/protobuf"
	line, err := encodeSpans(body, isProtobuf)
	if errors.Is(err, otlpproto.ErrTooLarge) {
		server.WriteError(w, http.StatusRequestEntityTooLarge, err.Error())
		return
	}
	if err != nil {
		writeValidationError(w, err)
		return
	}
	if line != nil {
		if err := s.traceJournal.appendLine(line); err != nil {
			writeJournalError(w, err)
			return
		}
	}
	// The response is an empty ExportTraceServiceResponse in the encoding of the request.
	if isProtobuf {
		w.Header().Set("Content-Type", protobufMediaType)
	} else {
		server.WriteJSON(w, http.StatusOK, struct{}{})
	}
}

func encodeSpans(body []byte, isProtobuf bool) (line []byte, err error) {
	if isProtobuf {
		body, err = otlpproto.ConvertToJSON(body, jsonl.MaxRecordSize/2)
		if err != nil {
			return nil, fmt.Errorf("decoding the protobuf body: %w", err)
		}
	}
	return otel.EncodeJournalLine(body)
}

// decompressBody applies the Content-Encoding of r to its Body, so that the size limit counts decompressed bytes.
// On failure, it writes the error response and returns false.
func decompressBody(w http.ResponseWriter, r *http.Request) bool {
	switch encoding := strings.ToLower(r.Header.Get("Content-Encoding")); encoding {
	case "", "identity":
	case "gzip":
		decompressed, err := gzip.NewReader(http.MaxBytesReader(w, r.Body, maxBodyBytes))
		if err != nil {
			server.WriteError(w, http.StatusBadRequest, "the body is not gzip data: "+err.Error())
			return false
		}
		r.Body = decompressed
	default:
		detail := fmt.Sprintf("Content-Encoding %q is not supported: use gzip or none", encoding)
		server.WriteError(w, http.StatusUnsupportedMediaType, detail)
		return false
	}
	return true
}
