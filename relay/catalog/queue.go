package catalog

import (
	"context"
	"maps"
	"slices"
	"sync"
)

// nodeQueue is a set of files to read. The catalog's mutex guards it.
type nodeQueue struct {
	nodes map[*node]bool
	added chan struct{}
}

func newNodeQueue() nodeQueue {
	return nodeQueue{nodes: map[*node]bool{}, added: make(chan struct{}, 1)}
}

func (q *nodeQueue) add(n *node) {
	q.nodes[n] = true
	sendSignal(q.added)
}

// drain empties q and returns its nodes.
func (q *nodeQueue) drain() []*node {
	nodes := slices.Collect(maps.Keys(q.nodes))
	q.nodes = map[*node]bool{}
	return nodes
}

// runWorker calls processBatch after each signal, until ctx is canceled. It runs without the catalog's mutex.
func (q *nodeQueue) runWorker(ctx context.Context, processBatch func(context.Context)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-q.added:
			processBatch(ctx)
		}
	}
}

// pathQueue is a set of paths that may have changed, so that a burst of events for one file costs one stat call.
// It is safe for concurrent use.
type pathQueue struct {
	mu    sync.Mutex
	paths map[string]bool
	added chan struct{}
}

func newPathQueue() *pathQueue {
	return &pathQueue{paths: map[string]bool{}, added: make(chan struct{}, 1)}
}

func (q *pathQueue) add(path string) {
	q.mu.Lock()
	q.paths[path] = true
	q.mu.Unlock()
	sendSignal(q.added)
}

func (q *pathQueue) drain() []string {
	q.mu.Lock()
	defer q.mu.Unlock()
	paths := slices.Collect(maps.Keys(q.paths))
	clear(q.paths)
	return paths
}

// sendSignal sends on a channel with capacity 1, unless a signal is already pending.
func sendSignal(channel chan<- struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}
