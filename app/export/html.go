package export

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"io"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// Page holds the files of the web app.
type Page struct {
	// Index is index.html with its styles and scripts inlined.
	Index []byte
	// Wasm is gzipped.
	Wasm []byte
}

// wasmPartTag opens each element that contains a part of the wasm binary. The page's loader script selects elements by
// this class and by that of [source.RunPartTag].
const wasmPartTag = `<script type="application/octet-stream" class="awv-wasm">`

// partSize is the number of bytes per element. Browsers limit the length of a string, and encoding one part must not
// block the page. It is a multiple of 3, so that base64 needs no padding.
const partSize = 3 << 17

func writeHTML(w io.Writer, c *Copy, environment Environment) error {
	page, err := environment.Page()
	if err != nil {
		return err
	}
	headEnd := bytes.Index(page.Index, []byte("</head>"))
	if headEnd < 0 {
		return errors.New("index.html has no </head> tag, before which the run is inserted")
	}
	if _, err := w.Write(page.Index[:headEnd]); err != nil {
		return err
	}
	wasmWriter := &partWriter{output: w, openingTag: wasmPartTag}
	runWriter := &partWriter{output: w, openingTag: source.RunPartTag}
	_, err = wasmWriter.Write(page.Wasm)
	if err := cmp.Or(err, wasmWriter.flush()); err != nil {
		return err
	}
	if err := cmp.Or(c.writeAWV(runWriter), runWriter.flush()); err != nil {
		return err
	}
	_, err = w.Write(page.Index[headEnd:])
	return err
}

// partWriter writes base64 data in script elements that browsers do not execute. Log text cannot close such an
// element.
type partWriter struct {
	output           io.Writer
	openingTag       string
	pending, element []byte
	err              error
}

func (p *partWriter) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0 && p.err == nil; {
		size := min(len(rest), partSize-len(p.pending))
		p.pending = append(p.pending, rest[:size]...)
		rest = rest[size:]
		if len(p.pending) == partSize {
			p.err = p.flush()
		}
	}
	return len(data), p.err
}

func (p *partWriter) flush() error {
	if len(p.pending) > 0 && p.err == nil {
		p.element = append(p.element[:0], p.openingTag...)
		p.element = base64.StdEncoding.AppendEncode(p.element, p.pending)
		p.element = append(p.element, "</script>\n"...)
		_, p.err = p.output.Write(p.element)
		p.pending = p.pending[:0]
	}
	return p.err
}
