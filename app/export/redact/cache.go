package redact

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"github.com/agentic-workflow-viewer/awv/app/text/shell"
)

// minCachedSize is the size below which scanning a text again is cheaper than caching the result.
const minCachedSize = 128

// scanCache stores the results that do not depend on known secrets, so that the second pass does not recompute them.
// Its keys are hashes with a random seed, because it must not retain the texts.
type scanCache struct {
	seed  maphash.Seed
	texts resultMap[uint64, textResult]
	calls resultMap[[3]uint64, callResult]
}

// resultMap is a map that is safe for concurrent use.
type resultMap[K comparable, V any] struct {
	mutex   sync.Mutex
	results map[K]V
}

// getOrCompute does not hold the lock during compute, so two goroutines may compute the same result.
func (m *resultMap[K, V]) getOrCompute(key K, compute func() V) V {
	m.mutex.Lock()
	result, ok := m.results[key]
	m.mutex.Unlock()
	if ok {
		return result
	}
	result = compute()
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.results == nil {
		m.results = map[K]V{}
	}
	m.results[key] = result
	return result
}

// textResult is what the rules find in one text.
type textResult struct {
	spans []span
	// escapeIndexes has one index for each line that contains escapes.
	escapeIndexes []int
	// homeIndexes holds the index of each "home" or "Users" in a path, whose match depends on the known users.
	homeIndexes                          []int
	foundProjectNames, foundPlaceholders []string
}

type callResult struct {
	commandSpans []span
	context      outputContext
}

func newScanCache() *scanCache { return &scanCache{seed: maphash.MakeSeed()} }

func (c *scanCache) hash(text string) uint64 { return maphash.String(c.seed, text) }

// cloneSpans copies spans and their values, which are substrings of a text.
func cloneSpans(spans []span) []span {
	spans = slices.Clone(spans)
	for i := range spans {
		spans[i].value = strings.Clone(spans[i].value)
	}
	return spans
}

// applyStatelessRules runs the keyword rules and the entropy layer, or loads their cached result.
func (s *scanner) applyStatelessRules(mode scanMode) {
	if (mode == modeText || mode == modeDiscovery) && len(s.text) >= minCachedSize {
		s.textResult = s.cache.scanText(s.text)
		s.spans = slices.Clone(s.spans)
	} else {
		s.runStatelessRules(mode)
	}
	for _, name := range s.foundProjectNames {
		s.projectNames[name] = true
	}
	for _, placeholder := range s.foundPlaceholders {
		s.reserved[placeholder] = true
	}
}

// runStatelessRules does not use s.Redactor.
func (s *scanner) runStatelessRules(mode scanMode) {
	s.applyRules()
	if mode != modeIdentifier {
		s.matchRandomTokens()
		s.matchWrappedTokens()
	}
}

// scanText returns the result of the stateless rules for a complete text. The caller must not modify it.
func (c *scanCache) scanText(text string) textResult {
	return c.texts.getOrCompute(c.hash(text), func() textResult {
		s := &scanner{text: text, truncatedAt: -1}
		s.runStatelessRules(modeText)
		s.spans = cloneSpans(s.spans)
		return s.textResult
	})
}

// analyzeCall parses the command of event, or loads the cached result.
func (c *scanCache) analyzeCall(event Event) callResult {
	if event.Command == "" && event.Input == "" && event.Output == "" {
		return callResult{}
	}
	key := [3]uint64{c.hash(event.Tool), c.hash(event.Command), c.hash(event.Input)}
	return c.calls.getOrCompute(key, func() callResult { return parseCall(event) })
}

func parseCall(event Event) callResult {
	var commands []shell.Command
	if event.Command != "" {
		commands, _ = shell.Parse(event.Command) // The commands before a syntax error are still valid.
	}
	var spans []span
	for _, secret := range findCommandSecrets(commands) {
		spans = append(spans, secret.locate(event.Command)...)
	}
	return callResult{commandSpans: cloneSpans(spans), context: classifyCall(event, commands)}
}
