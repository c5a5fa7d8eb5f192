package runner

import (
	"encoding/json"

	"github.com/agentic-workflow-viewer/awv/app/flow"
)

// This file defines the request and response bodies that the relay and the page share.

// RunRequest is the body of a request to start a run.
type RunRequest struct {
	Graph json.RawMessage `json:"graph"`
	Mock  bool            `json:"mock,omitempty"`
	// Provider is "openai", "mock", or "" for OpenAI if there is a key and the mock otherwise.
	Provider string `json:"provider,omitempty"`
	// Background requests a response as soon as the run has an ID, instead of when it ends or pauses.
	Background bool `json:"background,omitempty"`
}

// ResumeRequest is the body of a request to decide an approval. A cancel request uses only RunID.
type ResumeRequest struct {
	RunID string         `json:"runId"`
	Input *flow.Decision `json:"input,omitempty"`
	// Step, if not 0, must be the pending approval.
	Step       flow.StepID `json:"step,omitempty"`
	Background bool        `json:"background,omitempty"`
}

// Config lists the providers and their models.
type Config struct {
	Providers []Provider `json:"providers"`
}

// Provider describes a model provider. Enabled is true if the relay has its API key.
type Provider struct {
	ID      string             `json:"id"`
	Name    string             `json:"name"`
	Enabled bool               `json:"enabled"`
	Models  []flow.ModelChoice `json:"models"`
}

// HistoryPage is a page of the run history.
type HistoryPage struct {
	Runs []Summary `json:"runs"`
}
