package ansi

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSpans(t *testing.T) {
	actual := ParseSpans("a\x1b[1;31mb\x1b[22;38;5;46mc\x1b[m\x1b[2K\x1b]0;title\ad\x1b[48;2;1;2;3;94me\x1b[")
	expected := []Span{
		{"a", Style{}},
		{"b", Style{Color: 2, Bold: true}},
		{"c", Style{Color: 3}},
		{"d", Style{}},
		{"e", Style{Color: 5}},
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("spans = %+v\nexpected %+v", actual, expected)
	}
}

func FuzzStrip(f *testing.F) {
	f.Add("\x1b[31mé\x1b]8;;http://x\x1b\\link\x1b\x1b(Bé\x1bé")
	f.Fuzz(func(t *testing.T, text string) {
		actual := Strip(text)
		isCorrupted := utf8.ValidString(text) && !utf8.ValidString(actual)
		if strings.Contains(actual, "\x1b") || isCorrupted {
			t.Errorf("Strip(%q) = %q, expected no escapes and no new invalid UTF-8", text, actual)
		}
	})
}
