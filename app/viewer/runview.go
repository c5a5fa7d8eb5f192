package viewer

import (
	"cmp"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/search"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/view/follow"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
)

// Tab names one presentation of a run. Its value is the `view` parameter of the route.
type Tab string

// The tabs that the viewer itself navigates to. A front end may add others.
const (
	TabGraph      Tab = "graph"
	TabTranscript Tab = "transcript"
	TabTiles      Tab = "tiles"
)

// Focus identifies an event in a way that stays valid when the run is rebuilt.
type Focus struct {
	AgentID    string
	EventIndex int
}

// RunView is one run with a tab, a selected agent and a playhead. Views are independent of each other.
// Unless documented otherwise, its methods require an open run.
type RunView struct {
	env    Environment
	loader *loader.Loader
	// run, analysis and agent are nil while no run is open.
	run      *run.Run
	analysis *Analysis
	agent    *run.Agent

	tab    Tab
	focus  *Focus
	detail transcript.Detail
	// readingEventIndex is the event of agent to which its transcript is scrolled.
	readingEventIndex int
	visitCount        int
	// playhead is run.Forever while it follows the end of the run.
	playhead run.Time
	// frameTime is the wall clock at the last Update, so that one frame shows one instant.
	frameTime time.Time

	isPartial bool
	isLive    bool
	// lastAppendTime is when a live run's sources last grew, or 0 if that is unknown.
	lastAppendTime run.Time

	player      *Player
	notes       *Notes
	bodies      *bodyCache
	handoffs    *handoffCache
	commands    *commandReader
	plans       *planCache
	follower    follow.Follower
	followTimer timer
	highlight   *search.Highlight
	// hitHighlight marks the hit at which the search across runs opened the run, or is nil.
	hitHighlight *search.Highlight
	onChoose     listeners
}

// NewRunView returns a view with no run open.
func NewRunView(env Environment) *RunView {
	v := &RunView{env: env, playhead: run.Forever, detail: transcript.DetailConversation}
	v.player = newPlayer(v)
	v.notes = newNotes(v)
	return v
}

// Open shows r, whose events are read from loader, at its end or in the view state that its file specifies.
func (v *RunView) Open(loader *loader.Loader, r *run.Run) { v.open(loader, newAnalysis(r)) }

func (v *RunView) open(loader *loader.Loader, analysis *Analysis) {
	r := analysis.run
	if v.loader != loader {
		v.Close()
		v.loader = loader
		v.bodies = newBodyCache(v.env.Scheduler, loader)
	}
	if v.run == nil || v.run.ID != r.ID {
		v.resetRunState()
		v.handoffs = newHandoffCache(v.env.Scheduler, loader)
		v.commands = newCommandReader(v.env.Scheduler, loader)
		v.plans = &planCache{scheduler: v.env.Scheduler, loader: loader}
	}
	v.run = r
	v.analysis = analysis
	v.commands.attach(analysis)
	v.resetViewState()
	v.frameTime = v.env.Scheduler.Now()
	v.applyViewState(parseRoute(r.InitialViewState))
	if r.InitialViewState == "" {
		v.notes.showFirstShared()
	}
	v.env.Scheduler.RequestFrame()
}

func (v *RunView) resetViewState() {
	v.agent = v.run.Agents[0]
	v.tab = defaultTab(v.run)
	v.playhead = run.Forever
	v.focus = nil
	v.readingEventIndex = 0
	v.visitCount++
}

// VisitCount changes whenever a run is opened or a route is restored. Scroll positions are then outdated.
func (v *RunView) VisitCount() int { return v.visitCount }

// Close releases the open run, if there is one.
func (v *RunView) Close() {
	v.resetRunState()
	v.notes.releaseIndex()
	v.loader = nil
	v.bodies = nil
	v.run = nil
	v.analysis = nil
	v.agent = nil
	v.focus = nil
}

func (v *RunView) resetRunState() {
	if v.handoffs != nil {
		v.handoffs.cancel()
	}
	v.handoffs = nil
	if v.commands != nil {
		v.commands.cancel()
	}
	v.commands = nil
	v.plans = nil
	v.hitHighlight = nil
	v.isPartial = false
	v.isLive = false
	v.lastAppendTime = 0
	v.player.pause()
	v.follower.Resume("")
}

// setAnalysis replaces the open run by a newer build of it.
func (v *RunView) setAnalysis(analysis *Analysis) {
	v.analysis = analysis
	v.commands.attach(analysis)
	v.run = analysis.run
	v.agent = cmp.Or(v.run.Agent(v.agent.ID), v.run.Agents[0])
	v.notes.updateOpeningNote()
}

func defaultTab(r *run.Run) Tab {
	if len(r.Agents) == 1 {
		return TabTranscript
	}
	return TabGraph
}

// Update advances playback and the followed agent. It is called before each frame, with or without an open run.
func (v *RunView) Update(isVisible bool) {
	v.frameTime = v.env.Scheduler.Now()
	if v.run == nil || !isVisible {
		v.player.pause()
		return
	}
	v.player.advance()
	if v.tab == TabTiles {
		v.followWorkingAgent()
	}
}

// Run returns the open run, or nil. Each rebuild gives a new pointer.
func (v *RunView) Run() *run.Run { return v.run }

// Loader returns the loader that holds the run's records.
func (v *RunView) Loader() *loader.Loader { return v.loader }

// Analysis returns what is derived from the run.
func (v *RunView) Analysis() *Analysis { return v.analysis }

// Player returns the playback controls. They need no open run.
func (v *RunView) Player() *Player { return v.player }

// Notes returns the notes of the open run.
func (v *RunView) Notes() *Notes { return v.notes }

// IsLive reports whether a relay or a followed directory feeds the run. It needs no open run.
func (v *RunView) IsLive() bool { return v.isLive }

// IsPartial reports whether the run is a preview of files that are still being read.
func (v *RunView) IsPartial() bool { return v.isPartial }

// IsGrowing reports whether a relay has delivered records of the run within [run.IdleTimeout].
func (v *RunView) IsGrowing() bool { return v.isLive && !run.IsIdle(v.lastAppendTime, v.env.now()) }

// IsIdle reports whether the run is no longer being written.
func (v *RunView) IsIdle() bool { return !v.IsGrowing() && v.run.IsIdle(v.env.now()) }

// Tab returns the current tab.
func (v *RunView) Tab() Tab { return v.tab }

// ShowTab switches to tab, unless the front end does not have it.
func (v *RunView) ShowTab(tab Tab) {
	if v.env.Display.HasTab(tab) {
		v.tab = tab
		v.env.Scheduler.RequestFrame()
	}
}

// Highlight returns the search whose matches are marked in log text, or nil.
func (v *RunView) Highlight() *search.Highlight { return cmp.Or(v.hitHighlight, v.highlight) }

// SetHighlight marks the matches of text. An empty text removes the marks. It needs no open run.
func (v *RunView) SetHighlight(text string) {
	v.highlight = search.NewHighlight(text)
	v.hitHighlight = nil
}
