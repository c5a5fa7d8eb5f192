package layout_test

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/view/layout"
)

// newThreadTree returns a root and descendantCount other threads. The ID of a thread is its index.
func newThreadTree(descendantCount int, getParentIndex func(threadIndex int) int) []*run.Thread {
	threads := make([]*run.Thread, descendantCount+1)
	for i := range threads {
		threads[i] = &run.Thread{ID: strconv.Itoa(i), Events: []run.Event{{Time: run.Time(i + 1)}}}
		threads[i].SetStatus(run.Time(i+2), run.Complete, "")
		if i > 0 {
			threads[i].ParentID = strconv.Itoa(getParentIndex(i))
		}
	}
	return threads
}

func buildRun(t *testing.T, threads []*run.Thread) *run.Run {
	t.Helper()
	return run.Reduce(t.Context(), threads, nil)[0]
}

func assertNoOverlap(t *testing.T, graph *layout.Graph) {
	t.Helper()
	for i, card := range graph.Cards {
		parent := graph.Card(card.Agent.Parent)
		if card.Agent.Parent != nil && (parent == nil || parent.Right() >= card.X && parent.Bottom() >= card.Y) {
			t.Fatalf("agent %s is neither to the right of its parent nor below it", card.Agent.ID)
		}
		for _, other := range graph.Cards[:i] {
			if card.Overlaps(other.Rect) {
				t.Fatalf("agents %s and %s overlap", card.Agent.ID, other.Agent.ID)
			}
		}
		for _, box := range graph.Boxes {
			isInside := box.Union(card.Rect) == box.Rect
			isMember := card.Box == box
			if isInside != isMember || !isInside && box.Overlaps(card.Rect) {
				t.Fatalf("agent %s at %v, box %s at %v: member = %t", card.Agent.ID, card.Rect, box.Key, box.Rect, isMember)
			}
		}
	}
}

func TestNewGraph_CardsDoNotOverlap(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		threads := newThreadTree(random.IntN(120), func(i int) int { return random.IntN(1 + random.IntN(i)) })
		folds := layout.Folds{"0/0": false, "w/A": false}
		for _, thread := range threads {
			folds[thread.ID] = random.IntN(6) == 0
			if thread.ParentID == "0" && random.IntN(2) == 0 {
				thread.WorkflowID = "w"
				thread.Phase = []string{"A", "B", ""}[random.IntN(3)]
			}
		}
		r := buildRun(t, threads)
		assertNoOverlap(t, layout.NewGraph(r, folds, nil, layout.WidestFont))
		assertNoOverlap(t, layout.NewGraph(r, nil, nil, layout.WidestFont))
	}
}

func TestNewGraph_FoldsLargeRunsByDefault(t *testing.T) {
	for name, getParentIndex := range map[string]func(int) int{
		"flat":   func(int) int { return 0 },
		"nested": func(i int) int { return (i - 1) / 10 },
	} {
		threads := newThreadTree(1000, getParentIndex)
		threads[700].SetStatus(9999, run.Failed, "")
		r := buildRun(t, threads)
		graph := layout.NewGraph(r, nil, r.Agent("900"), layout.WidestFont)
		if len(graph.Cards) > 60 {
			t.Errorf("%s: %d cards, expected at most 60", name, len(graph.Cards))
		}
		if graph.Card(r.Agent("900")) == nil {
			t.Errorf("%s: the revealed agent has no card", name)
		}
		if name == "flat" && graph.Card(r.Agent("700")) == nil {
			t.Errorf("%s: the failed agent has no card", name)
		}
	}
}

func TestNewGraph_ArrangesUnfoldedFanOutAsGrid(t *testing.T) {
	r := buildRun(t, newThreadTree(1000, func(int) int { return 0 }))
	graph := layout.NewGraph(r, layout.Folds{"0/0": false}, nil, layout.WidestFont)
	if len(graph.Cards) != 1001 || graph.Bounds.H > 2*graph.Bounds.W {
		t.Errorf("%d cards in %+v, expected 1001 with a height of at most twice the width", len(graph.Cards), graph.Bounds)
	}
}

func TestGraph_PreservePositions(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		threads := newThreadTree(11, random.IntN)
		previous := layout.NewGraph(buildRun(t, threads[:1]), nil, nil, layout.WidestFont)
		for threadCount := 2; threadCount <= len(threads); threadCount++ {
			current := layout.NewGraph(buildRun(t, threads[:threadCount]), nil, nil, layout.WidestFont)
			current.PreservePositions(previous)
			assertNoOverlap(t, current)
			for _, card := range previous.Cards {
				if current.Card(card.Agent).Rect != card.Rect {
					t.Fatalf("seed %d: adding agent %d moved agent %s", seed, threadCount-1, card.Agent.ID)
				}
			}
			previous = current
		}
	}
}
