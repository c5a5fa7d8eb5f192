package viewer

import (
	"context"

	"github.com/agentic-workflow-viewer/awv/app/analysis/plan"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// planProgress changes whenever a checklist may have changed.
type planProgress struct {
	callCount, finishedCount int
}

func measurePlanProgress(r *run.Run) planProgress {
	var progress planProgress
	for _, agent := range r.Agents {
		for i := range agent.Events {
			if event := &agent.Events[i]; event.Action == run.ActionPlan {
				progress.callCount++
				if event.Outcome != run.OutcomePending {
					progress.finishedCount++
				}
			}
		}
	}
	return progress
}

// planCache loads a run's checklists in the background, because that reads event bodies.
type planCache struct {
	scheduler Scheduler
	loader    *loader.Loader

	history plan.History
	// checkedRun is the latest build whose progress was compared with requested.
	checkedRun *run.Run
	requested  planProgress
	isLoading  bool
	// checklists holds the latest result for each agent ID.
	checklists map[string]cachedChecklist
}

type cachedChecklist struct {
	updateCount int
	checklist   plan.Checklist
}

// Checklist returns the plan of agent at the playhead. It is empty if the agent has none, or until the plans are
// loaded; a frame follows. The caller must not modify the result.
func (v *RunView) Checklist(agent *run.Agent) plan.Checklist {
	cache := v.plans
	cache.requestHistory(v.run)
	updateCount := cache.history.UpdateCountAt(agent.ID, v.Position())
	if cache.checklists[agent.ID].updateCount != updateCount {
		cache.checklists[agent.ID] = cachedChecklist{updateCount, cache.history.ChecklistAt(agent.ID, v.Position())}
	}
	return cache.checklists[agent.ID].checklist
}

func (c *planCache) requestHistory(r *run.Run) {
	if c.isLoading || c.checkedRun == r {
		return
	}
	c.checkedRun = r
	progress := measurePlanProgress(r)
	if progress == c.requested {
		return
	}
	c.requested = progress
	c.isLoading = true
	load := func(ctx context.Context) (plan.History, error) { return plan.Load(ctx, c.loader, r) }
	// The error is ignored: the transcript reports bodies that cannot be read.
	runInBackground(c.scheduler, load, func(history plan.History, _ error) {
		c.history = history
		c.checklists = map[string]cachedChecklist{}
		c.isLoading = false
		c.scheduler.RequestFrame()
	})
}
