package viewer

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"github.com/agentic-workflow-viewer/awv/app/analysis/compare"
)

// ScreenCompare shows the [Comparison].
const ScreenCompare Screen = "compare"

// The route parameters of [ScreenCompare].
const (
	paramRunA = "a"
	paramRunB = "b"
	// paramPair and paramRow are indexes of the selection.
	paramPair = "pair"
	paramRow  = "row"
)

// ComparedSide is one of the two runs of a [Comparison].
type ComparedSide struct {
	// View has the run once it is loaded. Each side has its own view and loader, so the runs may share an ID.
	View *RunView
	// Err is the cause if the run could not be loaded.
	Err error
	// runID is "" if no run has been chosen, or if the run is from dropped files.
	runID     string
	isDropped bool
	// stopFetch is nil until the fetch starts.
	stopFetch func()
}

// IsLoading reports whether the run is being read.
func (s *ComparedSide) IsLoading() bool {
	return s.stopFetch != nil && s.View.run == nil && s.Err == nil
}

// RequestedID returns the ID of the listed run that was chosen, or "".
func (s *ComparedSide) RequestedID() string { return s.runID }

func (s *ComparedSide) reset(runID string) {
	if s.stopFetch != nil {
		s.stopFetch()
	}
	s.View.Close()
	*s = ComparedSide{View: s.View, runID: runID}
}

// Comparison is the state of the screen that compares two runs.
type Comparison struct {
	workspace *Workspace
	sides     [2]ComparedSide
	// result is nil until both runs have been compared.
	result *compare.Comparison
	err    error
	// cancel is nil until the comparison starts.
	cancel func()
	// isRequested is set while a route names runs whose logs are still being opened.
	isRequested bool
	// pairIndex and rowIndex are the selection. -1 stands for the first difference.
	pairIndex, rowIndex int
	onClear             listeners
}

func newComparison(workspace *Workspace) *Comparison {
	c := &Comparison{workspace: workspace}
	for side := range c.sides {
		c.sides[side].View = NewRunView(workspace.env)
		c.sides[side].View.notes.byRunID = workspace.runView.notes.byRunID
	}
	workspace.AddRouteParams(ScreenCompare, c.listRouteParams)
	workspace.OnNavigate(c.applyRoute)
	return c
}

// Side returns the side [compare.A] or [compare.B].
func (c *Comparison) Side(side int) *ComparedSide { return &c.sides[side] }

// Result returns the differences, or nil while they are unknown. err is set if they could not be computed.
func (c *Comparison) Result() (result *compare.Comparison, err error) { return c.result, c.err }

// OnClear registers listener to be called when the result, or one of the runs, is discarded.
func (c *Comparison) OnClear(listener func()) { c.onClear = append(c.onClear, listener) }

// IsBusy reports whether a run is being read or compared.
func (c *Comparison) IsBusy() bool {
	isComparing := c.cancel != nil && c.result == nil && c.err == nil
	return isComparing || c.sides[compare.A].IsLoading() || c.sides[compare.B].IsLoading()
}

// Show compares the runs with the given IDs. An empty idB lets the user choose or drop the second run.
func (c *Comparison) Show(idA, idB string) {
	c.setRuns(idA, idB)
	c.workspace.ShowScreen(ScreenCompare)
}

// ShowOpenRun starts a comparison whose first run is the open one, as it is now.
func (c *Comparison) ShowOpenRun() {
	view := c.workspace.runView
	c.release()
	c.Show(view.run.ID, "")
	c.sides[compare.A].stopFetch = func() {}
	c.sides[compare.A].View.Open(view.loader, view.run)
}

// ChooseSecondRun replaces the second run by the listed run with runID, or by none if that is "".
func (c *Comparison) ChooseSecondRun(runID string) {
	c.sides[compare.B].reset(runID)
	c.clearResult()
}

func (c *Comparison) setRuns(idA, idB string) {
	if c.sides[compare.A].runID != idA {
		c.sides[compare.A].reset(idA)
		c.ChooseSecondRun(idB)
	} else if c.sides[compare.B].runID != idB {
		c.ChooseSecondRun(idB)
	}
}

func (c *Comparison) release() {
	c.sides[compare.A].reset("")
	c.ChooseSecondRun("")
}

// releaseDroppedRun ends a comparison with dropped files, which outlives its screen but not the workspace's logs.
func (c *Comparison) releaseDroppedRun() {
	if c.sides[compare.B].isDropped {
		c.release()
	}
}

func (c *Comparison) clearResult() {
	if c.cancel != nil {
		c.cancel()
	}
	c.cancel = nil
	c.result = nil
	c.err = nil
	c.pairIndex = -1
	c.rowIndex = -1
	c.onClear.notify()
}

// acceptsFiles reports whether opened files become the second run instead of replacing the workspace's runs.
func (c *Comparison) acceptsFiles() bool {
	return c.workspace.screen == ScreenCompare && c.sides[compare.A].View.run != nil
}

func (c *Comparison) openFiles(list FileLister) {
	c.ChooseSecondRun("")
	side := &c.sides[compare.B]
	side.isDropped = true
	side.stopFetch = c.workspace.fetchFromFiles(list, "", side.handleFetch)
}

func (s *ComparedSide) handleFetch(fetched fetchedRun, err error) {
	s.Err = err
	if err == nil {
		s.View.Open(fetched.loader, fetched.run)
	}
}

