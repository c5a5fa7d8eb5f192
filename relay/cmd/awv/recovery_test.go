package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
)

const (
	// streamedRunID is the session ID in the payloads of formatPreToolUse.
	streamedRunID = "s"
	producerCount = 4
)

// idList is an append-only list of call IDs that is safe for concurrent use.
type idList struct {
	mu  sync.Mutex
	ids []string
}

func (s *idList) addID(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ids = append(s.ids, id)
}

func (s *idList) listIDs() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ids
}

// postJSON reports whether the server answered with status 200. An error means that it did not answer.
func postJSON(url, body string) (isAcknowledged bool, err error) {
	response, err := http.Post(url, "application/json", strings.NewReader(body))
	if err != nil {
		return false, err
	}
	_, _ = io.Copy(io.Discard, response.Body)
	return response.StatusCode == http.StatusOK, response.Body.Close()
}

// eventStream posts tool calls from concurrent producers, and records which ones the relay acknowledged.
type eventStream struct {
	relayURL     atomic.Pointer[string]
	acknowledged idList
	isStopped    atomic.Bool
	producers    sync.WaitGroup
}

func startEventStream(t *testing.T, relayURL string, commandSize int) *eventStream {
	stream := &eventStream{}
	stream.relayURL.Store(&relayURL)
	command := strings.Repeat("x", commandSize)
	var lastSequence atomic.Int64
	for range producerCount {
		stream.producers.Go(func() {
			for !stream.isStopped.Load() {
				stream.postCall(fmt.Sprint("call-", lastSequence.Add(1)), command)
				time.Sleep(time.Millisecond)
			}
		})
	}
	t.Cleanup(stream.stopProducers)
	return stream
}

func (s *eventStream) stopProducers() {
	s.isStopped.Store(true)
	s.producers.Wait()
}

func (s *eventStream) currentURL() string { return *s.relayURL.Load() }

func (s *eventStream) postCall(callID, command string) {
	// A request fails while the relay restarts.
	isAcknowledged, _ := postJSON(s.currentURL()+"/hook/PreToolUse", formatPreToolUse(callID, command))
	if isAcknowledged {
		s.acknowledged.addID(callID)
	}
}

// waitForAcknowledgements blocks until the relay has acknowledged additionalCount more events.
func (s *eventStream) waitForAcknowledgements(t *testing.T, additionalCount int) {
	t.Helper()
	expectedCount := len(s.acknowledged.listIDs()) + additionalCount
	deadline := time.Now().Add(time.Minute)
	for len(s.acknowledged.listIDs()) < expectedCount {
		if time.Now().After(deadline) {
			t.Fatalf("acknowledged event count = %d, expected %d", len(s.acknowledged.listIDs()), expectedCount)
		}
		time.Sleep(time.Millisecond)
	}
}

func (s *eventStream) connectPage(env *testEnv) *relaytest.Page {
	page := relaytest.ConnectPage(env.Context(), s.currentURL, env.mustRun("token"))
	page.WatchRun(streamedRunID)
	return page
}

// waitForEvents blocks until page has every acknowledged event exactly once.
func (s *eventStream) waitForEvents(t *testing.T, page *relaytest.Page) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if err := page.WaitUntil(ctx, s.checkDelivery); err != nil {
		t.Error(err)
	}
}

func (s *eventStream) checkDelivery(state relaytest.PageState) error {
	countsByID := map[string]int{}
	if r := state.BuildWatchedRun(); r != nil {
		for _, event := range r.Agents[0].Events {
			if event.Kind == run.KindCall {
				countsByID[event.CallID]++
			}
		}
	}
	for callID, count := range countsByID {
		if count > 1 {
			return fmt.Errorf("%s was received %d times", callID, count)
		}
	}
	acknowledgedIDs := s.acknowledged.listIDs()
	for _, callID := range acknowledgedIDs {
		if countsByID[callID] == 0 {
			return fmt.Errorf("%s is missing; received %d of %d calls", callID, len(countsByID), len(acknowledgedIDs))
		}
	}
	// A reader may deduplicate a repeated line, so the byte counts must match too.
	duplicateBytes, _ := state.Progress()
	for _, source := range state.Loader.Sources() {
		duplicateBytes -= source.Size()
	}
	if duplicateBytes != 0 {
		return fmt.Errorf("%d bytes were sent twice", duplicateBytes)
	}
	return nil
}

