package search

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/ansi"
)

// prefilter rejects records whose raw JSON cannot contain the needle. It has false positives but no false negatives.
//
// The needle is split at the characters that have short JSON escapes or that decoding may add or replace.
// Each remaining substring must occur literally in the record, ignoring case. Only a \u escape can obscure
// an occurrence, by encoding one of its characters or by starting an ANSI sequence inside it, so a record
// with such an escape passes.
type prefilter []pattern

func newPrefilter(needle string) prefilter {
	substrings := strings.FieldsFunc(needle, isSeparator)
	// The longest substring is the most selective.
	slices.SortStableFunc(substrings, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	patterns := make(prefilter, len(substrings))
	for i, substring := range substrings {
		patterns[i] = newPattern(substring)
	}
	return patterns
}

// isSeparator reports whether r has a short JSON escape, or whether decoding may add or replace it.
func isSeparator(r rune) bool {
	switch r {
	case '"', '\'', '\\', '/', '<', '>', '&', '…', utf8.RuneError:
		return true
	}
	return r <= ' '
}

// mayMatch reports whether record may contain the needle. A file that is not JSON always may.
func (f prefilter) mayMatch(record *format.CachedRecord, ref run.Ref) bool {
	if len(record.Bytes) == 0 || ref.Line == 0 {
		return len(record.Bytes) > 0
	}
	// The record caches the result by its type.
	type prefilterResult bool
	return bool(format.GetOrCompute(record, func() prefilterResult {
		for i := range f {
			if !f[i].mayOccurIn(record.Bytes) {
				return false
			}
		}
		return true
	}))
}

func (p *pattern) mayOccurIn(record []byte) bool {
	for offset := p.findCandidate(record, 0); offset >= 0; offset = p.findCandidate(record, offset+1) {
		if p.mayMatchPrefix(record[offset:], len(p.text)) || p.mayOverlapEscape(record[:offset], record[offset:]) {
			return true
		}
	}
	return false
}

// mayOverlapEscape reports whether remaining starts with a \u escape that may be inside an occurrence of the pattern.
func (p *pattern) mayOverlapEscape(preceding, remaining []byte) bool {
	if len(remaining) < 6 || remaining[0] != '\\' || remaining[1] != 'u' {
		return false
	}
	// An invalid escape parses as 0, which no pattern contains.
	codeUnit, _ := strconv.ParseUint(string(remaining[2:6]), 16, 16)
	switch r := rune(codeUnit); {
	case utf16.IsSurrogate(r):
		return strings.ContainsFunc(p.text, func(r rune) bool { return utf16.RuneLen(r) == 2 })
	case r != ansi.Escape:
		return strings.ContainsRune(p.text, foldRune(r))
	}
	preceding = bytes.TrimRight(preceding, `\`) // JSON nested in a JSON string doubles the backslashes.
	for prefixLength := 1; prefixLength < len(p.text) && prefixLength <= len(preceding); prefixLength++ {
		if p.mayMatchPrefix(preceding[len(preceding)-prefixLength:], prefixLength) && p.mayResume(remaining, prefixLength) {
			return true
		}
	}
	return false
}

// mayResume reports whether data may hold the pattern from matchedLength on, with ANSI codes between its bytes.
func (p *pattern) mayResume(data []byte, matchedLength int) bool {
	// The bound keeps the time linear for a long run of codes.
	data = data[:min(len(data), len(p.text)+256)]
	for matchedLength < len(p.text) && len(data) > 0 {
		if data[0] != '\\' {
			if data[0]|p.caseMask[matchedLength] != p.maskedText[matchedLength] {
				return false
			}
			matchedLength++
			data = data[1:]
			continue
		}
		escape := bytes.TrimLeft(data, `\`)
		afterCode, isKnownCode := cutANSICode(escape)
		if !isKnownCode {
			// mayOverlapEscape tests the escapes of other characters at their own positions.
			const encodedEscape = "u001b"
			return len(escape) < len(encodedEscape) || bytes.EqualFold(escape[:len(encodedEscape)], []byte(encodedEscape))
		}
		data = afterCode
	}
	return true
}

// cutANSICode removes a control sequence or the end of a hyperlink from escape, which lacks its backslashes.
// These are the ANSI sequences that commonly follow a word.
func cutANSICode(escape []byte) (remaining []byte, isFound bool) {
	if parameters, isControlSequence := bytes.CutPrefix(escape, []byte("u001b[")); isControlSequence {
		remaining = bytes.TrimLeft(parameters, "0123456789;?")
		if len(remaining) == 0 || remaining[0] >= utf8.RuneSelf || !unicode.IsLetter(rune(remaining[0])) {
			return nil, false
		}
		return remaining[1:], true
	}
	if remaining, isFound = bytes.CutPrefix(escape, []byte(`u001b]8;;\u001b\\`)); isFound {
		return remaining, true
	}
	return bytes.CutPrefix(escape, []byte(`u001b]8;;\u0007`))
}
