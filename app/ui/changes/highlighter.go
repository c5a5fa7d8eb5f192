package changes

import (
	"context"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/search"
	"github.com/agentic-workflow-viewer/awv/app/text/syntax"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
)

// maxCachedLineCount is the size at which the cache is cleared. It is far more than fits on a screen.
const maxCachedLineCount = 20_000

type sourceLine struct{ path, text string }

// syntaxHighlighter tokenizes lines of code in the background, because that is too slow
// for a frame. A line is rendered as plain text until its spans are available.
type syntaxHighlighter struct {
	ctx context.Context
	// spansByLine holds nil for a line that is in the queue.
	spansByLine map[sourceLine][]syntax.Span
	queue       []sourceLine
	isRunning   bool
	// revision increases whenever the queue has been processed.
	revision int
}

// renderLine renders text with its syntax colours, unless it contains a match of highlight.
func (h *syntaxHighlighter) renderLine(filePath, text string, highlight *search.Highlight) []app.UI {
	line := sourceLine{filePath, text}
	spans, isRequested := h.spansByLine[line]
	if !isRequested && text != "" {
		h.enqueue(line)
	}
	if matchStart, _ := highlight.Find(text); spans == nil || matchStart >= 0 {
		return widget.RenderHighlightedText(text, highlight)
	}
	nodes := make([]app.UI, len(spans))
	for i, span := range spans {
		if span.Class == "" {
			nodes[i] = app.Text(span.Text)
		} else {
			nodes[i] = dom.Span("syntax-"+string(span.Class), span.Text)
		}
	}
	return nodes
}

func (h *syntaxHighlighter) enqueue(line sourceLine) {
	if h.spansByLine == nil || len(h.spansByLine) > maxCachedLineCount {
		h.spansByLine = map[sourceLine][]syntax.Span{}
	}
	h.spansByLine[line] = nil
	h.queue = append(h.queue, line)
	if !h.isRunning {
		h.isRunning = true
		dom.AfterRender(func() { go h.processQueue() })
	}
}

func (h *syntaxHighlighter) processQueue() {
	for len(h.queue) > 0 {
		timeslice.Yield(h.ctx)
		line := h.queue[0]
		h.queue = h.queue[1:]
		h.spansByLine[line] = syntax.HighlightLine(line.path, line.text)
	}
	h.isRunning = false
	dom.Post(func() { h.revision++ })
}
