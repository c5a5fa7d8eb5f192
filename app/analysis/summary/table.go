// Package summary aggregates a run's tokens, cost, time and calls into tables and curves.
package summary

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// Table holds rows of cells in named columns.
type Table struct {
	Title string
	// Note, if set, explains how to interpret the values.
	Note    string
	Columns []Column
	Rows    []Row
	// SortColumnIndex is the index of the default sort column.
	SortColumnIndex int
}

// Column describes the cells at one index of every row.
type Column struct {
	Name string
	Unit Unit
}

// Unit is the type of the values in a column.
type Unit uint8

// The units.
const (
	Text Unit = iota
	Count
	Tokens
	// TokenSubtotal is a token count that is included in the total of another column.
	TokenSubtotal
	Seconds
	Dollars
)

// Row is one line of a table.
type Row struct {
	Cells []Cell
	// Agent is the agent that the row describes, or nil.
	Agent *run.Agent
	// EventIndex is the index of the event of Agent that the row describes, or -1.
	EventIndex int
}

// Cell holds a string or a number. The zero Cell is an unknown value.
type Cell struct {
	text    string
	value   float64
	isKnown bool
	// isPartial marks a cost that omits requests without a price.
	isPartial bool
}

// TextCell returns a cell of log text.
func TextCell(text string) Cell { return Cell{text: text} }

// NumberCell returns a cell of a known number.
func NumberCell[N ~int | ~int64 | ~float64](value N) Cell {
	return Cell{value: float64(value), isKnown: true}
}

func newDurationCell(duration time.Duration) Cell { return NumberCell(duration.Seconds()) }

func newCostCell(usage run.Usage) Cell {
	return Cell{value: usage.USD, isKnown: usage.HasPrice(), isPartial: usage.UnpricedCount > 0}
}

// Value is the cell's number, or 0.
func (c Cell) Value() float64 { return c.value }

// Format formats the cell for display.
func (c Cell) Format(unit Unit) string {
	switch {
	case unit == Text:
		return textfmt.SingleLine(c.text)
	case c.isPartial && c.isKnown:
		return runfmt.Cost(run.Usage{RequestCount: 2, UnpricedCount: 1, USD: c.value})
	case c.isPartial:
		return runfmt.Cost(run.Usage{RequestCount: 1, UnpricedCount: 1})
	case !c.isKnown:
		return "–"
	case unit == Dollars:
		return textfmt.USD(c.value)
	case unit == Seconds && c.value > 0:
		return textfmt.Duration(time.Duration(c.value * float64(time.Second)))
	case unit == Tokens || unit == TokenSubtotal:
		return textfmt.CompactNumber(int64(c.value))
	}
	return textfmt.Number(int64(c.value))
}

// Sorted returns a copy of the table, sorted by the column at columnIndex. Unknown values always sort last.
func (t Table) Sorted(columnIndex int, isAscending bool) Table {
	t.Rows = slices.Clone(t.Rows)
	slices.SortStableFunc(t.Rows, func(first, second Row) int {
		a := &first.Cells[columnIndex]
		b := &second.Cells[columnIndex]
		switch {
		case a.isKnown && !b.isKnown:
			return -1
		case b.isKnown && !a.isKnown:
			return 1
		}
		order := cmp.Or(cmp.Compare(a.value, b.value), cmp.Compare(a.text, b.text))
		if isAscending {
			return order
		}
		return -order
	})
	return t
}

// DefaultOrder returns the default sort order, which is descending for numbers and ascending for text.
func (t Table) DefaultOrder() (columnIndex int, isAscending bool) {
	return t.SortColumnIndex, t.Columns[t.SortColumnIndex].Unit == Text
}

// EncodeCSV encodes the table with unabbreviated numbers.
// Log text is escaped so that no spreadsheet runs it as a formula.
func (t Table) EncodeCSV() []byte {
	buffer := bytes.NewBufferString("\uFEFF") // Excel needs the byte order mark to detect UTF-8.
	writer := csv.NewWriter(buffer)
	record := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		record[i] = column.Name + map[Unit]string{Seconds: " (s)", Dollars: " (USD)"}[column.Unit]
	}
	_ = writer.Write(record) // Writes to a bytes.Buffer do not fail.
	for _, row := range t.Rows {
		for i, cell := range row.Cells {
			record[i] = cell.formatCSV(t.Columns[i].Unit)
		}
		_ = writer.Write(record)
	}
	writer.Flush()
	return buffer.Bytes()
}

func (c Cell) formatCSV(unit Unit) string {
	switch {
	case unit == Text:
		text := strings.TrimSpace(textfmt.Sanitize(c.text))
		if strings.IndexAny(text, "=+-@＝＋－＠") == 0 {
			return "'" + text
		}
		return text
	case c.isPartial:
		return c.Format(unit)
	case !c.isKnown:
		return ""
	case unit == Dollars:
		return strconv.FormatFloat(c.value, 'f', 6, 64)
	}
	return strconv.FormatFloat(c.value, 'f', -1, 64)
}
