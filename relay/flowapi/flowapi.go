// Package flowapi is the builder's HTTP API, which is compatible with that of the original Builder.
package flowapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/runner"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/relay/flowapi/openai"
	"github.com/agentic-workflow-viewer/awv/relay/flowapi/runstore"
	"github.com/agentic-workflow-viewer/awv/relay/server"
)

const maxBodyBytes = 8 << 20

// NewRunner returns a runner that stores records in runsDirectory.
// Each time a run starts or resumes, it reads the API key from the environment or from .env in workingDirectory.
func NewRunner(runsDirectory, workingDirectory string) *runner.Runner {
	return &runner.Runner{
		Store: runstore.Dir(runsDirectory),
		Model: func() (flow.Model, error) { return openai.LoadModel(workingDirectory) },
		Price: diskfs.PriceWithCurrentFiles,
		Now:   time.Now,
	}
}

type api struct {
	// ctx is the relay's context. A run outlives its request, so that a reloaded page can continue to poll it.
	ctx    context.Context
	runner *runner.Runner
}

// handlerFunc is an HTTP handler whose error is converted to a JSON response.
type handlerFunc func(http.ResponseWriter, *http.Request) error

// Mount registers the routes. Cancelling ctx cancels the runs that they started.
func Mount(ctx context.Context, routes *server.Server, flowRunner *runner.Runner) {
	a := api{ctx: ctx, runner: flowRunner}
	addRoute := func(pattern string, handler handlerFunc) {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := handler(w, r); err != nil {
				server.WriteJSON(w, toStatusCode(err), relayapi.Failure{Error: err.Error()})
			}
		})
	}
	addRoute("POST "+relayapi.RouteFlowRun, a.newStartHandler(respondWithRecord))
	addRoute("POST "+relayapi.RouteFlowRunStream, a.newStartHandler(respondWithStream))
	addRoute("POST "+relayapi.RouteFlowResume, a.newResumeHandler(respondWithRecord))
	addRoute("POST "+relayapi.RouteFlowResumeStream, a.newResumeHandler(respondWithStream))
	addRoute("POST "+relayapi.RouteFlowCancel, a.handleCancel)
	addRoute("GET "+relayapi.RouteFlowRecordPrefix+"{id}", a.handleGetRecord)
	addRoute("GET "+relayapi.RouteFlowHistory, a.handleListRuns)
	addRoute("GET "+relayapi.RouteFlowConfig, a.handleGetConfig)
}

// badRequestError marks an error that results in status 400.
type badRequestError struct{ error }

func toStatusCode(err error) int {
	_, isBadRequest := errors.AsType[badRequestError](err)
	_, isTooLarge := errors.AsType[*http.MaxBytesError](err)
	_, isModelUnavailable := errors.AsType[runner.NoModelError](err)
	switch {
	case isBadRequest:
		return http.StatusBadRequest
	case isTooLarge:
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, runner.ErrNotFound), errors.Is(err, flow.ErrNotPaused):
		return http.StatusNotFound
	case errors.Is(err, runner.ErrBusy), errors.Is(err, runner.ErrDecided), errors.Is(err, runner.ErrEnded):
		return http.StatusConflict
	case isModelUnavailable:
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

func readBody[T any](w http.ResponseWriter, r *http.Request) (T, error) {
	var body T
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if err != nil {
		return body, fmt.Errorf("reading a body of at most %d MB: %w", maxBodyBytes>>20, err)
	}
	if err := flow.Decode(data, &body); err != nil {
		return body, badRequestError{err}
	}
	return body, nil
}

func validateRunID(runID string) error {
	if !flow.IsValidRunID(runID) {
		return badRequestError{fmt.Errorf("runId must consist of digits, not %.40q", runID)}
	}
	return nil
}

func (a api) newStartHandler(respond jobResponder) handlerFunc {
	return func(w http.ResponseWriter, r *http.Request) error {
		request, err := readBody[runner.RunRequest](w, r)
		if err != nil {
			return err
		}
		job, err := a.startJob(request)
		if err != nil {
			return err
		}
		if request.Background {
			return respondImmediately(w, job)
		}
		return respond(w, job)
	}
}

func (a api) startJob(request runner.RunRequest) (*runner.Job, error) {
	if request.Graph == nil {
		return nil, badRequestError{errors.New(`the body needs a "graph"`)}
	}
	file, err := flow.Parse(request.Graph)
	if err != nil {
		return nil, badRequestError{err}
	}
	switch {
	case request.Provider == "":
		return a.runner.Start(a.ctx, file.Graph, request.Mock)
	case request.Provider == runner.MockProvider:
		return a.runner.Start(a.ctx, file.Graph, true)
	case request.Provider != runner.OpenAI:
		return nil, badRequestError{
			fmt.Errorf(`"provider" must be %q or %q, not %q`, runner.OpenAI, runner.MockProvider, request.Provider),
		}
	case request.Mock:
		return nil, badRequestError{fmt.Errorf(`"mock": true conflicts with "provider": %q`, request.Provider)}
	}
	return a.runner.StartOnOpenAI(a.ctx, file.Graph)
}

func (a api) newResumeHandler(respond jobResponder) handlerFunc {
	return func(w http.ResponseWriter, r *http.Request) error {
		request, err := readBody[runner.ResumeRequest](w, r)
		if err != nil {
			return err
		}
		if err := validateRunID(request.RunID); err != nil {
			return err
		}
		if request.Input == nil {
			return badRequestError{errors.New(`the body needs an "input": "approve" or "reject"`)}
		}
		job, err := a.runner.Resume(a.ctx, request.RunID, request.Step, *request.Input)
		if err != nil {
			return err
		}
		if request.Background {
			return respondImmediately(w, job)
		}
		return respond(w, job)
	}
}

func (a api) handleCancel(w http.ResponseWriter, r *http.Request) error {
	request, err := readBody[runner.ResumeRequest](w, r)
	if err != nil {
		return err
	}
	if err := validateRunID(request.RunID); err != nil {
		return err
	}
	record, err := a.runner.Cancel(request.RunID)
	return writeResult(w, record, err)
}

func (a api) handleGetRecord(w http.ResponseWriter, r *http.Request) error {
	runID := r.PathValue("id")
	if err := validateRunID(runID); err != nil {
		return err
	}
	record, err := a.runner.GetRecord(runID)
	return writeResult(w, record, err)
}

func (a api) handleListRuns(w http.ResponseWriter, r *http.Request) error {
	summaries, err := a.runner.ListRuns(r.URL.Query().Get("before"))
	return writeResult(w, runner.HistoryPage{Runs: summaries}, err)
}

func (a api) handleGetConfig(w http.ResponseWriter, _ *http.Request) error {
	model, err := a.runner.Model()
	if err != nil {
		return runner.NoModelError{Cause: err}
	}
	provider := runner.Provider{ID: runner.OpenAI, Name: "OpenAI", Enabled: model != nil, Models: flow.ListModelChoices()}
	return writeResult(w, runner.Config{Providers: []runner.Provider{provider}}, nil)
}
