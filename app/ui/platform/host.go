// Package platform is the interface to the browser's services other than the DOM: network, storage and downloads.
package platform

import (
	"context"
	"strings"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/turns"
	"github.com/agentic-workflow-viewer/awv/app/export/otlp"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// Host provides the browser's services. Package wasm implements it.
type Host interface {
	viewer.Storage
	Archive
	Notifier
	// Context returns the parent context of all background work. It carries the yield function of package timeslice.
	Context() context.Context
	// Fetch downloads url. It blocks.
	Fetch(ctx context.Context, url string) (source.File, error)
	// Post sends a request to an OTLP endpoint and blocks until it has the response. It follows no redirect.
	Post(ctx context.Context, url string, header map[string]string, body []byte) (otlp.Response, error)
	// FetchApp returns the page's own index.html and gzipped wasm. It blocks.
	FetchApp(ctx context.Context) (index, wasm []byte, err error)
	// Download saves content, which came from NewSpool, as a file. It blocks.
	Download(name, mediaType string, content source.Spool) error
}

// Archive stores files in the browser between visits. Its methods block.
type Archive interface {
	// ReadArchived returns nil if there is no file with the given name.
	ReadArchived(name string) ([]byte, error)
	// WriteArchived deletes the file if content is nil.
	WriteArchived(name string, content []byte) error
	ListArchived() ([]string, error)
	// LockArchived excludes the other tabs from the file until unlock is called or the tab closes.
	// isLocked is false if another tab holds the lock.
	LockArchived(name string) (unlock func(), isLocked bool)
}

// LocalTime returns t in the user's time zone.
// Go in wasm knows only today's offset, which ignores daylight saving time.
func LocalTime(t run.Time) time.Time {
	minutesWest := app.Window().Get("Date").New(float64(t)).Call("getTimezoneOffset").Int()
	return t.UTC().In(time.FixedZone("", -60*minutesWest))
}

// FormatLocalTime formats t for a list of runs, in the user's time zone.
func FormatLocalTime(t run.Time) string { return LocalTime(t).Format("2 Jan 2006, 15:04") }

// FormatTurnStart formats the start of a turn of r in the user's time zone, or returns "" for an untimed run.
func FormatTurnStart(r *run.Run, allTurns []turns.Turn, turnIndex int) string {
	if r.Untimed {
		return ""
	}
	return transcript.FormatTurnStart(LocalTime(allTurns[turnIndex].Start), LocalTime(r.Start))
}

// SplitLocation returns the page's URL without its fragment, and that fragment.
func SplitLocation() (pageURL, fragment string) {
	pageURL, fragment, _ = strings.Cut(app.Window().Get("location").Get("href").String(), "#")
	return pageURL, fragment
}
