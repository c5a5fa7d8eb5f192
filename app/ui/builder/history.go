package builder

import (
	"cmp"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/console"
	"github.com/agentic-workflow-viewer/awv/app/flow/runner"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
)

// historyConfig holds the dependencies of a historyDialog.
type historyConfig struct {
	win       *window.Window
	archive   platform.Archive
	history   *console.RunHistory
	session   *console.Session
	records   *recordActions
	navigator *navigator
	panes     *paneLayout
	hasRelay  bool
}

// historyDialog lists the stored runs.
type historyDialog struct {
	historyConfig
	// pendingDeleteID is the run whose deletion awaits confirmation.
	pendingDeleteID string

	onOpen          dom.Action
	onReplay        dom.Action
	onDownload      dom.Action
	onLoadMore      dom.Action
	onRequestDelete dom.Action
	onConfirmDelete dom.Action
}

func newHistoryDialog(config historyConfig) *historyDialog {
	d := &historyDialog{historyConfig: config}
	d.onOpen = dom.NewAction(func(event dom.Event) { d.history.FetchRecord(event.Arg, d.openRecord) })
	d.onReplay = dom.NewAction(func(event dom.Event) { d.records.replayRun(event.Arg) })
	d.onDownload = dom.NewAction(func(event dom.Event) { d.records.downloadRecord(event.Arg) })
	d.onLoadMore = dom.NewSimpleAction(d.history.LoadNextPage)
	d.onRequestDelete = dom.NewAction(func(event dom.Event) { d.pendingDeleteID = event.Arg })
	d.onConfirmDelete = dom.NewAction(func(event dom.Event) {
		if !isRepeatedClick(event) {
			d.history.DeleteRun(event.Arg, d.deleteRecord, d.session.ShowLastRun)
		}
	})
	return d
}

func (d *historyDialog) openRecord(record *flow.Record) {
	d.navigator.openRecord(record)
	d.panes.selectConsole()
}

func (d *historyDialog) deleteRecord(runID string) error {
	return d.archive.WriteArchived(flow.FileName(runID), nil)
}

func (d *historyDialog) show() {
	d.pendingDeleteID = ""
	d.history.Reload()
	d.win.ShowDialog(window.Dialog{Title: "Run history", Class: "wide", Render: d.render})
}

func (d *historyDialog) render() app.UI {
	var rows []app.UI
	for _, summary := range d.history.Runs() {
		rows = append(rows, d.renderRow(summary))
	}
	storageHint := "Runs are kept in this browser. Download a record to keep it elsewhere."
	if d.hasRelay {
		storageHint = "Runs are kept as files by the relay, with those of awv run."
	}
	return dom.Div("flow-dialog",
		renderError(d.history.Err()),
		dom.Div("", rows...),
		dom.If(len(rows) == 0 && d.history.Err() == nil, func() app.UI {
			return dom.Div("empty", app.Text(dom.ChooseString(d.history.IsLoading(), "Reading…", "Nothing has run yet.")))
		}),
		dom.If(d.history.HasMore(), func() app.UI {
			return widget.Button("button", d.onLoadMore, "", app.Text("Show older runs"))
		}),
		renderHint(storageHint))
}

func (d *historyDialog) renderRow(summary runner.Summary) app.UI {
	name := dom.El("b", "", app.Text(cmp.Or(summary.Name, untitledName)))
	title := dom.El("span", "name", name, app.Text(" "+summary.Input))
	return dom.Div("flow-list-item",
		renderStatusIcon(summary.Status),
		widget.Button("flow-entry", d.onOpen, summary.RunID, title, dom.Span("muted name", formatRunDetails(summary))).
			Attr("title", "Open in the editor"),
		widget.Button("button", d.onReplay, summary.RunID, widget.Icon("play"), dom.Span("hide-on-phone", "Replay")).
			Attr("aria-label", "Replay"),
		renderIconButton("download", "Download the record", d.onDownload, summary.RunID),
		dom.If(!d.hasRelay, func() app.UI { return d.renderDeleteButton(summary) }))
}

func (d *historyDialog) renderDeleteButton(summary runner.Summary) app.UI {
	if d.pendingDeleteID == summary.RunID {
		return widget.Button("button", d.onConfirmDelete, summary.RunID, app.Text("Delete for good"))
	}
	return renderIconButton("trash", "Delete the record", d.onRequestDelete, summary.RunID).
		Attr("disabled", summary.Status == flow.Running)
}

func formatRunDetails(summary runner.Summary) string {
	if summary.Error != "" {
		return summary.Error
	}
	cost := ""
	if summary.CostUSD != nil {
		cost = textfmt.USD(*summary.CostUSD)
	} else if summary.Mock {
		cost = "mock"
	}
	startTime := platform.FormatLocalTime(run.Time(summary.StartedAt))
	return textfmt.Join(formatStatus(summary.Status), startTime, textfmt.Count(summary.StepCount, "step"), cost)
}
