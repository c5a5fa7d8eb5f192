package viewer

import (
	"context"
	"sync"

	"github.com/agentic-workflow-viewer/awv/app/analysis/attribution"
	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/analysis/turns"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
	"github.com/agentic-workflow-viewer/awv/app/view/playback"
)

// Analysis caches what is derived from one build of a run. Each part is computed on first use.
type Analysis struct {
	run            *run.Run
	lanes          func() []timing.Lane
	activity       func() *timing.Activity
	criticalPath   func() []timing.Step
	linearAxis     func() *timing.Axis
	compressedAxis func() *timing.Axis
	failures       func() []playback.Failure
	turns          func() []turns.Turn
	// attribution is nil until its first use.
	attribution *attribution.Attribution
	// commands holds the parts that depend on the bodies of commands.
	commands *commandAnalysis
}

func newAnalysis(r *run.Run) *Analysis {
	a := &Analysis{run: r}
	a.commands = &commandAnalysis{run: r}
	a.lanes = sync.OnceValue(func() []timing.Lane { return timing.BuildLanes(r) })
	a.activity = sync.OnceValue(func() *timing.Activity { return timing.NewActivity(r, a.lanes()) })
	a.criticalPath = sync.OnceValue(func() []timing.Step { return timing.FindCriticalPath(r, a.lanes()) })
	a.linearAxis = sync.OnceValue(func() *timing.Axis { return new(timing.NewLinearAxis(r)) })
	a.compressedAxis = sync.OnceValue(func() *timing.Axis { return new(timing.NewCompressedAxis(a.activity())) })
	a.failures = sync.OnceValue(func() []playback.Failure { return playback.ListFailures(r) })
	a.turns = sync.OnceValue(func() []turns.Turn { return turns.Build(r) })
	return a
}

// precomputeAnalysis computes, in time slices, the parts that the first frame of r needs. It blocks.
func precomputeAnalysis(ctx context.Context, r *run.Run) *Analysis {
	a := newAnalysis(r)
	steps := []func(){
		func() { a.lanes() },
		func() { a.compressedAxis() },
		func() { a.criticalPath() },
		func() { a.failures() },
		func() { a.turns() },
		func() { a.estimateAttribution(ctx) },
		func() { a.Changes() },
	}
	for _, step := range steps {
		timeslice.Yield(ctx)
		step()
	}
	timeslice.Yield(ctx)
	return a
}

// Lanes returns the time of each agent.
func (a *Analysis) Lanes() []timing.Lane { return a.lanes() }

// Activity returns the run's active and idle time.
func (a *Analysis) Activity() *timing.Activity { return a.activity() }

// CriticalPath returns the chain of agents that determined the run's length.
func (a *Analysis) CriticalPath() []timing.Step { return a.criticalPath() }

// Axis returns the run's time axis, with idle time compressed if squeeze is set.
func (a *Analysis) Axis(squeeze bool) *timing.Axis {
	if squeeze {
		return a.compressedAxis()
	}
	return a.linearAxis()
}

// Failures returns the failed calls and errors in order of time.
func (a *Analysis) Failures() []playback.Failure { return a.failures() }

// Turns returns the user's prompts with the totals of the work that each caused.
func (a *Analysis) Turns() []turns.Turn { return a.turns() }

// Attribution returns the run's estimated cost by cause and by event.
func (a *Analysis) Attribution() *attribution.Attribution {
	return a.estimateAttribution(context.Background())
}

func (a *Analysis) estimateAttribution(ctx context.Context) *attribution.Attribution {
	if a.attribution == nil {
		a.attribution = attribution.Estimate(ctx, a.run)
	}
	return a.attribution
}
