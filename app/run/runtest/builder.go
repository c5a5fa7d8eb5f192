// Package runtest builds small runs with known results for tests. Times are in seconds from the start of the run.
package runtest

import (
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// TimeAt converts an offset in seconds to a timestamp.
func TimeAt(second int) run.Time { return 1_800_000_000_000 + run.Time(second)*1000 }

// SecondOf is the inverse of [TimeAt].
func SecondOf(t run.Time) int { return int(t-TimeAt(0)) / 1000 }

// Agent is a thread builder. Its label is its ID.
type Agent struct{ run.Thread }

// NewRoot returns the root agent, "main", with a prompt at second 0.
func NewRoot() *Agent {
	root := &Agent{run.Thread{ID: "main", Label: "main", Format: "story", Cwd: "/shop"}}
	return root.Emit(0, run.KindPrompt)
}

// NewChild returns a sub-agent with a task event.
func NewChild(id, parentID string, second int) *Agent {
	child := &Agent{run.Thread{ID: id, Label: id, ParentID: parentID, Format: "story"}}
	return child.Emit(second, run.KindTask)
}

// WithEvent appends an event.
func (a *Agent) WithEvent(second int, event run.Event) *Agent {
	event.Time = TimeAt(second)
	event.InputRef = run.Ref{Source: 1, Size: 1, Line: int32(len(a.Events) + 1)}
	a.Events = append(a.Events, event)
	return a
}

// Emit appends an event that is not a call.
func (a *Agent) Emit(second int, kind run.Kind) *Agent {
	return a.WithEvent(second, run.Event{Kind: kind})
}

// Call appends a call that succeeds.
func (a *Agent) Call(startSecond, endSecond int, action run.Action, title string) *Agent {
	event := run.Event{
		Kind:    run.KindCall,
		Action:  action,
		Tool:    action.String(),
		Title:   title,
		Outcome: run.OutcomeOK,
		End:     TimeAt(endSecond),
	}
	switch action {
	case run.ActionEdit:
		event.Files = []string{title}
	case run.ActionSpawn, run.ActionMessage:
		event.Peer = title
	default:
	}
	return a.WithEvent(startSecond, event)
}

// FailLastCall makes the last call fail.
func (a *Agent) FailLastCall(cause string) *Agent {
	last := &a.Events[len(a.Events)-1]
	last.Outcome = run.OutcomeFailed
	last.Result = cause
	return a
}

// ClearLastResult makes the last call pending.
func (a *Agent) ClearLastResult() *Agent {
	last := &a.Events[len(a.Events)-1]
	last.Outcome = run.OutcomePending
	last.End = 0
	return a
}

// WithStatus sets the status.
func (a *Agent) WithStatus(second int, status run.Status, reason string) *Agent {
	a.SetStatus(TimeAt(second), status, reason)
	return a
}

// Answer appends an answer and completes the turn.
func (a *Agent) Answer(second int) *Agent {
	return a.Emit(second, run.KindAnswer).WithStatus(second, run.Complete, "")
}

// Resume starts another turn.
func (a *Agent) Resume(second int, kind run.Kind) *Agent {
	return a.WithStatus(second, run.Running, "").Emit(second, kind)
}

// WithRequest appends a request.
func (a *Agent) WithRequest(second int, model string, tokens run.Tokens) *Agent {
	a.Requests = append(a.Requests, run.Request{Time: TimeAt(second), Model: model, Tokens: tokens})
	return a
}

// Price charges $1 per million tokens for the model "small" and $10 for "large". Other models have no price.
func Price(request run.Request) (float64, bool) {
	rate, ok := map[string]float64{"small": 1, "large": 10}[request.Model]
	return rate * float64(request.Tokens.Total()) / 1e6, ok
}

// BuildRun reduces agents to one validated run.
func BuildRun(t testing.TB, agents ...*Agent) *run.Run {
	t.Helper()
	threads := make([]*run.Thread, len(agents))
	for i, agent := range agents {
		threads[i] = &agent.Thread
	}
	runs := run.Reduce(t.Context(), threads, Price)
	if len(runs) != 1 {
		t.Fatalf("run count = %d, expected 1", len(runs))
	}
	if err := runs[0].Validate(); err != nil {
		t.Fatal(err)
	}
	return runs[0]
}
