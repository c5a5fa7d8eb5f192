package eventapi

import (
	"cmp"
	"slices"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/format/hooklog"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// State is one run in the JSON format of the Visualizer's /state.
type State struct {
	// RunID is null while there is no run.
	RunID       *string     `json:"run_id"`
	Nodes       []Node      `json:"nodes"`
	Edges       []Edge      `json:"edges"`
	Events      []FeedEvent `json:"events"`
	ActiveCount int         `json:"active_count"`
	// Sequence counts the events of all runs since the last reset.
	Sequence  int       `json:"sequence"`
	UpdatedAt string    `json:"updated_at"`
	Log       LogSource `json:"log"`
}

// Node is an agent.
type Node struct {
	ID             string     `json:"id"`
	Label          string     `json:"label"`
	Role           string     `json:"role"`
	Status         run.Status `json:"status"`
	LastAction     string     `json:"last_action"`
	ElapsedSeconds int        `json:"elapsed_seconds"`
	StartedAt      *string    `json:"started_at"`
	UpdatedAt      *string    `json:"updated_at"`
	CompletedAt    *string    `json:"completed_at"`
	Model          *string    `json:"model"`
	ParentID       *string    `json:"parent_id"`
	Nickname       *string    `json:"nickname"`
	SpawnPrompt    *string    `json:"spawn_prompt"`
	EventCount     int        `json:"event_count"`
	ToolCount      int        `json:"tool_count"`
}

// Edge connects a parent agent to a child.
type Edge struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Label string `json:"label"`
}

// FeedEvent is one of a run's most recent events.
type FeedEvent struct {
	Sequence  int     `json:"sequence"`
	Type      string  `json:"event_type"`
	Label     string  `json:"label"`
	AgentID   string  `json:"agent_id"`
	ParentID  *string `json:"parent_id"`
	Summary   string  `json:"summary"`
	Timestamp *string `json:"timestamp"`
}

// LogSource identifies the log from which a [State] was built.
type LogSource struct {
	CurrentPath  *string `json:"current_path"`
	FileName     *string `json:"file_name"`
	Mode         string  `json:"mode"`
	ReplaySource *string `json:"replay_source"`
}

const (
	modeLive   = "live"
	modeReplay = "replay"

	maxEventSummarySize = 130
	maxLastActionSize   = 140
)

// buildState returns the state of r, which is a run of s or nil.
func (s *logSet) buildState(r *run.Run, source LogSource, now time.Time) State {
	state := State{
		Nodes:     []Node{},
		Edges:     []Edge{},
		Events:    []FeedEvent{},
		Sequence:  s.eventCount,
		UpdatedAt: hooklog.FormatRecordTime(now),
		Log:       source,
	}
	if r == nil {
		return state
	}
	state.RunID = &r.ID
	feed := cmp.Or(s.feedsByRunID[r.ID], &eventFeed{hasSessionID: true})
	toNodeID := func(agentID string) string {
		if agentID == r.ID && !feed.hasSessionID {
			return hooklog.RootAgentID
		}
		return agentID
	}
	playhead := r.End
	if currentTime := run.TimeOf(now); source.Mode == modeLive && !r.IsIdle(currentTime) {
		playhead = max(playhead, currentTime)
	}
	compareByStart := func(a, b *run.Agent) int { return cmp.Compare(a.Start, b.Start) }
	for _, agent := range slices.SortedStableFunc(slices.Values(r.Agents), compareByStart) {
		node := s.buildNode(agent, playhead)
		node.ID = toNodeID(agent.ID)
		node.EventCount = cmp.Or(feed.eventCountByAgent[agent.ID], len(agent.Events))
		if agent.Parent != nil {
			node.ParentID = new(toNodeID(agent.Parent.ID))
			label := cmp.Or(feed.edgeLabelByAgent[agent.ID], "spawned")
			state.Edges = append(state.Edges, Edge{From: *node.ParentID, To: node.ID, Label: label})
		}
		if node.Status == run.Running {
			state.ActiveCount++
		}
		state.Nodes = append(state.Nodes, node)
	}
	for _, event := range slices.Backward(feed.recentEvents) {
		state.Events = append(state.Events, FeedEvent{
			Sequence:  event.sequence,
			Type:      event.Type,
			Label:     getEventLabel(event.Type),
			AgentID:   toNodeID(event.AgentID),
			ParentID:  toNullableString(toNodeID(event.ParentID)),
			Summary:   textfmt.Truncate(event.Text, maxEventSummarySize),
			Timestamp: formatNullableTime(event.Time, event.Time == 0),
		})
	}
	return state
}

func (s *logSet) buildNode(agent *run.Agent, playhead run.Time) Node {
	state := agent.StateAt(playhead)
	node := Node{
		Label:          agent.Label,
		Role:           cmp.Or(agent.Role, "subagent"),
		Status:         state.Status,
		LastAction:     textfmt.Truncate(describeLastAction(agent, state), maxLastActionSize),
		ElapsedSeconds: int(state.Elapsed.Seconds()),
		Model:          toNullableString(state.Model),
		ToolCount:      state.CallCount,
		StartedAt:      formatNullableTime(agent.Start, agent.Untimed),
		UpdatedAt:      formatNullableTime(agent.End, agent.Untimed),
		CompletedAt:    formatNullableTime(agent.Start.Add(state.Elapsed), agent.Untimed || !state.Status.HasEnded()),
	}
	if agent.ParentID != "" {
		node.Nickname = &agent.Label
		if len(agent.Events) > 0 && agent.Events[0].Kind == run.KindTask {
			node.SpawnPrompt = toNullableString(s.readPrompt(&agent.Events[0]))
		}
		return node
	}
	node.Role = cmp.Or(agent.Role, "primary")
	if agent.Label == "main" {
		node.Label = "Primary Agent"
	}
	for i := range slices.Backward(agent.Events) {
		if agent.Events[i].Kind == run.KindPrompt {
			node.SpawnPrompt = toNullableString(s.readPrompt(&agent.Events[i]))
			break
		}
	}
	return node
}

func describeLastAction(agent *run.Agent, state run.State) string {
	if state.Status == run.Waiting {
		return "Waiting: " + state.Reason
	}
	if len(agent.Events) == 0 {
		return ""
	}
	switch event := &agent.Events[len(agent.Events)-1]; {
	case event.Kind == run.KindCall && event.Outcome == run.OutcomePending:
		return "Calling " + event.Tool + " " + event.Title
	case event.Kind == run.KindCall:
		return event.Tool + " result: " + event.Result
	case event.Kind == run.KindPrompt:
		return "User prompt: " + event.Title
	case event.Kind == run.KindTask:
		return "Spawned: " + event.Title
	case event.Kind == run.KindError:
		return "Error: " + event.Title
	case event.Kind == run.KindAnswer && agent.ParentID != "" && state.Status.HasEnded():
		return "Complete: " + event.Title
	case event.Kind == run.KindAnswer:
		return "Output: " + event.Title
	default:
		return event.Title
	}
}

func getEventLabel(eventType string) string {
	switch eventType {
	case "session_start":
		return "Session"
	case "user_input":
		return "Input"
	case "tool_call":
		return "Tool call"
	case "tool_output":
		return "Tool output"
	case "subagent_spawn":
		return "Sub-agent spawned"
	case "subagent_complete":
		return "Sub-agent complete"
	case "agent_error":
		return "Error"
	}
	return "Output"
}

func toNullableString(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func formatNullableTime(timestamp run.Time, isUnknown bool) *string {
	if isUnknown {
		return nil
	}
	return new(hooklog.FormatRecordTime(timestamp.UTC()))
}
