package codex

import (
	"cmp"
	"strings"
)

// element is an XML-like element in a message. Codex does not always escape the content, so it is not valid XML.
type element struct {
	name    string
	content string
	// remainder is the text after the closing tag.
	remainder string
}

// cutElement returns the element at the start of text, or false if there is none or it is not closed.
func cutElement(text string) (element, bool) {
	afterBracket, ok := strings.CutPrefix(text, "<")
	if !ok {
		return element{}, false
	}
	tag, afterTag, _ := strings.Cut(afterBracket, ">")
	name, _, _ := strings.Cut(tag, " ")
	content, remainder, isClosed := strings.Cut(afterTag, "</"+name+">")
	if !isClosed {
		// A name may contain a space, as in <permissions instructions>.
		content, remainder, isClosed = strings.Cut(afterTag, "</"+tag+">")
	}
	return element{name: name, content: strings.TrimSpace(content), remainder: strings.TrimSpace(remainder)}, isClosed
}

// findChild returns the content of the child element with the given name, or "".
func (e element) findChild(name string) string {
	_, afterTag, _ := strings.Cut(e.content, "<"+name+">")
	// The last closing tag counts: the content may contain the same tag.
	end := strings.LastIndex(afterTag, "</"+name+">")
	return strings.TrimSpace(afterTag[:max(end, 0)])
}

// findChildOrContent returns the content of the child element with the given name, or else all content.
func (e element) findChildOrContent(name string) string { return cmp.Or(e.findChild(name), e.content) }
