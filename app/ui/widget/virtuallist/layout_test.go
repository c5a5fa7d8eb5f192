package virtuallist

import "testing"

const (
	testViewportHeight = 400
	testRowHeight      = 40
)

// fakeLayout is a scroll container that lays out rows as a browser does, with a frame loop for one list.
type fakeLayout struct {
	t    *testing.T
	list *List

	rowCount       int
	rowHeight      func(rowIndex int) float64
	viewportHeight float64

	start, end                          int
	topSpacerHeight, bottomSpacerHeight float64
	scrollTop                           float64
	isFrameRequested                    bool
}

// newFakeLayout returns a rendered list whose rows are between a half and four times the estimated height.
func newFakeLayout(t *testing.T, rowCount int) *fakeLayout {
	t.Helper()
	f := &fakeLayout{t: t, rowCount: rowCount, viewportHeight: testViewportHeight}
	f.rowHeight = func(rowIndex int) float64 { return float64(20 + rowIndex*37%141) }
	f.list = New(testRowHeight, func() { f.isFrameRequested = true })
	f.renderUntilStable()
	return f
}

func (f *fakeLayout) ViewportHeight() float64            { return f.viewportHeight }
func (f *fakeLayout) ChildCount() int                    { return f.end - f.start }
func (f *fakeLayout) ChildHeight(childIndex int) float64 { return f.rowHeight(f.start + childIndex) }
func (f *fakeLayout) RenderedHeight() float64            { return f.ChildTop(f.ChildCount()) }
func (f *fakeLayout) SetScrollTop(scrollTop float64)     { f.scrollTop = scrollTop }

func (f *fakeLayout) ScrollHeight() float64 {
	return max(f.topSpacerHeight+f.RenderedHeight()+f.bottomSpacerHeight, f.viewportHeight)
}

func (f *fakeLayout) ScrollTop() float64 {
	f.scrollTop = max(min(f.scrollTop, f.ScrollHeight()-f.viewportHeight), 0)
	return f.scrollTop
}

func (f *fakeLayout) SetSpacers(topHeight, bottomHeight float64) {
	f.topSpacerHeight = topHeight
	f.bottomSpacerHeight = bottomHeight
}

func (f *fakeLayout) ChildTop(childIndex int) float64 {
	top := 0.0
	for i := range childIndex {
		top += f.ChildHeight(i)
	}
	return top
}

func (f *fakeLayout) renderUntilStable() {
	f.t.Helper()
	const maxFrameCount = 20
	for range maxFrameCount {
		f.isFrameRequested = false
		f.start, f.end = f.list.BeginFrame(f.rowCount)
		f.list.EndFrame(f)
		if !f.isFrameRequested {
			return
		}
	}
	f.t.Fatalf("the list still requests frames after %d frames", maxFrameCount)
}

// scrollBy scrolls as the user does.
func (f *fakeLayout) scrollBy(distance float64) {
	f.t.Helper()
	f.scrollTop += distance
	f.list.HandleScroll(f, false)
	f.renderUntilStable()
}

// viewportY returns the offset of a row from the top of the viewport.
func (f *fakeLayout) viewportY(rowIndex int) float64 {
	f.t.Helper()
	if rowIndex < f.start || rowIndex > f.end {
		f.t.Fatalf("row %d is outside the rendered range %d to %d", rowIndex, f.start, f.end)
	}
	return f.topSpacerHeight + f.ChildTop(rowIndex-f.start) - f.ScrollTop()
}

func (f *fakeLayout) firstVisibleRow() int {
	rowIndex := f.start
	for f.viewportY(rowIndex+1) <= 0 {
		rowIndex++
	}
	return rowIndex
}

func (f *fakeLayout) assertRowAt(rowIndex int, expectedY float64) {
	f.t.Helper()
	if actualY := f.viewportY(rowIndex); actualY != expectedY {
		f.t.Fatalf("row %d is at y = %v, expected %v", rowIndex, actualY, expectedY)
	}
}

func (f *fakeLayout) assertAtEnd() {
	f.t.Helper()
	f.assertRowAt(f.rowCount, f.viewportHeight)
}

// assertViewportFilled checks that the rendered rows cover the viewport, and that their number is bounded.
func (f *fakeLayout) assertViewportFilled() {
	f.t.Helper()
	const maxChildCount = 60
	top := f.viewportY(f.start)
	bottom := f.viewportY(f.end)
	if top > 0 || bottom < f.viewportHeight {
		f.t.Fatalf("the rows cover y = %v to %v, expected at least 0 to %v", top, bottom, f.viewportHeight)
	}
	if f.ChildCount() > maxChildCount {
		f.t.Fatalf("%d rows are rendered, expected at most %d", f.ChildCount(), maxChildCount)
	}
}
