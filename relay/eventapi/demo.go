package eventapi

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/format/hooklog"
	"github.com/agentic-workflow-viewer/awv/app/format/hooklog/demo"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/relay/server"
)

// demoPlayer writes each of the demo's events to the journal at its scheduled time.
type demoPlayer struct {
	ctx     context.Context
	journal *journal

	// mu is held while an event is written, so that no event follows a reset.
	mu sync.Mutex
	// cancel is nil unless the demo is playing as the run runID.
	cancel context.CancelFunc
	runID  string
}

// DemoResponse is the response from /demo to a request with the token.
type DemoResponse struct {
	// Status is "started" or "already_running".
	Status string `json:"status"`
	RunID  string `json:"run_id"`
}

func (s *service) handleDemo(w http.ResponseWriter, r *http.Request) {
	response, err := s.demo.startPlayback()
	switch {
	case err != nil:
		writeJournalError(w, err)
	case server.IsAuthorized(r):
		server.WriteJSON(w, http.StatusOK, response)
	default:
		server.WriteJSON(w, http.StatusOK, relayapi.Acknowledgement{OK: true})
	}
}

// startPlayback writes the first event synchronously, so that the run exists when it returns.
func (p *demoPlayer) startPlayback() (DemoResponse, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cancel != nil {
		return DemoResponse{Status: "already_running", RunID: p.runID}, nil
	}
	if err := p.journal.startVolume(hooklog.SourceDemo); err != nil {
		return DemoResponse{}, err
	}
	startTime := time.Now()
	steps := demo.BuildSteps(startTime)
	if err := p.journal.appendLine(steps[0].Line); err != nil {
		return DemoResponse{}, err
	}
	ctx, cancel := context.WithCancel(p.ctx)
	p.cancel = cancel
	p.runID = demo.FormatRunID(startTime)
	go p.playSteps(ctx, startTime, steps[1:])
	return DemoResponse{Status: "started", RunID: p.runID}, nil
}

func (p *demoPlayer) playSteps(ctx context.Context, startTime time.Time, steps []demo.Step) {
	for i, step := range steps {
		select {
		case <-time.After(time.Until(startTime.Add(step.Offset))):
			p.writeStep(ctx, step, i == len(steps)-1)
		case <-ctx.Done():
			return
		}
	}
}

func (p *demoPlayer) writeStep(ctx context.Context, step demo.Step, isLastStep bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	if err := p.journal.appendLine(step.Line); err != nil || isLastStep {
		p.stopPlayback()
	}
}

// stopPlayback requires mu.
func (p *demoPlayer) stopPlayback() {
	if p.cancel != nil {
		p.cancel()
		p.cancel = nil
	}
}

// stopAndReset stops the demo, if it is playing, and starts a new journal volume.
func (p *demoPlayer) stopAndReset() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopPlayback()
	return p.journal.startVolume(reasonReset)
}
