package run

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Validate returns the first violated invariant of the model. Views rely on these invariants,
// so the tests and fuzz targets of every reader check them.
func (r *Run) Validate() error {
	if r.ID == "" || len(r.Agents) == 0 {
		return fmt.Errorf("run %q has %d agents; it needs an ID and at least one agent", r.ID, len(r.Agents))
	}
	if r.Start > r.End {
		return fmt.Errorf("run %q starts at %d, after its end at %d", r.ID, r.Start, r.End)
	}
	for i, agent := range r.Agents {
		if agent.Index != i {
			return fmt.Errorf("agent %q has Index %d but is at index %d of the run", agent.ID, agent.Index, i)
		}
		if r.Agent(agent.ID) != agent {
			return fmt.Errorf("the ID %q of the agent at index %d resolves to another agent", agent.ID, i)
		}
		if agent.Start < r.Start || agent.End > r.End {
			return fmt.Errorf("agent %q spans %d to %d, outside the run's %d to %d",
				agent.ID, agent.Start, agent.End, r.Start, r.End)
		}
		if err := agent.validate(); err != nil {
			return fmt.Errorf("agent %q: %w", agent.ID, err)
		}
	}
	return nil
}

func (a *Agent) validate() error {
	if a.ID == "" || a.Label == "" || a.Format == "" {
		return fmt.Errorf("ID %q, Label %q and Format %q must all be set", a.ID, a.Label, a.Format)
	}
	if a.Parent != nil && a.Parent.Index >= a.Index {
		return fmt.Errorf("index %d must be greater than the parent's index %d", a.Index, a.Parent.Index)
	}
	for i := range a.Events {
		if err := a.Events[i].validate(); err != nil {
			return fmt.Errorf("event %d: %w", i, err)
		}
	}
	for _, request := range a.Requests {
		tokens := request.Tokens
		hasNegativeCount := min(tokens.Input, tokens.CacheRead, tokens.CacheWrite1h, tokens.Output) < 0
		if hasNegativeCount || tokens.CacheWrite1h > tokens.CacheWrite {
			return fmt.Errorf("token counts %+v are negative, or CacheWrite1h exceeds CacheWrite", tokens)
		}
	}
	state := a.FinalState()
	coversLog := state.EventCount == len(a.Events) && state.Status == a.Status()
	if !coversLog || state.ErrorCount > state.CallCount {
		return fmt.Errorf("final state %+v is inconsistent with %d events and status %s", state, len(a.Events), a.Status())
	}
	return nil
}

func (e *Event) validate() error {
	hasCallFields := e.Action != ActionOther || e.Outcome != OutcomePending
	if e.Kind != KindCall && hasCallFields {
		return fmt.Errorf("event kind %s has action %s and outcome %s; only KindCall may set them",
			e.Kind, e.Action, e.Outcome)
	}
	if e.InputRef == (Ref{}) {
		return errors.New("InputRef is not set")
	}
	for _, line := range []string{e.Title, e.Result} {
		if !utf8.ValidString(line) || strings.ContainsAny(line, "\n\x1b") {
			return fmt.Errorf("title or result %q is not a single line of plain text", line)
		}
	}
	return nil
}
