package price

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// NameRule matches a lower-case model name if any of its fields does.
type NameRule struct {
	Names      []string         `json:"names,omitempty"`
	Prefixes   []string         `json:"prefixes,omitempty"`
	Suffixes   []string         `json:"suffixes,omitempty"`
	Substrings []string         `json:"substrings,omitempty"`
	Patterns   []*regexp.Regexp `json:"patterns,omitempty"`
	// NegatedPatterns match a name that the expression does not match.
	NegatedPatterns []*regexp.Regexp `json:"negated_patterns,omitempty"`
	// Conjunctions match a name that all rules of one element match.
	Conjunctions [][]NameRule `json:"conjunctions,omitempty"`
}

func (r *NameRule) matches(name string) bool {
	matchesAny := func(operands []string, test func(name, operand string) bool) bool {
		return slices.ContainsFunc(operands, func(operand string) bool { return test(name, operand) })
	}
	matchesAll := func(rules []NameRule) bool {
		return !slices.ContainsFunc(rules, func(rule NameRule) bool { return !rule.matches(name) })
	}
	return slices.Contains(r.Names, name) ||
		matchesAny(r.Prefixes, strings.HasPrefix) ||
		matchesAny(r.Suffixes, strings.HasSuffix) ||
		matchesAny(r.Substrings, strings.Contains) ||
		slices.ContainsFunc(r.Patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(name) }) ||
		slices.ContainsFunc(r.NegatedPatterns, func(pattern *regexp.Regexp) bool { return !pattern.MatchString(name) }) ||
		slices.ContainsFunc(r.Conjunctions, matchesAll)
}

// hasNilPattern reports whether a JSON null was decoded where an expression is required.
func (r *NameRule) hasNilPattern() bool {
	return slices.Contains(r.Patterns, nil) || slices.Contains(r.NegatedPatterns, nil) ||
		slices.ContainsFunc(slices.Concat(r.Conjunctions...), func(rule NameRule) bool { return rule.hasNilPattern() })
}

// trimContextSuffix removes a context window suffix such as "[1m]".
func trimContextSuffix(name string) string {
	name, _, _ = strings.Cut(name, "[")
	return name
}

// lastPathSegment removes a gateway prefix, an ARN or a Vertex resource path.
func lastPathSegment(name string) string { return name[strings.LastIndexByte(name, '/')+1:] }

// cutBedrockPrefix removes the region and vendor from a Bedrock name such as "us.anthropic.claude-opus-5-v1:0".
func cutBedrockPrefix(name string) (remainder string, found bool) {
	for _, vendor := range [...]string{"anthropic.", "openai."} {
		if _, remainder, found := strings.Cut(name, vendor); found {
			return remainder, true
		}
	}
	return name, false
}

// baseName removes the provider prefix and the context, version and date suffixes from name.
func baseName(name string) string {
	name, isBedrockName := cutBedrockPrefix(trimContextSuffix(lastPathSegment(name)))
	if isBedrockName {
		name, _, _ = strings.Cut(name, "-v")
	}
	name, _, _ = strings.Cut(name, "@")
	for _, layout := range [...]string{"-20060102", "-2006-01-02"} {
		if index := len(name) - len(layout); index > 0 && strings.HasPrefix(name[index:], "-20") {
			if _, err := time.Parse(layout, name[index:]); err == nil {
				return name[:index]
			}
		}
	}
	return name
}
