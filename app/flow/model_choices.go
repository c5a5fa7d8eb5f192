package flow

import (
	"slices"
	"sync"

	"github.com/agentic-workflow-viewer/awv/app/price"
)

// The models of new agents and templates. A test checks that both are returned by [ListModelChoices].
const (
	DefaultModel = "gpt-6.2-sol"
	LowCostModel = "gpt-6-luna"
)

// ImplicitModel is the model of an agent without a model setting. It is part of format version 1 and must not change.
const ImplicitModel = "gpt-5"

// currentModels is cached because the editor reads it for each frame.
var currentModels = sync.OnceValue(func() []string { return price.Embedded().CurrentOpenAIModels() })

// ModelChoice is a model that the editor offers. Any other name can be typed.
type ModelChoice struct {
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	Efforts []string `json:"reasoningEfforts"`
}

// ListModelChoices returns the current OpenAI models of the price table.
func ListModelChoices() []ModelChoice {
	var choices []ModelChoice
	for _, modelID := range currentModels() {
		choices = append(choices, ModelChoice{ID: modelID, Name: modelID, Efforts: ListEfforts(modelID)})
	}
	return choices
}

// IsModelChoice reports whether model is returned by [ListModelChoices].
func IsModelChoice(model string) bool {
	return slices.Contains(currentModels(), model)
}

// ListEfforts returns the reasoning efforts that the editor offers for model.
func ListEfforts(model string) []string {
	if efforts := listLegacyEfforts(model); efforts != nil {
		return efforts
	}
	if IsModelChoice(model) {
		return []string{"none", "low", "medium", "high", "xhigh", "max"}
	}
	return []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}
}

// listLegacyEfforts returns the efforts of a model that the original Builder offers, or nil for any other model.
func listLegacyEfforts(model string) []string {
	switch model {
	case "gpt-5", "gpt-5-mini", "gpt-5-nano":
		return []string{"minimal", "low", "medium", "high"}
	case "gpt-5.1":
		return []string{"none", "low", "medium", "high"}
	case "gpt-5.2":
		return []string{"none", "low", "medium", "high", "xhigh"}
	}
	return nil
}
