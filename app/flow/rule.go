package flow

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Rule is one condition of an If node.
type Rule struct {
	Operator Operator `json:"operator"`
	Value    Operand  `json:"value"`
}

// Operator is the comparison of a rule. An unknown operator is treated as Equal, as in the original Builder.
type Operator string

// The operators. Text operators are case-insensitive; numeric operators compare the first number in the text.
const (
	Equal       Operator = "equal"
	Contains    Operator = "contains"
	Regex       Operator = "regex"
	NumberEqual Operator = "eq"
	Greater     Operator = "gt"
	AtLeast     Operator = "gte"
	Less        Operator = "lt"
	AtMost      Operator = "lte"
)

// ListOperators returns all operators in display order.
func ListOperators() []Operator {
	return []Operator{Contains, Equal, Regex, NumberEqual, Greater, AtLeast, Less, AtMost}
}

// Title returns the label that precedes the rule's value.
func (o Operator) Title() string {
	switch o {
	case Contains:
		return "contains"
	case Regex:
		return "matches"
	case NumberEqual:
		return "number ="
	case Greater:
		return "number >"
	case AtLeast:
		return "number ≥"
	case Less:
		return "number <"
	case AtMost:
		return "number ≤"
	}
	return "equals"
}

// compileMatcher returns the predicate of the rule, or an error if its value is invalid for its operator.
func (r Rule) compileMatcher() (func(text string) bool, error) {
	value := strings.TrimSpace(string(r.Value))
	if value == "" {
		return func(string) bool { return false }, nil
	}
	switch r.Operator {
	case Contains:
		return func(text string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(value)) }, nil
	case Regex:
		if _, err := regexp.Compile(value); err != nil {
			return nil, err
		}
		pattern, err := regexp.Compile("(?i)" + value)
		return pattern.MatchString, err
	case NumberEqual, Greater, AtLeast, Less, AtMost:
		threshold, err := strconv.ParseFloat(value, 64)
		if err != nil || math.IsNaN(threshold) {
			return nil, fmt.Errorf("%q is not a number", value)
		}
		return func(text string) bool { return r.Operator.compareNumbers(parseFirstNumber(text), threshold) }, nil
	}
	return func(text string) bool { return strings.EqualFold(text, value) }, nil
}

func (o Operator) compareNumbers(number, threshold float64) bool {
	switch o {
	case Greater:
		return number > threshold
	case AtLeast:
		return number >= threshold
	case Less:
		return number < threshold
	case AtMost:
		return number <= threshold
	}
	return number == threshold
}

// numberPattern skips digits that are part of a word, as in "gpt-5.1" or "Q3".
var numberPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[^\w.-])(-?[$€£]?(?:(?:\d{1,3}(?:,\d{3})+\b|\d+)(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)`)
})

// parseFirstNumber returns the first number in text. If there is none, it returns NaN, which fails every comparison.
func parseFirstNumber(text string) float64 {
	match := numberPattern().FindStringSubmatch(strings.ReplaceAll(text, "−", "-"))
	if match == nil {
		return math.NaN()
	}
	// After a match, ParseFloat can fail only on overflow, and then returns an infinity with the correct sign.
	number, _ := strconv.ParseFloat(strings.NewReplacer(",", "", "$", "", "€", "", "£", "").Replace(match[1]), 64)
	return number
}
