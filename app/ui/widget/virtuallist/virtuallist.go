// Package virtuallist decides which rows of a long list to render, and maintains its scroll position.
// It accesses the document only through [Layout], so it is tested without a browser.
//
// It stores no row heights. The rendered rows lie between two spacers that represent the other rows at
// an estimated height. After each frame the top spacer is resized so that one visible row, the anchor,
// stays at the same position. The browser does the scrolling; only a jump with the scroll bar is mapped
// to a row proportionally. All lengths are in pixels.
package virtuallist

import (
	"cmp"
	"math"
	"sort"
)

const (
	// overscan is the minimum length of the rendered content beyond each edge of the viewport.
	overscan = 240
	// maxOverscan is the distance from the viewport beyond which rows are removed.
	maxOverscan = 3 * overscan
	// maxSpacerHeight keeps the content below the maximum element height of browsers.
	maxSpacerHeight = 8_000_000
	// defaultViewportHeight applies until the first measurement.
	defaultViewportHeight = 600
	// maxJumpMargin caps the distance between the top of the viewport and the target of [List.ScrollTo].
	maxJumpMargin = 80
	// endTolerance is the distance from the end within which scrolling resumes following.
	endTolerance = 2
)

// Layout measures and modifies a list's scroll container. A child index counts from the first rendered row.
type Layout interface {
	ViewportHeight() float64
	// ScrollHeight returns the total height of the rendered rows and both spacers.
	ScrollHeight() float64
	ScrollTop() float64
	// SetScrollTop scrolls to scrollTop, clamped to the scrollable range.
	SetScrollTop(scrollTop float64)
	SetSpacers(topHeight, bottomHeight float64)
	ChildCount() int
	// ChildTop returns the offset of a rendered row from the first rendered row.
	ChildTop(childIndex int) float64
	ChildHeight(childIndex int) float64
	// RenderedHeight returns the total height of the rendered rows.
	RenderedHeight() float64
}

// rowPosition is a row and the offset of its top edge in the scrolled content.
type rowPosition struct {
	index int
	y     float64
}

// List is the scroll state of one list.
type List struct {
	estimatedRowHeight float64
	requestFrame       func()

	rowCount int
	// start and end are the half-open range of rendered rows.
	start, end int
	anchor     rowPosition
	// topRow is the first visible row.
	topRow rowPosition
	// readingRowIndex is the row at the position to which [List.ScrollTo] scrolls its target.
	readingRowIndex int

	// scrollTop is the intended scroll position, and observedScrollTop the last one that was read from the layout.
	// They differ while a jump waits for more rows.
	scrollTop, observedScrollTop float64
	viewportHeight               float64
	topSpacerHeight              float64
	// measuredRowsPerScreen is 0 until the list has followed its end.
	measuredRowsPerScreen int
	isFollowingEnd        bool
	// isJumpPending is set from ScrollTo until the next layout.
	isJumpPending bool
}

// New returns a list that is scrolled to the top. It calls requestFrame when it needs other rows to be rendered.
func New(estimatedRowHeight float64, requestFrame func()) *List {
	return &List{
		estimatedRowHeight: estimatedRowHeight,
		requestFrame:       requestFrame,
		viewportHeight:     defaultViewportHeight,
		isJumpPending:      true,
	}
}

// ScrollTo scrolls so that the row at rowIndex is near the top.
func (l *List) ScrollTo(rowIndex int) {
	l.anchor = rowPosition{index: rowIndex, y: l.scrollTop + l.jumpMargin()}
	l.isFollowingEnd = false
	l.isJumpPending = true
}

func (l *List) jumpMargin() float64 { return min(l.viewportHeight/4, maxJumpMargin) }

// ScrollIntoView scrolls to the row at rowIndex unless it is visible.
func (l *List) ScrollIntoView(rowIndex int) {
	isAbove := rowIndex <= l.topRow.index
	isBelow := float64(rowIndex-l.topRow.index+1)*l.estimatedRowHeight > l.viewportHeight
	if l.isJumpPending || isAbove || isBelow {
		l.ScrollTo(rowIndex)
	}
}

// FollowEnd scrolls to the end and stays there as rows are appended, until the user scrolls away.
func (l *List) FollowEnd() { l.isFollowingEnd = true }

// IsFollowingEnd reports whether the list stays at its end.
func (l *List) IsFollowingEnd() bool { return l.isFollowingEnd }

