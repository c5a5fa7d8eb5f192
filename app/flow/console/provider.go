package console

import (
	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/edit"
	"github.com/agentic-workflow-viewer/awv/app/flow/runner"
)

// Provider is the source of a run's replies. Its values are stored in users' browsers.
type Provider string

// The providers.
const (
	ProviderMock   Provider = runner.MockProvider
	ProviderOpenAI Provider = runner.OpenAI
)

const providerKey = "builder.provider"

// ProviderPicker is the state of the console's Mock/OpenAI control.
type ProviderPicker struct {
	// HasKey is the latest result of [Backend.HasKey].
	HasKey bool

	settings   edit.Settings
	preference Provider
}

// NewProviderPicker restores the preference from settings.
func NewProviderPicker(settings edit.Settings) *ProviderPicker {
	return &ProviderPicker{settings: settings, preference: Provider(settings.Setting(providerKey))}
}

// Select sets and stores the preference. If storing fails, it still applies until the page is reloaded.
func (p *ProviderPicker) Select(provider Provider) error {
	p.preference = provider
	return p.settings.SetSetting(providerKey, string(provider))
}

// Resolve returns the provider of the next request. record is the run in the console, or nil.
// A run keeps its provider until it ends, regardless of the preference.
func (p *ProviderPicker) Resolve(record *flow.Record) Provider {
	usesMock := !p.HasKey || p.preference == ProviderMock
	if record != nil && !record.Status.IsTerminal() {
		// A record of the original Builder names no provider, and resumes on OpenAI only if there is a key.
		usesMock = record.Mock || record.Provider == "" && !p.HasKey
	}
	if usesMock {
		return ProviderMock
	}
	return ProviderOpenAI
}
