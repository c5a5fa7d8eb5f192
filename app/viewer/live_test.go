package viewer_test

import (
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// fakeRelay records the client's requests. The test sends the relay's updates.
type fakeRelay struct {
	t     *testing.T
	token string
	// httpStatus answers every HTTP request; 0 means that the relay is down.
	httpStatus atomic.Int32
	handler    viewer.SocketHandler
	dialCount  int
	// watch is the last subscription requested.
	watch relayapi.Watch
}

type fakeSocket struct{ relay *fakeRelay }

func (s fakeSocket) Close() {}

func (s fakeSocket) Send(message []byte) {
	var request relayapi.Request
	if err := json.Unmarshal(message, &request); err != nil {
		s.relay.t.Fatal(err)
	}
	if request.Watch != nil {
		s.relay.watch = *request.Watch
	}
}

func (r *fakeRelay) SetToken(token string)     { r.token = token }
func (r *fakeRelay) SetLaunchCode(code string) { r.token = code }
func (r *fakeRelay) HasToken() bool            { return r.token != "" }

func (r *fakeRelay) Send(_ context.Context, request relayapi.HTTPRequest) (relayapi.HTTPResponse, error) {
	status := int(r.httpStatus.Load())
	switch {
	case status == 0:
		return relayapi.HTTPResponse{}, errors.New("connection refused")
	case request.Route == relayapi.RouteDemo:
		return relayapi.HTTPResponse{Status: status, Body: []byte(`{"run_id": "demo"}`)}, nil
	}
	return relayapi.HTTPResponse{Status: status, Body: []byte("{}")}, nil
}

func (r *fakeRelay) Dial(handler viewer.SocketHandler) viewer.Socket {
	r.handler = handler
	r.dialCount++
	return fakeSocket{r}
}

func (r *fakeRelay) sendRunList(summaries ...*history.Summary) {
	r.handler.HandleMessage(relayapi.Update{Runs: summaries, IsListComplete: true}.Encode())
}

// sendLog sends the bytes of log from offset on, for the watched run.
func (r *fakeRelay) sendLog(log transcript, offset int) {
	data := log.bytes()
	chunk := &relayapi.Chunk{Position: relayapi.Position{Path: log.path(), Size: int64(len(data))}, Data: data[offset:]}
	r.handler.HandleMessage(relayapi.Update{Serial: r.watch.Serial, Chunk: chunk}.Encode())
	r.handler.HandleMessage(relayapi.Update{Serial: r.watch.Serial, IsSynced: true}.Encode())
}

// connect returns a front end that has navigated to route and whose socket is open.
func connect(t *testing.T, route string) (*fakeFrontEnd, *fakeRelay) {
	relay := &fakeRelay{t: t}
	relay.httpStatus.Store(200)
	f := newFrontEnd(t, relay)
	f.workspace.Navigate("token=secret&" + route)
	relay.handler.HandleOpen()
	return f, relay
}

func summarize(f *fakeFrontEnd, id string, status run.Status) *history.Summary {
	now := run.TimeOf(f.Now())
	return &history.Summary{ID: id, Cwd: "/shop", Status: status, Start: now, LastWrite: now}
}

// deliverRun waits until the run of log is watched, sends it, and waits until it is open.
func deliverRun(f *fakeFrontEnd, relay *fakeRelay, log transcript) {
	f.t.Helper()
	f.waitUntil(log.sessionID+" is watched", func() bool { return relay.watch.RunID == log.sessionID })
	relay.sendLog(log, 0)
	f.waitUntil(log.sessionID+" is open", func() bool { return f.openRunID() == log.sessionID })
}

func TestLive_OpensLatestRunAndShowsAppendedRecords(t *testing.T) {
	f, relay := connect(t, "")
	log := transcript{sessionID: "a"}.withPrompt(0)
	relay.sendRunList(summarize(f, "a", run.Running))
	deliverRun(f, relay, log)
	f.assertRoute("follow=1&run=a&view=transcript")

	f.advanceClock(3 * time.Second)
	if elapsed := f.view.Snapshot().Time.Sub(f.view.Run().Start); elapsed != 3*time.Second || !f.view.IsLive() {
		t.Errorf("elapsed = %v, live = %t; expected a live clock at 3s", elapsed, f.view.IsLive())
	}

	relay.sendLog(log.withAnswer(3), len(log.bytes()))
	f.renderFrame()
	if status := f.view.Run().FinalTotals().Status; status != run.Complete {
		t.Errorf("status = %s, expected complete", status)
	}
}

func TestLive_LeavesFinishedRunForLiveOne(t *testing.T) {
	tests := []struct {
		name, route, expectedWatch string
		interact                   func(*fakeFrontEnd)
	}{
		{"by default", "", "b", func(*fakeFrontEnd) {}},
		{"not if the route names the run", "run=a", "a", func(*fakeFrontEnd) {}},
		{"not while a dialog is open", "", "a", func(f *fakeFrontEnd) { f.isDialogOpen = true }},
		{"not while the playhead is earlier", "", "a", func(f *fakeFrontEnd) { f.view.Seek(0) }},
		{"not while an agent is pinned", "", "a", func(f *fakeFrontEnd) { f.view.ChooseAgent(f.view.Agent()) }},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			f, relay := connect(t, test.route)
			relay.sendRunList(summarize(f, "a", run.Complete))
			deliverRun(f, relay, newSession("a"))
			test.interact(f)
			relay.sendRunList(summarize(f, "b", run.Running))
			f.renderFrame()
			if relay.watch.RunID != test.expectedWatch {
				t.Errorf("watched run = %q, expected %q", relay.watch.RunID, test.expectedWatch)
			}
		})
	}
}

