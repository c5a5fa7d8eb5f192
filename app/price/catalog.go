package price

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// Provider identifies a price list.
type Provider string

// The providers in a [Catalog].
const (
	Anthropic  Provider = "anthropic"
	OpenAI     Provider = "openai"
	Google     Provider = "google"
	Copilot    Provider = "copilot"
	Bedrock    Provider = "bedrock"
	Vertex     Provider = "vertex"
	OpenRouter Provider = "openrouter"
)

var (
	// vendors are the providers that sell their own models.
	vendors   = []Provider{Anthropic, OpenAI, Google}
	resellers = []Provider{Copilot, Bedrock, Vertex, OpenRouter}
)

// Catalog holds list prices: the embedded ones or an installed update.
type Catalog struct {
	// Date is the day on which the prices were current.
	Date    Date    `json:"date"`
	Entries []Entry `json:"entries"`
}

// Entry is one model at one provider. Within a provider, the first entry that matches a name applies.
type Entry struct {
	Provider Provider `json:"provider"`
	ID       string   `json:"id"`
	Match    NameRule `json:"match"`
	Model
}

// ParseCatalog decodes and validates the output of [Catalog.Encode].
func ParseCatalog(data []byte) (*Catalog, error) {
	var catalog Catalog
	if err := decodeStrict(data, &catalog); err != nil {
		return nil, err
	}
	if err := catalog.Validate(); err != nil {
		return nil, err
	}
	return &catalog, nil
}

// Validate checks that the catalog has entries and that their rules and rates are usable.
func (c *Catalog) Validate() error {
	if len(c.Entries) == 0 {
		return errors.New("no model of a supported provider is listed")
	}
	for i := range c.Entries {
		entry := &c.Entries[i]
		if entry.Match.hasNilPattern() {
			return fmt.Errorf("%s model %q: name pattern is null", entry.Provider, entry.ID)
		}
		if err := entry.validate(false); err != nil {
			return fmt.Errorf("%s model %q: %w", entry.Provider, entry.ID, err)
		}
	}
	return nil
}

// Encode returns compact JSON with one entry per line, which gives readable diffs
// and lets the embedded catalog be decoded in parts.
func (c *Catalog) Encode() ([]byte, error) {
	lines := make([][]byte, len(c.Entries))
	for i, entry := range c.Entries {
		line, err := json.Marshal(entry)
		if err != nil {
			return nil, err
		}
		lines[i] = line
	}
	return fmt.Appendf(nil, "{\"date\":%q,\"entries\":[\n%s\n]}\n", c.Date, bytes.Join(lines, []byte(",\n"))), nil
}
