package widget

import (
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
)

// The limits of a pane's width, and the change per arrow key press, in pixels.
const (
	minPaneWidth = 160
	maxPaneWidth = 1100
	resizeStep   = 24
)

// Side is the position of a pane relative to its splitter.
type Side float64

// Each value is the sign of the change in the pane's width when the splitter moves to the right.
const (
	PaneBefore Side = 1
	PaneAfter  Side = -1
)

// Settings stores small values between visits.
type Settings interface {
	Setting(key string) string
	SetSetting(key, value string) error
}

// Splitter is a handle that resizes a pane by pointer or arrow keys.
type Splitter struct {
	settings   Settings
	settingKey string
	label      string
	side       Side
	// defaultFraction is the pane's fraction of the window's width while customWidth is 0.
	defaultFraction float64
	customWidth     float64

	pointerDown, keyDown dom.Action
}

// NewSplitter returns a splitter whose width is stored in settings under settingKey.
// Until the user resizes it, the pane takes defaultFraction of the window's width.
func NewSplitter(settingKey, label string, defaultFraction float64, side Side, settings Settings) *Splitter {
	s := &Splitter{settings: settings, settingKey: settingKey, label: label, side: side, defaultFraction: defaultFraction}
	if storedWidth, err := strconv.Atoi(settings.Setting(settingKey)); err == nil {
		s.setWidth(float64(storedWidth))
	}
	s.pointerDown = dom.NewAction(s.handlePointerDown)
	s.keyDown = dom.NewAction(s.handleKeyDown)
	return s
}

func (s *Splitter) handlePointerDown(downEvent dom.Event) {
	downEvent.PreventDefault()
	startWidth := downEvent.Element.Get("parentElement").Get("offsetWidth").Float()
	dom.Drag(downEvent,
		func(_ dom.Event, dx, _ float64) { s.setWidth(startWidth + dx*float64(s.side)) },
		func(dom.Event, bool) { s.saveWidth() })
}

func (s *Splitter) handleKeyDown(e dom.Event) {
	var dx float64
	switch dom.KeyName(e) {
	case "ArrowLeft":
		dx = -resizeStep
	case "ArrowRight":
		dx = resizeStep
	default:
		return
	}
	e.PreventDefault()
	s.setWidth(s.width() + dx*float64(s.side))
	s.saveWidth()
}

func (s *Splitter) setWidth(width float64) {
	s.customWidth = max(minPaneWidth, min(maxPaneWidth, width))
}

func (s *Splitter) saveWidth() {
	// On failure the width only reverts at the next visit, so the error is not reported.
	_ = s.settings.SetSetting(s.settingKey, strconv.Itoa(int(s.width())))
}

func (s *Splitter) width() float64 {
	if s.customWidth > 0 {
		return s.customWidth
	}
	// Outside this range only the middle pane scales with the window.
	const minWindowWidth, maxWindowWidth = 1300, 1920
	windowWidth, _ := app.Window().Size()
	return s.defaultFraction * float64(max(minWindowWidth, min(maxWindowWidth, windowWidth)))
}

// RenderPane renders content at the splitter's width, with the resize handle.
func (s *Splitter) RenderPane(content app.UI) app.HTMLElem {
	width := int(s.width())
	handle := dom.Div("splitter").TabIndex(0).
		Attr("role", "separator").
		Attr("aria-orientation", "vertical").
		Attr("aria-label", s.label).
		Attr("aria-valuenow", width).
		Attr("aria-valuemin", minPaneWidth).
		Attr("aria-valuemax", maxPaneWidth).
		Attr(s.pointerDown.On("pointerdown", "")).
		Attr(s.keyDown.On("keydown", ""))
	return dom.Div(dom.ClassIf("sized", s.side == PaneAfter, "after"), content, handle).
		Style("width", dom.FormatPixels(width))
}
