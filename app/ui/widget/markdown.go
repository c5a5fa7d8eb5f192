package widget

import (
	"strconv"
	"strings"
	"sync"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/agentic-workflow-viewer/awv/app/analysis/search"
	"github.com/agentic-workflow-viewer/awv/app/text/ansi"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
)

// Markdown beyond these limits is shown as plain text, because parsing it could freeze the page.
const (
	maxMarkdownSize  = 48 << 10
	maxMarkdownDepth = 24
	// maxBlockPrefixLength limits the quote and list markers at the start of a line.
	maxBlockPrefixLength = 500
	// maxDelimiterCount and maxTableCellCount apply to each paragraph.
	maxDelimiterCount = 2000
	maxTableCellCount = 20_000
)

// markdownParser is immutable. It is built on first use to keep it out of the page's startup.
var markdownParser = sync.OnceValue(func() parser.Parser {
	return goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList)).Parser()
})

// RenderMarkdown renders untrusted Markdown. HTML stays text, images become links, and only http(s) links are active.
func RenderMarkdown(source string, highlight *search.Highlight) app.HTMLElem {
	source = ansi.Strip(source)
	if !isWithinParserLimits(source) {
		return dom.Div("markdown verbatim", RenderHighlightedText(source, highlight)...)
	}
	renderer := markdownRenderer{source: []byte(source), highlight: highlight}
	document := markdownParser().Parse(text.NewReader(renderer.source))
	return dom.Div("markdown", renderer.renderChildren(document, 0)...)
}

// isWithinParserLimits bounds the parser's work, which can be large for a short source: it recurses
// into quotes, lists and emphasis, and pads every row of a table to the width of the first.
func isWithinParserLimits(source string) bool {
	if len(source) > maxMarkdownSize {
		return false
	}
	var delimiterCount, columnCount, rowCount int
	for line := range strings.Lines(source) {
		if strings.Trim(line, " \t\r\n") == "" {
			delimiterCount = 0
			columnCount = 0
			rowCount = 0
		}
		for _, delimiter := range [...]string{"*", "_", "~", "["} {
			delimiterCount += strings.Count(line, delimiter)
		}
		columnCount = max(columnCount, strings.Count(line, "|"))
		rowCount++
		prefixLength := len(line) - len(strings.TrimLeft(line, ">-+*0123456789.) \t"))
		isTooNested := prefixLength > maxBlockPrefixLength || delimiterCount > maxDelimiterCount
		if isTooNested || columnCount*rowCount > maxTableCellCount {
			return false
		}
	}
	return true
}

type markdownRenderer struct {
	source    []byte
	highlight *search.Highlight
}

func (m markdownRenderer) renderChildren(parent ast.Node, depth int) []app.UI {
	var elements []app.UI
	// Adjacent text nodes are joined, so that a search match may span them.
	var pendingText strings.Builder
	flushText := func() {
		elements = append(elements, RenderHighlightedText(pendingText.String(), m.highlight)...)
		pendingText.Reset()
	}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if _, isText := node.(*ast.Text); isText || depth > maxMarkdownDepth {
			pendingText.WriteString(m.extractText(node))
			continue
		}
		flushText()
		elements = append(elements, m.renderNode(node, depth+1))
	}
	flushText()
	return elements
}

func (m markdownRenderer) renderNode(node ast.Node, depth int) app.UI {
	renderAs := func(tag string) app.HTMLElem { return dom.El(tag, "", m.renderChildren(node, depth)...) }
	switch node := node.(type) {
	case *ast.Paragraph:
		return renderAs("p")
	case *ast.Heading:
		return dom.El("p", "heading level-"+strconv.Itoa(node.Level), m.renderChildren(node, depth)...)
	case *ast.Blockquote:
		return renderAs("blockquote")
	case *ast.List:
		if node.IsOrdered() {
			return renderAs("ol").Attr("start", node.Start)
		}
		return renderAs("ul")
	case *ast.ListItem:
		return renderAs("li")
	case *ast.ThematicBreak:
		return dom.El("hr", "")
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		return m.renderRawBlock("pre", node)
	case *ast.HTMLBlock:
		return m.renderRawBlock("p", node)
	case *ast.RawHTML:
		return app.Text(string(node.Segments.Value(m.source)))
	case *ast.CodeSpan:
		return renderAs("code")
	case *ast.Emphasis:
		return renderAs(dom.ChooseString(node.Level == 1, "em", "strong"))
	case *ast.Link:
		return renderLink(string(node.Destination), m.renderChildren(node, depth)...)
	case *ast.Image:
		return renderLink(string(node.Destination), app.Text("[image] "+m.extractText(node)))
	case *ast.AutoLink:
		return renderLink(string(node.URL(m.source)), app.Text(string(node.Label(m.source))))
	case *extast.Strikethrough:
		return renderAs("del")
	case *extast.TaskCheckBox:
		return dom.Span("mono", dom.ChooseString(node.IsChecked, "[x] ", "[ ] "))
	case *extast.Table:
		return dom.Div("table", dom.El("table", "", renderAs("tbody")))
	case *extast.TableHeader, *extast.TableRow:
		return renderAs("tr")
	case *extast.TableCell:
		_, isHeader := node.Parent().(*extast.TableHeader)
		return renderAs(dom.ChooseString(isHeader, "th", "td")).Class("align-" + node.Alignment.String())
	}
	return renderAs("span")
}

func (m markdownRenderer) renderRawBlock(tag string, node ast.Node) app.UI {
	return dom.El(tag, "", RenderHighlightedText(strings.TrimRight(m.extractText(node), "\n"), m.highlight)...)
}

// extractText returns the text of root and its descendants.
func (m markdownRenderer) extractText(root ast.Node) string {
	var buffer []byte
	// The error is ignored because the callback never returns one.
	_ = ast.Walk(root, func(node ast.Node, isEntering bool) (ast.WalkStatus, error) {
		if isEntering {
			buffer = m.appendNodeText(buffer, node)
		}
		return ast.WalkContinue, nil
	})
	return string(buffer)
}

func (m markdownRenderer) appendNodeText(buffer []byte, node ast.Node) []byte {
	if textNode, isText := node.(*ast.Text); isText {
		value := textNode.Segment.Value(m.source)
		if !textNode.IsRaw() {
			value = util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(value)))
		}
		buffer = append(buffer, value...)
		if textNode.SoftLineBreak() || textNode.HardLineBreak() {
			buffer = append(buffer, '\n')
		}
		return buffer
	}
	if node.Type() == ast.TypeBlock && node.IsRaw() {
		buffer = append(buffer, node.Lines().Value(m.source)...)
	}
	if htmlBlock, isHTML := node.(*ast.HTMLBlock); isHTML && htmlBlock.HasClosure() {
		buffer = append(buffer, htmlBlock.ClosureLine.Value(m.source)...)
	}
	return buffer
}

func renderLink(target string, content ...app.UI) app.UI {
	lowercaseTarget := strings.ToLower(target)
	isHTTP := strings.HasPrefix(lowercaseTarget, "http://") || strings.HasPrefix(lowercaseTarget, "https://")
	if !isHTTP {
		return dom.El("span", "reference", content...).Attr("title", target)
	}
	return dom.El("a", "", content...).
		Attr("href", target).
		Attr("title", target).
		Attr("target", "_blank").
		Attr("rel", "noopener noreferrer")
}
