package dom

import (
	"strings"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

const (
	// minFrameInterval leaves the thread time for other work during a stream of changes.
	minFrameInterval = 8 * time.Millisecond
	// slowFrameDuration is the render time above which [SplitFrame] takes effect.
	slowFrameDuration = 20 * time.Millisecond
)

// frameLoop is the state of the page's only render loop.
var frameLoop struct {
	render func() app.UI
	// appContext is nil until the root component is mounted.
	appContext       *app.Context
	isFrameRequested bool
	isSplitRequested bool
	lastFrameTime    time.Time
	windowWidth      int
	postedChanges    []func()
	afterRender      []func()
}

// Run calls render for the first frame and after every [RequestFrame]. It does not return.
func Run(render func() app.UI) {
	frameLoop.render = render
	app.RouteWithRegexp(".*", func() app.Composer { return new(rootComponent) })
	app.RunWhenOnBrowser()
}

type rootComponent struct{ app.Compo }

func (*rootComponent) OnMount(ctx app.Context) {
	// Disable go-app's router, because the page handles links and history itself.
	for handlerName := range strings.FieldsSeq("onclick onpopstate onresize") {
		app.Window().Set(handlerName, nil)
	}
	frameLoop.appContext = &ctx
	addDelegatedListeners()
	Listen(app.Window(), "resize", func(Event) { measureWindow() })
	measureWindow()
	RequestFrame()
}

func measureWindow() { frameLoop.windowWidth, _ = app.Window().Size() }

func (*rootComponent) Render() app.UI {
	if frameLoop.appContext == nil {
		return Div("")
	}
	startTime := time.Now()
	for len(frameLoop.postedChanges) > 0 {
		change := frameLoop.postedChanges[0]
		frameLoop.postedChanges = frameLoop.postedChanges[1:]
		change()
	}
	frameLoop.isFrameRequested = false
	frameLoop.appContext.Defer(func(app.Context) {
		shouldSplit := frameLoop.isSplitRequested && time.Since(startTime) > slowFrameDuration
		frameLoop.isSplitRequested = false
		if shouldSplit {
			time.AfterFunc(time.Millisecond, finishFrame)
		} else {
			finishFrame()
		}
	})
	return frameLoop.render()
}

func finishFrame() {
	addElementListeners()
	callbacks := frameLoop.afterRender
	frameLoop.afterRender = nil
	for _, callback := range callbacks {
		callback()
	}
	frameLoop.lastFrameTime = time.Now()
}

// SplitFrame marks a frame that builds a whole screen. If that frame is slow, it yields
// to the browser before the [AfterRender] callbacks force a layout.
func SplitFrame() { frameLoop.isSplitRequested = true }

// RequestFrame schedules a frame. Calls before that frame are coalesced.
func RequestFrame() {
	if frameLoop.appContext == nil || frameLoop.isFrameRequested {
		return
	}
	frameLoop.isFrameRequested = true
	if delay := minFrameInterval - time.Since(frameLoop.lastFrameTime); delay > 0 {
		time.AfterFunc(delay, frameLoop.appContext.Update)
	} else {
		frameLoop.appContext.Update()
	}
}

// WindowWidth returns the window's width in pixels. It is cached, because querying it forces a layout.
func WindowWidth() int { return frameLoop.windowWidth }

// IsIdle reports whether no frame is scheduled.
func IsIdle() bool { return !frameLoop.isFrameRequested }

// Post schedules a frame and calls change just before it. Goroutines use it to modify the page's state.
func Post(change func()) {
	frameLoop.postedChanges = append(frameLoop.postedChanges, change)
	RequestFrame()
}

// RunInBackground calls work, which may block, in a goroutine and posts its result to onDone.
func RunInBackground[T any](work func() (T, error), onDone func(T, error)) {
	go func() {
		result, err := work()
		Post(func() { onDone(result, err) })
	}()
}

// AfterRender calls callback once the current frame, or else the next one, has been applied to the document.
func AfterRender(callback func()) { frameLoop.afterRender = append(frameLoop.afterRender, callback) }
