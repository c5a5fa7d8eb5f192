package compare_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/changes"
	"github.com/agentic-workflow-viewer/awv/app/analysis/compare"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

// newSide returns a side in which the command of each call is its title.
func newSide(t *testing.T, agents ...*runtest.Agent) compare.Side {
	t.Helper()
	r := runtest.BuildRun(t, agents...)
	return compare.Side{Run: r, ForEachBody: func(visit func(run.EventID, run.Body) error) error {
		for _, id := range r.EventsByTime() {
			_, event := r.Event(id)
			if err := visit(id, run.Body{Command: event.Title}); err != nil {
				return err
			}
		}
		return nil
	}}
}

func newRoot(cwd string, commands ...string) *runtest.Agent {
	root := runtest.NewRoot()
	root.Cwd = cwd
	for i, command := range commands {
		root.Call(i+1, i+2, run.ActionCommand, command)
	}
	return root
}

func compareSides(t *testing.T, a, b compare.Side) *compare.Comparison {
	t.Helper()
	comparison, err := compare.Runs(t.Context(), [2]compare.Side{a, b})
	if err != nil {
		t.Fatal(err)
	}
	return comparison
}

func compareCommands(t *testing.T, a, b []string) compare.Pair {
	t.Helper()
	return compareSides(t, newSide(t, newRoot("/srv/shop", a...)), newSide(t, newRoot("/tmp/copy", b...))).Pairs[0]
}

func TestRuns_IgnoresIDsTimesAndWorkingDirectory(t *testing.T) {
	for _, test := range []struct {
		a, b    string
		isEqual bool
	}{
		{"cat /srv/shop/tax.py", "cat /tmp/copy/tax.py", true},
		{"cd /srv/shop && ls", "cd /tmp/copy && ls", true},
		{"cat /data/-srv-shop/log", "cat /data/-tmp-copy/log", true},
		{"git show 3fa9c01", "git show b77e2d4", true},
		{"stop 1b9d6bcd-bbfd-4b2d-9b5d-ab8dfbbd4bed", "stop 6ec0bd7f-11c0-43da-975e-2a8ad9ebae0b", true},
		{"log --since 2026-01-02T03:04:05.678Z", "log --since 2027-11-12T13:14:15Z", true},
		{`{"session_id": 4711, "chars": "y"}`, `{"session_id": 93, "chars": "y"}`, true},
		{`{"session_id": 4711, "chars": "y"}`, `{"session_id": 93, "chars": "n"}`, false},
		{"cat /srv/shop/tax.py", "cat /tmp/copy/cart.py", false},
		{"head -n 1000000", "head -n 2000000", false},
		{"cat /tmp/a-1b9d6bcd-bbfd-4b2d-9b5d-ab8dfbbd4bed.js", "cat /tmp/a-6EC0BD7F-11C0-43DA-975E-2A8AD9EBAE0B.js", true},
		{"cat a-3fa9c01.js", "cat b-3fa9c01.js", false},
		{"git switch add-123", "git switch add-456", false},
		{"log --since '2026-01-02 03:04:05'", "log --since '2027-11-12 13:14:15'", true},
		{"cat lib/srv/shop/a /srv/shopping", "cat lib/srv/shop/a /srv/shopping", true},
		{"echo defaced", "echo effaced", false},
	} {
		pair := compareCommands(t, []string{test.a}, []string{test.b})
		if _, isDifferent := pair.FirstDifference(); isDifferent == test.isEqual {
			t.Errorf("%q and %q: different = %t", test.a, test.b, isDifferent)
		}
	}
}

func TestRuns_AlignsCallsAndFindsFirstDifference(t *testing.T) {
	for _, test := range []struct {
		a, b, rows string
		first      [2]int
	}{
		{"p q r", "p q r", "1=1 2=2 3=3", [2]int{-1, -1}},
		{"p q r", "p x r", "1=1 2/2 3=3", [2]int{2, 2}},
		{"p r", "p x y r", "1=1 -1/2 -1/3 2=4", [2]int{2, 2}},
		{"p q", "p", "1=1 2/-1", [2]int{2, -1}},
		{"", "p", "-1/1", [2]int{-1, 1}},
	} {
		pair := compareCommands(t, strings.Fields(test.a), strings.Fields(test.b))
		var rows []string
		for _, row := range pair.Rows {
			separator := "/"
			if row.IsEqual {
				separator = "="
			}
			rows = append(rows, fmt.Sprint(row.Events[compare.A], separator, row.Events[compare.B]))
		}
		if first, _ := pair.FirstDifference(); strings.Join(rows, " ") != test.rows || first != test.first {
			t.Errorf("%q and %q: rows %q from %v, expected %q from %v", test.a, test.b, rows, first, test.rows, test.first)
		}
	}
}

