package viewer

import (
	"context"

	"github.com/agentic-workflow-viewer/awv/app/analysis/handoff"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/view/scene"
)

// handoffCooldownFactor limits hand-off inference for a busy live workflow to a tenth of the time.
const handoffCooldownFactor = 9

// workflowProgress changes whenever a hand-off may have been added.
type workflowProgress struct {
	promptedCount, endedCount int
}

func workflowProgressOf(r *run.Run) workflowProgress {
	var progress workflowProgress
	for _, agent := range r.Agents {
		if agent.WorkflowID == "" || len(agent.Events) == 0 {
			continue
		}
		progress.promptedCount++
		if agent.Status().HasEnded() {
			progress.endedCount++
		}
	}
	return progress
}

// handoffCache infers a run's hand-offs in the background, because that reads event bodies.
// Its links stay valid across rebuilds of the run.
type handoffCache struct {
	scheduler Scheduler
	loader    *loader.Loader
	ctx       context.Context
	cancel    context.CancelFunc

	links []handoff.Link
	// requested is the progress for which links were last requested.
	requested workflowProgress
	// isBusy is set during inference and the cooldown after it.
	isBusy bool

	// overlay is cached for overlayRun, which is nil after links has changed.
	overlay    scene.Overlay
	overlayRun *run.Run
}

func newHandoffCache(scheduler Scheduler, loader *loader.Loader) *handoffCache {
	ctx, cancel := context.WithCancel(scheduler.Context())
	return &handoffCache{scheduler: scheduler, loader: loader, ctx: ctx, cancel: cancel}
}

// GraphOverlay returns the critical path, messages and hand-offs to draw on the graph.
// Hand-offs are added when they have been inferred; a frame follows.
func (v *RunView) GraphOverlay() scene.Overlay {
	cache := v.handoffs
	if cache.overlayRun != v.run {
		cache.requestLinks(v.run)
		cache.overlay = scene.NewOverlay(v.run, v.analysis.CriticalPath(), cache.links)
		cache.overlayRun = v.run
	}
	return cache.overlay
}

func (c *handoffCache) requestLinks(r *run.Run) {
	progress := workflowProgressOf(r)
	if c.isBusy || progress == c.requested || progress.promptedCount < 2 {
		return
	}
	c.requested = progress
	c.isBusy = true
	c.scheduler.AfterFrame(func() { c.inferLinks(r) })
}

func (c *handoffCache) inferLinks(r *run.Run) {
	start := c.scheduler.Now()
	infer := func(context.Context) ([]handoff.Link, error) { return handoff.InferLinks(c.ctx, c.loader, r) }
	// The error is ignored: the transcript reports bodies that cannot be read.
	runInBackground(c.scheduler, infer, func(links []handoff.Link, _ error) {
		c.links = links
		c.overlayRun = nil
		c.scheduler.AfterDelay(handoffCooldownFactor*c.scheduler.Now().Sub(start), c.endCooldown)
	})
}

func (c *handoffCache) endCooldown() {
	c.isBusy = false
	if c.overlayRun != nil && workflowProgressOf(c.overlayRun) != c.requested {
		c.overlayRun = nil
		c.scheduler.RequestFrame()
	}
}