// PinTop stops following and anchors the first visible row, so that a row that expands grows downwards.
func (l *List) PinTop() {
	l.isFollowingEnd = false
	l.anchor = l.topRow
}

// TopRowIndex returns the index of the first visible row.
func (l *List) TopRowIndex() int { return l.topRow.index }

// ReadingRowIndex returns the index of the row near the top of the viewport, where a jump puts its target.
func (l *List) ReadingRowIndex() int { return l.readingRowIndex }

// MoveTopRow keeps the first visible row in position after rows before it were added or removed.
// rowIndex is its new index.
func (l *List) MoveTopRow(rowIndex int) {
	offset := rowIndex - l.topRow.index
	if offset == 0 || l.isJumpPending {
		return
	}
	l.topRow.index = rowIndex
	l.anchor = l.topRow
	l.start = max(l.start+offset, 0)
	l.end = max(l.end+offset, rowIndex+1)
}

// ViewportHeight returns the height of the visible area.
func (l *List) ViewportHeight() float64 { return l.viewportHeight }

// RowsPerScreen estimates the number of rows that are rendered after a jump.
func (l *List) RowsPerScreen() int {
	return cmp.Or(l.measuredRowsPerScreen, l.estimateRowCount(l.viewportHeight))
}

func (l *List) estimateRowCount(height float64) int {
	return int(math.Ceil(height / l.estimatedRowHeight))
}

// BeginFrame sets the number of rows and returns the half-open range of rows to render.
// Call [List.EndFrame] once those rows are in the document.
func (l *List) BeginFrame(rowCount int) (start, end int) {
	l.rowCount = rowCount
	rowsPerScreen := l.RowsPerScreen()
	switch {
	case l.isFollowingEnd || l.anchor.index >= rowCount:
		l.anchor.index = max(rowCount-1, 0)
		if l.end <= rowCount-rowsPerScreen || l.start >= rowCount {
			l.start = rowCount - rowsPerScreen
		}
		l.end = rowCount
	case !l.isAnchorRendered():
		l.start = l.anchor.index - 1
		l.end = l.anchor.index + rowsPerScreen
	}
	l.start = max(l.start, 0)
	l.end = min(l.end, rowCount)
	return l.start, l.end
}

func (l *List) isAnchorRendered() bool { return l.anchor.index >= l.start && l.anchor.index < l.end }

// EndFrame sizes the spacers, restores the anchor's position, and requests a frame if other rows are needed.
func (l *List) EndFrame(container Layout) {
	viewportHeight := container.ViewportHeight()
	if viewportHeight == 0 {
		return
	}
	l.viewportHeight = viewportHeight
	if l.rowCount == 0 {
		container.SetSpacers(0, 0)
		return
	}
	if container.ChildCount() != l.end-l.start || !l.isAnchorRendered() {
		l.observedScrollTop = container.ScrollTop()
		return // The list was scrolled after BeginFrame, so another frame follows.
	}
	anchorOffset := container.ChildTop(l.anchor.index - l.start)
	l.resizeSpacers(container, anchorOffset)
	if l.isFollowingEnd {
		l.scrollTop = container.ScrollHeight()
	}
	if math.Abs(container.ScrollTop()-l.scrollTop) >= 1 {
		container.SetScrollTop(l.scrollTop)
	}
	actualScrollTop := container.ScrollTop()
	l.observedScrollTop = actualScrollTop
	wasClamped := !l.isFollowingEnd && actualScrollTop < l.scrollTop-1
	if wasClamped && l.end < l.rowCount {
		// The content is too short to scroll that far, so retry with more rows.
		l.anchor.y = l.topSpacerHeight + anchorOffset
		l.end = min(l.rowCount, l.end+l.estimateRowCount(l.viewportHeight))
		l.requestFrame()
		return
	}
	l.scrollTop = actualScrollTop
	l.updateRange(container)
}

// resizeSpacers keeps the anchor in position. If the top spacer would deviate too much from its
// estimate, it is reset to the estimate and scrollTop compensates for the difference.
func (l *List) resizeSpacers(container Layout, anchorOffset float64) {
	estimatedHeight := l.estimateSpacerHeight(l.start)
	l.topSpacerHeight = l.anchor.y - anchorOffset
	hasDrifted := l.topSpacerHeight < estimatedHeight/2 || l.topSpacerHeight > 2*estimatedHeight
	if l.isJumpPending || l.isFollowingEnd || hasDrifted {
		l.scrollTop += estimatedHeight - l.topSpacerHeight
		l.topSpacerHeight = estimatedHeight
		l.isJumpPending = false
	}
	container.SetSpacers(math.Trunc(l.topSpacerHeight), l.estimateSpacerHeight(l.rowCount-l.end))
}

