// Package viewer holds the state of a front end, without a DOM or a terminal.
//
// A [Workspace] has the loaded runs, the route, the prices and the connection to a relay.
// A [RunView] has one run with its selection and playhead. Front ends render both and call
// their methods on input.
//
// All methods must be called on the front end's goroutine, and none of them blocks. Work that
// blocks runs in other goroutines, which deliver their results with [Scheduler.Post].
package viewer

import (
	"context"
	"io"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Environment is what the viewer needs from its front end.
type Environment struct {
	Scheduler Scheduler
	Display   Display
	Storage   Storage
	// Relay is nil on a static site.
	Relay Relay
	// Zone is the user's time zone. If it is nil, that of the process applies.
	Zone history.Zone
	// OpenFile provides the bytes of the relay's file at path, so that they need no copy. It is nil in a browser.
	OpenFile func(path string) io.ReaderAt
}

// Scheduler is the front end's event loop.
type Scheduler interface {
	// Context returns the parent context of all background work. It carries the yield function of package timeslice.
	Context() context.Context
	// Post runs change on the front end's goroutine before the next frame. Any goroutine may call it.
	Post(change func())
	// RequestFrame schedules a frame. Any goroutine may call it.
	RequestFrame()
	// AfterFrame runs callback once the current frame, or else the next one, has been rendered.
	AfterFrame(callback func())
	// AfterDelay runs callback on the front end's goroutine after delay, unless stop is called first.
	AfterDelay(delay time.Duration, callback func()) (stop func())
	Now() time.Time
}

// Display describes what the front end can show.
type Display interface {
	HasScreen(screen Screen) bool
	HasTab(tab Tab) bool
	// HasTranscriptPane reports whether the selected agent's transcript is shown beside tab.
	HasTranscriptPane(tab Tab) bool
	// IsSinglePane reports whether only one pane fits, as on a phone.
	IsSinglePane() bool
	IsDialogOpen() bool
	// ShowToast shows message for a few seconds.
	ShowToast(message string)
}

// Storage holds log bytes and settings.
type Storage interface {
	// NewSpool returns storage for bytes that exist in no file.
	NewSpool() source.Spool
	// WaitForCapacity blocks until pending writes are stored, and fails if the storage is full.
	WaitForCapacity() error
	// Setting returns the value stored under key, or "".
	Setting(key string) string
	SetSetting(key, value string) error
}

// Relay is the relay that serves the front end.
type Relay interface {
	relayapi.Transport
	SetToken(token string)
	// SetLaunchCode supplies a single-use code that the next request exchanges for the token.
	SetLaunchCode(code string)
	HasToken() bool
	// Dial opens the websocket.
	Dial(handler SocketHandler) Socket
}

// SocketHandler receives the events of one websocket, on the front end's goroutine.
type SocketHandler interface {
	HandleOpen()
	// HandleMessage must not retain message.
	HandleMessage(message []byte)
	HandleClose()
}

// Socket is one websocket connection.
type Socket interface {
	Send(message []byte)
	// Close ends the connection without calling its handler.
	Close()
}

func (e Environment) now() run.Time { return run.TimeOf(e.Scheduler.Now()) }

func (e Environment) zone() history.Zone {
	if e.Zone == nil {
		return history.NewZone(time.Local)
	}
	return e.Zone
}

// runInBackground calls work in a new goroutine and passes its result to done on the front end's goroutine.
func runInBackground[T any](scheduler Scheduler, work func(context.Context) (T, error), done func(T, error)) {
	go func() {
		result, err := work(scheduler.Context())
		scheduler.Post(func() { done(result, err) })
	}()
}

// timer is a restartable [Scheduler.AfterDelay]. The zero value is stopped.
type timer struct {
	cancel func()
}

func (t *timer) start(scheduler Scheduler, delay time.Duration, callback func()) {
	t.stop()
	t.cancel = scheduler.AfterDelay(delay, callback)
}

func (t *timer) stop() {
	if t.cancel != nil {
		t.cancel()
	}
}

// listeners is a list of callbacks for one kind of change.
type listeners []func()

func (l listeners) notify() {
	for _, listener := range l {
		listener()
	}
}
