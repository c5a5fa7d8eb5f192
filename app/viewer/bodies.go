package viewer

import (
	"context"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

const (
	// maxGenerationSize is the size in record bytes at which the current generation becomes the previous one.
	maxGenerationSize = 8 << 20
	// maxQueued caps pending body fetches. The oldest request is dropped first.
	maxQueued = 120
	// minGenerationCount lets all bodies on screen stay cached, however large they are.
	minGenerationCount = 2 * maxQueued
	// entryOverhead is the estimated size of a cache entry beyond its records.
	entryOverhead = 256
)

// BodyResult is an event's body, or the error from reading it.
type BodyResult struct {
	run.Body
	Err error
}

// bodyKey changes when a call receives its result.
type bodyKey struct{ in, out run.Ref }

func bodyKeyOf(event *run.Event) bodyKey { return bodyKey{event.InputRef, event.OutputRef} }

type bodyMap map[bodyKey]*BodyResult

// bodyCache holds recently rendered bodies in two generations. A body that is not
// requested during one generation is dropped.
type bodyCache struct {
	scheduler         Scheduler
	loader            *loader.Loader
	current, previous bodyMap
	currentSize       int
	queue             []*run.Event
	isFetching        bool
}

func newBodyCache(scheduler Scheduler, loader *loader.Loader) *bodyCache {
	return &bodyCache{scheduler: scheduler, loader: loader, current: bodyMap{}}
}

// Body returns the body of event, or nil while it is being fetched; a frame follows when it
// arrives. The pointer is stable, so it serves as a cache key.
func (v *RunView) Body(event *run.Event) *BodyResult { return v.bodies.get(event) }

// IsFetchingBodies reports whether requested bodies have yet to arrive. It needs no open run.
func (v *RunView) IsFetchingBodies() bool { return v.bodies != nil && v.bodies.isFetching }

func (c *bodyCache) get(event *run.Event) *BodyResult {
	key := bodyKeyOf(event)
	if result := c.current[key]; result != nil {
		return result
	}
	if result := c.previous[key]; result != nil {
		c.put(key, result)
		return result
	}
	c.enqueue(event)
	return nil
}

func (c *bodyCache) enqueue(event *run.Event) {
	key := bodyKeyOf(event)
	if slices.ContainsFunc(c.queue, func(queued *run.Event) bool { return bodyKeyOf(queued) == key }) {
		return
	}
	c.queue = append(c.queue, event)
	if len(c.queue) > maxQueued {
		c.queue = c.queue[1:]
	}
	if !c.isFetching {
		c.isFetching = true
		c.scheduler.AfterFrame(c.fetchQueued)
	}
}

func (c *bodyCache) fetchQueued() {
	events := c.queue
	fetch := func(ctx context.Context) (bodyMap, error) { return readBodies(ctx, c.loader, events), nil }
	runInBackground(c.scheduler, fetch, func(bodies bodyMap, _ error) {
		// Rows whose bodies were queued during the fetch request them again in the next frame.
		c.queue = nil
		c.isFetching = false
		c.putAll(bodies)
	})
}

// readBodies decodes the bodies of events. It blocks.
func readBodies(ctx context.Context, loader *loader.Loader, events []*run.Event) bodyMap {
	bodies := make(bodyMap, len(events))
	for _, event := range events {
		body, err := loader.ReadBody(event)
		bodies[bodyKeyOf(event)] = &BodyResult{body, err}
		timeslice.Yield(ctx)
	}
	return bodies
}

func (c *bodyCache) putAll(bodies bodyMap) {
	for key, result := range bodies {
		if c.current[key] == nil {
			c.put(key, result)
		}
	}
}

func (c *bodyCache) put(key bodyKey, result *BodyResult) {
	if c.currentSize > maxGenerationSize && len(c.current) > minGenerationCount {
		c.previous = c.current
		c.current = bodyMap{}
		c.currentSize = 0
	}
	c.current[key] = result
	c.currentSize += int(key.in.Size) + int(key.out.Size) + entryOverhead
}
