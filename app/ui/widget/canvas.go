package widget

import (
	"math"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/view/layout"
)

const (
	minZoom = 0.02
	maxZoom = 4
	// ZoomStep is the factor by which one key press or button click zooms.
	ZoomStep = 1.25
	// defaultMinFitZoom keeps text readable when the content is fitted automatically.
	defaultMinFitZoom = 0.6
	fitMargin         = 14
)

// Canvas is a surface that pans and zooms by mouse, wheel, touch and keyboard.
type Canvas struct {
	// The content point (x, y) is at (offsetX + x*zoom, offsetY + y*zoom) in the element.
	offsetX, offsetY, zoom float64

	elementID     string
	width, height float64
	// isAutoFitEnabled is set until the user pans or zooms.
	isAutoFitEnabled bool
	// minFitZoom is the configured lower limit of Fit. activeMinFitZoom is the limit in effect.
	minFitZoom, activeMinFitZoom float64
	focusArea                    layout.Rect
	// pointers holds the position of each pressed pointer by its id, for pinch gestures.
	pointers map[int]point
	actions  canvasActions
}

type canvasActions struct {
	pointerDown, wheel, keyDown, zoomIn, zoomOut, fitAll dom.Action
}

// CanvasOption configures a [Canvas].
type CanvasOption func(*Canvas)

// WithMinFitZoom sets the smallest zoom that [Canvas.Fit] chooses.
func WithMinFitZoom(zoom float64) CanvasOption { return func(c *Canvas) { c.minFitZoom = zoom } }

// NewCanvas returns a canvas whose element has the given id. Call it once, when a view is created.
func NewCanvas(elementID string, options ...CanvasOption) *Canvas {
	c := &Canvas{elementID: elementID, zoom: 1, minFitZoom: defaultMinFitZoom, pointers: map[int]point{}}
	for _, option := range options {
		option(c)
	}
	c.actions = canvasActions{
		pointerDown: dom.NewAction(c.handlePointerDown),
		wheel:       dom.NewAction(c.handleWheel),
		keyDown:     dom.NewAction(c.handleKeyDown),
		zoomIn:      dom.NewSimpleAction(func() { c.ZoomBy(ZoomStep) }),
		zoomOut:     dom.NewSimpleAction(func() { c.ZoomBy(1 / ZoomStep) }),
		fitAll:      dom.NewSimpleAction(c.FitAll),
	}
	c.Fit()
	return c
}

// Fit fits the content at a readable zoom on every frame, until the user pans or zooms.
func (c *Canvas) Fit() {
	c.isAutoFitEnabled = true
	c.activeMinFitZoom = c.minFitZoom
}

// FitAll is like [Canvas.Fit], but zooms out as far as is needed to show all content.
func (c *Canvas) FitAll() {
	c.isAutoFitEnabled = true
	c.activeMinFitZoom = minZoom
}

// DisableAutoFit preserves the current pan and zoom when the content changes.
func (c *Canvas) DisableAutoFit() { c.isAutoFitEnabled = false }

// SetFocusArea sets the part of the content that [Canvas.Fit] keeps visible if not everything fits.
func (c *Canvas) SetFocusArea(area layout.Rect) { c.focusArea = area }

// Zoom returns the size of one content unit in pixels.
func (c *Canvas) Zoom() float64 { return c.zoom }

// Offset returns the position of the content's origin in the element.
func (c *Canvas) Offset() (x, y float64) { return c.offsetX, c.offsetY }

// ZoomBy multiplies the zoom by factor, around the centre of the viewport.
func (c *Canvas) ZoomBy(factor float64) { c.zoomAt(c.width/2, c.height/2, factor) }

// PanContentBy moves the content by dx and dy content units, and disables auto-fit.
func (c *Canvas) PanContentBy(dx, dy float64) { c.panBy(dx*c.zoom, dy*c.zoom) }

// VisibleArea returns the viewport in content coordinates.
func (c *Canvas) VisibleArea() layout.Rect {
	return layout.Rect{X: -c.offsetX / c.zoom, Y: -c.offsetY / c.zoom, W: c.width / c.zoom, H: c.height / c.zoom}
}

// Reveal pans by the shortest distance that makes area visible.
func (c *Canvas) Reveal(area layout.Rect) {
	dx, dy := c.computePanTo(area)
	if c.width > 0 && (dx != 0 || dy != 0) {
		c.panBy(dx, dy)
	}
}

func (c *Canvas) computePanTo(area layout.Rect) (dx, dy float64) {
	viewport := c.VisibleArea()
	area = area.Grow(fitMargin / 2)
	dx = -c.zoom * min(area.X-viewport.X, max(area.Right()-viewport.Right(), 0))
	dy = -c.zoom * min(area.Y-viewport.Y, max(area.Bottom()-viewport.Bottom(), 0))
	return dx, dy
}

