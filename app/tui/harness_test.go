package tui

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/price"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// fakeRelay implements [viewer.Relay] and [viewer.Socket]. It sends all of its files for any watched run.
type fakeRelay struct {
	t         *testing.T
	scheduler viewer.Scheduler
	handler   viewer.SocketHandler
	files     []source.File
	watch     relayapi.Watch
}

type fakeSocket struct{ *fakeRelay }

func (*fakeRelay) Send(context.Context, relayapi.HTTPRequest) (relayapi.HTTPResponse, error) {
	return relayapi.HTTPResponse{Status: 200, Body: []byte("{}")}, nil
}

func (*fakeRelay) SetToken(string)      {}
func (*fakeRelay) SetLaunchCode(string) {}
func (*fakeRelay) HasToken() bool       { return true }

func (r *fakeRelay) Dial(handler viewer.SocketHandler) viewer.Socket {
	r.handler = handler
	r.scheduler.Post(handler.HandleOpen)
	r.sendRunList()
	return fakeSocket{r}
}

func (fakeSocket) Close() {}

func (s fakeSocket) Send(message []byte) {
	var request relayapi.Request
	if err := json.Unmarshal(message, &request); err != nil {
		s.t.Fatal(err)
	}
	if request.Watch != nil {
		s.watch = *request.Watch
		s.sendFiles()
	}
}

func (r *fakeRelay) sendUpdate(update relayapi.Update) {
	r.scheduler.Post(func() { r.handler.HandleMessage(update.Encode()) })
}

func (r *fakeRelay) sendRunList() {
	logs := fixture.Load(r.t, r.files...)
	update := relayapi.Update{IsListComplete: true}
	for _, summary := range history.Summarize(r.t.Context(), logs, logs.ListedRuns()) {
		summary = summary.WithPrices(price.Embedded().Price)
		summary.LastWrite = summary.End
		update.Runs = append(update.Runs, summary)
	}
	r.sendUpdate(update)
}

func (r *fakeRelay) sendFiles() {
	for _, logSource := range fixture.Load(r.t, r.files...).Sources() {
		data, _ := io.ReadAll(logSource.Bytes()) // It is in memory.
		chunk := &relayapi.Chunk{Position: relayapi.Position{Path: logSource.Path(), Size: logSource.Size()}, Data: data}
		r.sendUpdate(relayapi.Update{Serial: r.watch.Serial, Chunk: chunk})
	}
	r.sendUpdate(relayapi.Update{Serial: r.watch.Serial, IsSynced: true})
}

// testViewer drives a model without a terminal, on the fake clock of package synctest.
type testViewer struct {
	*testing.T
	model *model
	relay *fakeRelay
}

// runViewer calls test with a viewer of files, one second after their last record.
func runViewer(t *testing.T, terminalSize size, files []source.File, test func(v *testViewer)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		var endTime run.Time
		for _, r := range fixture.Load(t, files...).ListedRuns() {
			endTime = max(endTime, r.End)
		}
		time.Sleep(time.Until(endTime.UTC().Add(time.Second)))
		v := &testViewer{T: t, relay: &fakeRelay{t: t, files: files}}
		v.model = newModel(newScheduler(t.Context()), Config{
			Connect: func(scheduler viewer.Scheduler) viewer.Relay {
				v.relay.scheduler = scheduler
				return v.relay
			},
			WatchedPaths: []string{"/home/dev/.codex"},
			ColorProfile: colorprofile.NoTTY,
		})
		v.model.Init()
		v.send(tea.WindowSizeMsg{Width: terminalSize.width, Height: terminalSize.height})
		test(v)
	})
}

// send updates the model with msg and with all the work that it causes.
func (v *testViewer) send(msg tea.Msg) {
	if _, command := v.model.Update(msg); command != nil {
		v.model.Update(command())
	}
	v.waitForIdle()
}

func (v *testViewer) waitForIdle() {
	for synctest.Wait(); len(v.model.scheduler.wakeSignal) > 0; synctest.Wait() {
		v.model.Update(v.model.scheduler.waitForWake())
	}
}

// advanceClock lets duration pass in steps, so that timers can start others.
func (v *testViewer) advanceClock(duration time.Duration) {
	const stepCount = 40
	for range stepCount {
		time.Sleep(duration / stepCount)
		v.relay.sendUpdate(relayapi.Update{})
		v.waitForIdle()
	}
}

func (v *testViewer) replaceFiles(files ...source.File) {
	v.relay.files = files
	v.relay.sendRunList()
	v.relay.sendFiles()
	v.waitForIdle()
}

// pressKeys presses each of the space-separated keys. A word that names no key is typed.
func (v *testViewer) pressKeys(keys string) {
	codes := map[string]rune{
		"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "left": tea.KeyLeft, "up": tea.KeyUp,
		"down": tea.KeyDown, "pgup": tea.KeyPgUp, "pgdown": tea.KeyPgDown, "backspace": tea.KeyBackspace,
	}
	for name := range strings.FieldsSeq(keys) {
		if code, isNamed := codes[name]; isNamed {
			v.send(tea.KeyPressMsg{Code: code})
			continue
		}
		for _, character := range name {
			v.send(tea.KeyPressMsg{Code: character, Text: string(character)})
		}
	}
}

// readScreen returns the frame. It fails the test unless that has exactly the size of the terminal.
func (v *testViewer) readScreen() string {
	v.Helper()
	frame := v.model.View().Content
	lines := strings.Split(frame, "\n")
	if len(lines) != v.model.terminalSize.height {
		v.Fatalf("the frame has %d lines on a terminal of %v:\n%s", len(lines), v.model.terminalSize, frame)
	}
	for i, line := range lines {
		if width := styled.WidthMethod.StringWidth(line); width != v.model.terminalSize.width {
			v.Fatalf("line %d has width %d on a terminal of %v:\n%s", i, width, v.model.terminalSize, frame)
		}
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n") + "\n"
}

func (v *testViewer) assertShows(expected string) {
	v.Helper()
	if screen := v.readScreen(); !strings.Contains(screen, expected) {
		v.Errorf("the screen lacks %q:\n%s", expected, screen)
	}
}

func (v *testViewer) assertHides(unexpected string) {
	v.Helper()
	if screen := v.readScreen(); strings.Contains(screen, unexpected) {
		v.Errorf("the screen shows %q:\n%s", unexpected, screen)
	}
}

func (v *testViewer) assertSelected(expectedLabel string) {
	v.Helper()
	if label := v.model.runView.Agent().Label; label != expectedLabel {
		v.Errorf("the selected agent is %q, expected %q:\n%s", label, expectedLabel, v.readScreen())
	}
}
