package redact

import (
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

const (
	// maxPinnedSize is the maximum length of a key of Redactor.pinned.
	maxPinnedSize = 512
	// maxTruncatedSize exceeds the length of any title.
	maxTruncatedSize = 200
)

func trimEllipsis(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, "…"), "...")
}

// pinSpan makes match a secret wherever the same text is redacted.
func (r *Redactor) pinSpan(text string, match span) {
	if len(text) <= maxPinnedSize && !slices.Contains(r.pinned[text], match) {
		match.value = strings.Clone(match.value)
		r.pinned[text] = append(r.pinned[text], match)
	}
}

// pinSummary carries the spans of the complete text over to summary, a line that a reader extracted from it.
// The summary may lack both the context that revealed a secret and the secret's end.
func (r *Redactor) pinSummary(summary, text string, spans []span) {
	const maxLineCount = 4
	if summary == "" || len(summary) > maxPinnedSize {
		return
	}
	for _, match := range spans {
		removed := text[match.start:match.end]
		r.pinFragment(summary, textfmt.SingleLine(removed), match)
		if !strings.Contains(removed, "\n") {
			continue
		}
		lines := strings.SplitN(removed, "\n", maxLineCount+1)
		for _, line := range lines[:min(len(lines), maxLineCount)] {
			r.pinFragment(summary, textfmt.SingleLine(line), match)
		}
	}
}

// pinFragment pins the occurrences of fragment, a part of match, as whole words or before the ellipsis of summary.
func (r *Redactor) pinFragment(summary, fragment string, match span) {
	line := trimEllipsis(summary)
	fragment = trimEllipsis(fragment)
	// An account named "app" does not make that word a secret in the rest of the line.
	if fragment == "" || match.kind.isIdentity() && len(line) == len(summary) && line != fragment {
		return
	}
	for start := range len(line) {
		if line[start] != fragment[0] || start > 0 && inClass(line[start-1], alnum) && inClass(line[start], alnum) {
			continue
		}
		end := min(start+len(fragment), len(line))
		isWhole := line[start:end] == fragment && (end == len(line) || !inClass(line[end], alnum) && !match.kind.isIdentity())
		isPrefix := len(line) < len(summary) && strings.HasPrefix(fragment, line[start:])
		if isWhole || isPrefix {
			r.pinSpan(summary, span{start: start, end: end, kind: match.kind, value: match.value, isLocal: match.isLocal})
		}
	}
}

// matchTruncatedSecret finds a prefix of a known secret at the end of a line.
// Without an ellipsis the line may be complete, so the prefix must be distinctive.
func (s *scanner) matchTruncatedSecret(hasEllipsis bool) {
	if len(s.known.values) == 0 {
		return
	}
	// A call's title may be one of its arguments, without the argument's name.
	if secret := s.byValue[s.text]; secret != nil && !secret.Kind.isIdentity() {
		s.addSpan(secret.Kind, 0, len(s.text))
	}
	firstStart := max(len(s.text)-maxTruncatedSize, 0)
	if !hasEllipsis {
		firstStart = skipClassBackward(s.text, len(s.text), visible, maxTruncatedSize)
	}
	for start := firstStart; start+trigramSize <= len(s.text); start++ {
		prefix := s.text[start:]
		if !s.known.firstTrigrams.contains(hashTrigram(prefix)) {
			continue
		}
		isInsideWord := inClass(s.byteAt(start-1), alnum) && inClass(prefix[0], alnum)
		if isInsideWord && (!hasEllipsis || len(prefix) < minKnownSize) || !hasEllipsis && !isDistinctive(prefix) {
			continue
		}
		value := s.known.findCompletion(prefix)
		if value == "" {
			continue
		}
		kind := s.byValue[value].Kind
		if !kind.isIdentity() || isAnyOf(s.byteAt(start-1), `/\`) || hasEllipsis && !isOrdinaryName(value) {
			s.spans = append(s.spans, span{start: start, end: len(s.text), kind: kind, value: value, isLocal: true})
			return
		}
	}
}

// resolveTruncatedValues identifies each span before the ellipsis with the known secret that it is a prefix of.
func (s *scanner) resolveTruncatedValues() {
	for i := range s.spans {
		match := &s.spans[i]
		if s.byValue[match.value] != nil || match.end != s.truncatedAt && match.kind != PrivateKey {
			continue
		}
		if value := s.known.findCompletion(match.value); value != "" {
			match.value = value
		}
	}
}
