// Package table renders tables of metrics that can be sorted and downloaded as CSV.
package table

import (
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/summary"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const (
	initialRowCount = 10
	// rowCountStep is the number of rows that the "more rows" button adds.
	rowCountStep = 100
)

// Table renders tabular data in the order that the user has selected.
type Table struct {
	runView *viewer.RunView
	links   widget.Links
	state   State
	// sortedData is the data of the last Render call, including the rows that are not shown.
	sortedData summary.Table

	sortByColumn, showMoreRows, downloadCSV dom.Action
}

// State is the user's settings for a table.
type State struct {
	// sortColumn is a column name, or "" for the data's default order.
	sortColumn    string
	isAscending   bool
	extraRowCount int
}

// New returns a table. Call it once, when a view is created.
func New(runView *viewer.RunView, downloader platform.Downloader) *Table {
	t := &Table{runView: runView, links: widget.NewLinks(runView)}
	t.sortByColumn = dom.NewAction(func(e dom.Event) { t.toggleSort(e.IntArg()) })
	t.showMoreRows = dom.NewSimpleAction(func() { t.state.extraRowCount += rowCountStep })
	t.downloadCSV = dom.NewSimpleAction(func() {
		fileName := strings.ReplaceAll(strings.ToLower(t.sortedData.Title), " ", "-") + ".csv"
		downloader.SaveBytes(fileName, "text/csv", t.sortedData.EncodeCSV())
	})
	return t
}

// State returns the current settings. They belong in the key of a [dom.Memo] that renders the table.
func (t *Table) State() State { return t.state }

// Reset restores the default order and row count.
func (t *Table) Reset() { t.state = State{} }

// SortDescending sorts the rows in descending order of the column with the given name.
func (t *Table) SortDescending(columnName string) {
	t.state.sortColumn = columnName
	t.state.isAscending = false
}

// toggleSort sorts by the column at columnIndex, or reverses the order if that is already the sort column.
func (t *Table) toggleSort(columnIndex int) {
	currentIndex, wasAscending := t.resolveOrder(t.sortedData)
	column := t.sortedData.Columns[columnIndex]
	t.state.sortColumn = column.Name
	t.state.isAscending = column.Unit == summary.Text
	if columnIndex == currentIndex {
		t.state.isAscending = !wasAscending
	}
}

func (t *Table) resolveOrder(data summary.Table) (sortIndex int, isAscending bool) {
	for i, column := range data.Columns {
		if column.Name == t.state.sortColumn {
			return i, t.state.isAscending
		}
	}
	return data.DefaultOrder()
}

// Render returns data with its title, or nil if it has no rows. The sort column shows each value as a bar too.
func (t *Table) Render(data summary.Table) app.UI {
	if len(data.Rows) == 0 {
		return nil
	}
	sortIndex, isAscending := t.resolveOrder(data)
	t.sortedData = data.Sorted(sortIndex, isAscending)
	visibleCount := min(len(data.Rows), initialRowCount+t.state.extraRowCount)
	hiddenCount := len(data.Rows) - visibleCount

	downloadButton := widget.Button("link", t.downloadCSV, "", widget.Icon("download"), app.Text("CSV")).
		Attr("aria-label", "Download "+data.Title+" as CSV")
	return dom.El("section", "metrics",
		dom.Div("metrics-head", dom.TextEl("h2", "", data.Title), downloadButton),
		dom.If(data.Note != "", func() app.UI { return dom.TextEl("div", "metrics-note muted", data.Note) }),
		dom.Div("metrics-scroll",
			dom.El("table", "", t.renderHeader(sortIndex, isAscending), t.renderBody(visibleCount, sortIndex))),
		dom.If(hiddenCount > 0, func() app.UI {
			return widget.TextButton("link", t.showMoreRows, "", "… "+textfmt.Count(hiddenCount, "more row"))
		}),
	).Attr("aria-label", data.Title)
}

func (t *Table) renderHeader(sortIndex int, isAscending bool) app.UI {
	cells := make([]app.UI, len(t.sortedData.Columns))
	for i, column := range t.sortedData.Columns {
		cell := dom.El("th", getUnitClass(column.Unit), widget.TextButton("", t.sortByColumn, strconv.Itoa(i), column.Name))
		if i == sortIndex {
			cell.Attr("aria-sort", dom.ChooseString(isAscending, "ascending", "descending"))
		}
		cells[i] = cell
	}
	return dom.El("thead", "", dom.El("tr", "", cells...))
}

func (t *Table) renderBody(rowCount, sortIndex int) app.UI {
	maxValue := 0.0
	for _, row := range t.sortedData.Rows {
		maxValue = max(maxValue, row.Cells[sortIndex].Value())
	}
	rows := make([]app.UI, rowCount)
	for i := range rows {
		rows[i] = t.renderRow(t.sortedData.Rows[i], sortIndex, maxValue)
	}
	return dom.El("tbody", "", rows...)
}

func (t *Table) renderRow(row summary.Row, sortIndex int, maxValue float64) app.UI {
	cells := make([]app.UI, len(row.Cells))
	for i, cell := range row.Cells {
		unit := t.sortedData.Columns[i].Unit
		text := cell.Format(unit)
		switch {
		case i == 0 && row.Agent != nil:
			cells[i] = dom.El("td", "text", t.links.RenderLink("link name", row.Agent, row.EventIndex, text)).Attr("title", text)
		case unit == summary.Text:
			cells[i] = dom.El("td", "text", dom.TextEl("bdi", "", text)).Attr("title", text)
		case i == sortIndex && maxValue > 0:
			barWidth := dom.FormatPercent(cell.Value() / maxValue)
			cells[i] = dom.TextEl("td", getUnitClass(unit)+" ranked", text).Style("background-size", barWidth+" 60%")
		default:
			cells[i] = dom.TextEl("td", getUnitClass(unit), text)
		}
	}
	element := dom.El("tr", "", cells...)
	if row.Agent != nil && row.EventIndex < 0 {
		widget.WithAgentAttributes(element, row.Agent, t.runView.Snapshot().State(row.Agent).Status)
	}
	return element
}

func getUnitClass(unit summary.Unit) string {
	switch unit {
	case summary.Text:
		return "text"
	case summary.TokenSubtotal:
		return "part"
	default:
		return ""
	}
}
