package redact

import (
	"encoding/base64"
	"slices"
	"sort"
	"strings"
)

const (
	// minKnownSize is the minimum length of a secret that is searched for outside its original context.
	minKnownSize = 6
	// maxLengthCount bounds the lookups at one index of the text, whatever secrets the log holds.
	maxLengthCount = 64
	filterBits     = 20
)

// knownIndex indexes the secrets found so far.
type knownIndex struct {
	// filter has one bit for each key of lengthsByPrefix.
	filter []uint64
	// lengthsByPrefix maps the first minKnownSize bytes of propagated secrets to their lengths.
	lengthsByPrefix map[string][]int
	// values is sorted up to sortedCount.
	values        []string
	sortedCount   int
	firstTrigrams trigramSet
}

// hashWindow hashes the last minKnownSize bytes of window to a bit index of the filter.
func hashWindow(window uint64) uint64 {
	return (window << (64 - 8*minKnownSize)) * 0x9e3779b97f4a7c15 >> (64 - filterBits)
}

// isDistinctive reports whether text is unlikely to also be a word, a name or a number.
func isDistinctive(text string) bool {
	classes := collectClasses(text)
	return len(text) >= 12 || len(text) >= minKnownSize && classes&letter != 0 && classes&(digit|symbol|plus|nonASCII) != 0
}

// isPropagated reports whether every occurrence of value is a secret. Emails, terms and identities have their
// own matchers.
func isPropagated(kind Kind, value string) bool {
	return kind != Email && kind != Term && !kind.isIdentity() && isDistinctive(value)
}

// listAliases returns the value of secret and the other strings that reveal it.
func listAliases(secret *Secret) []string {
	const maxEncodedSize = 256
	value := secret.Value
	aliases := []string{value}
	switch secret.Kind {
	case PrivateKey:
		return append(aliases, strings.Fields(value)...)
	case Person:
		if isFullName(value) {
			return append(aliases, strings.Fields(value)...)
		}
	case Host:
		shortName, _, _ := strings.Cut(value, ".")
		return append(aliases, shortName)
	case Password, Credential:
		if len(value) > maxEncodedSize || !isDistinctive(value) {
			return aliases
		}
		aliases = append(aliases, base64.StdEncoding.EncodeToString([]byte(value)))
		if decoded, err := base64.StdEncoding.DecodeString(value); err == nil {
			if text := strings.TrimSpace(string(decoded)); isDistinctive(text) && consistsOf(text, visible&^nonASCII) {
				aliases = append(aliases, text)
			}
		}
	}
	return aliases
}

func (k *knownIndex) add(value string, propagate bool) {
	k.values = append(k.values, value)
	if len(value) >= trigramSize {
		k.firstTrigrams.add(hashTrigram(value))
	}
	if !propagate {
		return
	}
	if k.filter == nil {
		k.filter = make([]uint64, 1<<filterBits/64)
		k.lengthsByPrefix = map[string][]int{}
	}
	var window uint64
	for i := range minKnownSize {
		window = window<<8 | uint64(value[i])
	}
	bit, prefix := hashWindow(window), value[:minKnownSize]
	k.filter[bit/64] |= 1 << (bit % 64)
	if lengths := k.lengthsByPrefix[prefix]; len(lengths) < maxLengthCount && !slices.Contains(lengths, len(value)) {
		k.lengthsByPrefix[prefix] = append(lengths, len(value))
	}
}

// findCompletion returns a known value that starts with prefix and is longer, or "".
func (k *knownIndex) findCompletion(prefix string) string {
	// Sorting only after enough additions amortizes its cost.
	if unsortedCount := len(k.values) - k.sortedCount; unsortedCount*unsortedCount > 64*k.sortedCount {
		slices.Sort(k.values)
		k.sortedCount = len(k.values)
	}
	isCompletion := func(value string) bool { return len(value) > len(prefix) && strings.HasPrefix(value, prefix) }
	nextIndex := sort.Search(k.sortedCount, func(i int) bool { return k.values[i] > prefix })
	if nextIndex < k.sortedCount && isCompletion(k.values[nextIndex]) {
		return k.values[nextIndex]
	}
	if i := slices.IndexFunc(k.values[k.sortedCount:], isCompletion); i >= 0 {
		return k.values[k.sortedCount+i]
	}
	return ""
}

// matchKnownSecrets finds the propagated secrets in any context.
func (s *scanner) matchKnownSecrets() {
	filter, text := s.known.filter, s.text
	if filter == nil {
		return
	}
	var window uint64
	matchEnd := 0
	for i := range len(text) {
		window = window<<8 | uint64(text[i])
		if bit := hashWindow(window); filter[bit/64]&(1<<(bit%64)) == 0 {
			continue
		}
		start := i + 1 - minKnownSize
		if start < matchEnd {
			continue
		}
		for _, length := range s.known.lengthsByPrefix[text[start:i+1]] {
			if start+length > len(text) {
				continue
			}
			if secret := s.byValue[text[start:start+length]]; secret != nil && !secret.Keep {
				s.addSpan(secret.Kind, start, start+length)
				// A periodic secret matches at every index; half a step keeps that linear and still covers it.
				matchEnd = max(matchEnd, start+length/2)
			}
		}
	}
}
