package redact

// Prescan caches the results for event that do not depend on known secrets, so that a later [Redactor.Event] is faster.
// Prescan and [Redactor.PrescanDiff] are the only methods that may run concurrently with the others.
func (r *Redactor) Prescan(event Event) {
	r.cache.analyzeCall(event)
	for _, text := range [...]string{event.Text, event.Command, event.Input, event.Output} {
		r.cache.prescanText(text)
	}
}

// PrescanDiff is [Redactor.Prescan] for a later [Redactor.FileDiff].
func (r *Redactor) PrescanDiff(lines []string) { r.cache.prescanText(joinDiffLines(lines)) }

// prescanText caches the results for text and for its lines with escapes, as findSpans decodes them.
func (c *scanCache) prescanText(text string) {
	if len(text) < minCachedSize {
		return
	}
	var line decodedLine
	for _, index := range c.scanText(text).escapeIndexes {
		start, end := findLineRange(text, index)
		line.decode(text[start:end])
		if len(line.text) >= minCachedSize {
			c.scanText(string(line.text))
		}
	}
}
