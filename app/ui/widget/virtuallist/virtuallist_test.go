package virtuallist

import "testing"

func TestList_StartsAtTop(t *testing.T) {
	f := newFakeLayout(t, 10_000)
	f.assertRowAt(0, 0)
	f.assertViewportFilled()
}

func TestList_ScrollsWithoutShiftingRows(t *testing.T) {
	for _, distance := range []float64{130, -130} {
		f := newFakeLayout(t, 10_000)
		f.list.ScrollTo(5000)
		f.renderUntilStable()
		for range 300 {
			rowIndex := f.firstVisibleRow()
			expectedY := f.viewportY(rowIndex) - distance
			f.scrollBy(distance)
			f.assertRowAt(rowIndex, expectedY)
			f.assertViewportFilled()
		}
	}
}

func TestList_ReachesFirstRowDespiteLowEstimate(t *testing.T) {
	f := newFakeLayout(t, 500)
	f.list.ScrollTo(100)
	f.renderUntilStable()
	for range 200 {
		f.scrollBy(-100)
		f.assertViewportFilled()
	}
	f.assertRowAt(0, 0)
}

func TestList_ScrollToShowsRowNearTop(t *testing.T) {
	f := newFakeLayout(t, 10_000)
	for _, rowIndex := range []int{7000, 7003, 30, 9900} {
		f.list.ScrollTo(rowIndex)
		f.renderUntilStable()
		f.assertRowAt(rowIndex, maxJumpMargin)
		f.assertViewportFilled()
	}
	f.list.ScrollTo(20_000)
	f.renderUntilStable()
	f.assertAtEnd()
}

func TestList_ScrollIntoViewIgnoresVisibleRow(t *testing.T) {
	f := newFakeLayout(t, 1000)
	f.list.ScrollIntoView(2)
	f.renderUntilStable()
	f.assertRowAt(0, 0)

	f.list.ScrollIntoView(500)
	f.renderUntilStable()
	f.assertRowAt(500, maxJumpMargin)
}

func TestList_ScrollBarJumpIsProportional(t *testing.T) {
	for _, rowCount := range []int{10_000, 5_000_000} {
		f := newFakeLayout(t, rowCount)
		if actual := f.ScrollHeight(); actual > 1.01*maxSpacerHeight {
			t.Errorf("scroll height is %v, expected at most about %v", actual, maxSpacerHeight)
		}
		f.scrollBy((f.ScrollHeight() - f.viewportHeight) / 2)
		f.assertRowAt(rowCount/2, 0)
		f.assertViewportFilled()
	}
}

func TestList_FollowsAppendedRows(t *testing.T) {
	f := newFakeLayout(t, 100)
	f.list.FollowEnd()
	for _, appendedCount := range []int{0, 1, 1, 5, 2000, 1} {
		f.rowCount += appendedCount
		f.renderUntilStable()
		f.assertAtEnd()
		f.assertViewportFilled()
	}
}

func TestList_UserScrollSuspendsAndResumesFollowing(t *testing.T) {
	f := newFakeLayout(t, 100)
	f.list.FollowEnd()
	f.renderUntilStable()
	if f.list.HandleScroll(f, false) {
		t.Error("HandleScroll attributes the list's own scrolling to the user")
	}

	f.scrollBy(-50)
	rowIndex := f.firstVisibleRow()
	expectedY := f.viewportY(rowIndex)
	f.rowCount += 50
	f.renderUntilStable()
	f.assertRowAt(rowIndex, expectedY)

	f.scrollBy(f.ScrollHeight())
	f.rowCount += 50
	f.renderUntilStable()
	f.assertAtEnd()
}

func TestList_AnchorStaysWhenAllRowsGrow(t *testing.T) {
	f := newFakeLayout(t, 1000)
	f.list.ScrollTo(500)
	f.renderUntilStable()
	f.rowHeight = func(int) float64 { return 300 }
	f.renderUntilStable()
	f.assertRowAt(500, maxJumpMargin)
	f.assertViewportFilled()
}

func TestList_PinTopMakesExpandedRowGrowDownwards(t *testing.T) {
	f := newFakeLayout(t, 1000)
	f.list.FollowEnd()
	f.renderUntilStable()
	topRowIndex := f.firstVisibleRow()
	expectedY := f.viewportY(topRowIndex)

	f.list.PinTop()
	collapsedHeight := f.rowHeight
	f.rowHeight = func(rowIndex int) float64 {
		if rowIndex == topRowIndex+1 {
			return 900
		}
		return collapsedHeight(rowIndex)
	}
	f.renderUntilStable()
	f.assertRowAt(topRowIndex, expectedY)
}

func TestList_HandlesRemovedRows(t *testing.T) {
	f := newFakeLayout(t, 1000)
	f.list.ScrollTo(900)
	f.renderUntilStable()
	f.rowCount = 3
	f.renderUntilStable()
	f.assertRowAt(0, 0)

	f.rowCount = 0
	f.renderUntilStable()
	if actual := f.ScrollHeight(); actual != f.viewportHeight {
		t.Errorf("scroll height of an empty list is %v, expected %v", actual, f.viewportHeight)
	}
}

func TestList_DefersJumpWhileHidden(t *testing.T) {
	f := newFakeLayout(t, 1000)
	f.viewportHeight = 0
	f.list.ScrollTo(600)
	f.renderUntilStable()
	f.viewportHeight = testViewportHeight
	f.renderUntilStable()
	f.assertRowAt(600, maxJumpMargin)
}

func TestList_IgnoresScrollEventOfClampedJump(t *testing.T) {
	f := newFakeLayout(t, 100)
	f.rowHeight = func(int) float64 { return 10 }
	f.list.ScrollTo(85)
	f.start, f.end = f.list.BeginFrame(f.rowCount)
	f.list.EndFrame(f)
	if f.list.HandleScroll(f, true) || f.list.IsFollowingEnd() {
		t.Error("the list's own scroll counts as the user's")
	}
}

func TestList_MoveTopRowKeepsRowInPosition(t *testing.T) {
	const insertedCount = 30
	f := newFakeLayout(t, 1000)
	f.rowHeight = func(int) float64 { return maxJumpMargin }
	f.list.ScrollTo(500)
	f.renderUntilStable()
	f.rowCount += insertedCount
	f.list.MoveTopRow(f.list.TopRowIndex() + insertedCount)
	f.renderUntilStable()
	f.assertRowAt(500+insertedCount, maxJumpMargin)
}