func (l *List) estimateSpacerHeight(rowCount int) float64 {
	rowHeight := min(l.estimatedRowHeight, maxSpacerHeight/float64(max(l.rowCount, 1)))
	return math.Round(float64(rowCount) * rowHeight)
}

// renderedRows measures the rows from start to end by their index in the list.
type renderedRows struct {
	container  Layout
	start, end int
}

func (r renderedRows) rowTop(rowIndex int) float64 { return r.container.ChildTop(rowIndex - r.start) }

func (r renderedRows) height() float64 {
	return r.rowTop(r.end-1) + r.container.ChildHeight(r.end-1-r.start)
}

// findRowAt returns the index of the rendered row that is nearest to offset.
func (r renderedRows) findRowAt(offset float64) int {
	return r.start + sort.Search(r.end-r.start-1, func(i int) bool { return r.container.ChildTop(i+1) > offset })
}

// updateRange selects the anchor and the rows to render for the current scroll position.
func (l *List) updateRange(container Layout) {
	rows := renderedRows{container: container, start: l.start, end: l.end}
	top := l.scrollTop - l.topSpacerHeight
	bottom := top + l.viewportHeight

	// Rows that have just become visible may still grow, so the anchor changes only when it leaves the viewport.
	l.topRow.index = rows.findRowAt(top)
	l.readingRowIndex = rows.findRowAt(top + min(l.scrollTop, l.jumpMargin()+1))
	if l.anchor.index < l.topRow.index || l.anchor.index > rows.findRowAt(bottom) {
		l.anchor.index = rows.findRowAt(top + l.viewportHeight/2)
	}
	l.anchor.y = l.topSpacerHeight + rows.rowTop(l.anchor.index)
	l.topRow.y = l.topSpacerHeight + rows.rowTop(l.topRow.index)

	// A list that follows its end is not being scrolled and is rendered often, so it needs less overscan.
	topOverscan := float64(overscan)
	if l.isFollowingEnd {
		topOverscan /= 4
	}
	if missingHeight := topOverscan - top; missingHeight > 0 {
		l.start = max(rows.start-l.estimateRowCount(missingHeight), 0)
	} else {
		l.start = rows.findRowAt(top - maxOverscan)
	}
	renderedHeight := rows.height()
	if missingHeight := bottom + overscan - renderedHeight; missingHeight > 0 {
		l.end = min(rows.end+l.estimateRowCount(missingHeight), l.rowCount)
	} else if !l.isFollowingEnd {
		l.end = rows.findRowAt(bottom+maxOverscan) + 1
	}
	if l.isFollowingEnd && rows.start > 0 {
		screenHeight := l.viewportHeight + 2*topOverscan
		sampleHeight := max(renderedHeight-rows.rowTop(rows.start), l.viewportHeight/2)
		l.measuredRowsPerScreen = int(math.Ceil(float64(rows.end-rows.start) * screenHeight / sampleHeight))
	}
	if l.start != rows.start || l.end != rows.end {
		l.requestFrame()
	}
}

// HandleScroll processes a scroll event and reports whether the user caused it. The caller must render a frame
// afterwards. isFramePending must be set if the rendered rows may be outdated, so that they are not measured.
func (l *List) HandleScroll(container Layout, isFramePending bool) (isUserScroll bool) {
	scrollTop := container.ScrollTop()
	if math.Abs(scrollTop-l.observedScrollTop) < 1 || l.rowCount == 0 {
		return false
	}
	l.scrollTop = scrollTop
	l.observedScrollTop = scrollTop
	maxScrollTop := container.ScrollHeight() - l.viewportHeight
	l.isFollowingEnd = scrollTop >= maxScrollTop-endTolerance

	top := scrollTop - l.topSpacerHeight
	isOutsideRenderedRows := top > container.RenderedHeight()+overscan || top+l.viewportHeight < -overscan
	switch {
	case isOutsideRenderedRows:
		rowIndex := min(int(scrollTop/maxScrollTop*float64(l.rowCount)), l.rowCount-1)
		l.anchor = rowPosition{index: rowIndex, y: scrollTop}
		l.start = rowIndex
		l.end = min(rowIndex+l.estimateRowCount(l.viewportHeight), l.rowCount)
	case !isFramePending:
		l.updateRange(container)
	}
	return true
}
