package flow

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"strings"
)

// Defaults for blank settings.
const (
	DefaultSystemPrompt = "You are a helpful assistant."
	DefaultEffort       = "low"
	DefaultQuestion     = "Approve this step?"
)

// Data holds the settings of a node. Each node type uses a subset of the fields.
type Data struct {
	InitialInput string `json:"initialInput,omitempty"`

	AgentName    string `json:"agentName,omitempty"`
	SystemPrompt string `json:"systemPrompt,omitempty"`
	UserPrompt   string `json:"userPrompt,omitempty"`
	Model        string `json:"model,omitempty"`
	Effort       string `json:"reasoningEffort,omitempty"`
	Tools        Tools  `json:"tools,omitzero"`

	Rules []Rule `json:"conditions,omitempty"`
	// Question is the prompt of an approval.
	Question string `json:"prompt,omitempty"`

	// UnknownFields preserves the keys that other programs wrote. It is immutable after decoding.
	UnknownFields map[string]json.RawMessage `json:"-"`
}

// Tools lists the tools that are enabled for an agent.
type Tools struct {
	WebSearch bool `json:"web_search"`
	SubAgents bool `json:"subagents"`
}

// ModelName returns the model of an agent, or [ImplicitModel] if none is set.
func (d *Data) ModelName() string { return cmp.Or(d.Model, ImplicitModel) }

const knownKeys = "initialInput agentName systemPrompt userPrompt model reasoningEffort tools " +
	"conditions condition prompt"

// UnmarshalJSON preserves unknown keys, and converts the single condition of Builder v1 to a rule.
func (d *Data) UnmarshalJSON(data []byte) error {
	type rawData Data
	decoded := struct {
		*rawData
		Condition *Operand `json:"condition"`
	}{rawData: (*rawData)(d)}
	if err := cmp.Or(json.Unmarshal(data, &decoded), json.Unmarshal(data, &d.UnknownFields)); err != nil {
		return err
	}
	if len(d.Rules) == 0 && decoded.Condition != nil {
		d.Rules = []Rule{{Operator: Contains, Value: *decoded.Condition}}
	}
	for key := range strings.FieldsSeq(knownKeys) {
		delete(d.UnknownFields, key)
	}
	if len(d.UnknownFields) == 0 {
		d.UnknownFields = nil
	}
	return nil
}

// MarshalJSON encodes the known and the unknown keys.
func (d Data) MarshalJSON() ([]byte, error) {
	type rawData Data
	knownJSON, err := json.Marshal(rawData(d))
	if err != nil || len(d.UnknownFields) == 0 {
		return knownJSON, err
	}
	merged := maps.Clone(d.UnknownFields)
	if err := json.Unmarshal(knownJSON, &merged); err != nil {
		return nil, err
	}
	return json.Marshal(merged)
}

// Operand is the value of a rule. In JSON it is a string or a number.
type Operand string

// UnmarshalJSON implements [json.Unmarshaler].
func (o *Operand) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, (*string)(o))
	}
	return json.Unmarshal(data, (*json.Number)(o))
}
