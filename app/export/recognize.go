package export

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// signature identifies the files of a text format by their first bytes and by a marker near their start.
type signature struct{ prefix, marker string }

// signatures must keep matching the exports of earlier versions.
var signatures = []signature{
	{`<svg xmlns="http://www.w3.org/2000/svg" role="img"`, `<rect class="back"`},
	{"## ", "\n### Agents and cost\n\n| Agent | Status | Model |"},
	{`{"displayTimeUnit":"ms","traceEvents":[`, `"cat":"agent"`},
	{`{"resourceSpans"`, `"awv"`},
}

// IsExport reports whether file is an export that awv wrote, in any format. It reads only the start of file.
func IsExport(file io.Reader) (bool, error) {
	const headSize = 64 << 10
	head, err := io.ReadAll(io.LimitReader(file, headSize))
	if err != nil {
		return false, err
	}
	for _, candidate := range signatures {
		if bytes.HasPrefix(head, []byte(candidate.prefix)) && bytes.Contains(head, []byte(candidate.marker)) {
			return true, nil
		}
	}
	return source.IsViewerPage(head) || hasAWVHeader(head), nil
}

func hasAWVHeader(head []byte) bool {
	const header = `{"type":"awv"`
	decompressor, err := gzip.NewReader(bytes.NewReader(head))
	if err != nil {
		return false
	}
	start := make([]byte, len(header))
	_, err = io.ReadFull(decompressor, start)
	return err == nil && string(start) == header
}
