package transcript

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
)

// maxRawRecordSize limits the bytes shown of one record, because laying out more text freezes the page.
const maxRawRecordSize = 256 << 10

type rawRecord struct{ location, text string }

// showRawRecords opens a dialog with the log records from which event was read.
func showRawRecords(win *window.Window, logLoader *loader.Loader, event run.Event) {
	var records []rawRecord
	win.ShowDialog(window.Dialog{
		Title:  "Raw record",
		Class:  "wide",
		Render: func() app.UI { return renderRawRecords(records) },
	})
	go func() {
		loadedRecords := readRawRecords(logLoader, event.InputRef, event.OutputRef)
		dom.Post(func() { records = loadedRecords })
	}()
}

func renderRawRecords(records []rawRecord) app.UI {
	var elements []app.UI
	for _, record := range records {
		elements = append(elements,
			dom.TextEl("div", "mono muted raw-location", record.location),
			dom.TextEl("div", "code", record.text))
	}
	return dom.Div("", elements...)
}

func readRawRecords(logLoader *loader.Loader, input, output run.Ref) []rawRecord {
	records := []rawRecord{readRawRecord(logLoader, input)}
	hasOutput := output.Size > 0 && output.Source != 0
	isSameRecord := output.Source == input.Source && output.Offset == input.Offset
	if hasOutput && !isSameRecord {
		records = append(records, readRawRecord(logLoader, output))
	}
	return records
}

func readRawRecord(logLoader *loader.Loader, ref run.Ref) rawRecord {
	fullSize := ref.Size
	ref.Size = min(ref.Size, maxRawRecordSize)
	data, err := logLoader.ReadRecord(ref)
	logSource := logLoader.Source(ref.Source)
	if err != nil || logSource == nil {
		return rawRecord{text: cmp.Or(err, loader.ErrSourceRemoved).Error()}
	}
	location := logSource.Path()
	if ref.Line > 0 {
		location += fmt.Sprint(":", ref.Line)
	}
	if fullSize > ref.Size {
		location += " (the first " + textfmt.Bytes(maxRawRecordSize) + " of " + textfmt.Bytes(int64(fullSize)) + ")"
	}
	return rawRecord{location, cmp.Or(jsonl.Parse(data).Indented(), strings.ToValidUTF8(string(data), "\uFFFD"))}
}
