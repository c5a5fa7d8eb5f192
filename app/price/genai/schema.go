package genai

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/agentic-workflow-viewer/awv/app/price"
)

// The types in this file cover the part of the upstream v3 schema that affects text requests.

type document struct {
	Providers []provider `json:"providers"`
}

type provider struct {
	ID string `json:"id"`
	// Models are decoded only for the supported providers, so that a schema change elsewhere does not block an update.
	Models json.RawMessage `json:"models"`
}

type model struct {
	ID       string             `json:"id"`
	Match    clause             `json:"match"`
	Prices   priceHistory       `json:"prices"`
	Variants []conditionalPrice `json:"price_variants"`
}

type clause struct {
	Equals     string   `json:"equals"`
	StartsWith string   `json:"starts_with"`
	EndsWith   string   `json:"ends_with"`
	Contains   string   `json:"contains"`
	Regex      string   `json:"regex"`
	Or         []clause `json:"or"`
	And        []clause `json:"and"`
}

// priceHistory is either one unconditional price set or a list of conditional ones.
type priceHistory []conditionalPrice

func (h *priceHistory) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*[]conditionalPrice)(h))
	}
	*h = make(priceHistory, 1)
	return json.Unmarshal(data, &(*h)[0].Prices)
}

type conditionalPrice struct {
	// When is set for a variant, such as {"speed": "fast"}.
	When       map[string]string `json:"when"`
	Constraint constraint        `json:"constraint"`
	Prices     priceSet          `json:"prices"`
}

type constraint struct {
	StartDate price.Date `json:"start_date"`
	StartTime string     `json:"start_time"`
}

type priceSet struct {
	Input        *tieredPrice `json:"input_mtok"`
	CacheRead    *tieredPrice `json:"cache_read_mtok"`
	CacheWrite   *tieredPrice `json:"cache_write_mtok"`
	CacheWrite5m *tieredPrice `json:"cache_write_5m_mtok"`
	CacheWrite1h *tieredPrice `json:"cache_write_1h_mtok"`
	Output       *tieredPrice `json:"output_mtok"`
	Reasoning    *tieredPrice `json:"output_reasoning_mtok"`
	WebSearches  *tieredPrice `json:"web_searches_kcount"`
	Requests     *tieredPrice `json:"requests_kcount"`
}

// tieredPrice is either a number or a base price with tiers.
type tieredPrice struct {
	Base  *float64 `json:"base"`
	Tiers []tier   `json:"tiers"`
}

type tier struct {
	Start int64    `json:"start"`
	Price *float64 `json:"price"`
}

func (p *tieredPrice) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("{")) {
		return json.Unmarshal(data, &p.Base)
	}
	type fields tieredPrice // Drops this method, which would recurse.
	if err := json.Unmarshal(data, (*fields)(p)); err != nil {
		return err
	}
	if p.Base == nil {
		return errors.New(`tiered price has no "base"`)
	}
	return nil
}
