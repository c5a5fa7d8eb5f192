package transcript_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/failures"
	"github.com/agentic-workflow-viewer/awv/app/analysis/turns"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
)

// newSession returns two turns. The first has a recovered failure and an edit, and the second an unresolved failure.
func newSession() *runtest.Agent {
	return runtest.NewRoot().
		Emit(1, run.KindThinking).
		Call(2, 3, run.ActionRead, "/shop/tax.py").
		Call(4, 5, run.ActionRead, "/shop/tax.py").
		Call(6, 7, run.ActionSearch, "round").
		Call(8, 20, run.ActionCommand, "./deploy").FailLastCall("error: no disk").
		Call(21, 22, run.ActionEdit, "/shop/tax.py").
		Call(23, 30, run.ActionCommand, "./deploy").
		Answer(31).
		Resume(100, run.KindPrompt).
		Call(101, 102, run.ActionCommand, "./migrate").FailLastCall("error: no table").
		Answer(103)
}

func newSource(t *testing.T, agents ...*runtest.Agent) transcript.Source {
	t.Helper()
	r := runtest.BuildRun(t, agents...)
	index := failures.Analyze(t.Context(), r, nil)
	return transcript.Source{Run: r, Agent: r.Agents[0], Turns: turns.Build(r), Failures: index}
}

// formatRows lists the rows at playhead: "T1" for a turn, "[1-6]" for a group and the index for an event.
func formatRows(model *transcript.Model, playhead run.Time) string {
	var labels []string
	for i := range model.RowCountAt(playhead) {
		switch row := model.Row(i); row.Kind {
		case transcript.RowTurn:
			labels = append(labels, fmt.Sprint("T", row.TurnIndex+1))
		case transcript.RowGroup:
			labels = append(labels, fmt.Sprintf("[%d-%d]", row.Start, row.End-1))
		case transcript.RowEvent:
			labels = append(labels, fmt.Sprint(row.Start))
		}
	}
	return strings.Join(labels, " ")
}

func assertRows(t *testing.T, model *transcript.Model, playhead run.Time, expected string) {
	t.Helper()
	if actual := formatRows(model, playhead); actual != expected {
		t.Errorf("rows = %q, expected %q", actual, expected)
	}
}

func TestModel_Rows(t *testing.T) {
	source := newSource(t, newSession())
	model := transcript.NewModel(source, transcript.DetailConversation)
	assertRows(t, model, run.Forever, "T1 0 [1-5] 6 [7-7] 8 T2 9 10 11")
	assertRows(t, model, runtest.TimeAt(4), "T1 0 [1-5]")

	model.Update(source, transcript.DetailAll)
	assertRows(t, model, run.Forever, "T1 0 1 2 3 4 5 6 7 8 T2 9 10 11")

	source.Failures = nil
	model.Update(source, transcript.DetailConversation)
	assertRows(t, model, run.Forever, "T1 0 [1-4] 5 6 [7-7] 8 T2 9 10 11")
}

func TestModel_ShowsSubAgentWithoutTurns(t *testing.T) {
	root := runtest.NewRoot().Call(1, 9, run.ActionSpawn, "child").Answer(10)
	child := runtest.NewChild("child", "main", 1).Call(2, 3, run.ActionRead, "a").Answer(8)
	source := newSource(t, root, child)
	assertRows(t, transcript.NewModel(source, transcript.DetailConversation), run.Forever, "T1 0 1 2")
	source.Agent = source.Run.Agent("child")
	assertRows(t, transcript.NewModel(source, transcript.DetailConversation), run.Forever, "0 [1-1] 2")
}

func TestModel_KeepsGroupExpandedWhileRunGrows(t *testing.T) {
	agent := runtest.NewRoot().Call(1, 2, run.ActionRead, "a").Call(3, 4, run.ActionRead, "b").ClearLastResult()
	model := transcript.NewModel(newSource(t, agent), transcript.DetailConversation)
	assertRows(t, model, run.Forever, "T1 0 [1-1] 2")
	model.SetExpanded(1, true)
	assertRows(t, model, run.Forever, "T1 0 [1-1] 1 2")
	pendingRow := model.Row(4)

	agent = runtest.NewRoot().Call(1, 2, run.ActionRead, "a").Call(3, 4, run.ActionRead, "b").Answer(5)
	model.Update(newSource(t, agent), transcript.DetailConversation)
	assertRows(t, model, run.Forever, "T1 0 [1-2] 1 2 3")

	model.SetExpanded(2, false)
	assertRows(t, model, run.Forever, "T1 0 [1-2] 3")
	if rowIndex := model.FindEquivalentRow(pendingRow); rowIndex != 2 {
		t.Errorf("FindEquivalentRow = %d, expected the group at 2", rowIndex)
	}
}

func TestModel_SummarizeGroup(t *testing.T) {
	model := transcript.NewModel(newSource(t, newSession()), transcript.DetailConversation)
	const calls = "Read 1 file, searched, ran 1 command"
	for second, expected := range map[int]transcript.GroupSummary{
		1:  {Text: "Thinking"},
		3:  {Text: "Read 1 file", Detail: "tax.py", CallCount: 1, Duration: 2 * time.Second},
		10: {Text: calls, Detail: "command ./deploy", CallCount: 4, IsRunning: true, Duration: 9 * time.Second},
		25: {Text: calls + ", 1 failed", CallCount: 4, Duration: 19 * time.Second},
		30: {Text: calls + ", 1 failed and was recovered", CallCount: 4, Duration: 19 * time.Second},
	} {
		if actual := model.SummarizeGroup(model.Row(2), runtest.TimeAt(second)); actual != expected {
			t.Errorf("summary at second %d = %+v, expected %+v", second, actual, expected)
		}
	}
}

func TestTurnStatus(t *testing.T) {
	source := newSource(t, newSession())
	for second, expected := range map[int][]run.Status{
		10:  {run.Running, ""},
		50:  {run.Complete, ""},
		101: {run.Complete, run.Running},
		103: {run.Complete, run.Complete},
	} {
		snapshot := run.Snapshot{Run: source.Run, Time: runtest.TimeAt(second)}
		actual := []run.Status{
			transcript.TurnStatus(&source.Turns[0], snapshot), transcript.TurnStatus(&source.Turns[1], snapshot),
		}
		if !slices.Equal(actual, expected) {
			t.Errorf("statuses at second %d = %q, expected %q", second, actual, expected)
		}
	}
}

func TestDescribeOutcome(t *testing.T) {
	agent := runtest.NewRoot().
		WithEvent(1, run.Event{Kind: run.KindAnswer, Title: "Running the **tests**"}).
		Call(2, 3, run.ActionCommand, "make test").
		WithEvent(4, run.Event{Kind: run.KindNotice, Title: "/exit"})
	snapshot := run.Snapshot{Run: runtest.BuildRun(t, agent), Time: run.Forever}
	assertOutcome := func(status run.Status, label, text string) {
		t.Helper()
		expected := transcript.Outcome{Status: status, Label: label, Text: text, EventIndex: 2}
		if actual := transcript.DescribeOutcome(snapshot); actual != expected {
			t.Errorf("outcome = %+v, expected %+v", actual, expected)
		}
	}
	assertOutcome(run.Running, "Running", "command make test")
	snapshot.IsIdle = true
	assertOutcome(run.Unfinished, "Unfinished", "Running the tests")
	snapshot.Run = runtest.BuildRun(t, agent.WithStatus(5, run.Failed, "Usage limit reached"))
	assertOutcome(run.Failed, "Failed", "Usage limit reached")
}
