// Package compare finds the differences between two runs: their totals, agents, calls and changed files.
package compare

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/agentic-workflow-viewer/awv/app/analysis/changes"
	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// The indexes of the two runs in every array of this package.
const (
	A = 0
	B = 1
)

// Absent is the event index of a side that has no such call.
const Absent = -1

// Side is one of the two runs.
type Side struct {
	Run *run.Run
	// ChangedFiles are the files that the run changed.
	ChangedFiles []changes.File
	// ForEachBody visits the body of every event, or at least of every call, task and prompt.
	ForEachBody func(visit func(run.EventID, run.Body) error) error
}

// ReadSide returns r, which logs has built, as a side. It blocks on storage.
func ReadSide(ctx context.Context, logs *loader.Loader, r *run.Run) Side {
	isCompared := func(id run.EventID) bool {
		_, event := r.Event(id)
		return event.Kind == run.KindCall || isInstruction(event)
	}
	return Side{
		Run:          r,
		ChangedFiles: changes.List(r, commands.Read(ctx, r, logs, nil)),
		ForEachBody: func(visit func(run.EventID, run.Body) error) error {
			return logs.ForEachStoredEvent(r, isCompared, func(stored *loader.StoredEvent) error {
				return visit(stored.ID, stored.DecodeBody())
			})
		},
	}
}

// Comparison holds the differences between two runs.
type Comparison struct {
	Runs    [2]*run.Run
	Metrics []Metric
	// Pairs has every agent of both runs once, with parents before their children.
	Pairs []Pair
	// ExclusiveFiles holds the paths that only one run changed, sorted and relative to its working directory.
	ExclusiveFiles [2][]string
}

// Pair is two agents that have the same purpose. One is nil if only the other run has such an agent.
type Pair struct {
	Agents [2]*run.Agent
	Depth  int
	// Rows aligns the calls of both agents. It is empty unless both exist.
	Rows []Row
}

// Row is one call of each agent, or a call that only one made.
type Row struct {
	// Events holds event indexes, or [Absent].
	Events [2]int
	// IsEqual is set if both calls have the same tool and arguments.
	IsEqual bool
}

// Runs compares two runs. It reads the bodies of both concurrently, and fails if that fails or ctx is canceled.
func Runs(ctx context.Context, sides [2]Side) (*Comparison, error) {
	var signatures [2][][]uint64
	var errs [2]error
	var readers sync.WaitGroup
	for i, side := range sides {
		readers.Go(func() { signatures[i], errs[i] = computeSignatures(ctx, side) })
	}
	readers.Wait()
	if err := cmp.Or(errs[A], errs[B]); err != nil {
		return nil, err
	}
	pairs := listTasks(sides, signatures).alignAgents(sides[A].Run, sides[B].Run)
	for i := range pairs {
		if pair := &pairs[i]; pair.HasBoth() {
			timeslice.Yield(ctx)
			pair.Rows = alignCalls(pair.Agents, signatures)
		}
	}
	return FromPairs(ctx, sides, pairs), nil
}

// FromPairs returns the comparison of sides whose agents and calls are already aligned. It reads no bodies.
func FromPairs(ctx context.Context, sides [2]Side, pairs []Pair) *Comparison {
	runs := [2]*run.Run{sides[A].Run, sides[B].Run}
	pathsA, pathsB := listRelativePaths(sides[A]), listRelativePaths(sides[B])
	return &Comparison{
		Runs:           runs,
		Metrics:        listMetrics(ctx, runs),
		Pairs:          pairs,
		ExclusiveFiles: [2][]string{subtractSorted(pathsA, pathsB), subtractSorted(pathsB, pathsA)},
	}
}

func listRelativePaths(side Side) []string {
	paths := make([]string, len(side.ChangedFiles))
	for i, file := range side.ChangedFiles {
		paths[i] = textfmt.RelativePath(file.Path, side.Run.Cwd)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func subtractSorted(paths, others []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, isFound := slices.BinarySearch(others, path)
		return isFound
	})
}

// HasBoth reports whether both runs have the agent.
func (p *Pair) HasBoth() bool { return p.Agents[A] != nil && p.Agents[B] != nil }

// FirstDifferentRow returns the index of the first row that is not equal, or -1.
func (p *Pair) FirstDifferentRow() int {
	return slices.IndexFunc(p.Rows, func(row Row) bool { return !row.IsEqual })
}

// FirstDifference returns the event index of each agent's first call after their common calls,
// or [Absent] for an agent that made no further call. isDifferent is false if the calls are the same.
func (p *Pair) FirstDifference() (events [2]int, isDifferent bool) {
	firstRow := p.FirstDifferentRow()
	events = [2]int{Absent, Absent}
	if firstRow < 0 {
		return events, false
	}
	for _, row := range slices.Backward(p.Rows[firstRow:]) {
		for side, eventIndex := range row.Events {
			if eventIndex != Absent {
				events[side] = eventIndex
			}
		}
	}
	return events, true
}

// FindEventAt returns the event of the agent of side that corresponds to the row at rowIndex: its call in that row,
// or else its next call, or else its last event. It is -1 for an agent without events.
func (p *Pair) FindEventAt(side, rowIndex int) int {
	for _, row := range p.Rows[rowIndex:] {
		if row.Events[side] != Absent {
			return row.Events[side]
		}
	}
	return len(p.Agents[side].Events) - 1
}

// IsDifferent reports whether an agent is missing, or the calls or final statuses differ.
func (p *Pair) IsDifferent() bool {
	return !p.HasBoth() || p.FirstDifferentRow() >= 0 || p.Agents[A].Status() != p.Agents[B].Status()
}

// IsDifferent reports whether any metric, pair or changed file differs.
func (c *Comparison) IsDifferent() bool {
	return len(c.ExclusiveFiles[A])+len(c.ExclusiveFiles[B]) > 0 ||
		slices.ContainsFunc(c.Metrics, func(metric Metric) bool { return metric.IsDifferent() }) ||
		slices.ContainsFunc(c.Pairs, func(pair Pair) bool { return pair.IsDifferent() })
}
