package search

// Highlight locates the matches of a search text in log text. The nil Highlight matches nothing.
type Highlight struct {
	findMatch matcher
}

// NewHighlight returns the highlight of query, or nil if query is empty.
func NewHighlight(query string) *Highlight {
	if query == "" {
		return nil
	}
	return &Highlight{findMatch: newMatcher(query)}
}

// Find returns the byte range of the first match in text, or -1, -1.
func (h *Highlight) Find(text string) (start, end int) {
	if h == nil {
		return -1, -1
	}
	return h.findMatch(text)
}
