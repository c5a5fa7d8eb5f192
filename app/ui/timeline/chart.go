package timeline

import (
	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/view/timeline"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// These lengths in pixels must match timeline.css.
const (
	headerHeight      = 52
	stageRowHeight    = 28
	minAgentRowHeight = 28
	barHeight         = 20
	callHeight        = 15
	// barY is the offset of the centre of an agent's bar in its row.
	barY = 11
)

// chart is the vertical layout of a run.
type chart struct {
	run      *run.Run
	lanes    []timing.Lane
	axis     *timing.Axis
	isLinear bool
	rows     []*row
	// rowsByAgent is indexed by the agent's Index.
	rowsByAgent []*row
}

// row is an agent's lane or, if Agent is nil, the heading of a stage.
type row struct {
	run.TreeRow
	top, height float64
	// stageInterval is when the agents of a stage ran.
	stageInterval timing.Interval
	// criticalIntervals are the agent's parts of the critical path.
	criticalIntervals []timing.Interval
	// sharedPrefixLength is the part of the agent's label that is truncated first.
	sharedPrefixLength int
	// track is nil until the row is first rendered.
	track *timeline.Track
}

func (r *row) bottom() float64 { return r.top + r.height }

func newChart(r *run.Run, analysis *viewer.Analysis, isLinear bool) *chart {
	c := &chart{
		run:         r,
		lanes:       analysis.Lanes(),
		axis:        analysis.Axis(!isLinear),
		isLinear:    isLinear,
		rowsByAgent: make([]*row, len(r.Agents)),
	}
	sharedPrefixLengths := runfmt.FindSharedPrefixLengths(r)
	top := 0.0
	for _, treeRow := range r.Tree() {
		next := &row{TreeRow: treeRow, top: top, height: stageRowHeight}
		if agent := treeRow.Agent; agent != nil {
			callRowCount := timeline.CountRows(agent, &c.lanes[agent.Index])
			next.height = max(float64(barHeight+callHeight*callRowCount+2), minAgentRowHeight)
			next.sharedPrefixLength = sharedPrefixLengths[agent.Index]
			c.rowsByAgent[agent.Index] = next
		} else {
			next.stageInterval = c.computeStageInterval(treeRow.Stage.Agents)
		}
		c.rows = append(c.rows, next)
		top = next.bottom()
	}
	for _, step := range analysis.CriticalPath() {
		agentRow := c.rowsByAgent[step.Agent.Index]
		agentRow.criticalIntervals = append(agentRow.criticalIntervals, step.Interval)
	}
	return c
}

func (c *chart) computeStageInterval(agents []*run.Agent) timing.Interval {
	if len(agents) == 0 {
		return timing.Interval{}
	}
	interval := timing.Interval{Start: agents[0].Start, End: c.lanes[agents[0].Index].End}
	for _, agent := range agents {
		interval.End = max(interval.End, c.lanes[agent.Index].End)
	}
	return interval
}

func (c *chart) getTrack(agentRow *row) *timeline.Track {
	if agentRow.track == nil {
		agentRow.track = timeline.NewTrack(agentRow.Agent, &c.lanes[agentRow.Agent.Index], c.axis)
	}
	return agentRow.track
}

// projection maps the times of a chart to pixels.
type projection struct {
	chart    *chart
	viewport timeline.Viewport
}

func (p projection) timeToX(t run.Time) float64 { return p.viewport.X(p.chart.axis.Position(t)) }

// xToTime returns the time at x, which is clamped to the viewport.
func (p projection) xToTime(x float64) run.Time {
	return p.chart.axis.Time(p.viewport.Position(min(max(x, 0), p.viewport.Width)))
}
