package price

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Overrides are the user's prices, as stored in prices.json and in the browser.
type Overrides struct {
	// Date and Source are the user's notes. They do not affect prices.
	Date   string           `json:"date,omitempty"`
	Source string           `json:"source,omitempty"`
	Models map[string]Model `json:"models"`
}

// ParseOverrides decodes and validates data. Blank data yields no overrides.
func ParseOverrides(data []byte) (Overrides, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || len(bytes.TrimSpace(data)) == 0 {
		return Overrides{}, err
	}
	var overrides Overrides
	if err := decodeStrict(data, &overrides); err != nil {
		return Overrides{}, err
	}
	for _, name := range slices.Sorted(maps.Keys(overrides.Models)) {
		if err := normalizeOverride(name, overrides.Models[name]); err != nil {
			return Overrides{}, err
		}
	}
	return overrides, nil
}

// ParseModel decodes and validates data as the entry for name in [Overrides.Models].
func ParseModel(name string, data []byte) (Model, error) {
	var model Model
	if err := decodeStrict(data, &model); err != nil {
		return Model{}, err
	}
	return model, normalizeOverride(name, model)
}

// Encode returns the JSON that [ParseOverrides] reads.
func (o Overrides) Encode() ([]byte, error) {
	data, err := json.MarshalIndent(o, "", "  ")
	return append(data, '\n'), err
}

// WithModel returns a copy of o in which name has the prices of model, or an error if they are invalid.
func (o Overrides) WithModel(name string, model Model) (Overrides, error) {
	if err := normalizeOverride(name, model); err != nil {
		return o, err
	}
	return o.Merge(Overrides{Models: map[string]Model{name: model}}), nil
}

// WithoutModel returns a copy of o that has no entry for name.
func (o Overrides) WithoutModel(name string) Overrides {
	o.Models = maps.Clone(o.Models)
	delete(o.Models, name)
	return o
}

// Merge returns a copy of o in which the entries of preferred are added or replace those of the same name.
func (o Overrides) Merge(preferred Overrides) Overrides {
	models := make(map[string]Model, len(o.Models)+len(preferred.Models))
	maps.Copy(models, o.Models)
	maps.Copy(models, preferred.Models)
	o.Models = models
	return o
}

// findModel returns the entry for a model name from a log, or nil.
func (o Overrides) findModel(name string) *Model {
	for _, key := range []string{name, trimContextSuffix(name), baseName(name)} {
		if model, ok := o.Models[key]; ok {
			return &model
		}
	}
	return nil
}

// normalizeOverride sorts the periods of model in place and validates the entry.
func normalizeOverride(name string, model Model) error {
	if name == "" {
		return errors.New("model name is empty")
	}
	slices.SortFunc(model.Earlier, func(a, b Period) int { return cmp.Compare(a.Before, b.Before) })
	if err := model.validate(true); err != nil {
		return fmt.Errorf("invalid price for %q: %w", name, err)
	}
	return nil
}

// decodeStrict rejects unknown fields, because a misspelled rate would silently give a wrong cost.
func decodeStrict[T any](data []byte, value *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(value); err != nil {
		return fmt.Errorf("invalid price data: %w", err)
	}
	if decoder.More() {
		return errors.New("invalid price data: unexpected text after the JSON object")
	}
	return nil
}
