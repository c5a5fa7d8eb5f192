package viewer_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// waitTimeout bounds the real time that a test waits for background work.
const waitTimeout = 30 * time.Second

// startTime is the fake clock's initial value, and the time of each test log's first record.
func startTime() time.Time { return time.Date(2027, 1, 2, 13, 0, 0, 0, time.UTC) }

// fakeFrontEnd implements the viewer's environment with a fake clock. The test's goroutine is its event loop.
type fakeFrontEnd struct {
	t         *testing.T
	workspace *viewer.Workspace
	view      *viewer.RunView

	isSinglePane, isDialogOpen bool
	toasts                     []string
	settings                   map[string]string
	afterFrame                 []func()
	timers                     []*fakeTimer

	mutex  sync.Mutex
	now    time.Time
	posted []func()
}

type fakeTimer struct {
	deadline time.Time
	callback func()
}

// newFrontEnd returns a front end with an empty workspace. relay is nil for a static site.
func newFrontEnd(t *testing.T, relay viewer.Relay) *fakeFrontEnd {
	f := &fakeFrontEnd{t: t, now: startTime(), settings: map[string]string{}}
	f.reload(relay)
	return f
}

// reload replaces the workspace and retains the settings.
func (f *fakeFrontEnd) reload(relay viewer.Relay) {
	f.workspace = viewer.NewWorkspace(f.environment(relay))
	f.view = f.workspace.RunView()
}

func (f *fakeFrontEnd) environment(relay viewer.Relay) viewer.Environment {
	return viewer.Environment{Scheduler: f, Display: f, Storage: f, Relay: relay}
}

func (f *fakeFrontEnd) Context() context.Context { return f.t.Context() }
func (f *fakeFrontEnd) RequestFrame()            {}
func (f *fakeFrontEnd) AfterFrame(do func())     { f.afterFrame = append(f.afterFrame, do) }

func (f *fakeFrontEnd) Post(change func()) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.posted = append(f.posted, change)
}

func (f *fakeFrontEnd) Now() time.Time {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.now
}

func (f *fakeFrontEnd) AfterDelay(delay time.Duration, callback func()) (stop func()) {
	timer := &fakeTimer{f.Now().Add(delay), callback}
	f.timers = append(f.timers, timer)
	return func() { f.removeTimer(timer) }
}

func (f *fakeFrontEnd) removeTimer(timer *fakeTimer) {
	f.timers = slices.DeleteFunc(f.timers, func(other *fakeTimer) bool { return other == timer })
}

func (f *fakeFrontEnd) HasScreen(screen viewer.Screen) bool {
	return slices.Contains([]viewer.Screen{viewer.ScreenRun, viewer.ScreenRuns, viewer.ScreenCompare, "builder"}, screen)
}

func (f *fakeFrontEnd) HasTab(tab viewer.Tab) bool {
	return slices.Contains([]viewer.Tab{viewer.TabGraph, viewer.TabTranscript, viewer.TabTiles}, tab)
}

func (f *fakeFrontEnd) HasTranscriptPane(tab viewer.Tab) bool { return tab == viewer.TabGraph }
func (f *fakeFrontEnd) IsSinglePane() bool                    { return f.isSinglePane }
func (f *fakeFrontEnd) IsDialogOpen() bool                    { return f.isDialogOpen }
func (f *fakeFrontEnd) ShowToast(message string)              { f.toasts = append(f.toasts, message) }
func (f *fakeFrontEnd) NewSpool() source.Spool                { return new(source.MemorySpool) }
func (f *fakeFrontEnd) WaitForCapacity() error                { return nil }
func (f *fakeFrontEnd) Setting(key string) string             { return f.settings[key] }

func (f *fakeFrontEnd) SetSetting(key, value string) error {
	f.settings[key] = value
	return nil
}

// renderFrame runs the posted changes, the workspace's update and the callbacks after the frame.
func (f *fakeFrontEnd) renderFrame() {
	f.mutex.Lock()
	posted := f.posted
	f.posted = nil
	f.mutex.Unlock()
	for _, change := range posted {
		change()
	}
	f.workspace.Update()
	callbacks := f.afterFrame
	f.afterFrame = nil
	for _, callback := range callbacks {
		callback()
	}
}

func (f *fakeFrontEnd) addToClock(duration time.Duration) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.now = f.now.Add(duration)
}

// advanceClock moves the clock forward, fires the timers that are then due, and renders a frame.
func (f *fakeFrontEnd) advanceClock(duration time.Duration) {
	f.addToClock(duration)
	for _, timer := range slices.Clone(f.timers) {
		if !timer.deadline.After(f.Now()) && slices.Contains(f.timers, timer) {
			f.removeTimer(timer)
			timer.callback()
		}
	}
	f.renderFrame()
}

