package redact

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/agentic-workflow-viewer/awv/app/text/ansi"
)

// span is the byte range of a secret in a text.
type span struct {
	start, end int
	kind       Kind
	// value identifies the secret. It has no escapes and is not truncated.
	value string
	// isLocal marks a value that may be ordinary text elsewhere, and is not searched for there.
	isLocal bool
}

func newSpan(kind Kind, text string, start, end int) span {
	return span{start: start, end: end, kind: kind, value: text[start:end]}
}

type scanMode uint8

const (
	modeText scanMode = iota
	// modeLine is for text that may be truncated.
	modeLine
	// modeIdentifier omits the entropy layer.
	modeIdentifier
	// modeDiscovery is modeText without the search for known values.
	modeDiscovery
)

// scanner is one pass over one text.
type scanner struct {
	*Redactor
	textResult
	text string
	// truncatedAt is the index at which the text may be truncated, or -1.
	truncatedAt int
	// publicBlocks holds the ranges of certificates and public keys, in order.
	publicBlocks []span
	// These are the ends of the last match of a rule. Skipping keywords before them keeps the pass linear.
	valueEnd, jwtEnd, tableEnd, manifestEnd, fieldEnd, nearbyEnd int
	// tableBodyStart precedes tableEnd; the header before it may have further secret columns.
	tableBodyStart int
	commandEnds    map[string]int
}

// probeSize is how many bytes of a value are read to classify it; only a secret is then read to its end.
// Minified code has a keyword every few bytes and no space for megabytes.
const probeSize = 80

// rule inspects the text around each index at which its keyword, of three bytes or more, starts.
type rule struct {
	// keyword must be in lower case if ignoreCase is set.
	keyword    string
	ignoreCase bool
	match      func(s *scanner, index int)
}

// newRules returns one case-insensitive rule for each of the comma-separated keywords.
func newRules(keywords string, match func(s *scanner, index int)) []rule {
	var rules []rule
	for keyword := range strings.SplitSeq(keywords, ",") {
		rules = append(rules, rule{keyword: keyword, ignoreCase: true, match: match})
	}
	return rules
}

// A trigram is the low five bits of three bytes, which makes it case-insensitive.
const (
	trigramSize  = 3
	trigramCount = 1 << (5 * trigramSize)
)

func shiftTrigram(trigram uint32, c byte) uint32 {
	return (trigram<<5 | uint32(c&31)) % trigramCount
}

func hashTrigram(text string) uint32 {
	return shiftTrigram(shiftTrigram(shiftTrigram(0, text[0]), text[1]), text[2])
}

type trigramSet [trigramCount / 64]uint64

func (t *trigramSet) add(trigram uint32) { t[trigram/64] |= 1 << (trigram % 64) }

func (t *trigramSet) contains(trigram uint32) bool { return t[trigram/64]&(1<<(trigram%64)) != 0 }

type ruleTable struct {
	// groupIndexes maps a trigram to an index of groups, whose first element is empty.
	groupIndexes [trigramCount]uint16
	groups       [][]rule
	// nextByteMasks has, for each group, one bit for the low five bits of each byte that follows the trigram in a keyword.
	nextByteMasks []uint32
	// markers is true for the bytes that are keywords alone.
	markers [256]bool
}

// findCandidate returns the first index from start on that may end the first trigram of a keyword or is a marker,
// and the trigram that ends there. trigram is that of the bytes before start. The last byte of text is always a
// candidate.
//
// It is not inlined, because a loop without calls keeps its state in registers.
//
//go:noinline
func (t *ruleTable) findCandidate(text string, start int, trigram uint32) (index int, candidate uint32) {
	masks := t.nextByteMasks
	c := text[start]
	for index = start; index+1 < len(text); index++ {
		next := text[index+1]
		trigram = trigram<<5 | uint32(c&31)
		if masks[t.groupIndexes[trigram%trigramCount]]&(1<<(next&31)) != 0 || t.markers[c] {
			return index, trigram % trigramCount
		}
		c = next
	}
	return index, shiftTrigram(trigram, c)
}

func (t *ruleTable) add(r rule) {
	groupIndex := &t.groupIndexes[hashTrigram(r.keyword)]
	if *groupIndex == 0 {
		*groupIndex = uint16(len(t.groups))
		t.groups = append(t.groups, nil)
		t.nextByteMasks = append(t.nextByteMasks, 0)
	}
	t.groups[*groupIndex] = append(t.groups[*groupIndex], r)
	mask := uint32(math.MaxUint32)
	if len(r.keyword) > trigramSize {
		mask = 1 << (r.keyword[trigramSize] & 31)
	}
	t.nextByteMasks[*groupIndex] |= mask
}

var loadRuleTable = sync.OnceValue(func() *ruleTable {
	table := &ruleTable{
		groups:        [][]rule{nil},
		nextByteMasks: []uint32{0},
		markers:       [256]bool{'@': true, '\\': true, '%': true, ansi.Escape: true},
	}
	rules := slices.Concat(
		buildShapeRules(), buildPrivateKeyRules(), buildAssignmentRules(), buildVendorRules(), buildHeaderRules(),
		buildLoginRules(), buildCommandRules(), buildManifestRules(), buildURLRules(), buildHomeRules(), buildIdentityRules(),
		buildProseRules(), buildArgumentRules(), buildAccountRules(),
		[]rule{{keyword: placeholderPrefix, match: (*scanner).reservePlaceholder}},
	)
	for _, r := range rules {
		table.add(r)
	}
	return table
})

