package formattest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/diff"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// maxTextLength is the number of characters of a title or result in an outline.
const maxTextLength = 60

// Outline validates the runs of loaded and decodes every body. It returns a summary
// with one line per run, workflow, agent, status change, event and problem.
func Outline(t testing.TB, loaded *loader.Loader) string {
	t.Helper()
	var out strings.Builder
	runs := loaded.ListedRuns()
	fixture.AssertValid(t, runs)
	for _, r := range runs {
		fmt.Fprintf(&out, "run %s %s %s %q cwd=%q missing=%d\n",
			r.ID, r.Format, r.FinalTotals().Status, r.Title, r.Cwd, r.MissingAgentCount)
		for _, workflow := range r.Workflows {
			fmt.Fprintf(&out, "  workflow %s %q %s %q\n", workflow.ID, workflow.Name, workflow.Status, workflow.Phases)
		}
		for _, agent := range r.Agents {
			writeAgent(t, &out, loaded, r, agent)
		}
	}
	for _, problem := range loaded.Problems() {
		fmt.Fprintln(&out, "problem", problem)
	}
	return out.String()
}

func writeAgent(t testing.TB, out *strings.Builder, loaded *loader.Loader, r *run.Run, agent *run.Agent) {
	t.Helper()
	fmt.Fprintf(out, "  agent %s %q parent=%q\n    %s\n", agent.ID, agent.Label, agent.ParentID, formatTotals(agent))
	for i, change := range agent.Statuses {
		status := textfmt.Join("is "+string(change.Status), change.Reason)
		fmt.Fprintf(out, "    %6d %s\n", agent.StatusTime(i)-r.Start, status)
	}
	for i := range agent.Events {
		body, err := loaded.ReadBody(&agent.Events[i])
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(out, "    %6d %s [%s]\n", agent.EventTime(i)-r.Start, formatEvent(r, agent.EventID(i)), formatBody(body))
	}
}

func formatTotals(agent *run.Agent) string {
	state := agent.FinalState()
	return textfmt.Join(
		agent.Role,
		agent.Phase,
		state.Model,
		textfmt.Count(state.CallCount, "call"),
		textfmt.Count(state.ErrorCount, "error"),
		fmt.Sprint(textfmt.Count(state.Usage.RequestCount, "request"), " ", state.Usage.Tokens),
	)
}

func formatEvent(r *run.Run, id run.EventID) string {
	_, event := r.Event(id)
	title := textfmt.Truncate(event.Title, maxTextLength)
	parts := []string{event.Kind.String(), title}
	if event.Kind == run.KindCall {
		result := textfmt.Truncate(event.Result, maxTextLength)
		parts = []string{event.Action.String() + " " + event.Tool, title, event.Outcome.String(), result}
	}
	if peer := r.Peer(id); peer != nil {
		parts = append(parts, "peer "+peer.Label)
	}
	return textfmt.Join(parts...)
}

// formatBody lists the size of each nonempty field of body.
func formatBody(body run.Body) string {
	var parts []string
	addSize := func(name string, size int) {
		if size > 0 {
			parts = append(parts, fmt.Sprint(name, ":", size))
		}
	}
	addSize("text", len(body.Text))
	addSize("command", len(body.Command))
	addSize("input", len(body.Input))
	addSize("output", len(body.Output))
	addSize("images", len(body.Images))
	if body.Encrypted {
		parts = append(parts, "encrypted")
	}
	if body.ExitCode != nil {
		parts = append(parts, fmt.Sprint("exit:", *body.ExitCode))
	}
	for _, edit := range body.Edits {
		addedCount, removedCount := diff.CountLines(edit)
		parts = append(parts, fmt.Sprintf("%s:+%d-%d", edit.Op, addedCount, removedCount))
	}
	return strings.Join(parts, " ")
}
