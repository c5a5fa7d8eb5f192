// Package costview is the view model of a run's cost: its charts and the rows of its breakdown.
package costview

import (
	"sort"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/attribution"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/view/plot"
)

// maxColumnCount keeps a column at least two pixels wide in the narrowest panel.
const maxColumnCount = 140

// Plot is a chart of a run in which each column leads to an event.
type Plot struct {
	plot.Data
	Columns []Column
}

// Column is the time and the event behind a column of a [Plot].
type Column struct {
	Time run.Time
	// Target has the event index -1 for an agent without events.
	Target run.EventID
}

// FindPosition returns the fraction of the columns that have occurred at t.
func (p *Plot) FindPosition(t run.Time) float64 {
	count := sort.Search(len(p.Columns), func(i int) bool { return p.Columns[i].Time > t })
	return float64(count) / float64(max(len(p.Columns), 1))
}

// setXLabels sets up to five labels from formatColumn, or fewer if two would be equal.
func (p *Plot) setXLabels(formatColumn func(column int) string) {
	for _, labelCount := range [...]int{5, 3, 2, 1} {
		p.XLabels = make([]string, labelCount)
		isDistinct := true
		for i := range p.XLabels {
			p.XLabels[i] = formatColumn(p.FindColumn(float64(i) / float64(max(labelCount-1, 1))))
			isDistinct = isDistinct && (i == 0 || p.XLabels[i] != p.XLabels[i-1])
		}
		if isDistinct {
			return
		}
	}
}

// CauseClass returns the CSS class that gives cause its colour.
func CauseClass(cause attribution.Cause) string {
	return "cause-" + strings.ReplaceAll(cause.String(), "_", "-")
}

func describeTarget(r *run.Run, target run.EventID) string {
	if target.Event < 0 {
		return ""
	}
	_, event := r.Event(target)
	return runfmt.Event(r, event)
}
