package transcript

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
)

// row renders one event.
type row struct {
	rowKey
	event   *run.Event
	actions rowActions
}

func (r row) render() app.UI {
	body := r.resolveBody()
	elements := append(r.renderContent(body), r.renderImages(body))
	if r.body != nil && r.body.Err != nil {
		elements = append(elements, dom.TextEl("div", "note", r.body.Err.Error()))
	}
	elements = append(elements, r.actions.noteEditor.RenderCards(r.notes, r.noteStart, r.noteEnd))
	class := dom.ClassIf("event event-"+r.event.Kind.String(), r.isInGroup, "in-group")
	element := dom.Div(dom.ClassIf(class, r.isFocused, "focused"), append(elements, r.renderActions())...)
	if r.isFocused {
		element.TabIndex(0)
	}
	return element.Attr("data-event", r.eventIndex)
}

func (r row) renderActions() app.UI {
	arg := strconv.Itoa(r.eventIndex)
	return dom.Div("event-actions",
		widget.TextButton("copy", r.actions.copyContent, arg, "copy").Attr("title", "Copy the text"),
		widget.TextButton("permalink", r.actions.copyLink, arg, "link").Attr("title", "Copy a link to this event"),
		widget.TextButton("add-note", r.actions.addNote, arg, "note").Attr("title", "Add a note (a)"),
		widget.TextButton("raw", r.actions.showRawRecord, arg, "raw").Attr("title", "Show the raw record"))
}

// resolveBody returns the fetched body or, if that is unavailable, a placeholder.
func (r row) resolveBody() run.Body {
	switch {
	case r.body != nil && r.body.Err == nil:
		return r.body.Body
	case r.event.Kind == run.KindCall:
		return run.Body{}
	}
	return run.Body{Text: r.event.Title}
}

func (r row) renderContent(body run.Body) []app.UI {
	textOrTitle := cmp.Or(body.Text, r.event.Title)
	switch r.event.Kind {
	case run.KindCall:
		return []app.UI{r.renderCall(body)}
	case run.KindPrompt:
		return []app.UI{dom.Div("prompt", r.renderVerbatim(body.Text, 8))}
	case run.KindTask:
		return []app.UI{dom.Div("task", r.renderMarkdown(body, 6))}
	case run.KindAnswer:
		return []app.UI{r.renderMarkdown(body, 60)}
	case run.KindThinking:
		return r.renderCollapsible("thinking", "Thinking", runfmt.Event(&run.Run{}, r.event), body)
	case run.KindCompaction:
		return r.renderCollapsible("compact", "Context compacted", r.event.Title, body)
	case run.KindAgentMessage:
		sender := r.renderPeerLink(cmp.Or(r.event.Peer, "a background task"))
		return []app.UI{
			dom.Div("event-line muted", widget.Icon("message"), app.Text("From"), sender),
			dom.Div("mail", r.renderMarkdown(body, 4)),
		}
	case run.KindError:
		return []app.UI{dom.Div("failure", widget.StatusIcon(run.Failed), r.renderVerbatim(textOrTitle, 8))}
	}
	return []app.UI{
		dom.If(body.Command == "", func() app.UI { return dom.Div("note", r.renderVerbatim(textOrTitle, 4)) }),
		r.renderCodeBlock(body.Command, "", body.Output),
	}
}

func (r row) renderVerbatim(text string, initialLineCount int) app.UI {
	return r.renderTerminalSection(sectionText, "verbatim", text, initialLineCount)
}

func (r row) renderMarkdown(body run.Body, initialLineCount int) app.UI {
	if body.Encrypted {
		return dom.TextEl("div", "note", "Encrypted: the log holds this text only as ciphertext.")
	}
	// Markdown is shown from its start, because a block cannot be parsed from its middle.
	lineCount := r.computeLineLimit(sectionText, initialLineCount)
	if matchOffset := r.findMatchOffset(body.Text); matchOffset > 0 {
		lineCount = max(lineCount, transcript.CountWrappedLines(body.Text[:matchOffset])+initialLineCount)
	}
	excerpt := transcript.CutExcerpt(body.Text, 0, lineCount, 0)
	return dom.Div("",
		widget.RenderMarkdown(excerpt.Text, r.highlight),
		r.renderMoreButton(sectionText, excerpt.LinesAfter))
}

// renderCollapsible renders a summary line that expands to the text of body, if it has any.
func (r row) renderCollapsible(iconName, label, preview string, body run.Body) []app.UI {
	hasText := body.Text != ""
	isOpen := hasText && r.isDetailOpen()
	if preview == label || isOpen {
		preview = ""
	}
	summaryLine := []app.UI{widget.Icon(iconName), app.Text(label), dom.Span("name", preview)}
	if !hasText {
		return []app.UI{dom.Div("event-line muted", summaryLine...)}
	}
	return []app.UI{
		r.renderDetailToggle("event-line muted", summaryLine...),
		dom.If(isOpen, func() app.UI { return dom.Div("thought", r.renderMarkdown(body, 200)) }),
	}
}

// renderPeerLink links to the other agent of the event. It renders fallbackLabel if that agent is not loaded.
func (r row) renderPeerLink(fallbackLabel string) app.UI {
	if r.peerID == "" {
		return dom.Span("name", fallbackLabel)
	}
	var statusIcon app.UI
	if r.peerStatus != "" && r.event.Action == run.ActionSpawn {
		statusIcon = widget.StatusIcon(r.peerStatus)
	}
	return widget.Button("link peer", r.actions.links.SelectAgent, r.peerID, statusIcon, dom.Span("name", r.peerLabel))
}

func (r row) renderImages(body run.Body) app.UI {
	if r.event.Kind == run.KindCall && r.outcome == run.OutcomePending {
		return nil
	}
	var images []app.UI
	for _, image := range body.Images {
		if isRasterImage(image.MediaType) {
			dataURL := "data:" + image.MediaType + ";base64," + image.Base64
			images = append(images, dom.El("img", "").Attr("src", dataURL).Attr("alt", "An image from the log"))
		}
	}
	return dom.If(len(images) > 0, func() app.UI { return dom.Div("images", images...) })
}

// isRasterImage excludes SVG, which can contain active content.
func isRasterImage(mediaType string) bool {
	subtype, isImage := strings.CutPrefix(mediaType, "image/")
	return isImage && slices.Contains([]string{"png", "jpeg", "jpg", "gif", "webp", "avif"}, subtype)
}
