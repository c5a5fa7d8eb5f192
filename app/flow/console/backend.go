package console

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/runner"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
)

// Backend executes and stores runs. Every method may block, but none waits for a run to end.
type Backend interface {
	// HasKey reports whether an API key is configured.
	HasKey() (bool, error)
	// Start returns the ID of the new run. It fails if provider is unavailable.
	Start(graph flow.Graph, provider Provider) (runID string, err error)
	Resume(runID string, stepID flow.StepID, decision flow.Decision) error
	Cancel(runID string) error
	// GetRecord returns [runner.ErrNotFound] for an unknown runID.
	GetRecord(runID string) (*flow.Record, error)
	// ListRuns returns one page of the runs older than beforeID. An empty beforeID selects the newest runs.
	ListRuns(beforeID string) ([]runner.Summary, error)
}

// LocalBackend executes runs in this process, on the mock model.
type LocalBackend struct{ *runner.Runner }

// HasKey implements [Backend].
func (LocalBackend) HasKey() (bool, error) { return false, nil }

// Start implements [Backend].
func (b LocalBackend) Start(graph flow.Graph, _ Provider) (string, error) {
	job, err := b.Runner.Start(context.Background(), graph, true)
	if err != nil {
		return "", err
	}
	job.RunInBackground()
	return job.Record.RunID, nil
}

// Resume implements [Backend].
func (b LocalBackend) Resume(runID string, stepID flow.StepID, decision flow.Decision) error {
	job, err := b.Runner.Resume(context.Background(), runID, stepID, decision)
	if err != nil {
		return err
	}
	job.RunInBackground()
	return nil
}

// Cancel implements [Backend].
func (b LocalBackend) Cancel(runID string) error {
	_, err := b.Runner.Cancel(runID)
	return err
}

// RelayBackend executes runs through the relay's HTTP API. The function sends a GET request if body is nil
// and a POST request otherwise. It must return [runner.ErrNotFound] for an unknown run.
type RelayBackend func(path string, body []byte) (response []byte, err error)

func getJSON[T any](send RelayBackend, path string) (T, error) {
	var result T
	response, err := send(path, nil)
	if err != nil {
		return result, err
	}
	err = json.Unmarshal(response, &result)
	return result, err
}

func postCommand[T any](send RelayBackend, path string, request T) (runID string, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return "", err
	}
	response, err := send(path, body)
	if err != nil {
		return "", err
	}
	var result struct{ RunID string }
	err = json.Unmarshal(response, &result)
	return result.RunID, err
}

// HasKey implements [Backend].
func (b RelayBackend) HasKey() (bool, error) {
	config, err := getJSON[runner.Config](b, relayapi.RouteFlowConfig)
	return slices.ContainsFunc(config.Providers, func(provider runner.Provider) bool { return provider.Enabled }), err
}

// Start implements [Backend].
func (b RelayBackend) Start(graph flow.Graph, provider Provider) (string, error) {
	graphJSON, err := json.Marshal(graph)
	if err != nil {
		return "", err
	}
	request := runner.RunRequest{Graph: graphJSON, Provider: string(provider), Background: true}
	return postCommand(b, relayapi.RouteFlowRun, request)
}

// Resume implements [Backend].
func (b RelayBackend) Resume(runID string, stepID flow.StepID, decision flow.Decision) error {
	request := runner.ResumeRequest{RunID: runID, Step: stepID, Input: &decision, Background: true}
	_, err := postCommand(b, relayapi.RouteFlowResume, request)
	return err
}

// Cancel implements [Backend].
func (b RelayBackend) Cancel(runID string) error {
	_, err := postCommand(b, relayapi.RouteFlowCancel, runner.ResumeRequest{RunID: runID})
	return err
}

// GetRecord implements [Backend].
func (b RelayBackend) GetRecord(runID string) (*flow.Record, error) {
	response, err := b(relayapi.RouteFlowRecordPrefix+url.PathEscape(runID), nil)
	if err != nil {
		return nil, err
	}
	return flow.ParseRecord(response)
}

// ListRuns implements [Backend].
func (b RelayBackend) ListRuns(beforeID string) ([]runner.Summary, error) {
	page, err := getJSON[runner.HistoryPage](b, relayapi.RouteFlowHistory+"?before="+url.QueryEscape(beforeID))
	return page.Runs, err
}