func TestRuns_AlignsLongSequencesWithManyEdits(t *testing.T) {
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		newCommand := func() string { return "test " + strconv.Itoa(random.IntN(10+int(seed)*300)) }
		var commands [2][]string
		commonCount := 0
		for range 2000 {
			if random.IntN(5) == 0 {
				side := random.IntN(2)
				commands[side] = append(commands[side], newCommand())
				continue
			}
			command := newCommand()
			commands[compare.A] = append(commands[compare.A], command)
			commands[compare.B] = append(commands[compare.B], command)
			commonCount++
		}
		var lastEvents [2]int
		equalCount := 0
		for _, row := range compareCommands(t, commands[compare.A], commands[compare.B]).Rows {
			for side, eventIndex := range row.Events {
				if eventIndex != compare.Absent && eventIndex != lastEvents[side]+1 {
					t.Fatalf("seed %d: event %d follows %d", seed, eventIndex, lastEvents[side])
				}
				lastEvents[side] = max(lastEvents[side], eventIndex)
			}
			if row.IsEqual {
				equalCount++
				if a, b := commands[0][row.Events[0]-1], commands[1][row.Events[1]-1]; a != b {
					t.Fatalf("seed %d: %q and %q are marked equal", seed, a, b)
				}
			}
		}
		if lastEvents != [2]int{len(commands[0]), len(commands[1])} || equalCount < commonCount*95/100 {
			t.Errorf("seed %d: rows end at %v and match %d of %d common calls", seed, lastEvents, equalCount, commonCount)
		}
	}
}

func newChild(id, parentID, phase, label, task string) *runtest.Agent {
	child := runtest.NewChild(id, parentID, 1)
	child.Phase = phase
	child.Label = label
	child.Events[0].Title = task
	return child
}

func TestRuns_AlignsAgentsByParentPhaseAndTask(t *testing.T) {
	a := newSide(t, runtest.NewRoot(),
		newChild("a1", "main", "Plan", "check", "Check the plan"),
		newChild("a2", "main", "Verify", "check", "Check the result"),
		newChild("a3", "main", "", "Euler", "Audit the licences"),
		newChild("a4", "main", "", "Gauss", "Summarize the open pull requests of the shop"),
		newChild("a5", "a3", "", "helper", "List the files"),
		newChild("a6", "main", "", "deploy", "Deploy it"),
	)
	b := newSide(t, runtest.NewRoot(),
		newChild("b1", "main", "Verify", "check", "Check the result carefully"),
		newChild("b2", "main", "Plan", "check", "Check the plan"),
		newChild("b3", "main", "", "Noether", "Summarize all open pull requests of the shop briefly"),
		newChild("b4", "main", "", "Hilbert", "Audit the licences"),
		newChild("b5", "b3", "", "helper", "List the files"),
	)
	var actual []string
	for _, pair := range compareSides(t, a, b).Pairs {
		ids := [2]string{"-", "-"}
		for side, agent := range pair.Agents {
			if agent != nil {
				ids[side] = agent.ID
			}
		}
		actual = append(actual, ids[0]+" "+ids[1])
	}
	expected := []string{"main main", "a1 b2", "a2 b1", "a3 b4", "a5 -", "a4 b3", "- b5", "a6 -"}
	if !slices.Equal(actual, expected) {
		t.Errorf("pairs = %q, expected %q", actual, expected)
	}
}

func TestRuns_AlignsSiblingsByWholeTask(t *testing.T) {
	newFanOut := func(cwd string, fileNames ...string) compare.Side {
		agents := []*runtest.Agent{newRoot(cwd)}
		for i := range fileNames {
			agents = append(agents, newChild(strconv.Itoa(i), "main", "", "review", "Review this file:"))
		}
		r := runtest.BuildRun(t, agents...)
		return compare.Side{Run: r, ForEachBody: func(visit func(run.EventID, run.Body) error) error {
			for i, fileName := range fileNames {
				task := run.Body{Text: "Review this file:\n" + cwd + "/" + fileName}
				if err := visit(r.Agent(strconv.Itoa(i)).EventID(0), task); err != nil {
					return err
				}
			}
			return nil
		}}
	}
	a := newFanOut("/srv/shop", "cart.py", "tax.py")
	b := newFanOut("/tmp/copy", "tax.py", "cart.py")
	pairs := compareSides(t, a, b).Pairs
	if partnerID := pairs[1].Agents[compare.B].ID; partnerID != "1" {
		t.Errorf("the reviewer of cart.py is paired with agent %s, expected 1", partnerID)
	}
}

func TestRuns_ComparesTotalsAndChangedFiles(t *testing.T) {
	a := newSide(t, newRoot("/srv/shop", "ls").WithRequest(3, "large", run.Tokens{Output: 100_000}).Answer(4))
	a.ChangedFiles = []changes.File{{Path: "/srv/shop/cart.py"}, {Path: "/srv/shop/tax.py"}}
	b := newSide(t, newRoot("/tmp/copy", "ls").WithRequest(3, "large", run.Tokens{Output: 150_000}).Answer(4))
	b.ChangedFiles = []changes.File{{Path: "/etc/hosts"}, {Path: "/tmp/copy/tax.py"}}
	comparison := compareSides(t, a, b)

	var differences []string
	for _, metric := range comparison.Metrics {
		if metric.IsDifferent() {
			differences = append(differences, metric.Key+" "+metric.Difference)
		}
	}
	expected := []string{"tokens +50k (+50%)", "cost_usd +$0.50 (+50%)", "model_output +$0.50 (+50%)"}
	if !slices.Equal(differences, expected) {
		t.Errorf("differences = %q, expected %q", differences, expected)
	}
	if actual := fmt.Sprint(comparison.ExclusiveFiles); actual != "[[cart.py] [/etc/hosts]]" {
		t.Errorf("exclusive files = %s", actual)
	}
	if compareSides(t, a, a).IsDifferent() {
		t.Error("a run differs from itself")
	}
}