func TestLive_ReconnectsWithBackoffAndResumes(t *testing.T) {
	f, relay := connect(t, "run=a")
	log := newSession("a")
	deliverRun(f, relay, log)
	relay.httpStatus.Store(0)

	for _, delay := range []time.Duration{100, 200, 400, 800, 1600, 2000, 2000} {
		dialCount := relay.dialCount
		relay.handler.HandleClose()
		f.advanceClock((delay - 1) * time.Millisecond)
		isEarly := relay.dialCount > dialCount
		f.advanceClock(time.Millisecond)
		if isEarly || relay.dialCount != dialCount+1 {
			t.Fatalf("expected exactly one dial after %d ms", delay)
		}
	}
	f.waitUntil("the state is offline", func() bool { return f.workspace.Live().ConnectionState() == viewer.Offline })

	relay.handler.HandleOpen()
	have := relay.watch.Positions
	if len(have) != 1 || have[0].Size != int64(len(log.bytes())) || f.openRunID() != "a" {
		t.Errorf("resumed from %+v with %q open, expected the end of the log of a", have, f.openRunID())
	}
}

func TestLive_ReconnectsWithoutHeartbeat(t *testing.T) {
	f, relay := connect(t, "")
	f.advanceClock(4 * relayapi.HeartbeatInterval)
	f.advanceClock(time.Second)
	if relay.dialCount != 2 {
		t.Errorf("dial count = %d, expected 2", relay.dialCount)
	}
}

func TestLive_ReportsRejectedToken(t *testing.T) {
	f, relay := connect(t, "")
	relay.httpStatus.Store(401)
	relay.handler.HandleClose()
	f.waitUntil("the token is rejected", func() bool {
		return f.workspace.Live().ConnectionState() == viewer.Unauthorized
	})
	if f.workspace.IsLoading() {
		t.Error("the workspace is still loading")
	}
}

func TestLive_ReportsUnknownRun(t *testing.T) {
	f, relay := connect(t, "run=unknown")
	relay.handler.HandleMessage(relayapi.Update{Serial: relay.watch.Serial, IsSynced: true}.Encode())
	f.waitForLoad()
	if len(f.workspace.LoadErrors()) != 1 {
		t.Errorf("load errors = %q, expected one", f.workspace.LoadErrors())
	}
}

func TestLive_StopsWatchingWhenFilesAreOpened(t *testing.T) {
	f, relay := connect(t, "run=a")
	deliverRun(f, relay, newSession("a"))
	f.openFiles(newSession("dropped").file())
	relay.sendRunList(summarize(f, "b", run.Running))
	f.renderFrame()
	if relay.watch.RunID != "" || f.view.IsLive() {
		t.Errorf("watched run = %q, live = %t; expected neither", relay.watch.RunID, f.view.IsLive())
	}
	f.assertRoute("run=dropped&view=transcript")
}

