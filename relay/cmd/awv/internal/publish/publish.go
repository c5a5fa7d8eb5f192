// Package publish writes exports to a file, an OTLP collector or a static site.
package publish

import (
	"io"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/native/atomicfile"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/web"
)

// WriteStream writes runCopy to w.
func WriteStream(w io.Writer, format *export.Format, runCopy *export.Copy) error {
	return format.Write(w, runCopy, export.Environment{Now: getCurrentTime(), Page: loadPage})
}

func getCurrentTime() run.Time { return run.TimeOf(time.Now()) }

// WriteFile atomically writes runCopy to the file at path.
func WriteFile(path string, format *export.Format, runCopy *export.Copy) error {
	return atomicfile.Write(path, 0o644, func(w io.Writer) error { return WriteStream(w, format, runCopy) })
}

func loadPage() (export.Page, error) {
	site, err := web.LoadSite()
	return export.Page{Index: site[web.IndexFile], Wasm: site[web.WasmFile]}, err
}
