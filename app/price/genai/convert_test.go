package genai_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/price"
	"github.com/agentic-workflow-viewer/awv/app/price/genai"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func newUpstreamFile(models string) []byte {
	return []byte(`{"providers": [{"id": "other", "models": 1}, {"id": "openai", "models": [` + models + `]}]}`)
}

func TestConvert_PreservesPrices(t *testing.T) {
	catalog, err := genai.Convert(newUpstreamFile(`
		{"id": "dated", "match": {"equals": "Dated"},
		 "prices": [{"prices": {"input_mtok": 1, "output_mtok": 1}},
		            {"constraint": {"start_date": "2026-03-01"}, "prices": {"input_mtok": 2, "output_mtok": 3}}],
		 "price_variants": [
		   {"when": {"service_tier": "priority"}, "constraint": {"start_date": "2026-07-01"}, "prices": {"input_mtok": 9}},
		   {"when": {"service_tier": "priority"}, "constraint": {"start_date": "2026-05-01"},
		    "prices": {"input_mtok": 4, "output_mtok": 6}},
		   {"when": {"speed": "fast", "processing": "batch"}, "prices": {"input_mtok": 5}}]},
		{"id": "tiered", "match": {"and": [{"starts_with": "tiered"}, {"regex": "^(?!.*-tts$)"}]},
		 "prices": {"input_mtok": {"base": 1, "tiers": [{"start": 200, "price": 3}, {"start": 100, "price": 2}]},
		            "output_mtok": 1}},
		{"id": "off-peak", "match": {"equals": "off-peak"},
		 "prices": [{"prices": {"input_mtok": 1, "output_mtok": 1}},
		            {"constraint": {"start_time": "00:30:00Z", "end_time": "08:00:00Z"},
		             "prices": {"input_mtok": 2, "output_mtok": 2}}]},
		{"id": "per-request", "match": {"equals": "per-request"},
		 "prices": {"input_mtok": 1, "output_mtok": 1, "requests_kcount": 5}}`), 0)
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := catalog.Encode()
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := price.ParseCatalog(encoded)
	if err != nil {
		t.Fatal(err)
	}
	table := price.NewTable(price.Sources{Update: decoded})
	inMonth := func(month time.Month) run.Time { return run.TimeOf(time.Date(2026, month, 1, 0, 0, 0, 0, time.UTC)) }
	tokens := run.Tokens{Input: 1, Output: 1}
	const unpriced = -1
	for _, test := range []struct {
		request          run.Request
		expectedMicroUSD float64
	}{
		{run.Request{Model: "dated", Tokens: tokens, Time: inMonth(2)}, 2},
		{run.Request{Model: "dated", Tokens: tokens, Time: inMonth(3)}, 5},
		{run.Request{Model: "dated", Tokens: tokens, Time: inMonth(2), Priority: true}, unpriced},
		{run.Request{Model: "dated", Tokens: tokens, Time: inMonth(4), Priority: true}, 10},
		{run.Request{Model: "dated", Tokens: tokens, Time: inMonth(7), Priority: true}, 15},
		{run.Request{Model: "dated", Tokens: tokens, Fast: true}, unpriced},
		{run.Request{Model: "tiered-1", Tokens: run.Tokens{Input: 100}}, 100},
		{run.Request{Model: "tiered-1", Tokens: run.Tokens{Input: 200}}, 400},
		{run.Request{Model: "tiered-1", Tokens: run.Tokens{Input: 201, Output: 1}}, 604},
		{run.Request{Model: "tiered-tts", Tokens: tokens}, unpriced},
		{run.Request{Model: "off-peak", Tokens: tokens}, unpriced},
		{run.Request{Model: "per-request", Tokens: tokens}, unpriced},
	} {
		microUSD := float64(unpriced)
		if usd, ok := table.Price(test.request); ok {
			microUSD = usd * 1e6
		}
		if math.Abs(microUSD-test.expectedMicroUSD) > 1e-6 {
			t.Errorf("Price(%+v) = %v µUSD, expected %v", test.request, microUSD, test.expectedMicroUSD)
		}
	}
}

func TestConvert_RejectsInvalidInput(t *testing.T) {
	withPrices := func(prices string) string {
		return string(newUpstreamFile(`{"id": "a", "match": {"equals": "a"}, "prices": ` + prices + `}`))
	}
	withMatch := func(match string) string {
		return string(newUpstreamFile(`{"id": "a", "match": ` + match + `, "prices": {"input_mtok": 1, "output_mtok": 1}}`))
	}
	for input, expected := range map[string]string{
		``:                          "not a genai-prices v3 file",
		`<html>`:                    "not a genai-prices v3 file",
		`{"models": {}}`:            `"providers" is missing`,
		string(newUpstreamFile("")): "no model",
		withMatch(`{"glob": "a*"}`): "unknown clause",
		withMatch(`{"regex": "("}`): "error parsing regexp",
		withPrices(`[]`):            `"prices" are both required`,

		withPrices(`{"input_mtok": -1, "output_mtok": 1}`):                                   "rate -1",
		withPrices(`{"input_mtok": "1", "output_mtok": 1}`):                                  "cannot unmarshal string",
		withPrices(`{"input_mtok": {"tiers": []}, "output_mtok": 1}`):                        `no "base"`,
		withPrices(`[{"constraint": {"start_date": "May"}, "prices": {"input_mtok": 1.5}}]`): `"May" is not a date`,
	} {
		if _, err := genai.Convert([]byte(input), 0); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("Convert(%s) error = %v, expected %s", input, err, expected)
		}
	}
}
