package viewer

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// This file loads a run without opening it, as a snapshot that does not grow.

// fetchedRun is a run with the loader that holds its records.
type fetchedRun struct {
	loader *loader.Loader
	run    *run.Run
}

// fetchCallback receives the result of a fetch on the front end's goroutine, unless the fetch has been stopped.
type fetchCallback func(fetchedRun, error)

func (s *loadedRuns) fetchRun(id string, onDone fetchCallback) (stop func()) {
	onDone(fetchedRun{loader: s.workspace.loader, run: s.runsByID[id]}, nil)
	return func() {}
}

func (d *directorySource) fetchRun(id string, onDone fetchCallback) (stop func()) {
	files := d.listRunFiles(id)
	return d.workspace.fetchFromFiles(func(context.Context) ([]source.File, error) { return files, nil }, id, onDone)
}

// fetchFromFiles loads the run with the given id, or the newest run if id is "".
func (w *Workspace) fetchFromFiles(list FileLister, id string, onDone fetchCallback) (stop func()) {
	ctx, cancel := context.WithCancelCause(w.env.Scheduler.Context())
	logs := w.newLoader()
	checkMemory := func(byteCount int) {
		if byteCount == 0 && w.env.Storage.WaitForCapacity() != nil {
			cancel(errMemoryLimit)
		}
		timeslice.Yield(ctx)
	}
	fetch := func(context.Context) (fetchedRun, error) {
		files, err := list(ctx)
		if err != nil {
			return fetchedRun{}, err
		}
		if logs.Load(ctx, files, loader.LoadOptions{WorkerCount: loadWorkerCount, OnProgress: checkMemory}) != nil {
			return fetchedRun{}, context.Cause(ctx)
		}
		return selectFetchedRun(ctx, logs, id)
	}
	runInBackground(w.env.Scheduler, fetch, func(fetched fetchedRun, err error) {
		if !errors.Is(context.Cause(ctx), context.Canceled) {
			onDone(fetched, err)
		}
	})
	return func() { cancel(context.Canceled) }
}

func selectFetchedRun(ctx context.Context, logs *loader.Loader, id string) (fetchedRun, error) {
	runs := loader.WithoutInternal(logs.BuildRuns(ctx))
	switch {
	case len(runs) == 0:
		return fetchedRun{}, errors.New(strings.Join(describeEmptyLoad(logs.Problems()), " "))
	case id == "":
		return fetchedRun{loader: logs, run: runs[0]}, nil
	case findRun(runs, id) == nil:
		return fetchedRun{}, fmt.Errorf("run %s is no longer in its files", id)
	}
	return fetchedRun{loader: logs, run: findRun(runs, id)}, nil
}

// relayFetch receives one run on a connection of its own, because a connection watches only one run.
type relayFetch struct {
	connection connection
	loader     *loader.Loader
	runID      string
	onDone     fetchCallback
	isStopped  bool
}

func (l *Live) fetchRun(id string, onDone fetchCallback) (stop func()) {
	f := &relayFetch{loader: l.workspace.newLoader(), runID: id, onDone: onDone}
	f.connection = connection{env: l.env, listener: f}
	f.connection.subscription.Watch(id, f.loader)
	f.connection.dial()
	return func() {
		f.isStopped = true
		f.connection.disconnect()
	}
}

func (f *relayFetch) handleConnect() {}

func (f *relayFetch) handleUpdate(result relayapi.UpdateResult) {
	if !result.IsSynced {
		return
	}
	f.connection.disconnect()
	build := func(ctx context.Context) (fetchedRun, error) { return selectFetchedRun(ctx, f.loader, f.runID) }
	runInBackground(f.connection.env.Scheduler, build, func(fetched fetchedRun, err error) {
		if !f.isStopped {
			f.onDone(fetched, err)
		}
	})
}
