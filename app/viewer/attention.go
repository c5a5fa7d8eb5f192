package viewer

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

const (
	seenSettingKey = "seen"
	// firstVisitLookback is how long before the user's first visit a finished turn still counts as unseen.
	firstVisitLookback = 30 * time.Minute
	// maxSeenAge bounds the stored times. No run needs attention for that long.
	maxSeenAge = 8 * 24 * time.Hour
	// maxWriteDelay is the longest plausible time from a run's last event to the last write of its log.
	maxWriteDelay = time.Hour
	// clockInterval is the resolution of everything on Home that depends on the time.
	clockInterval = 10 * time.Second
)

// seenTimes records up to which write the user has seen each run. It is stored in the settings.
type seenTimes struct {
	// Baseline applies to all runs.
	Baseline run.Time            `json:"baseline"`
	ByRunID  map[string]run.Time `json:"runs"`
}

// Attention tracks which of the followed runs need the user.
type Attention struct {
	workspace *Workspace
	env       Environment
	// seen is nil until it has been read from the settings.
	seen      *seenTimes
	startTime run.Time
	rankings  map[summarySource]*ranking
	// pendingCount is the number of followed runs that need the user. The other two exclude the open run.
	pendingCount, otherPendingCount, otherLiveCount int
	onNeed                                          []func(history.RankedRun)
	clockTimer                                      timer
}

// ranking is the runs of one source that are live or need the user.
type ranking struct {
	list *summaryList
	now  run.Time
	runs []history.RankedRun
	// isStale is set when the user has seen a run.
	isStale bool
}

func newAttention(workspace *Workspace) *Attention {
	return &Attention{workspace: workspace, env: workspace.env, startTime: workspace.env.now()}
}

// Count returns the number of followed runs that need the user.
func (a *Attention) Count() int { return a.pendingCount }

// CountOthers is [Attention.Count] without the open run.
func (a *Attention) CountOthers() int { return a.otherPendingCount }

// CountOtherLiveRuns returns the number of followed runs that are working or waiting, without the open run.
func (a *Attention) CountOtherLiveRuns() int { return a.otherLiveCount }

// OnNeed registers listener to be called when a followed run starts to need the user.
func (a *Attention) OnNeed(listener func(history.RankedRun)) { a.onNeed = append(a.onNeed, listener) }

// Dismiss marks the run of summary as seen until it is next written.
func (a *Attention) Dismiss(summary *history.Summary) {
	a.reloadSeenTimes()
	a.seen.ByRunID[summary.ID] = summary.LastWrite
	oldestTime := a.env.now() - run.Time(maxSeenAge.Milliseconds())
	maps.DeleteFunc(a.seen.ByRunID, func(_ string, seenTime run.Time) bool { return seenTime < oldestTime })
	a.saveSeenTimes()
	a.env.Scheduler.RequestFrame()
}

// reloadSeenTimes reads the settings again, because other tabs write them too.
func (a *Attention) reloadSeenTimes() {
	if a.seen == nil {
		a.seen = &seenTimes{ByRunID: map[string]run.Time{}}
	}
	// An invalid setting only makes runs unseen.
	_ = json.Unmarshal([]byte(a.env.Storage.Setting(seenSettingKey)), a.seen)
	if a.seen.Baseline == 0 || a.seen.ByRunID == nil {
		baseline := a.startTime - run.Time(firstVisitLookback.Milliseconds())
		a.seen = &seenTimes{Baseline: baseline, ByRunID: map[string]run.Time{}}
		a.saveSeenTimes()
	}
	for _, cached := range a.rankings {
		cached.isStale = true
	}
}

func (a *Attention) saveSeenTimes() {
	data, _ := json.Marshal(a.seen) // It holds only strings and integers.
	// Without storage, the times last for this page.
	_ = a.env.Storage.SetSetting(seenSettingKey, string(data))
}

// listRuns returns the runs of source that are live or need the user, the most urgent first.
func (a *Attention) listRuns(source summarySource) []history.RankedRun {
	if cached := a.rankings[source]; cached != nil {
		return cached.runs
	}
	return nil
}

// update ranks the runs of sources again if they or the time have changed.
func (a *Attention) update(sources []summarySource) {
	if a.seen == nil && len(sources) > 0 {
		a.reloadSeenTimes()
	}
	previousRankings := a.rankings
	a.rankings = make(map[summarySource]*ranking, len(sources))
	a.pendingCount = 0
	a.otherPendingCount = 0
	a.otherLiveCount = 0
	a.clockTimer.stop()
	for _, source := range sources {
		current := a.updateRanking(source, previousRankings[source])
		a.rankings[source] = current
		if len(current.runs) > 0 {
			a.clockTimer.start(a.env.Scheduler, clockInterval-a.env.now().Sub(current.now), a.env.Scheduler.RequestFrame)
		}
		if source.isFollowed() {
			a.countRuns(current.runs)
		}
	}
}

// countRuns adds runs to the counts, and marks the run that the user is viewing as seen.
func (a *Attention) countRuns(runs []history.RankedRun) {
	for _, ranked := range runs {
		isLive := !ranked.Status.HasEnded()
		isOther := ranked.ID != a.workspace.watchedRunID
		if !isLive && a.workspace.IsUserViewing(ranked.ID) {
			a.Dismiss(ranked.Summary)
			continue
		}
		if isLive && isOther {
			a.otherLiveCount++
		}
		if ranked.Attention.NeedsUser() {
			a.pendingCount++
		}
		if ranked.Attention.NeedsUser() && isOther {
			a.otherPendingCount++
		}
	}
}

func (a *Attention) updateRanking(source summarySource, previous *ranking) *ranking {
	list := source.listSummaries()
	now := a.env.now()
	if previous == nil {
		previous = new(ranking)
	} else if previous.list == list && !previous.isStale && now.Sub(previous.now).Abs() < clockInterval {
		return previous
	}
	getSeenTime := func(runID string) run.Time { return max(a.seen.Baseline, a.seen.ByRunID[runID]) }
	runs := slices.DeleteFunc(history.RankByAttention(list.summaries, now, getSeenTime), a.isIrrelevant)
	if source.isFollowed() {
		a.announceNewNeeds(previous.runs, runs)
	}
	return &ranking{list: list, now: now, runs: runs}
}

// isIrrelevant reports whether ranked is a wait that the user has dismissed, as that of a killed CLI,
// or an old log whose file was copied or touched before the page started.
func (a *Attention) isIrrelevant(ranked history.RankedRun) bool {
	isDismissedWait := ranked.Attention == history.AttentionWaiting && a.seen.ByRunID[ranked.ID] >= ranked.LastWrite
	isOldLog := ranked.End != 0 && ranked.LastWrite.Sub(ranked.End) > maxWriteDelay && ranked.LastWrite < a.startTime
	return isDismissedWait || isOldLog && ranked.Attention.NeedsUser()
}

func (a *Attention) announceNewNeeds(previous, current []history.RankedRun) {
	previousByID := make(map[string]history.RankedRun, len(previous))
	for _, ranked := range previous {
		previousByID[ranked.ID] = ranked
	}
	for _, ranked := range current {
		before := previousByID[ranked.ID]
		isUnchanged := before.Attention == ranked.Attention && before.StatusTime == ranked.StatusTime
		if !ranked.Attention.NeedsUser() || isUnchanged || ranked.LastWrite < a.startTime {
			continue
		}
		for _, listener := range a.onNeed {
			listener(ranked)
		}
	}
}