func TestLive_StartDemo_OpensTheDemoRun(t *testing.T) {
	f, relay := connect(t, "run=a")
	relay.sendRunList(summarize(f, "a", run.Running))
	deliverRun(f, relay, newSession("a"))
	f.workspace.Live().StartDemo()
	f.waitUntil("the run is closed", func() bool { return f.openRunID() == "" })
	relay.sendRunList(summarize(f, "demo", run.Running))
	deliverRun(f, relay, newSession("demo"))
}

func TestLive_BareURLOpensHome(t *testing.T) {
	relay := &fakeRelay{t: t, token: "stored"}
	f := newFrontEnd(t, relay)
	f.workspace.Navigate("")
	relay.handler.HandleOpen()
	relay.sendRunList(summarize(f, "a", run.Running))
	f.renderFrame()
	f.assertRoute("screen=runs")
}

func TestLive_ReleasesRunOnHome(t *testing.T) {
	f, relay := connect(t, "")
	relay.sendRunList(summarize(f, "a", run.Running))
	deliverRun(f, relay, newSession("a"))
	f.workspace.ShowScreen(viewer.ScreenRuns)
	f.renderFrame()
	if relay.watch.RunID != "" || f.openRunID() != "" || f.listHomeRunIDs() != "a" {
		t.Errorf("watched %q and loaded %q, expected neither", relay.watch.RunID, f.openRunID())
	}
}

func TestLive_ShowRun_ReplacesDroppedCopy(t *testing.T) {
	f, relay := connect(t, "screen=runs")
	relay.sendRunList(summarize(f, "a", run.Running))
	log := transcript{sessionID: "a"}.withPrompt(0)
	f.openFiles(log.file())
	f.workspace.Live().ShowRun("a")
	relay.sendLog(log.withAnswer(5), 0)
	f.waitForLoad()
	if !f.view.IsLive() || len(f.view.Agent().Events) != 2 {
		t.Errorf("live = %t with %d events, expected the live run with 2", f.view.IsLive(), len(f.view.Agent().Events))
	}
}

func TestLive_StaysOnRunWhoseLogIsRewritten(t *testing.T) {
	f, relay := connect(t, "")
	log := transcript{sessionID: "a"}.withPrompt(0)
	relay.sendRunList(summarize(f, "b", run.Complete), summarize(f, "a", run.Running))
	f.workspace.Live().FollowRun("a")
	deliverRun(f, relay, log)

	relay.sendLog(transcript{sessionID: "a"}, 0)
	relay.sendRunList(&history.Summary{ID: "a", IsDeleted: true})
	f.advanceClock(time.Second)
	f.renderFrame()
	if f.openRunID() != "a" || relay.watch.RunID != "a" {
		t.Fatalf("open run = %q, watched run = %q; expected a", f.openRunID(), relay.watch.RunID)
	}

	relay.sendLog(log.withAnswer(3), 0)
	relay.sendRunList(summarize(f, "a", run.Complete))
	f.advanceClock(time.Second)
	if status := f.view.Run().FinalTotals().Status; status != run.Complete || !f.view.IsLive() {
		t.Errorf("status = %s, live = %t; expected complete and live", status, f.view.IsLive())
	}
}

func TestLive_ReportsLostRun(t *testing.T) {
	for expected, loseRun := range map[viewer.RunLoss]func(*fakeRelay){
		viewer.RunDeleted: func(relay *fakeRelay) { relay.sendRunList(&history.Summary{ID: "a", IsDeleted: true}) },
		viewer.RunUnfollowed: func(relay *fakeRelay) {
			relay.handler.HandleOpen()
			relay.sendRunList()
		},
	} {
		f, relay := connect(t, "run=a")
		relay.sendRunList(summarize(f, "a", run.Running))
		deliverRun(f, relay, transcript{sessionID: "a"}.withPrompt(0))
		loseRun(relay)
		f.renderFrame()
		if f.workspace.RunLoss() != expected || f.view.IsLive() || f.openRunID() != "a" {
			t.Errorf("loss = %d, live = %t; expected %d and not live", f.workspace.RunLoss(), f.view.IsLive(), expected)
		}
	}
}
