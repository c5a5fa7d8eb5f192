package widget

import (
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget/virtuallist"
)

// spareSlotCount is the number of empty slots before the first rendered row, into which scrolling up adds rows.
const spareSlotCount = 64

// List is a scrollable list of any number of rows of any height. It renders only the rows near the viewport.
type List struct {
	*virtuallist.List
	elementID    string
	scrollAction dom.Action
	onUserScroll func()
	// firstSlotRowIndex is the row in slot 0. A row keeps its slot, and thus its elements, while the list scrolls.
	firstSlotRowIndex int
}

// NewList returns a list whose rows are typically rowHeight pixels tall. Call it once, when a view is created.
func NewList(rowHeight float64) *List {
	l := &List{List: virtuallist.New(rowHeight, dom.RequestFrame)}
	l.scrollAction = dom.NewAction(func(e dom.Event) {
		if e.IsOnElement() {
			l.handleScrollEvent(e.Element)
		}
	})
	// Actions are unique, so the id is too.
	l.elementID = "list-" + strconv.Itoa(int(l.scrollAction))
	return l
}

// OnUserScroll sets the listener that is called after the user has scrolled.
func (l *List) OnUserScroll(listener func()) { l.onUserScroll = listener }

// Element returns the list's scroll container. It is not Truthy unless the list is rendered.
func (l *List) Element() app.Value { return dom.GetElementByID(l.elementID) }

// ScrollBy scrolls by distance pixels on behalf of the user.
func (l *List) ScrollBy(distance float64) {
	if element := l.Element(); element.Truthy() {
		element.Call("scrollBy", 0, distance)
		// The scroll event may arrive after the next frame, which would scroll back to the end.
		l.handleScrollEvent(element)
	}
}

// Render returns the list, which fills its flex parent. label is its accessible name.
// renderRow should return a [dom.Memo].
func (l *List) Render(label string, rowCount int, renderRow func(rowIndex int) app.UI) app.HTMLElem {
	start, end := l.BeginFrame(rowCount)
	if start < l.firstSlotRowIndex || start > l.firstSlotRowIndex+2*spareSlotCount {
		l.firstSlotRowIndex = max(start-spareSlotCount, 0)
	}
	slots := make([]app.UI, end-l.firstSlotRowIndex)
	for i := start; i < end; i++ {
		slots[i-l.firstSlotRowIndex] = dom.Div("", renderRow(i))
	}
	dom.AfterRender(func() {
		if element := l.Element(); element.Truthy() {
			l.EndFrame(newListLayout(element))
		}
	})
	list := dom.Div("list", dom.Div("list-rows", slots...)).ID(l.elementID)
	return WithFocusableGroup(list, label).Attr(l.scrollAction.On("scroll", ""))
}

func (l *List) handleScrollEvent(element app.Value) {
	isUserScroll := l.HandleScroll(newListLayout(element), !dom.IsIdle())
	if isUserScroll && l.onUserScroll != nil {
		l.onUserScroll()
	}
}

// listLayout implements [virtuallist.Layout] on the document. The spacers are the margins of rowContainer.
type listLayout struct {
	scrollContainer, rowContainer, rows app.Value
}

func newListLayout(scrollContainer app.Value) listLayout {
	rowContainer := scrollContainer.Get("firstElementChild")
	return listLayout{scrollContainer: scrollContainer, rowContainer: rowContainer, rows: rowContainer.Get("children")}
}

func (l listLayout) ViewportHeight() float64 { return l.scrollContainer.Get("clientHeight").Float() }
func (l listLayout) ScrollHeight() float64   { return l.scrollContainer.Get("scrollHeight").Float() }
func (l listLayout) ScrollTop() float64      { return l.scrollContainer.Get("scrollTop").Float() }
func (l listLayout) RenderedHeight() float64 { return l.rowContainer.Get("offsetHeight").Float() }
func (l listLayout) ChildCount() int         { return l.rows.Length() }

func (l listLayout) SetScrollTop(scrollTop float64) { l.scrollContainer.Set("scrollTop", scrollTop) }

func (l listLayout) SetSpacers(topHeight, bottomHeight float64) {
	l.rowContainer.Get("style").Set("margin", dom.FormatPixels(topHeight)+" 0 "+dom.FormatPixels(bottomHeight))
}

func (l listLayout) ChildTop(childIndex int) float64 {
	return l.rows.Index(childIndex).Get("offsetTop").Float()
}

func (l listLayout) ChildHeight(childIndex int) float64 {
	return l.rows.Index(childIndex).Get("offsetHeight").Float()
}
