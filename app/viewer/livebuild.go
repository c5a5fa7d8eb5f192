package viewer

import (
	"context"
	"net/url"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// buildCooldownFactor limits rebuilding a busy live run to a quarter of the time.
const buildCooldownFactor = 3

// liveBuildState throttles the builds of the watched run.
type liveBuildState struct {
	// isStale is set when the loader has records that the workspace does not show.
	isStale bool
	// isOpening is set while the first build is being analyzed in the background.
	isOpening bool

	lastBuildTime     time.Time
	lastBuildDuration time.Duration
	nextBuildTime     time.Time
}

func (s *liveBuildState) reset() {
	s.isStale = false
	s.isOpening = false
}

func (s *liveBuildState) needsBuild() bool { return s.isStale && !s.isOpening }

func (s *liveBuildState) recordBuild(start, end time.Time) {
	duration := end.Sub(start)
	// A single slow build, as during garbage collection, does not delay the next one.
	s.nextBuildTime = end.Add(buildCooldownFactor * min(duration, s.lastBuildDuration))
	s.lastBuildTime = end
	s.lastBuildDuration = duration
}

func (l *Live) buildIfStale() {
	start := l.env.Scheduler.Now()
	if !l.builder.needsBuild() || start.Before(l.builder.nextBuildTime) {
		return
	}
	l.builder.isStale = false
	if l.workspace.loader == l.loader {
		l.workspace.rebuildFollowedRun()
	} else {
		l.openWatchedRun()
	}
	l.builder.recordBuild(start, l.env.Scheduler.Now())
}

// openWatchedRun shows the watched run, or reports that the relay has sent none. It is retried on the next update.
func (l *Live) openWatchedRun() {
	loader := l.loader
	runs := buildRunSet(timeslice.WithoutYield(l.env.Scheduler.Context()), loader, l.workspace.prices)
	watched := findRun(runs.listed, l.WatchedID())
	if watched == nil {
		l.reportMissingRun()
		return
	}
	l.builder.isOpening = true
	analyze := func(ctx context.Context) (*Analysis, error) {
		return precomputeAnalysis(ctx, watched), nil
	}
	runInBackground(l.env.Scheduler, analyze, func(analysis *Analysis, _ error) {
		if l.loader == loader {
			runs.precomputed = analysis
			l.showWatchedRun(runs)
		}
	})
}

func (l *Live) reportMissingRun() {
	l.isLoading = false
	if problems := l.loader.Problems(); len(problems) > 0 {
		l.workspace.loadErrors = []string{problems[0].String()}
	} else if l.switcher.IsPinned {
		l.workspace.loadErrors = []string{"The relay has no run " + l.WatchedID() +
			". If it came from a file, open that file again; w lists the relay's runs."}
	}
}

func (l *Live) showWatchedRun(runs runSet) {
	w := l.workspace
	l.builder.isOpening = false
	l.isLoading = false
	sourceParams := url.Values{}
	if !l.switcher.IsPinned {
		sourceParams.Set(paramFollow, "1")
	}
	wasOnTiles := w.IsTabShown(TabTiles)
	w.replaceLogs(l.loader, sourceParams)
	w.watchedRunID = l.WatchedID()
	w.applyRuns(runs)
	w.runView.isLive = w.runView.run != nil
	if wasOnTiles {
		w.runView.ShowTab(TabTiles)
	}
}
