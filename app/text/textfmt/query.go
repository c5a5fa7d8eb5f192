package textfmt

import (
	"slices"
	"strings"
)

// Query holds the lowercase words of a list filter.
type Query []string

// ParseQuery splits input into words.
func ParseQuery(input string) Query { return strings.Fields(strings.ToLower(input)) }

// Matches reports whether every word occurs in one of fields, ignoring case.
func (q Query) Matches(fields ...string) bool {
	if len(q) == 0 {
		return true
	}
	text := strings.ToLower(strings.Join(fields, " "))
	return !slices.ContainsFunc(q, func(word string) bool { return !strings.Contains(text, word) })
}
