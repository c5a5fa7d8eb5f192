package graph

import (
	"sync"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/view/layout"
)

// newPageFont returns the font of the page as the browser measures it, once per character and weight.
func newPageFont() layout.Font {
	// marginFactor allows for kerning and rounding.
	const fontSize, marginFactor = 100, 1.01
	type glyph struct {
		character rune
		isBold    bool
	}
	getContext := sync.OnceValues(func() (canvasContext app.Value, fontFamily string) {
		bodyStyle := app.Window().Call("getComputedStyle", dom.Document().Get("body"))
		return dom.Document().Call("createElement", "canvas").Call("getContext", "2d"), bodyStyle.Get("fontFamily").String()
	})
	widths := map[glyph]float64{}
	return func(character rune, isBold bool) float64 {
		width, isMeasured := widths[glyph{character, isBold}]
		if !isMeasured {
			canvasContext, fontFamily := getContext()
			canvasContext.Set("font", dom.ChooseString(isBold, "600 ", "400 ")+dom.FormatPixels(fontSize)+" "+fontFamily)
			width = marginFactor * canvasContext.Call("measureText", string(character)).Get("width").Float() / fontSize
			widths[glyph{character, isBold}] = width
		}
		return width
	}
}
