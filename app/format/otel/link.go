package otel

import (
	"context"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// linker builds the threads of each trace. It reuses those of a trace whose spans have not changed.
type linker struct{ cache map[string]linkedTrace }

type linkedTrace struct {
	spans   []*span
	threads []*run.Thread
}

func (l *linker) Link(ctx context.Context, sources format.Sources) []*run.Thread {
	var traceIDs []string
	spansByTraceID := map[string][]*span{}
	for _, source := range sources.Readers {
		for _, fragment := range source.(*reader).traces {
			if spansByTraceID[fragment.id] == nil {
				traceIDs = append(traceIDs, fragment.id)
			}
			spansByTraceID[fragment.id] = append(spansByTraceID[fragment.id], fragment.spans...)
		}
	}
	previousCache := l.cache
	l.cache = make(map[string]linkedTrace, len(traceIDs))
	var threads []*run.Thread
	for _, traceID := range traceIDs {
		timeslice.Yield(ctx)
		trace := previousCache[traceID]
		if spans := spansByTraceID[traceID]; !slices.Equal(spans, trace.spans) {
			trace = linkedTrace{spans: spans, threads: buildThreads(ctx, traceID, findAgents(spans))}
		}
		l.cache[traceID] = trace
		threads = append(threads, trace.threads...)
	}
	return threads
}