func TestRelay_DeliversEventsAfterKill(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	relayCommand, relayURL := env.startRelay()
	stream := startEventStream(t, relayURL, 100)
	page := stream.connectPage(env)
	for range 3 {
		stream.waitForAcknowledgements(t, 150)
		failOnError(t, relayCommand.Process.Kill())
		_ = relayCommand.Wait() // The error reports the kill.
		restartedCommand, restartedURL := env.startRelay()
		relayCommand = restartedCommand
		stream.relayURL.Store(&restartedURL)
	}
	stream.waitForAcknowledgements(t, 150)
	stream.stopProducers()
	stream.waitForEvents(t, page)
	stream.waitForEvents(t, stream.connectPage(env))
}

func TestRelay_DeliversEventsAfterDisconnect(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	_, relayURL := env.startRelay()
	stream := startEventStream(t, relayURL, 100)
	page := stream.connectPage(env)
	for connectionCount := 0; connectionCount < 10; {
		stream.waitForAcknowledgements(t, 30)
		page.DropConnection()
		page.WithState(func(state relaytest.PageState) { connectionCount = state.ConnectionCount })
	}
	stream.stopProducers()
	stream.waitForEvents(t, page)
}

func TestRelay_StalledPageDoesNotBlockOtherClients(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	_, relayURL := env.startRelay()
	const commandSize = 32 << 10
	stream := startEventStream(t, relayURL, commandSize)
	stalledPage := stream.connectPage(env)
	otherPage := stream.connectPage(env)
	failOnError(t, stalledPage.WaitUntil(t.Context(), func(state relaytest.PageState) error {
		if state.BuildWatchedRun() == nil {
			return errors.New("the page has no run")
		}
		return nil
	}))
	stalledPage.WithState(func(relaytest.PageState) {
		stream.waitForAcknowledgements(t, 2*relayapi.FlowControlWindow/commandSize)
		stream.stopProducers()
		stream.waitForEvents(t, otherPage)
	})
	stream.waitForEvents(t, stalledPage)
}

// postUntilKilled posts events from concurrent producers and kills relayProcess after 300 more sequence numbers.
func postUntilKilled(relayProcess *os.Process, relayURL string, lastSequence *atomic.Int64, acknowledged *idList) {
	killSequence := lastSequence.Load() + 300
	var producers sync.WaitGroup
	for range producerCount {
		producers.Go(func() {
			for {
				sequence := lastSequence.Add(1)
				if sequence == killSequence {
					_ = relayProcess.Kill()
				}
				event := fmt.Sprintf(`{"event_type":"tool_call","data":{"tool":"t","id":%d}}`, sequence)
				isAcknowledged, err := postJSON(relayURL+"/event", event)
				if isAcknowledged {
					acknowledged.addID(fmt.Sprint(sequence))
				}
				if err != nil {
					return
				}
			}
		})
	}
	producers.Wait()
}

func TestRelay_StoresAcknowledgedEventsExactlyOnceAcrossKills(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	var acknowledged idList
	var lastSequence atomic.Int64
	runHook := func(callID string) {
		env.runHook(formatPreToolUse(callID, "ls"))
		acknowledged.addID(callID)
	}
	for i := range 3 {
		relayCommand, relayURL := env.startRelay()
		runHook(fmt.Sprint("live", i))
		postUntilKilled(relayCommand.Process, relayURL, &lastSequence, &acknowledged)
		_ = relayCommand.Wait() // The error reports the kill.
		runHook(fmt.Sprint("offline", i))
	}
	storedCounts := env.countCallsByID(env.dataDir().LogsDirectory())
	for _, callID := range acknowledged.listIDs() {
		assertEqual(t, "stored count of call "+callID, storedCounts[callID], 1)
	}
	if count := len(acknowledged.listIDs()); count < 850 {
		t.Errorf("acknowledged event count = %d, expected at least 850", count)
	}
}
