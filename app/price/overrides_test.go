package price_test

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/price"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// overridesJSON uses every field that the first release documented, with a byte order mark and CRLF.
const overridesJSON = "\uFEFF" + `{"date": "last week", "source": "contract", "models": {
	"gpt-5": {"input": 0, "output": 0},
	"claude-opus-5": {"input": 1, "output": 1},
	"custom": {"input": 2, "cache_read": 1, "cache_write": 3, "cache_write_1h": 4, "output": 10,
		"long_context": {"over": 200000, "input": 8, "output": 20},
		"priority": {"input": 4, "output": 20},
		"earlier": [{"before": "2026-08-21", "input": 5, "output": 5}, {"before": "2026-01-01", "input": 6, "output": 6}]}
}}` + "\r\n"

func mustParseOverrides(t *testing.T, text string) price.Overrides {
	t.Helper()
	overrides, err := price.ParseOverrides([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return overrides
}

func TestOverrides_ReplaceListPrices(t *testing.T) {
	table := price.NewTable(price.Sources{Overrides: mustParseOverrides(t, overridesJSON)})
	for _, test := range []struct {
		request     run.Request
		expectedUSD float64
	}{
		{run.Request{Model: "gpt-5", Tokens: shortTokens}, 0},
		{run.Request{Model: "o3", Tokens: shortTokens}, .01},
		{run.Request{Model: "us.anthropic.claude-opus-5-v1:0", Tokens: shortTokens}, .002},
		{run.Request{Model: "claude-opus-5", Tokens: shortTokens, Priority: true}, .002},
		{run.Request{Model: "claude-opus-5", Tokens: shortTokens, Fast: true}, unpriced},
		{run.Request{Model: "gateway/custom-20260101[1m]", Tokens: shortTokens}, .012},
		{run.Request{Model: "custom", Tokens: shortTokens, Priority: true}, .024},
		{run.Request{Model: "custom", Tokens: longTokens, Priority: true}, 2.42},
		{run.Request{Model: "custom", Tokens: shortTokens, Time: midnightOn(2026, 5, 1)}, .01},
		{run.Request{Model: "custom", Tokens: shortTokens, Time: midnightOn(2025, 5, 1)}, .012},
	} {
		assertCost(t, table, test.request, test.expectedUSD)
	}
}

func TestOverrides_EncodeRoundTrips(t *testing.T) {
	overrides := mustParseOverrides(t, overridesJSON)
	data, err := overrides.Encode()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(overrides, mustParseOverrides(t, string(data))); diff != "" {
		t.Errorf("(-original +decoded):\n%s", diff)
	}
}

func TestOverrides_WithModelRejectsNaN(t *testing.T) {
	model := price.Model{RateCard: price.RateCard{Rates: price.Rates{Input: new(math.NaN()), Output: new(1.0)}}}
	if _, err := (price.Overrides{}).WithModel("custom", model); err == nil {
		t.Error("WithModel accepted a NaN rate")
	}
}

func TestParseOverrides_NamesTheCause(t *testing.T) {
	for text, expected := range map[string]string{
		`{"models": {"a": {"input": 1, "out": 1}}}`:                                    `unknown field "out"`,
		`{"models": {"a": {"input": 1}}}`:                                              `"a": "input" and "output"`,
		`{"models": {"a": {"input": 1, "output": 1, "fast": {"input": 2}}}}`:           `"a": "input" and "output"`,
		`{"models": {"a": {"input": -1, "output": 1}}}`:                                `rate -1 is not between`,
		`{"models": {"a": {"input": 1, "output": 1, "earlier": [{"before": "May"}]}}}`: `"May" is not a date`,
		`{"models": {}} {"models": {}}`:                                                "unexpected text",

		`{"models": {"a": {"input": 1, "output": 1, "long_context": {"input": 2, "output": 2}}}}`: `"over"`,
	} {
		if _, err := price.ParseOverrides([]byte(text)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("ParseOverrides(%s) error = %v, expected %s", text, err, expected)
		}
	}
}
