// Package plot is the model of a stacked column chart: its data, its value axis and its geometry.
package plot

import (
	"math"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// Height is the height of the coordinate system of [Data.FormatPaths]. Each column is 1 wide.
const Height = 1000

// Data is the content of a chart. It must not change once it has been rendered.
type Data struct {
	// Title is the chart's accessible name.
	Title string
	// Series are stacked from the bottom, and have one value per column.
	Series []Series
	// HasGaps separates the columns, for discrete values such as days.
	HasGaps bool
	Unit    Unit
	// XLabels are spaced evenly from the left edge to the right. Of five, a narrow chart shows three.
	XLabels []string
	// MarkerColumns are the columns that a dashed line precedes.
	MarkerColumns []int
	// DescribeColumn returns the heading of a column's tooltip, and a line below its values, which may be "".
	DescribeColumn func(column int) (heading, detail string)
}

// Series is one layer of a chart.
type Series struct {
	Label string
	// Class is a CSS class that sets --series to the layer's colour. The default is the colour of bars.
	Class  string
	Values []float64
}

// Unit is the unit of a chart's values.
type Unit uint8

// The units.
const (
	Dollars Unit = iota
	Tokens
)

// Format formats a value of the unit.
func (u Unit) Format(value float64) string {
	if u == Dollars {
		return textfmt.USD(value)
	}
	return textfmt.CompactNumber(int64(math.Round(value)))
}

// FormatTick formats a value of the axis, without the cents of a whole amount.
func (u Unit) FormatTick(value float64) string { return strings.TrimSuffix(u.Format(value), ".00") }

// ColumnCount returns the number of columns.
func (d *Data) ColumnCount() int {
	if len(d.Series) == 0 {
		return 0
	}
	return len(d.Series[0].Values)
}

// Total returns the sum of all series in column.
func (d *Data) Total(column int) float64 {
	total := 0.0
	for _, series := range d.Series {
		total += series.Values[column]
	}
	return total
}

// FindColumn returns the column at position, which is 0 at the left edge and 1 at the right.
func (d *Data) FindColumn(position float64) int {
	return max(min(int(position*float64(d.ColumnCount())), d.ColumnCount()-1), 0)
}

// Ticks returns two to five round, evenly spaced values from 0. The last is at least the highest column.
func (d *Data) Ticks() []float64 {
	const maxIntervalCount = 4
	maxValue := 0.0
	for column := range d.ColumnCount() {
		maxValue = max(maxValue, d.Total(column))
	}
	// A smaller interval would repeat labels, which are whole cents or tokens.
	minInterval := 1.0
	if d.Unit == Dollars {
		minInterval = 0.01
	}
	interval := roundInterval(max(maxValue/maxIntervalCount, minInterval))
	ticks := make([]float64, max(int(math.Ceil(maxValue/interval)), 1)+1)
	for i := range ticks {
		ticks[i] = float64(i) * interval
	}
	return ticks
}

// roundInterval rounds interval up to 1, 2 or 5 times a power of ten.
func roundInterval(interval float64) float64 {
	magnitude := math.Pow10(int(math.Floor(math.Log10(interval))))
	for _, factor := range [...]float64{1, 2, 5} {
		if factor*magnitude >= interval {
			return factor * magnitude
		}
	}
	return 10 * magnitude
}

// FormatPaths returns one SVG path per series, in which maxValue is at the top. Each path extends down to the
// baseline, so painting them in reverse order stacks them without seams.
func (d *Data) FormatPaths(maxValue float64) []string {
	paths := make([]string, len(d.Series))
	totals := make([]float64, d.ColumnCount())
	heights := make([]int, d.ColumnCount())
	for i, series := range d.Series {
		for column, value := range series.Values {
			totals[column] += value
			heights[column] = int(math.Ceil(Height * totals[column] / maxValue))
		}
		if d.HasGaps {
			paths[i] = formatBars(heights)
		} else {
			paths[i] = formatSteps(heights)
		}
	}
	return paths
}

func formatBars(heights []int) string {
	var path strings.Builder
	for column, height := range heights {
		if height > 0 {
			size := strconv.Itoa(height)
			path.WriteString("M" + strconv.Itoa(column) + ".1 " + strconv.Itoa(Height) + "v-" + size + "h.8v" + size + "z")
		}
	}
	return path.String()
}

func formatSteps(heights []int) string {
	var path strings.Builder
	path.WriteString("M0 " + strconv.Itoa(Height))
	previousHeight := 0
	for column, height := range heights {
		if height != previousHeight {
			path.WriteString("H" + strconv.Itoa(column) + "V" + strconv.Itoa(Height-height))
			previousHeight = height
		}
	}
	path.WriteString("H" + strconv.Itoa(len(heights)) + "V" + strconv.Itoa(Height) + "z")
	return path.String()
}
