// Package run is the data model of awv. It describes what agents did,
// independently of the tool that wrote the log.
//
// Formats produce a [Thread] for each agent; [Reduce] combines threads into runs.
// The package does no I/O and never reads the system clock.
package run

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Time is a timestamp in Unix milliseconds, or 0 if the log has none.
// In an untimed thread it is a step number instead, counting up from 1.
type Time int64

// Forever is a playhead past the end of every run.
const Forever Time = 1 << 60

// TimeOf converts t to a [Time].
func TimeOf(t time.Time) Time { return Time(t.UnixMilli()) }

// UTC converts t to a [time.Time] in UTC.
func (t Time) UTC() time.Time { return time.UnixMilli(int64(t)).UTC() }

// Sub returns the duration from earlier to t.
func (t Time) Sub(earlier Time) time.Duration { return time.Duration(t-earlier) * time.Millisecond }

// Add returns t plus d.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Milliseconds()) }

// Kind is the type of an event.
type Kind uint8

// The kinds of event.
const (
	// KindPrompt is a prompt from the user.
	KindPrompt Kind = iota
	// KindTask is the prompt that a parent gave to this agent.
	KindTask
	KindAnswer
	KindThinking
	// KindCall is a tool call together with its result.
	KindCall
	// KindAgentMessage is a message or result that arrived from another agent or a background task.
	KindAgentMessage
	KindCompaction
	// KindError is a failure of the agent itself, such as an API error.
	KindError
	// KindNotice is any other displayed event, such as a slash command, an interruption or a retry.
	KindNotice
)

var kindNames = []string{"prompt", "task", "answer", "thinking", "call", "mail", "compaction", "error", "notice"}

func (k Kind) String() string { return kindNames[k] }

// Action is the category of a tool call, independent of the tool's name.
type Action uint8

// The actions.
const (
	ActionOther Action = iota
	ActionCommand
	ActionRead
	ActionEdit
	ActionSearch
	// ActionSpawn starts a sub-agent. It may last until the child ends.
	ActionSpawn
	// ActionMessage sends a message to another agent.
	ActionMessage
	// ActionWait waits for other agents.
	ActionWait
	// ActionAsk waits for the user.
	ActionAsk
	// ActionPlan changes the agent's checklist. Its body has a [PlanUpdate].
	ActionPlan
	// ActionPoll reads from or writes to a command that is still running.
	ActionPoll
)

var actionNames = []string{
	"other", "command", "read", "edit", "search", "spawn", "message", "wait", "ask", "plan", "poll",
}

func (a Action) String() string { return actionNames[a] }

// ParseAction is the inverse of [Action.String]. It returns ActionOther for an unknown name.
func ParseAction(name string) Action { return Action(max(slices.Index(actionNames, name), 0)) }

// Outcome is the result status of a tool call.
type Outcome uint8

// The outcomes. Only OutcomeFailed counts as a tool error.
const (
	OutcomePending Outcome = iota
	OutcomeOK
	OutcomeFailed
	OutcomeAborted
)

var outcomeNames = []string{"pending", "ok", "failed", "aborted"}

func (o Outcome) String() string { return outcomeNames[o] }

// SourceID identifies a loaded source. It is never 0.
type SourceID int32

// Ref locates a record in a source. The zero Ref means no record. A Ref without a Source
// holds only the Size of a record that a shared copy does not include.
type Ref struct {
	Offset int64
	Size   int32
	Source SourceID
	// Line counts from 1. It is 0 for a whole file that is not JSON.
	Line int32
	// Part distinguishes the events of one record. Each format defines its meaning.
	Part int32
}

// Event is one row of a transcript. It holds only the fields that lists, cards and analysis
// need without reading storage; the rest is in its [Body].
type Event struct {
	Time Time
	// End is the time of a call's result, or 0 if it is pending or unknown.
	End Time
	// InputRef is the record that holds the event, and OutputRef the record that holds a call's result.
	InputRef, OutputRef Ref

	Kind    Kind
	Action  Action
	Outcome Outcome
	// MayFollowRequest is set for a call whose Time is the start of its execution, such as a later step of a script,
	// and so may be later than the request that issued it.
	MayFollowRequest bool
	// ArgumentsHash is equal for calls of one tool with the same arguments, or 0 if unknown.
	ArgumentsHash uint32
	// InputSize is the size in bytes of the event's text or a call's arguments, and OutputSize that of the result
	// that the model received. They are 0 if the reader did not measure them. See [Event.ContentSizes].
	InputSize, OutputSize int32

	// Title is one short line: the start of a text, or a call's command, path or task.
	Title string
	// Tool is the user-facing name of a call's tool.
	Tool string
	// CallID is the log's ID of a call, if it has one.
	CallID string
	// Result is a one-line summary of a call's result. For a failure, it is the cause.
	Result string
	// Peer is the ID or Alias of the agent that a call spawns or messages, or of the sender of a message.
	Peer string
	// Files are the paths that an edit changes, as written in the log.
	Files []string
}

// HasFailed reports whether the event is a failed call or an error.
func (e *Event) HasFailed() bool { return e.Outcome == OutcomeFailed || e.Kind == KindError }

// Duration returns the duration of a call and whether it is known. It is meaningless in an untimed thread.
func (e *Event) Duration() (time.Duration, bool) {
	return e.End.Sub(e.Time), e.Time != 0 && e.End >= e.Time
}

// ContentSizes returns InputSize and OutputSize, or the size of the record for one that was not measured.
// The sizes are rounded up, so that a shared copy does not reveal the exact length of a redacted secret.
func (e *Event) ContentSizes() (inputSize, outputSize int32) {
	const granularity = 32
	roundUp := func(size int32) int32 {
		return (min(size, math.MaxInt32-granularity) + granularity - 1) / granularity * granularity
	}
	return roundUp(cmp.Or(e.InputSize, e.InputRef.Size)), roundUp(cmp.Or(e.OutputSize, e.OutputRef.Size))
}
