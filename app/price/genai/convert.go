// Package genai converts the data of pydantic/genai-prices to a [price.Catalog].
// The generator of the embedded catalog and `awv prices --update` both use it.
package genai

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/price"
)

// URL is the location of the current upstream file.
const URL = "https://raw.githubusercontent.com/pydantic/genai-prices/main/prices/new_data/v3/data_slim.json"

// selection copies the models of an upstream provider whose ID contains one of keywords, or all if there are none.
type selection struct {
	upstreamID string
	provider   price.Provider
	keywords   []string
}

var selections = []selection{
	{"anthropic", price.Anthropic, nil},
	{"openai", price.OpenAI, nil},
	{"google", price.Google, []string{"gemini", "gemma"}},
	{"github-copilot", price.Copilot, nil},
	{"aws", price.Bedrock, []string{"anthropic.", "openai."}},
	{"google", price.Vertex, []string{"claude"}},
	{"openrouter", price.OpenRouter, []string{"anthropic/", "openai/", "google/"}},
}

// Convert returns the catalog for data, an upstream file in schema v3. The file has no date, so the caller supplies it.
func Convert(data []byte, date price.Date) (*price.Catalog, error) {
	var upstream document
	if err := json.Unmarshal(data, &upstream); err != nil {
		return nil, fmt.Errorf("not a genai-prices v3 file: %w", err)
	}
	if len(upstream.Providers) == 0 {
		return nil, errors.New(`not a genai-prices v3 file: "providers" is missing or empty`)
	}
	catalog := &price.Catalog{Date: date}
	for _, selected := range selections {
		index := slices.IndexFunc(upstream.Providers, func(p provider) bool { return p.ID == selected.upstreamID })
		if index < 0 {
			continue
		}
		entries, err := selected.convertModels(upstream.Providers[index].Models)
		if err != nil {
			return nil, fmt.Errorf("provider %q: %w", selected.upstreamID, err)
		}
		catalog.Entries = append(catalog.Entries, entries...)
	}
	if err := catalog.Validate(); err != nil {
		return nil, err
	}
	return catalog, nil
}

func (s selection) convertModels(data json.RawMessage) ([]price.Entry, error) {
	var models []model
	if err := json.Unmarshal(data, &models); err != nil {
		return nil, fmt.Errorf(`invalid "models": %w`, err)
	}
	var entries []price.Entry
	for _, upstream := range models {
		if !s.includes(upstream.ID) {
			continue
		}
		if upstream.ID == "" || len(upstream.Prices) == 0 {
			return nil, fmt.Errorf(`model %q: "id" and "prices" are both required`, upstream.ID)
		}
		entry := price.Entry{Provider: s.provider, ID: upstream.ID, Model: upstream.convertPrices()}
		if err := upstream.Match.addTo(&entry.Match); err != nil {
			return nil, fmt.Errorf("model %q: %w", upstream.ID, err)
		}
		if upstream.hasTokenPrices() {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func (s selection) includes(modelID string) bool {
	isInModelID := func(keyword string) bool { return strings.Contains(modelID, keyword) }
	return s.keywords == nil || slices.ContainsFunc(s.keywords, isInModelID)
}

// addTo adds the clause to rule as further alternatives.
func (c clause) addTo(rule *price.NameRule) error {
	switch {
	case c.Equals != "":
		rule.Names = append(rule.Names, strings.ToLower(c.Equals))
	case c.StartsWith != "":
		rule.Prefixes = append(rule.Prefixes, strings.ToLower(c.StartsWith))
	case c.EndsWith != "":
		rule.Suffixes = append(rule.Suffixes, strings.ToLower(c.EndsWith))
	case c.Contains != "":
		rule.Substrings = append(rule.Substrings, strings.ToLower(c.Contains))
	case c.Regex != "":
		return addPattern(rule, c.Regex)
	case len(c.Or) > 0:
		for _, alternative := range c.Or {
			if err := alternative.addTo(rule); err != nil {
				return err
			}
		}
	case len(c.And) > 0:
		operands := make([]price.NameRule, len(c.And))
		for i, operand := range c.And {
			if err := operand.addTo(&operands[i]); err != nil {
				return err
			}
		}
		rule.Conjunctions = append(rule.Conjunctions, operands)
	default:
		return errors.New(`"match" has an empty or unknown clause`)
	}
	return nil
}

// addPattern stores an expression of the form ^(?!X) as the negation of ^(?:X), because Go has no lookahead.
func addPattern(rule *price.NameRule, expression string) error {
	patterns := &rule.Patterns
	if inner, found := strings.CutPrefix(expression, "^(?!"); found && strings.HasSuffix(inner, ")") {
		// The inner text compiles alone only if the lookahead spans the whole expression.
		if _, err := regexp.Compile(strings.TrimSuffix(inner, ")")); err == nil {
			expression = "^(?:" + inner
			patterns = &rule.NegatedPatterns
		}
	}
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return err
	}
	*patterns = append(*patterns, pattern)
	return nil
}
