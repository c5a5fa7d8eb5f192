package hooks

import (
	"bytes"
	"encoding/json"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

// maxRawInputSize limits the stored part of input that is not JSON.
const maxRawInputSize = 1 << 20

// parsePayload returns input as a JSON object, and its parsed value. It wraps input that is not an object in one.
func parsePayload(input []byte) (payload []byte, value jsonl.Value) {
	input = trimInput(input)
	value = jsonl.Parse(input)
	switch {
	case value.Kind() == jsonl.Object:
		return input, value
	case len(input) == 0:
		return []byte("{}"), value
	case value.Kind() != jsonl.Missing:
		return []byte(`{"payload":` + string(input) + "}"), value
	default:
		return wrapRawInput(input), value
	}
}

func trimInput(input []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(input, []byte("\uFEFF")))
}

func wrapRawInput(input []byte) []byte {
	wrapper := struct {
		Text string `json:"raw_stdin"`
	}{Text: string(input[:min(len(input), maxRawInputSize)])}
	payload, _ := json.Marshal(wrapper) // Encoding a string cannot fail.
	return payload
}
