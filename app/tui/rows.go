package tui

import (
	"strconv"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/search"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/tui/eventview"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// maxCachedEventCount is well above the number of events that fit on a screen.
const maxCachedEventCount = 500

// rowRenderer renders the rows of one transcript. It reads the body of an event only if its lines are not cached.
type rowRenderer struct {
	runView  *viewer.RunView
	model    transcript.Model
	snapshot run.Snapshot
	layout   rowLayout
	cache    map[eventKey][]styled.Line
}

// rowLayout holds what affects the lines of all rows.
type rowLayout struct {
	width     int
	isZoomed  bool
	highlight *search.Highlight
}

// eventKey holds what affects the lines of one event. It has no pointer into the run, so it outlives a rebuild.
type eventKey struct {
	eventview.Context
	inputRef, outputRef run.Ref
	kind                run.Kind
	outcome             run.Outcome
	title, result       string
	isFocused           bool
}

// update prepares for a frame that shows agent.
func (r *rowRenderer) update(snapshot run.Snapshot, agent *run.Agent, layout rowLayout) {
	// Turns and failures take time in proportion to the whole run, so each is computed only if it is shown.
	source := transcript.Source{Run: snapshot.Run, Agent: agent}
	if r.runView.Detail() == transcript.DetailConversation {
		source = r.runView.TranscriptSource(agent)
	} else if agent.Index == 0 {
		source.Turns = r.runView.Analysis().Turns()
	}
	r.model.Update(source, r.runView.Detail())
	r.snapshot = snapshot
	if r.layout != layout || r.cache == nil || len(r.cache) > maxCachedEventCount {
		r.layout = layout
		r.cache = map[eventKey][]styled.Line{}
	}
}

func (r *rowRenderer) countRows() int { return r.model.RowCountAt(r.snapshot.Time) }

// renderRow returns the lines of the row at rowIndex, which the caller must not modify. There may be none.
func (r *rowRenderer) renderRow(rowIndex int) []styled.Line {
	switch row := r.model.Row(rowIndex); row.Kind {
	case transcript.RowTurn:
		return r.renderTurnHeading(row.TurnIndex)
	case transcript.RowGroup:
		summary := r.model.SummarizeGroup(row, r.snapshot.Time)
		return []styled.Line{styled.Muted.Text("▸ " + textfmt.Join(summary.Text, summary.Detail)).Truncate(r.layout.width)}
	default:
		return r.renderEvent(row.Start)
	}
}

func (r *rowRenderer) renderTurnHeading(turnIndex int) []styled.Line {
	turns := r.model.Source().Turns
	if len(turns) == 1 {
		return nil
	}
	turn := &turns[turnIndex]
	totals := textfmt.Join(textfmt.Count(turn.CallCount, "tool"), runfmt.Cost(turn.Usage))
	return []styled.Line{renderCaption("Turn "+strconv.Itoa(turnIndex+1), totals, r.layout.width)}
}

func (r *rowRenderer) renderEvent(eventIndex int) []styled.Line {
	agent := r.model.Source().Agent
	event := &agent.Events[eventIndex]
	key := eventKey{
		Context:   r.describeContext(agent, eventIndex),
		inputRef:  event.InputRef,
		outputRef: event.OutputRef,
		kind:      event.Kind,
		outcome:   event.Outcome,
		title:     event.Title,
		result:    event.Result,
		isFocused: r.runView.IsFocused(agent, eventIndex),
	}
	if lines, isCached := r.cache[key]; isCached {
		return lines
	}
	limits := eventview.TileLimits
	switch {
	case key.isFocused && r.layout.highlight != nil:
		limits = eventview.FullLimits
	case key.isFocused || r.layout.isZoomed:
		limits = eventview.ZoomLimits
	}
	wrapper := styled.Wrapper{Width: r.layout.width}
	if r.layout.highlight != nil {
		wrapper.Find = r.layout.highlight.Find
	}
	// Scrolling needs the height of each row at once, and the body is in a local file.
	body, err := r.runView.Loader().ReadBody(event)
	content := eventview.Event{Event: event, Context: key.Context, Body: body, BodyErr: err}
	lines := eventview.Render(content, wrapper, limits)
	r.cache[key] = lines
	return lines
}

func (r *rowRenderer) describeContext(agent *run.Agent, eventIndex int) eventview.Context {
	event := &agent.Events[eventIndex]
	context := eventview.Context{Cwd: r.snapshot.Run.Cwd}
	if peer := r.snapshot.Run.Peer(agent.EventID(eventIndex)); peer != nil {
		context.PeerLabel = peer.Label
	}
	if event.Kind != run.KindCall {
		return context
	}
	duration, _ := event.Duration()
	if event.Outcome == run.OutcomePending {
		status := r.snapshot.State(agent).Status
		context.IsAbandoned = status.HasEnded()
		context.IsAwaitingUser = status == run.Waiting
		duration = r.snapshot.Time.Sub(agent.EventTime(eventIndex)).Truncate(time.Second)
	}
	if event.Time != 0 && !agent.Untimed && !context.IsAbandoned && duration >= time.Second {
		context.Duration = textfmt.Duration(duration)
	}
	return context
}