// findSpans returns the spans to replace, sorted and without overlap. contextSpans are those that the caller found.
func (r *Redactor) findSpans(text string, mode scanMode, contextSpans ...span) []span {
	if text == "" {
		return nil
	}
	raw := r.scanText(text, mode)
	spans := raw.spans
	if len(raw.escapeIndexes) > 0 {
		spans = raw.addEscapedSpans(mode)
	}
	spans = append(spans, contextSpans...)
	if len(text) <= maxPinnedSize {
		spans = append(spans, r.pinned[text]...)
	}
	if len(spans) == 0 {
		return nil
	}
	return mergeSpans(slices.DeleteFunc(spans, func(match span) bool { return r.isExempt(match, mode) }))
}

func (r *Redactor) isExempt(match span, mode scanMode) bool {
	if secret := r.byValue[match.value]; secret != nil {
		return secret.Keep
	}
	isHeuristic := match.kind == RandomToken || match.kind == Credential
	return isHeuristic && mode != modeIdentifier && r.protected[match.value]
}

func (r *Redactor) scanText(text string, mode scanMode) *scanner {
	s := &scanner{Redactor: r, text: text, truncatedAt: -1}
	if mode == modeLine {
		s.text = trimEllipsis(text)
		s.truncatedAt = len(s.text)
	}
	hasEllipsis := len(s.text) < len(text)
	s.applyStatelessRules(mode)
	for _, index := range s.homeIndexes {
		s.matchHome(index)
	}
	if mode == modeLine {
		s.matchTruncatedSecret(hasEllipsis)
	}
	if mode != modeDiscovery {
		s.matchKnownSecrets()
		s.matchKnownIdentities()
	}
	s.matchTerms(hasEllipsis)
	if hasEllipsis {
		s.resolveTruncatedValues()
	}
	return s
}

func (s *scanner) applyRules() {
	table, text := loadRuleTable(), s.text
	trigram, escapedLineEnd := uint32(0), 0
	for i := 0; i < len(text); i++ {
		i, trigram = table.findCandidate(text, i, trigram)
		c := text[i]
		if c == '@' {
			s.matchEmail(i)
			s.matchUserAtHost(i)
		} else if table.markers[c] && i >= escapedLineEnd && isEscape(text[i:]) {
			s.escapeIndexes = append(s.escapeIndexes, i)
			escapedLineEnd = findLineEnd(text, i)
		}
		start := i + 1 - trigramSize
		if start < 0 {
			continue
		}
		group := table.groups[table.groupIndexes[trigram]]
		for n := range group {
			r := &group[n]
			if r.ignoreCase && hasPrefixFold(text[start:], r.keyword) ||
				!r.ignoreCase && strings.HasPrefix(text[start:], r.keyword) {
				r.match(s, start)
			}
		}
	}
}

func (s *scanner) addSpan(kind Kind, start, end int) {
	s.spans = append(s.spans, newSpan(kind, s.text, start, end))
}

// byteAt returns 0 for an index outside the text.
func (s *scanner) byteAt(index int) byte {
	if index < 0 || index >= len(s.text) {
		return 0
	}
	return s.text[index]
}

// sliceBefore returns at most limit bytes of the line that precede index.
func (s *scanner) sliceBefore(index, limit int) string {
	before := s.text[max(index-limit, 0):index]
	return before[strings.LastIndexByte(before, '\n')+1:]
}

// sliceAfter returns at most limit bytes of the line from index on.
func (s *scanner) sliceAfter(index, limit int) string {
	after := s.text[index:min(index+limit, len(s.text))]
	return strings.TrimSuffix(after[:findLineEnd(after, 0)], "\r")
}

// startsLine reports whether only a line number, a diff sign and indentation precede index on its line.
func (s *scanner) startsLine(index int) bool {
	before := s.sliceBefore(index, probeSize)
	return len(before) < probeSize && skipLinePrefix(before, 0) == len(before)
}

// isInLastSpan reports whether index is inside the span that was added last.
func (s *scanner) isInLastSpan(index int) bool {
	last := len(s.spans) - 1
	return last >= 0 && s.spans[last].start < index && index < s.spans[last].end
}

func (s *scanner) reservePlaceholder(start int) {
	if end := skipClass(s.text, start+1, alnum|dash); s.byteAt(end) == ']' {
		s.foundPlaceholders = append(s.foundPlaceholders, strings.Clone(s.text[start:end+1]))
	}
}

// mergeSpans joins overlapping spans. The longest identifies the secret, and among equals the most specific kind.
func mergeSpans(spans []span) []span {
	slices.SortStableFunc(spans, func(a, b span) int {
		if a.start != b.start || a.end != b.end {
			return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end))
		}
		return cmp.Compare(rankGenerality(a.kind), rankGenerality(b.kind))
	})
	merged := spans[:0]
	for _, next := range spans {
		if len(merged) == 0 || next.start >= merged[len(merged)-1].end {
			merged = append(merged, next)
			continue
		}
		last := &merged[len(merged)-1]
		if next.end-next.start > last.end-last.start && next.kind != Email {
			last.kind = next.kind
			last.value = next.value
		}
		last.end = max(last.end, next.end)
	}
	return merged
}

func rankGenerality(kind Kind) int {
	return slices.Index([]Kind{Authorization, Password, Credential, RandomToken, Term}, kind)
}
