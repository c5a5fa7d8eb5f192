package timeline

import (
	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// maxRows is the maximum number of rows for parallel calls. Additional calls share the last row.
const maxRows = 6

// Track is a lane whose times have been converted to axis positions.
type Track struct {
	// Segment i extends from boundaries[i] to boundaries[i+1] and has the category categories[i].
	boundaries []float64
	categories []timing.Category
	rows       [][]Call
}

// Call is the extent of a tool call: in axis positions in a [Track], and in pixels in a [Drawing].
type Call struct {
	From, To float64
	// EventIndex is the index of the call in its agent's events.
	EventIndex int32
	RowIndex   uint8
	IsFailed   bool
}

// assignRows calls visit with each displayed call and its row. It skips the calls that wait
// for other agents, unless they failed, because the lanes of those agents show that time.
func assignRows(agent *run.Agent, lane *timing.Lane, visit func(call timing.Call, rowIndex int)) {
	var rowEnds [maxRows]run.Time
	for _, call := range lane.Calls {
		if event := &agent.Events[call.EventIndex]; timing.ClassifyCall(event, call) == timing.Children &&
			!event.HasFailed() {
			continue
		}
		rowIndex := 0
		for rowIndex < maxRows-1 && rowEnds[rowIndex] > call.Start {
			rowIndex++
		}
		rowEnds[rowIndex] = max(rowEnds[rowIndex], call.End)
		visit(call, rowIndex)
	}
}

// CountRows returns the number of call rows in the track of agent.
func CountRows(agent *run.Agent, lane *timing.Lane) int {
	rowCount := 0
	assignRows(agent, lane, func(_ timing.Call, rowIndex int) { rowCount = max(rowCount, rowIndex+1) })
	return rowCount
}

// NewTrack maps the lane of agent to axis.
func NewTrack(agent *run.Agent, lane *timing.Lane, axis *timing.Axis) *Track {
	track := &Track{
		boundaries: make([]float64, len(lane.Segments)+1),
		categories: make([]timing.Category, len(lane.Segments)),
	}
	track.boundaries[0] = axis.Position(lane.Start)
	for i, segment := range lane.Segments {
		track.boundaries[i+1] = axis.Position(segment.End)
		track.categories[i] = segment.Category
	}
	assignRows(agent, lane, func(call timing.Call, rowIndex int) {
		if rowIndex == len(track.rows) {
			track.rows = append(track.rows, nil)
		}
		track.rows[rowIndex] = append(track.rows[rowIndex], Call{
			From:       axis.Position(call.Start),
			To:         axis.Position(call.End),
			EventIndex: call.EventIndex,
			RowIndex:   uint8(rowIndex),
			IsFailed:   agent.Events[call.EventIndex].HasFailed(),
		})
	})
	return track
}

// CallAt returns the event index of the call at rowIndex that is nearest to the pixel coordinate x.
// It fails if no call is within a few pixels.
func (t *Track) CallAt(viewport Viewport, x float64, rowIndex int) (eventIndex int, ok bool) {
	const hitTolerance, failedCallBias = 4.0, 2
	if rowIndex < 0 || rowIndex >= len(t.rows) {
		return 0, false
	}
	minDistance := hitTolerance
	for _, call := range t.rows[rowIndex] {
		distance := max(viewport.X(call.From)-x, x-viewport.X(call.To), 0)
		if call.IsFailed {
			distance -= failedCallBias // Failed calls are rendered on top of the others.
		}
		if distance < minDistance {
			minDistance = distance
			eventIndex = int(call.EventIndex)
			ok = true
		}
	}
	return eventIndex, ok
}
