package viewer

import (
	"context"

	"github.com/agentic-workflow-viewer/awv/app/analysis/attribution"
	"github.com/agentic-workflow-viewer/awv/app/analysis/changes"
	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/analysis/failures"
	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// commandAnalysis caches what is derived from one build of a run and one index of its commands.
// Each part is computed on first use.
type commandAnalysis struct {
	run *run.Run
	// index is nil until the commands have been read for the first time.
	index    *commands.Index
	failures *failures.Index
	changes  *Changes
	findings *findings.Index
}

// Changes is what a whole run changed.
type Changes struct {
	Files []changes.File
	// UnresolvedWrites are the shell commands that may have changed other files.
	UnresolvedWrites []changes.Edit
}

func (c *commandAnalysis) loadFailures(ctx context.Context) *failures.Index {
	if c.failures == nil && c.index != nil {
		c.failures = failures.Analyze(ctx, c.run, c.index)
	}
	return c.failures
}

func (c *commandAnalysis) loadChanges() *Changes {
	if c.changes == nil {
		files := changes.SortProjectFirst(c.run, changes.List(c.run, c.index))
		c.changes = &Changes{files, changes.ListUnresolvedWrites(c.run, c.index)}
	}
	return c.changes
}

func (c *commandAnalysis) loadFindings(ctx context.Context, estimate *attribution.Attribution) *findings.Index {
	if c.findings == nil && c.index != nil {
		c.findings = findings.NewIndex(ctx, findings.Input{
			Run:         c.run,
			Commands:    c.index,
			Failures:    c.loadFailures(ctx),
			Files:       c.loadChanges().Files,
			Attribution: estimate,
		})
	}
	return c.findings
}

// FailureIndex returns the classified failures, or nil until the run's commands have been read.
// The pointer changes whenever the result may have, so it serves as a cache key.
func (a *Analysis) FailureIndex() *failures.Index {
	return a.commands.loadFailures(context.Background())
}

// Changes returns the changed files. Those of shell commands are added when the commands have been read,
// which gives a new pointer.
func (a *Analysis) Changes() *Changes { return a.commands.loadChanges() }

// DescribeReadError returns a sentence if some commands could not be read, and otherwise "".
func (a *Analysis) DescribeReadError() string { return a.commands.index.DescribeError() }

// findingsCache holds the findings for the last playhead.
type findingsCache struct {
	index    *findings.Index
	snapshot run.Snapshot
	findings []findings.Finding
}

// Findings returns the findings at the playhead, the most severe first. There are none until [RunView.HasFindings].
func (v *RunView) Findings() []findings.Finding {
	if !v.HasFindings() {
		return nil
	}
	index := v.analysis.commands.loadFindings(context.Background(), v.analysis.Attribution())
	snapshot := v.Snapshot()
	cache := &v.commands.lastFindings
	if cache.index != index || cache.snapshot != snapshot {
		now := v.run.End
		if snapshot.IsIdle {
			now = now.Add(run.IdleTimeout)
		}
		*cache = findingsCache{index: index, snapshot: snapshot, findings: index.At(snapshot.Time, now)}
	}
	return cache.findings
}

// HasFindings reports whether the findings of the open run are known, which requires reading its commands.
func (v *RunView) HasFindings() bool { return v.analysis.commands.index != nil }

// commandReader reads the commands of the open run in the background, because that reads event bodies.
// After a live update it reads only the new ones. Until then the previous index applies, so nothing flickers.
type commandReader struct {
	scheduler Scheduler
	loader    *loader.Loader
	ctx       context.Context
	cancel    context.CancelFunc

	// analysis is that of the newest build.
	analysis *Analysis
	index    *commands.Index
	isBusy   bool

	lastFindings findingsCache
}

func newCommandReader(scheduler Scheduler, loader *loader.Loader) *commandReader {
	ctx, cancel := context.WithCancel(scheduler.Context())
	return &commandReader{scheduler: scheduler, loader: loader, ctx: ctx, cancel: cancel}
}

// attach gives analysis the current index, and starts to read the commands that it lacks.
func (c *commandReader) attach(analysis *Analysis) {
	c.analysis = analysis
	if analysis.commands.index != c.index {
		analysis.commands = &commandAnalysis{run: analysis.run, index: c.index}
	}
	if !c.isBusy && (c.index == nil || c.index.HasPending(analysis.run)) {
		c.isBusy = true
		c.scheduler.AfterFrame(c.readCommands)
	}
}

func (c *commandReader) readCommands() {
	r := c.analysis.run
	previous := c.index
	estimate := c.analysis.Attribution()
	read := func(context.Context) (*commandAnalysis, error) {
		result := &commandAnalysis{run: r, index: commands.Read(c.ctx, r, c.loader, previous)}
		result.loadFindings(c.ctx, estimate)
		return result, c.ctx.Err()
	}
	runInBackground(c.scheduler, read, func(result *commandAnalysis, err error) {
		c.isBusy = false
		if err != nil {
			return
		}
		c.index = result.index
		if c.analysis.run == r {
			c.analysis.commands = result
		} else {
			c.attach(c.analysis)
		}
	})
}

// IsReadingCommands reports whether the findings and changes may still change without a new build.
func (v *RunView) IsReadingCommands() bool { return v.commands != nil && v.commands.isBusy }
