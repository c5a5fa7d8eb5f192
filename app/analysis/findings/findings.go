// Package findings detects problems in a run and sorts them by severity.
//
// An [Index] is built from one pass over the events, because the page needs one for every live update.
// The findings at a playhead then take time linear in their occurrences. A healthy run has no findings.
package findings

import (
	"cmp"
	"context"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/analysis/attribution"
	"github.com/agentic-workflow-viewer/awv/app/analysis/changes"
	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/analysis/failures"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// Kind is the type of a finding. The values are part of `awv inspect --json`.
type Kind string

// The kinds of findings.
const (
	WorkflowFailed   Kind = "workflow_failed"
	AgentFailed      Kind = "agent_failed"
	AgentUnfinished  Kind = "agent_unfinished"
	AgentInterrupted Kind = "agent_interrupted"
	RepeatedCall     Kind = "repeated_call"
	FailedCalls      Kind = "failed_calls"
	LongWait         Kind = "long_wait"
	SharedFile       Kind = "shared_file"
	CacheMiss        Kind = "cache_miss"
	Compaction       Kind = "compaction"

	UnresolvedFailure Kind = "unresolved_failure"
	UsageLimit        Kind = "usage_limit"
	CostlyContent     Kind = "costly_content"
)

// sortIndex orders the findings of one severity.
func (k Kind) sortIndex() int {
	return slices.Index([]Kind{
		WorkflowFailed, AgentFailed, UsageLimit, UnresolvedFailure, AgentUnfinished, AgentInterrupted,
		RepeatedCall, CacheMiss, CostlyContent, LongWait, SharedFile, Compaction, FailedCalls,
	}, k)
}

// Severity is the importance of a finding.
type Severity uint8

// The severities, from highest to lowest.
const (
	// Failure means that work was not completed.
	Failure Severity = iota
	// Warning means that something needs attention, such as a failing test.
	Warning
	// Note explains time or cost.
	Note
)

func (s Severity) String() string { return [...]string{"failure", "warning", "note"}[s] }

// Finding is one problem with all its occurrences. Its strings are single lines that may contain log text.
type Finding struct {
	Kind     Kind
	Severity Severity
	// Headline describes the problem. Detail gives its cause or location, and may be empty.
	Headline, Detail string
	// Badge is a label of a few words for lists of runs, such as "2 tests failing". It may be empty.
	Badge string
	// IsMinor is set for a finding that needs no more than its headline at first sight.
	IsMinor bool
	// IsIncomplete is set if the finding's agents were interrupted for good or never finished.
	IsIncomplete bool
	// Occurrences is in chronological order and is never empty.
	// An event index of -1 refers to an agent that has no events.
	Occurrences []run.EventID
	// Agents are the distinct agents of Occurrences.
	Agents []*run.Agent
}

// Count is the number of occurrences.
func (f Finding) Count() int { return len(f.Occurrences) }

func (f Finding) rankMinor() int {
	if f.IsMinor {
		return 1
	}
	return 0
}

// Message joins the headline and the detail into one line.
func (f Finding) Message() string {
	if f.Detail == "" {
		return f.Headline
	}
	return f.Headline + ": " + f.Detail
}

// Input is a run with the analyses from which its findings derive.
type Input struct {
	Run         *run.Run
	Commands    *commands.Index
	Failures    *failures.Index
	Files       []changes.File
	Attribution *attribution.Attribution
}

// NewInput computes the analyses of r. summaries is the result of [commands.Read].
func NewInput(ctx context.Context, r *run.Run, summaries *commands.Index) Input {
	return Input{
		Run:         r,
		Commands:    summaries,
		Failures:    failures.Analyze(ctx, r, summaries),
		Files:       changes.List(r, summaries),
		Attribution: attribution.Estimate(ctx, r),
	}
}

// ReadInput is like [NewInput], but reads the commands of r from logs. It blocks on storage.
func ReadInput(ctx context.Context, logs *loader.Loader, r *run.Run) Input {
	return NewInput(ctx, r, commands.Read(ctx, r, logs, nil))
}

// playhead is the time for which findings are requested.
type playhead struct {
	// time is run.Forever at the end of the run.
	time run.Time
	// now is the current time at the end of the run, and otherwise equals time.
	now run.Time
}

func (p playhead) isAtEnd() bool { return p.time == run.Forever }

// finder returns the findings of one kind from the candidates that it has collected.
type finder func(at playhead) []Finding

// Index gives the findings of one build of a run at any time.
type Index struct {
	run     *run.Run
	finders []finder
}

// NewIndex collects the candidates for all findings. ctx supplies the yield function.
func NewIndex(ctx context.Context, input Input) *Index {
	index := &Index{run: input.Run}
	for _, newFinder := range []func(context.Context, *Input) finder{
		newAgentFinder, newUsageLimitFinder, newCheckFinder, newFailedCallFinder, newWaitFinder,
		newSharedFileFinder, newCostlyContentFinder, newCacheMissFinder, newCompactionFinder,
	} {
		index.finders = append(index.finders, newFinder(ctx, &input))
		timeslice.Yield(ctx)
	}
	return index
}

// At returns the findings as they were at t, the most severe first. At the end of the run, it uses now
// to distinguish an agent that was terminated from one that is still running.
func (x *Index) At(t, now run.Time) []Finding {
	at := playhead{time: t, now: t}
	if t >= x.run.End {
		at = playhead{time: run.Forever, now: max(now, x.run.End)}
	}
	var results []Finding
	for _, find := range x.finders {
		results = append(results, find(at)...)
	}
	slices.SortStableFunc(results, func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(a.Severity, b.Severity),
			cmp.Compare(a.rankMinor(), b.rankMinor()),
			cmp.Compare(a.Kind.sortIndex(), b.Kind.sortIndex()),
			cmp.Compare(b.Count(), a.Count()),
		)
	})
	return results
}

