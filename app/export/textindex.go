package export

import (
	"bytes"
	"hash/maphash"
	"iter"
)

const (
	// windowSize is the minimum length, in bytes of normalized text, at which a match is not considered coincidental.
	windowSize = 32
	// minPhraseSize is the length below which a text matches only a complete value, such as a line or a JSON string.
	minPhraseSize = 12
)

// textIndex finds copies of the texts added to it, also partial and re-encoded ones.
// Each text is stored as fragments, and each distinct fragment has one value of type T.
type textIndex[T any] struct {
	seed maphash.Seed
	// windows holds the fragments of windowSize bytes, one per word of a long text.
	windows map[uint64]*fragment[T]
	// phrases holds the texts shorter than windowSize, by the hash of their first word.
	phrases map[uint64][]*fragment[T]
	// normalized is a buffer that every call reuses.
	normalized normalizedText
}

type fragment[T any] struct {
	value T
	// phrase is the normalized text of a fragment in textIndex.phrases.
	phrase []byte
	// size exceeds windowSize in the last window of a text, which extends to the text's end.
	size int
}

// span is a range of bytes in the text that was searched.
type span struct{ start, end int }

func newTextIndex[T any]() *textIndex[T] {
	return &textIndex[T]{
		seed:    maphash.MakeSeed(),
		windows: map[uint64]*fragment[T]{},
		phrases: map[uint64][]*fragment[T]{},
	}
}

func (x *textIndex[T]) isEmpty() bool { return len(x.windows) == 0 && len(x.phrases) == 0 }

// add stores text and returns its fragments in order.
func (x *textIndex[T]) add(text string) []*fragment[T] {
	normalized := &x.normalized
	normalized.reset(text)
	letters := normalized.letters
	if len(letters) == 0 {
		return nil
	}
	if len(letters) < windowSize {
		return []*fragment[T]{x.addPhrase(letters, normalized.wordLetters(0))}
	}
	var fragments []*fragment[T]
	remainingSize := 0
	for _, word := range normalized.words {
		if len(letters)-word.offset < windowSize {
			break
		}
		remainingSize = len(letters) - word.offset
		hash := maphash.Bytes(x.seed, letters[word.offset:][:windowSize])
		if x.windows[hash] == nil {
			x.windows[hash] = &fragment[T]{size: windowSize}
		}
		fragments = append(fragments, x.windows[hash])
	}
	last := fragments[len(fragments)-1]
	last.size = max(last.size, remainingSize)
	return fragments
}

func (x *textIndex[T]) addPhrase(phrase, firstWord []byte) *fragment[T] {
	hash := maphash.Bytes(x.seed, firstWord)
	for _, existing := range x.phrases[hash] {
		if bytes.Equal(existing.phrase, phrase) {
			return existing
		}
	}
	added := &fragment[T]{phrase: bytes.Clone(phrase), size: len(phrase)}
	x.phrases[hash] = append(x.phrases[hash], added)
	return added
}

// search yields each occurrence of a fragment in text, in order of start. The loop body must not use the index.
func (x *textIndex[T]) search(text string) iter.Seq2[*fragment[T], span] {
	return func(yield func(*fragment[T], span) bool) {
		if x.isEmpty() {
			return
		}
		normalized := &x.normalized
		normalized.reset(text)
		for i, word := range normalized.words {
			rest := normalized.letters[word.offset:]
			if len(rest) >= windowSize {
				window := x.windows[maphash.Bytes(x.seed, rest[:windowSize])]
				if window != nil && !yield(window, normalized.sourceSpan(i, window.size)) {
					return
				}
			}
			for _, candidate := range x.phrases[maphash.Bytes(x.seed, normalized.wordLetters(i))] {
				if normalized.hasPhraseAt(i, candidate.phrase) && !yield(candidate, normalized.sourceSpan(i, candidate.size)) {
					return
				}
			}
		}
	}
}

// hasPhraseAt reports whether phrase occurs at the word at wordIndex. A short phrase must be a complete value.
func (n *normalizedText) hasPhraseAt(wordIndex int, phrase []byte) bool {
	if !bytes.HasPrefix(n.letters[n.words[wordIndex].offset:], phrase) {
		return false
	}
	return len(phrase) >= minPhraseSize || n.isCompleteValue(wordIndex, len(phrase))
}
