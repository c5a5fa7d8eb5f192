package price_test

import (
	"bytes"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/price"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

const unpriced = -1

var (
	shortTokens = run.Tokens{Input: 1000, Output: 1000}
	longTokens  = run.Tokens{Input: 300_000, Output: 1000}
)

func midnightOn(year int, month time.Month, day int) run.Time {
	return run.TimeOf(time.Date(year, month, day, 0, 0, 0, 0, time.UTC))
}

func assertCost(t *testing.T, table *price.Table, request run.Request, expectedUSD float64) {
	t.Helper()
	usd, ok := table.Price(request)
	if !ok {
		usd = unpriced
	}
	if math.Abs(usd-expectedUSD) > 1e-9 {
		t.Errorf("Price(%+v) = %v, expected %v", request, usd, expectedUSD)
	}
}

func TestEmbedded_AppliesDatesTiersAndVariants(t *testing.T) {
	allKinds := run.Tokens{Input: 1e3, CacheRead: 1e4, CacheWrite: 3e3, CacheWrite1h: 1e3, Output: 100}
	december := midnightOn(2026, 12, 1)
	for _, test := range []struct {
		request     run.Request
		expectedUSD float64
	}{
		{run.Request{Model: "claude-opus-4-5", Tokens: allKinds}, .005 + .005 + .0125 + .01 + .0025},
		{run.Request{Model: "claude-opus-4-5", Tokens: shortTokens, WebSearches: 2}, .05},
		{run.Request{Model: "gemini-3.5-flash", WebSearches: 2}, .028},
		{run.Request{Model: "gpt-6.2-sol", Tokens: shortTokens}, .012},
		{run.Request{Model: "gpt-5.4", Tokens: run.Tokens{CacheWrite: 1000}}, .0025},
		{run.Request{Model: "gpt-5-pro", Tokens: run.Tokens{CacheRead: 1}}, unpriced},
		{run.Request{Tokens: shortTokens}, unpriced},
		{run.Request{}, 0},

		{run.Request{Model: "o3", Tokens: shortTokens, Time: midnightOn(2025, 6, 10) - 1}, .05},
		{run.Request{Model: "o3", Tokens: shortTokens, Time: midnightOn(2025, 6, 10)}, .01},
		{run.Request{Model: "o3", Tokens: shortTokens}, .01},
		{run.Request{Model: "gpt-5.6-sol", Tokens: run.Tokens{Input: 1e5, Output: 1e4}, Time: december - 1}, .60},
		{run.Request{Model: "gpt-5.6-sol", Tokens: run.Tokens{Input: 1e5, Output: 1e4}, Time: december}, .80},

		{run.Request{Model: "gpt-5.4", Tokens: run.Tokens{CacheRead: 272_000, Output: 1000}}, .068 + .015},
		{
			run.Request{Model: "gpt-5.4", Tokens: run.Tokens{CacheRead: 272_000, Input: 1000, Output: 1000}},
			.136 + .005 + .0225,
		},
		{run.Request{Model: "gpt-5.4", Tokens: run.Tokens{Input: 1e6}, IsAggregate: true}, 2.5},

		{run.Request{Model: "gpt-5.4", Tokens: shortTokens, Priority: true}, .035},
		{run.Request{Model: "gpt-5.4", Tokens: shortTokens, Priority: true, Time: midnightOn(2026, 5, 1)}, .035},
		{run.Request{Model: "gpt-5.4", Tokens: shortTokens, Flex: true}, .00875},
		{run.Request{Model: "gpt-6-sol", Tokens: longTokens, Priority: true}, 2.4 + .03},
		{run.Request{Model: "gpt-6.2-sol", Tokens: run.Tokens{Input: 1000}, Ultrafast: true}, .012},
		{run.Request{Model: "gpt-5.6-sol", Tokens: shortTokens, Priority: true, Time: december - 1}, .048},
		{run.Request{Model: "gpt-5.6-sol", Tokens: shortTokens, Priority: true, Time: december}, .07},
		{run.Request{Model: "gpt-5.6-sol", Tokens: shortTokens, Priority: true, Time: midnightOn(2026, 8, 1)}, unpriced},
		{run.Request{Model: "gpt-5-nano", Tokens: shortTokens, Priority: true}, unpriced},
		{run.Request{Model: "claude-opus-5-6", Tokens: shortTokens, Fast: true}, .048},
		{run.Request{Model: "claude-opus-4-6", Tokens: shortTokens, Fast: true}, unpriced},
	} {
		assertCost(t, price.Embedded(), test.request, test.expectedUSD)
	}
}

func TestEmbedded_ResolvesProviderNames(t *testing.T) {
	for name, expectedInputRate := range map[string]float64{
		"claude-sonnet-4-20250514": 3,
		"claude-opus-4-1@20250805": 15,
		"claude-opus-5[1m]":        5,
		"GPT-5.5":                  5,

		"global.anthropic.claude-sonnet-4-5-20250929-v1:0": 3,
		"us.anthropic.claude-sonnet-4-5-20250929-v1:0":     3.3,
		"global.openai.gpt-5.6-terra":                      2,
		"openai.gpt-5.5":                                   5.5,

		"arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-5": 5.5,

		"anthropic/claude-sonnet-4.5":      3,
		"anthropic/claude-opus-4.6-fast":   30,
		"anthropic/claude-sonnet-4.5:free": unpriced,
		"anthropic/claude-opus-5-6":        4,
		"openai/gpt-5.4-2026-03-05":        2.5,

		"claude-opus-4.8-fast": 10,
		"claude-opus-4.7-fast": unpriced,
		"gemini-2.5-pro":       1.5,
		"gemini-2.5-pro-x-tts": unpriced,
		"gpt-5.3-codex-spark":  unpriced,
		"claude-opus-5-9":      unpriced,
	} {
		request := run.Request{Model: name, Tokens: run.Tokens{Input: 1e6}, IsAggregate: true}
		assertCost(t, price.Embedded(), request, expectedInputRate)
	}
}

func TestEmbedded_MatchesCostsRecordedByClaudeCode(t *testing.T) {
	checkedCount := 0
	for _, name := range fixture.ListCases(t, "claude-code/*/*/projects/*/*.jsonl") {
		for line := range bytes.Lines(fixture.Read(t, name)) {
			for model, usage := range jsonl.Parse(line).Get("modelUsage").Fields() {
				checkedCount++
				assertCost(t, price.Embedded(), run.Request{Model: model.Text(), IsAggregate: true, Tokens: run.Tokens{
					Input: usage.Get("inputTokens").Int(), Output: usage.Get("outputTokens").Int(),
					CacheRead: usage.Get("cacheReadInputTokens").Int(), CacheWrite: usage.Get("cacheCreationInputTokens").Int(),
					CacheWrite1h: usage.Get("cacheCreationEphemeral1hInputTokens").Int(),
				}}, usage.Get("costUSD").Float())
			}
		}
	}
	if checkedCount == 0 {
		t.Error("no fixture has modelUsage")
	}
}

func TestTable_CurrentOpenAIModels(t *testing.T) {
	expected := []string{"gpt-6.3-astra", "gpt-6.2-sol", "gpt-6.1-terra", "gpt-6-luna"}
	if actual := price.Embedded().CurrentOpenAIModels(); !slices.Equal(actual, expected) {
		t.Errorf("CurrentOpenAIModels() = %q, expected %q", actual, expected)
	}
}

func TestNewTable_Precedence(t *testing.T) {
	newUpdate := func(date price.Date) *price.Catalog {
		rates := price.Rates{Input: new(7.0), Output: new(7.0)}
		return &price.Catalog{Date: date, Entries: []price.Entry{{
			Provider: price.OpenAI, ID: "o3", Match: price.NameRule{Names: []string{"o3", "gpt-next"}},
			Model: price.Model{RateCard: price.RateCard{Rates: rates}},
		}}}
	}
	embeddedDate := price.Embedded().Date()
	laterDate := price.Date(midnightOn(2100, 1, 1))
	overrides := mustParseOverrides(t, `{"models": {"o3": {"input": 9, "output": 9}}}`)
	for name, test := range map[string]struct {
		sources      price.Sources
		expectedRate float64
		expectedDate price.Date
	}{
		"newer update": {price.Sources{Update: newUpdate(laterDate)}, 7, laterDate},
		"same date":    {price.Sources{Update: newUpdate(embeddedDate)}, 7, embeddedDate},
		"older update": {price.Sources{Update: newUpdate(price.Date(midnightOn(2020, 1, 1)))}, 2, embeddedDate},
		"override":     {price.Sources{Update: newUpdate(laterDate), Overrides: overrides}, 9, laterDate},
	} {
		t.Run(name, func(t *testing.T) {
			table := price.NewTable(test.sources)
			for model, expectedRate := range map[string]float64{"o3": test.expectedRate, "gpt-next": 7, "gpt-5": 1.25} {
				assertCost(t, table, run.Request{Model: model, Tokens: run.Tokens{Input: 1e6}}, expectedRate)
			}
			if table.Date() != test.expectedDate {
				t.Errorf("Date() = %s, expected %s", table.Date(), test.expectedDate)
			}
		})
	}
}
