package swar

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSearches_MatchBytewiseLoop(t *testing.T) {
	const alphabet = "aaaaaaa  !~\"#$\\\x00\x1f\x7f\x80\xa0\xa2\xff"
	random := rand.New(rand.NewPCG(1, 0))
	for range 20_000 {
		var text [9]byte
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		assertIndex := func(name string, actual, expected int) {
			if actual != expected {
				t.Fatalf("%s in %q = %d, expected %d", name, text, actual, expected)
			}
		}
		assertFirstMatch := func(name string, actual int, isMatch func(i int) bool) {
			expected := 0
			for expected < 8 && !isMatch(expected) {
				expected++
			}
			assertIndex(name, min(actual, 8), expected)
		}
		word := LoadWord(string(text[:]))
		shiftedWord := LoadWord(string(text[1:]))

		assertFirstMatch("Equal", FirstMatchIndex(MatchByte(word, '"')), func(i int) bool { return text[i] == '"' })
		assertFirstMatch("QuoteOrControl", FirstMatchIndex(MatchQuoteOrControl(word)), func(i int) bool {
			return text[i] == '"' || text[i] < ' '
		})
		assertFirstMatch(
			"Unprintable",
			FirstMatchIndex(MatchUnprintable(word)),
			func(i int) bool { return text[i] < ' ' || text[i] > '~' },
		)
		assertFirstMatch("Pair", FirstMatchIndex(MatchPair(word, shiftedWord, ' ')), func(i int) bool {
			return text[i] == ' ' && text[i+1] == ' '
		})
		assertFirstMatch("SkipPlain", SkipPlain(string(text[:]), 0, '"', '$'), func(i int) bool {
			return text[i] < ' ' || slices.Contains([]byte(`\"$`), text[i])
		})
		assertIndex("Index", Index(text[:], '$'), slices.Index(text[:], '$'))
		bothWords := slices.Concat(text[:8], text[1:], []byte("~"))
		assertIndex(
			"FirstOfTwo",
			FirstMatchIndexOfTwo(MatchByte(word, '~'), MatchByte(shiftedWord, '~')),
			slices.Index(bothWords, '~'),
		)
	}
}