// waitUntil renders frames until condition holds.
func (f *fakeFrontEnd) waitUntil(description string, condition func() bool) {
	f.t.Helper()
	deadline := time.Now().Add(waitTimeout)
	for f.renderFrame(); !condition(); f.renderFrame() {
		if time.Now().After(deadline) {
			f.t.Fatalf("timed out waiting until %s", description)
		}
		time.Sleep(time.Millisecond)
	}
}

func (f *fakeFrontEnd) waitForLoad() {
	f.t.Helper()
	f.waitUntil("the load ends", func() bool { return !f.workspace.IsLoading() })
}

// openFiles opens files as a drop does, and waits for the load to end.
func (f *fakeFrontEnd) openFiles(files ...source.File) {
	f.t.Helper()
	f.workspace.Open(nil, listFiles(files...))
	f.waitForLoad()
}

// openRunID returns the id of the open run, or "".
func (f *fakeFrontEnd) openRunID() string {
	if f.view.Run() == nil {
		return ""
	}
	return f.view.Run().ID
}

func (f *fakeFrontEnd) assertRoute(expected string) {
	f.t.Helper()
	if actual := f.workspace.Route(); actual != expected {
		f.t.Errorf("route = %q, expected %q", actual, expected)
	}
}

func listFiles(files ...source.File) viewer.FileLister {
	return func(context.Context) ([]source.File, error) { return files, nil }
}

// transcript builds a Claude Code log. Times are in seconds from startTime.
type transcript struct {
	sessionID string
	// agentID is "" for the session's own agent.
	agentID string
	lines   []string
}

func (l transcript) withRecord(second int, fields string) transcript {
	if l.agentID != "" {
		fields += fmt.Sprintf(`,"isSidechain":true,"agentId":%q`, l.agentID)
	}
	timestamp := startTime().Add(time.Duration(second) * time.Second).Format(time.RFC3339)
	line := fmt.Sprintf(`{%s,"uuid":%q,"parentUuid":null,"sessionId":%q,"cwd":"/shop","timestamp":%q}`+"\n",
		fields, l.nextID(), l.sessionID, timestamp)
	l.lines = append(slices.Clip(l.lines), line)
	return l
}

func (l transcript) nextID() string { return fmt.Sprint(l.sessionID, l.agentID, len(l.lines)) }

func (l transcript) withPrompt(second int) transcript {
	return l.withRecord(second, `"type":"user","message":{"role":"user","content":"Fix the cart."}`)
}

func (l transcript) withAssistantBlock(second int, block, stopReason string) transcript {
	return l.withRecord(second, fmt.Sprintf(`"type":"assistant","message":{"id":"msg_%s","model":"unlisted-model",`+
		`"role":"assistant","content":[%s],"stop_reason":%q,"usage":{"input_tokens":1000000,"output_tokens":0}}`,
		l.nextID(), block, stopReason))
}

func (l transcript) withAnswer(second int) transcript {
	return l.withAssistantBlock(second, `{"type":"text","text":"Done."}`, "end_turn")
}

// withSpawn adds a call that starts the sub-agent childID and returns at endSecond.
func (l transcript) withSpawn(startSecond, endSecond int, childID string) transcript {
	call := `{"type":"tool_use","id":"call","name":"Agent","input":{"description":"Review","prompt":"Review."}}`
	return l.withAssistantBlock(startSecond, call, "tool_use").withRecord(endSecond, fmt.Sprintf(
		`"type":"user","message":{"role":"user","content":[{"type":"tool_result","tool_use_id":"call","content":"OK"}]},`+
			`"toolUseResult":{"status":"completed","agentId":%q}`, childID))
}

func (l transcript) path() string {
	if l.agentID == "" {
		return l.sessionID + ".jsonl"
	}
	return l.sessionID + "/subagents/agent-" + l.agentID + ".jsonl"
}

func (l transcript) bytes() []byte { return []byte(strings.Join(l.lines, "")) }

func (l transcript) file() source.File { return source.FromBytes(l.path(), l.bytes()) }

// newSession returns a finished session of one turn.
func newSession(id string) transcript { return transcript{sessionID: id}.withPrompt(0).withAnswer(10) }

// newTeam returns the logs of the 40-second session "team", whose agent "child" works from second 10 to 20.
func newTeam() (parent, child transcript) {
	parent = transcript{sessionID: "team"}.withPrompt(0).withSpawn(10, 20, "child").withAnswer(40)
	child = transcript{sessionID: "team", agentID: "child"}.withPrompt(10).withAnswer(20)
	return parent, child
}

// openTeam returns a front end that shows the session of [newTeam].
func openTeam(t *testing.T) *fakeFrontEnd {
	t.Helper()
	f := newFrontEnd(t, nil)
	parent, child := newTeam()
	f.openFiles(parent.file(), child.file())
	return f
}
