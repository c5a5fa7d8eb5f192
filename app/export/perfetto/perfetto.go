// Package perfetto writes a run in the JSON trace format of Perfetto and Chrome's tracing.
//
// Each agent is a process whose first track spans the agent's lifetime. Concurrent calls go on separate tracks,
// because the slices of one track may nest but must not overlap.
package perfetto

import (
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"strconv"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// The types of trace event.
const (
	typeMetadata  = "M"
	typeSlice     = "X"
	typeInstant   = "i"
	typeCounter   = "C"
	typeFlowStart = "s"
	typeFlowEnd   = "f"
)

type traceEvent struct {
	Type      string `json:"ph"`
	Name      string `json:"name"`
	Category  string `json:"cat,omitempty"`
	ProcessID int    `json:"pid"`
	TrackID   int    `json:"tid"`
	// Time and Duration are in microseconds.
	Time         int64     `json:"ts"`
	Duration     *int64    `json:"dur,omitempty"`
	FlowID       int       `json:"id,omitempty"`
	BindingPoint string    `json:"bp,omitempty"`
	Args         eventArgs `json:"args,omitzero"`
}

type eventArgs struct {
	Name      string `json:"name,omitempty"`
	SortIndex int    `json:"sort_index,omitempty"`
	ID        string `json:"id,omitempty"`
	Model     string `json:"model,omitempty"`
	Phase     string `json:"phase,omitempty"`
	Status    string `json:"status,omitempty"`
	Title     string `json:"title,omitempty"`
	Result    string `json:"result,omitempty"`
	Cost      string `json:"cost,omitempty"`
	Tokens    int64  `json:"tokens,omitempty"`
}

// traceWriter retains the first write error and skips all later writes.
type traceWriter struct {
	run    *run.Run
	output io.Writer
	// prefix precedes the next event: the start of the document, and then the separator.
	prefix string
	err    error
}

// Write writes the trace of r, with timestamps relative to its start.
// In a log without timestamps, one step is one millisecond.
func Write(output io.Writer, r *run.Run) error {
	w := &traceWriter{run: r, output: output, prefix: `{"displayTimeUnit":"ms","traceEvents":[` + "\n"}
	for _, agent := range r.Agents {
		w.writeAgent(agent)
	}
	for _, notice := range runfmt.DescribeOmissions(r) {
		w.writeEvent(r.Agents[0], agentTrack, r.Start, traceEvent{Type: typeInstant, Name: notice, Category: "omission"})
	}
	if w.err == nil {
		_, w.err = io.WriteString(output, "\n]}\n")
	}
	return w.err
}

const (
	// agentTrack is the index of the track with the agent's own slice. The call tracks follow it.
	agentTrack = 0
	// maxTracks limits the tracks per agent, so that track IDs are unique across agents.
	maxTracks = 1000
)

func (w *traceWriter) writeEvent(agent *run.Agent, trackIndex int, timestamp run.Time, event traceEvent) {
	if w.err != nil {
		return
	}
	event.ProcessID = agent.Index + 1
	event.TrackID = event.ProcessID*maxTracks + trackIndex
	event.Time = timestamp.Sub(w.run.Start).Microseconds()
	data, _ := json.Marshal(event) // Encoding strings and integers cannot fail.
	_, w.err = w.output.Write(append([]byte(w.prefix), data...))
	w.prefix = ",\n"
}

func (w *traceWriter) writeMetadata(agent *run.Agent, trackIndex int, name string, args eventArgs) {
	w.writeEvent(agent, trackIndex, w.run.Start, traceEvent{Type: typeMetadata, Name: name, Args: args})
}

func measureMicroseconds(start, end run.Time) *int64 { return new(end.Sub(start).Microseconds()) }

func (w *traceWriter) writeAgent(agent *run.Agent) {
	state := agent.FinalState()
	label := textfmt.SingleLine(agent.Label)
	w.writeMetadata(agent, agentTrack, "process_name", eventArgs{Name: label})
	w.writeMetadata(agent, agentTrack, "process_sort_index", eventArgs{SortIndex: agent.Index + 1})
	w.writeMetadata(agent, agentTrack, "thread_name", eventArgs{Name: "agent"})
	w.writeEvent(agent, agentTrack, agent.Start, traceEvent{
		Type:     typeSlice,
		Name:     label,
		Category: "agent",
		Duration: measureMicroseconds(agent.Start, agent.End),
		Args: eventArgs{
			ID:     agent.ID,
			Model:  state.Model,
			Phase:  agent.Phase,
			Status: string(state.Status),
			Result: state.Reason,
			Cost:   runfmt.Cost(state.Usage),
			Tokens: state.Usage.Tokens.Total(),
		},
	})
	if agent.SpawnEventIndex >= 0 {
		flow := traceEvent{Type: typeFlowEnd, Name: "spawn", Category: "spawn", FlowID: agent.Index, BindingPoint: "e"}
		w.writeEvent(agent, agentTrack, agent.Start, flow)
	}
	for i, request := range agent.Requests {
		if contextSize := request.Tokens.Context(); !request.IsAggregate && contextSize > 0 {
			counter := traceEvent{Type: typeCounter, Name: "context", Args: eventArgs{Tokens: contextSize}}
			w.writeEvent(agent, agentTrack, agent.RequestTime(i), counter)
		}
	}
	w.writeAgentEvents(agent)
}

func (w *traceWriter) writeAgentEvents(agent *run.Agent) {
	// laneEndTimes holds the end of the last slice on each call track.
	var laneEndTimes []run.Time
	for i := range agent.Events {
		event := &agent.Events[i]
		start := agent.EventTime(i)
		if event.Kind != run.KindCall {
			w.writeEvent(agent, agentTrack, start, traceEvent{
				Type:     typeInstant,
				Name:     event.Kind.String(),
				Category: "message",
				Args:     eventArgs{Title: event.Title},
			})
			continue
		}
		laneIndex := slices.IndexFunc(laneEndTimes, func(end run.Time) bool { return end <= start })
		if laneIndex < 0 && len(laneEndTimes) < maxTracks-1 {
			laneIndex = len(laneEndTimes)
			laneEndTimes = append(laneEndTimes, 0)
			w.writeMetadata(agent, laneIndex+1, "thread_name", eventArgs{Name: "calls " + strconv.Itoa(laneIndex+1)})
		}
		laneIndex = max(laneIndex, 0)
		laneEndTimes[laneIndex] = min(agent.ResultTime(i), agent.End)
		w.writeEvent(agent, laneIndex+1, start, newCallSlice(event, start, laneEndTimes[laneIndex]))
		if child := w.run.Peer(agent.EventID(i)); child != nil && child.Parent == agent && child.SpawnEventIndex == i {
			flow := traceEvent{Type: typeFlowStart, Name: "spawn", Category: "spawn", FlowID: child.Index}
			w.writeEvent(agent, laneIndex+1, start, flow)
		}
	}
}

func newCallSlice(call *run.Event, start, end run.Time) traceEvent {
	name := cmp.Or(call.Tool, "call")
	if call.HasFailed() {
		name += " (failed)"
	}
	return traceEvent{
		Type:     typeSlice,
		Name:     name,
		Category: call.Action.String(),
		Duration: measureMicroseconds(start, end),
		Args:     eventArgs{Title: call.Title, Status: call.Outcome.String(), Result: call.Result},
	}
}
