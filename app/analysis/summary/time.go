package summary

import (
	"slices"
	"sort"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

const permissionWaitNote = "A call's time includes its wait for permission, unless hooks recorded that wait."

// NewAgentTimeTable returns a table of each agent's call counts and time per category up to t.
// The table is sorted by working time, which excludes waits.
func NewAgentTimeTable(r *run.Run, lanes []timing.Lane, t run.Time) Table {
	table := Table{Title: "Time by agent", SortColumnIndex: 3, Columns: []Column{
		{"Agent", Text}, {"Calls", Count}, {"Failed", Count}, {"Working", Seconds}, {"Model", Seconds}, {"Tools", Seconds},
		{"On agents", Seconds}, {"On a person", Seconds}, {"Idle", Seconds}, {"Wall time", Seconds},
	}}
	for i, agent := range r.Agents {
		state := agent.StateAt(t)
		if !state.Started {
			continue
		}
		cells := make([]Cell, 0, len(table.Columns))
		cells = append(cells, TextCell(agent.Label), NumberCell(state.CallCount), NumberCell(state.ErrorCount))
		if !agent.Untimed {
			breakdown := lanes[i].SumBetween(0, t)
			cells = append(cells, newDurationCell(breakdown[timing.Model]+breakdown[timing.Tools]))
			for _, duration := range breakdown {
				cells = append(cells, newDurationCell(duration))
			}
			cells = append(cells, newDurationCell(breakdown.Total()))
		}
		// Reslicing adds unknown cells for the durations of an untimed agent.
		table.Rows = append(table.Rows, Row{Cells: cells[:len(table.Columns)], Agent: agent, EventIndex: -1})
	}
	return table
}

// toolTotals aggregates the calls of one tool.
type toolTotals struct {
	name                       string
	callCount, failedCount     int
	hasDuration                bool
	totalDuration, maxDuration time.Duration
}

// NewToolCallTable returns a table of each tool's call counts and durations up to t.
func NewToolCallTable(r *run.Run, lanes []timing.Lane, t run.Time) Table {
	table := Table{Title: "Calls by tool", SortColumnIndex: 1, Columns: []Column{
		{"Tool", Text}, {"Calls", Count}, {"Failed", Count}, {"Time", Seconds}, {"Longest", Seconds},
	}}
	for _, totals := range sumCallsByTool(r, lanes, t) {
		var totalCell, maxCell Cell
		if totals.hasDuration {
			totalCell = newDurationCell(totals.totalDuration)
			maxCell = newDurationCell(totals.maxDuration)
		}
		table.Rows = append(table.Rows, Row{Cells: []Cell{
			TextCell(totals.name), NumberCell(totals.callCount), NumberCell(totals.failedCount), totalCell, maxCell,
		}})
	}
	return table
}

// sumCallsByTool returns the totals of each tool up to t, in the order of first use.
func sumCallsByTool(r *run.Run, lanes []timing.Lane, t run.Time) []*toolTotals {
	var tools []*toolTotals
	totalsByName := map[string]*toolTotals{}
	for agentIndex, agent := range r.Agents {
		lane := &lanes[agentIndex]
		remainingCalls := lane.Calls
		for i := 0; i < len(agent.Events) && agent.EventTime(i) <= t; i++ {
			event := &agent.Events[i]
			if event.Kind != run.KindCall {
				continue
			}
			totals := totalsByName[event.Tool]
			if totals == nil {
				totals = &toolTotals{name: event.Tool}
				totalsByName[event.Tool] = totals
				tools = append(tools, totals)
			}
			totals.callCount++
			if event.Outcome == run.OutcomeFailed && agent.ResultTime(i) <= t {
				totals.failedCount++
			}
			if len(remainingCalls) > 0 {
				duration := lane.CallDuration(event, remainingCalls[0], t)
				remainingCalls = remainingCalls[1:]
				totals.hasDuration = true
				totals.totalDuration += duration
				totals.maxDuration = max(totals.maxDuration, duration)
			}
		}
	}
	return tools
}

// NewSlowestCallTable returns a table of the maxRows slowest tool calls up to t.
// It excludes calls that only waited for an agent or the user.
func NewSlowestCallTable(r *run.Run, lanes []timing.Lane, t run.Time, maxRows int) Table {
	type timedCall struct {
		agent      *run.Agent
		eventIndex int
		duration   time.Duration
	}
	var slowest []timedCall
	for agentIndex, agent := range r.Agents {
		for _, call := range lanes[agentIndex].Calls {
			event := &agent.Events[call.EventIndex]
			isTooShort := len(slowest) == maxRows && call.Length() <= slowest[maxRows-1].duration
			if isTooShort || timing.ClassifyCall(event, call) != timing.Tools {
				continue
			}
			if duration := lanes[agentIndex].CallDuration(event, call, t); duration > 0 {
				rank := sort.Search(len(slowest), func(i int) bool { return slowest[i].duration < duration })
				entry := timedCall{agent: agent, eventIndex: int(call.EventIndex), duration: duration}
				slowest = slices.Insert(slowest, rank, entry)
				slowest = slowest[:min(len(slowest), maxRows)]
			}
		}
	}
	table := Table{Title: "Slowest calls", Note: permissionWaitNote, SortColumnIndex: 4, Columns: []Column{
		{"Call", Text}, {"Tool", Text}, {"Agent", Text}, {"Outcome", Text}, {"Time", Seconds},
	}}
	for _, call := range slowest {
		event := &call.agent.Events[call.eventIndex]
		table.Rows = append(table.Rows, Row{Agent: call.agent, EventIndex: call.eventIndex, Cells: []Cell{
			TextCell(textfmt.RelativePath(event.Title, r.Cwd)),
			TextCell(event.Tool),
			TextCell(call.agent.Label),
			TextCell(call.agent.OutcomeAt(call.eventIndex, t).String()),
			newDurationCell(call.duration),
		}})
	}
	return table
}