func (c *Comparison) listRouteParams() url.Values {
	params := url.Values{}
	for side, key := range [...]string{paramRunA, paramRunB} {
		if runID := c.sides[side].runID; runID != "" {
			params.Set(key, runID)
		}
	}
	if c.pairIndex >= 0 {
		params.Set(paramPair, strconv.Itoa(c.pairIndex))
	}
	if c.rowIndex >= 0 {
		params.Set(paramRow, strconv.Itoa(c.rowIndex))
	}
	return params
}

func (c *Comparison) applyRoute(route url.Values) {
	c.isRequested = Screen(route.Get(ParamScreen)) == ScreenCompare
	if !c.isRequested {
		return
	}
	parseIndex := func(key string) int {
		if index, err := strconv.Atoi(route.Get(key)); err == nil {
			return index
		}
		return -1
	}
	c.setRuns(route.Get(paramRunA), route.Get(paramRunB))
	c.Select(parseIndex(paramPair), parseIndex(paramRow))
}

// update starts the work that has become possible, before each frame.
func (c *Comparison) update() {
	w := c.workspace
	if c.isRequested && c.isSourceReady() {
		c.isRequested = false
		// Opening the logs has navigated to their own screen.
		if w.selectSource().listSummaries().find(c.sides[compare.A].runID) != nil {
			w.ShowScreen(ScreenCompare)
		}
	}
	switch {
	case w.screen == ScreenCompare:
		c.startFetches()
		c.startComparing()
	case !c.isRequested && !c.sides[compare.B].isDropped && c.sides[compare.A].runID != "":
		// Dropped files stay, because Back could not read them again.
		c.release()
	}
	for side := range c.sides {
		c.sides[side].View.Update(w.screen == ScreenCompare)
	}
}

func (c *Comparison) isSourceReady() bool {
	source := c.workspace.selectSource()
	return source != nil && !c.workspace.IsLoading() && source.listSummaries().isComplete
}

func (c *Comparison) startFetches() {
	for i := range c.sides {
		side := &c.sides[i]
		source := c.workspace.selectSource()
		if side.runID == "" || side.stopFetch != nil || source == nil {
			continue
		}
		side.Err = nil
		if source.listSummaries().find(side.runID) != nil {
			side.stopFetch = source.fetchRun(side.runID, side.handleFetch)
		} else if c.isSourceReady() {
			side.Err = fmt.Errorf("these logs have no run %s", side.runID)
		}
	}
}

func (c *Comparison) startComparing() {
	a, b := c.sides[compare.A].View, c.sides[compare.B].View
	if c.cancel != nil || a.run == nil || b.run == nil {
		return
	}
	scheduler := c.workspace.env.Scheduler
	ctx, cancel := context.WithCancel(scheduler.Context())
	c.cancel = cancel
	fetchedA, fetchedB := fetchedRun{a.loader, a.run}, fetchedRun{b.loader, b.run}
	compareRuns := func(context.Context) (*compare.Comparison, error) {
		return compare.Runs(ctx, [2]compare.Side{
			compare.ReadSide(ctx, fetchedA.loader, fetchedA.run),
			compare.ReadSide(ctx, fetchedB.loader, fetchedB.run),
		})
	}
	runInBackground(scheduler, compareRuns, func(result *compare.Comparison, err error) {
		if ctx.Err() == nil {
			c.result = result
			c.err = err
			c.Select(c.pairIndex, c.rowIndex)
		}
	})
}

// Selection returns the indexes of the selected pair and its selected row, which is -1 if the calls are the same.
// It requires a result.
func (c *Comparison) Selection() (pairIndex, rowIndex int) {
	pairs := c.result.Pairs
	pairIndex = c.pairIndex
	if pairIndex < 0 || pairIndex >= len(pairs) {
		pairIndex = max(slices.IndexFunc(pairs, func(pair compare.Pair) bool { return pair.IsDifferent() }), 0)
	}
	if c.rowIndex < 0 || c.rowIndex >= len(pairs[pairIndex].Rows) {
		return pairIndex, pairs[pairIndex].FirstDifferentRow()
	}
	return pairIndex, c.rowIndex
}

// Select selects a row of a pair, and shows it in both transcripts. An index of -1 selects the first difference.
func (c *Comparison) Select(pairIndex, rowIndex int) {
	c.pairIndex = pairIndex
	c.rowIndex = rowIndex
	if c.result == nil {
		return
	}
	pairIndex, rowIndex = c.Selection()
	pair := &c.result.Pairs[pairIndex]
	for side, agent := range pair.Agents {
		view := c.sides[side].View
		if agent == nil || rowIndex < 0 {
			view.PinAgent(agent)
			continue
		}
		view.ShowEvent(agent.EventID(pair.FindEventAt(side, rowIndex)))
	}
}

// StepDifference selects the start of the next range of unequal rows if direction is 1,
// and of the previous one if it is -1.
func (c *Comparison) StepDifference(direction int) {
	pairIndex, rowIndex := c.Selection()
	rows := c.result.Pairs[pairIndex].Rows
	for i := rowIndex + direction; i >= 0 && i < len(rows); i += direction {
		if !rows[i].IsEqual && (i == 0 || rows[i-1].IsEqual) {
			c.Select(pairIndex, i)
			return
		}
	}
}