// Find returns the findings at the end of a run. Pass the run's End as now to rely on the log alone.
func Find(ctx context.Context, input Input, now run.Time) []Finding {
	return NewIndex(ctx, input).At(run.Forever, now)
}

// filterUntil returns the events of ids whose results had arrived at t.
func filterUntil(r *run.Run, ids []run.EventID, t run.Time) []run.EventID {
	return slices.DeleteFunc(slices.Clone(ids), func(id run.EventID) bool {
		return r.Agents[id.Agent].ResultTime(int(id.Event)) > t
	})
}

// newFinding returns a finding without a headline or detail. It sorts occurrences in place.
func newFinding(r *run.Run, kind Kind, severity Severity, occurrences []run.EventID) Finding {
	getTime := func(id run.EventID) run.Time {
		if id.Event < 0 {
			return r.Agents[id.Agent].Start
		}
		return r.EventTime(id)
	}
	slices.SortStableFunc(occurrences, func(a, b run.EventID) int { return cmp.Compare(getTime(a), getTime(b)) })
	finding := Finding{Kind: kind, Severity: severity, Occurrences: occurrences}
	seen := map[int32]bool{}
	for _, id := range occurrences {
		if !seen[id.Agent] {
			seen[id.Agent] = true
			finding.Agents = append(finding.Agents, r.Agents[id.Agent])
		}
	}
	return finding
}

// eventGroups is a multimap from keys to events that preserves the insertion order of its keys.
type eventGroups[K comparable] struct {
	keys   []K
	events map[K][]run.EventID
}

func (g *eventGroups[K]) add(key K, id run.EventID) {
	if g.events == nil {
		g.events = map[K][]run.EventID{}
	}
	group, isKnown := g.events[key]
	if !isKnown {
		g.keys = append(g.keys, key)
	}
	g.events[key] = append(group, id)
}

// findLastEvent returns the agent's last event up to t, or its first event if all are later.
func findLastEvent(agent *run.Agent, t run.Time) run.EventID {
	return agent.EventID(min(max(agent.EventCountAt(t), 1), len(agent.Events)) - 1)
}