// PointOf returns the position of a pointer event in content coordinates.
func (c *Canvas) PointOf(e dom.Event) (x, y float64) {
	x, y, _, _ = e.PointIn(dom.GetElementByID(c.elementID))
	return (x - c.offsetX) / c.zoom, (y - c.offsetY) / c.zoom
}

// Render returns the canvas, which fills its flex parent. bounds is the extent of the content.
// renderLayers is called once the viewport has been measured. Its elements use content
// coordinates, so each is an [SVGLayer] or absolutely positioned HTML.
func (c *Canvas) Render(label string, bounds layout.Rect, renderLayers func() []app.UI) app.HTMLElem {
	isMeasured := c.width > 0
	if isMeasured && c.isAutoFitEnabled {
		c.fitTo(bounds)
	}
	dom.AfterRender(c.measureViewport)
	var layers []app.UI
	if isMeasured {
		layers = renderLayers()
	}
	offset := dom.FormatPixels(c.offsetX) + "," + dom.FormatPixels(c.offsetY)
	transform := "translate(" + offset + ") scale(" + dom.FormatPercent(c.zoom) + ")"
	canvas := dom.Div("canvas",
		c.renderGrid(),
		dom.Div("canvas-world", layers...).Style("transform", transform),
		dom.Memo(c, c.renderZoomButtons))
	return WithFocusableGroup(canvas.ID(c.elementID), label).
		Attr(c.actions.pointerDown.On("pointerdown", "")).
		Attr(c.actions.wheel.On("wheel", "")).
		Attr(c.actions.keyDown.On("keydown", ""))
}

func (c *Canvas) renderGrid() app.UI {
	const baseSpacing, minSpacing = 24, 14
	spacing := baseSpacing * c.zoom
	for spacing < minSpacing {
		spacing *= 2
	}
	return dom.Div("canvas-dots").
		Style("background-position", dom.FormatPixels(c.offsetX)+" "+dom.FormatPixels(c.offsetY)).
		Style("background-size", dom.FormatPixels(spacing)+" "+dom.FormatPixels(spacing))
}

func (c *Canvas) renderZoomButtons() app.UI {
	return dom.Div("canvas-tools",
		IconButton("minus", "Zoom out (-)", c.actions.zoomOut, ""),
		IconButton("plus", "Zoom in (+)", c.actions.zoomIn, ""),
		IconButton("fit", "Fit (0)", c.actions.fitAll, ""))
}

// SVGLayer returns a layer of a [Canvas] that contains shapes.
func SVGLayer(class string, shapes ...app.UI) app.HTMLElem {
	return dom.SVG("svg", "canvas-layer "+class).Body(shapes...)
}

func (c *Canvas) measureViewport() {
	element := dom.GetElementByID(c.elementID)
	if !element.Truthy() {
		return
	}
	width := element.Get("clientWidth").Float()
	height := element.Get("clientHeight").Float()
	if width != c.width || height != c.height {
		c.width = width
		c.height = height
		dom.RequestFrame()
	}
}

func (c *Canvas) fitTo(bounds layout.Rect) {
	area := bounds.Grow(fitMargin)
	c.zoom = max(min(c.width/area.W, c.height/area.H, 1), c.activeMinFitZoom)
	// Content that is too wide is clipped on the right, where a tree has its leaves.
	c.offsetX = math.Round(max((c.width-area.W*c.zoom)/2, 0) - area.X*c.zoom)
	c.offsetY = math.Round((c.height-area.H*c.zoom)/2 - area.Y*c.zoom)
	if c.focusArea.W <= 0 {
		return
	}
	// The pan is clamped so that it opens no gap between an edge of the content and the viewport's.
	dx, dy := c.computePanTo(c.focusArea)
	c.offsetX = max(min(c.offsetX+dx, max(c.offsetX, -area.X*c.zoom)), min(c.offsetX, c.width-area.Right()*c.zoom))
	c.offsetY = max(min(c.offsetY+dy, max(c.offsetY, -area.Y*c.zoom)), min(c.offsetY, c.height-area.Bottom()*c.zoom))
}

// panBy moves the content by dx and dy pixels.
func (c *Canvas) panBy(dx, dy float64) {
	c.offsetX += dx
	c.offsetY += dy
	c.isAutoFitEnabled = false
}

// zoomAt multiplies the zoom by factor. The content at (x, y) in the element does not move.
func (c *Canvas) zoomAt(x, y, factor float64) {
	factor = max(minZoom, min(maxZoom, c.zoom*factor)) / c.zoom
	c.zoom *= factor
	c.panBy((c.offsetX-x)*(factor-1), (c.offsetY-y)*(factor-1))
}
