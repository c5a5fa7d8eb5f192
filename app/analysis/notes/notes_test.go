package notes_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/notes"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

// newRoot returns an agent with a prompt, a call and two answers that have the same time.
func newRoot() *runtest.Agent {
	call := run.Event{Kind: run.KindCall, CallID: "call-1", Outcome: run.OutcomeOK, Title: "ls"}
	return runtest.NewRoot().WithEvent(2, call).Emit(5, run.KindAnswer).Emit(5, run.KindAnswer)
}

func addNotes(t *testing.T, r *run.Run, added notes.Set, arguments ...string) notes.Set {
	t.Helper()
	parsed, err := notes.ParseArguments(r, arguments, 0)
	if err != nil {
		t.Fatal(err)
	}
	return added.Merge(parsed)
}

func assertNotes(t *testing.T, r *run.Run, added notes.Set, expected ...string) {
	t.Helper()
	var actual []string
	for _, entry := range notes.List(r, added) {
		actual = append(actual, fmt.Sprint(entry.Event.Event, "=", entry.Text))
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("notes = %q, expected %q", actual, expected)
	}
}

func TestList_FollowsEventsWhenReaderChanges(t *testing.T) {
	original := runtest.BuildRun(t, newRoot())
	added := addNotes(t, original, nil, "main:3=second answer", "main:1=call", "main:0=prompt")
	assertNotes(t, original, added, "0=prompt", "1=call", "3=second answer")

	withNewEvents := newRoot().Answer(9)
	notice := runtest.NewRoot().Emit(1, run.KindNotice).Events[1]
	withNewEvents.Events = slices.Insert(withNewEvents.Events, 1, notice)
	withNewEvents.Events[2].Time++
	assertNotes(t, runtest.BuildRun(t, withNewEvents), added, "0=prompt", "2=call", "4=second answer")

	withoutAnswers := newRoot()
	withoutAnswers.Events = withoutAnswers.Events[:2]
	assertNotes(t, runtest.BuildRun(t, withoutAnswers), added, "0=prompt", "1=second answer", "1=call")
}

func TestList_MergesCopiesThatWereEditedSeparately(t *testing.T) {
	r := runtest.BuildRun(t, newRoot())
	sent := addNotes(t, r, nil, "main:0=deleted", "main:1=edited", "main:2=unchanged")
	entries := notes.List(r, sent)
	first, _ := sent.Delete(r, entries[0]).Edit(r, entries[1], "edit A")
	second, _ := addNotes(t, r, sent, "main:3=reply").Edit(r, entries[1], "edit B")

	var copies []*runtest.Agent
	for _, added := range []notes.Set{sent, first, second} {
		root := newRoot()
		root.Notes = added["main"]
		copies = append(copies, root)
	}
	var texts []string
	for _, entry := range notes.List(runtest.BuildRun(t, copies...), nil) {
		texts = append(texts, entry.Text)
	}
	slices.Sort(texts)
	if expected := []string{"edit A", "edit B", "reply", "unchanged"}; !slices.Equal(texts, expected) {
		t.Errorf("notes = %q, expected %q", texts, expected)
	}
}

func TestList_PrefersOwnNoteToItsRedactedCopy(t *testing.T) {
	added := addNotes(t, runtest.BuildRun(t, newRoot()), nil, "main:1=ask the customer")
	root := newRoot()
	root.Notes = slices.Clone(added["main"])
	root.Notes[0].Text = "ask the [redacted-term-1]"
	assertNotes(t, runtest.BuildRun(t, root), added, "1=ask the customer")
}

func TestDelete_RemovesDuplicates(t *testing.T) {
	r := runtest.BuildRun(t, newRoot())
	added := addNotes(t, r, nil, "main:1=same", "main:1=same", "main:2=same")
	assertNotes(t, r, added, "1=same", "2=same")
	assertNotes(t, r, added.Delete(r, notes.List(r, added)[0]), "2=same")
}

func TestParseArguments_ResolvesAgentAndRejectsInvalidInput(t *testing.T) {
	r := runtest.BuildRun(t, newRoot(), runtest.NewChild("verify:tax", "main", 3))
	assertNotes(t, r, addNotes(t, r, nil, "verify:tax:0=a:1=b\nc"), "0=a:1=b\nc")
	for argument, expected := range map[string]string{
		"main=text":     "AGENT:EVENT=TEXT",
		"nobody:0=text": `no agent "nobody"`,
		"main:4=text":   "no event 4: it has 4 events",
		"main:-1=text":  "no event -1",
		"main:0=":       "no text",
		"main:0=" + strings.Repeat("x", notes.MaxTextSize+1): "the limit is",
	} {
		_, err := notes.ParseArguments(r, []string{argument}, 0)
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.20q: error %v, expected %q", argument, err, expected)
		}
	}
}
