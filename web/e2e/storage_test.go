package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

const (
	mebibyte = 1 << 20
	// longListFileCount is a file count above which the loader does not query file sizes.
	longListFileCount = 101
)

// buildNumberedLog returns the log of an agent in exactly size bytes. The answers have a unique marker every 200 bytes.
func buildNumberedLog(id, parent string, size int) []byte {
	log := relaytest.NewSessionRecords(id, parent)
	filler := strings.Repeat("and so on ", 18)
	for n := 0; size-len(log) > 1000; {
		var text strings.Builder
		for textSize := min(size-len(log)-600, 40_000); text.Len() < textSize; n++ {
			fmt.Fprintf(&text, "%s(%s %d) ", filler, id, n)
		}
		log = append(log, relaytest.NewAnswerRecord(text.String())...)
	}
	// The last record ends with the file, so reading it requires the last byte.
	last := bytes.TrimSpace(relaytest.NewAnswerRecord("(" + id + " end)"))
	return slices.Concat(log, bytes.Repeat([]byte("\n"), size-len(log)-len(last)), last)
}

// logDirectory holds the log files of one run.
type logDirectory struct {
	t     *testing.T
	dir   string
	paths []string
	// written is the concatenated content of the logs.
	written []byte
}

// newLogDirectory writes one log per element of sizes, the first for the root agent and the rest for its
// children. It then adds empty files until there are count files.
func newLogDirectory(t *testing.T, count int, sizes ...int) *logDirectory {
	f := &logDirectory{t: t, dir: t.TempDir()}
	for i, size := range sizes {
		id := fmt.Sprint("agent", i)
		parent := "agent0"
		if i == 0 {
			parent = ""
		}
		log := buildNumberedLog(id, parent, size)
		f.writeFile(id+".jsonl", log)
		f.written = append(f.written, log...)
	}
	for i := len(sizes); i < count; i++ {
		f.writeFile(fmt.Sprint("empty", i), nil)
	}
	return f
}

func (f *logDirectory) writeFile(name string, content []byte) {
	path := filepath.Join(f.dir, name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		f.t.Fatal(err)
	}
	f.paths = append(f.paths, path)
}

var markerPattern = regexp.MustCompile(`\(agent\d+ \w+\)`)

// assertExportHasAllMarkers fails unless the open run's export has each of the logs' marks, in order.
func assertExportHasAllMarkers(t *testing.T, tab *browser.Tab, written []byte) {
	t.Helper()
	openShareDialog(tab)
	_, rest := saveShared(t, tab, export.AWV)
	for _, marker := range markerPattern.FindAll(written, -1) {
		var found bool
		_, rest, found = strings.Cut(rest, string(marker))
		if !found {
			t.Fatalf("the export lacks %s", marker)
		}
	}
}

var openMethods = map[string]func(*browser.Tab, ...string){
	"picked":  (*browser.Tab).PickFiles,
	"dropped": (*browser.Tab).DropFiles,
}

func TestStorage_ReadsFilesEndingAtBufferBoundary(t *testing.T) {
	for _, count := range []int{10, longListFileCount} {
		for method, open := range openMethods {
			t.Run(fmt.Sprint(count, " files ", method), func(t *testing.T) {
				f := newLogDirectory(
					t,
					count,
					2000,
					mebibyte-1,
					mebibyte,
					mebibyte+1,
					3*mebibyte,
					3*mebibyte+1,
					5*mebibyte,
					5*mebibyte+1,
				)
				tab := openSite(t, "")
				open(tab, f.dir)
				tab.WaitForState("ready")
				if notices := tab.Texts(".notice"); len(notices) > 0 {
					t.Errorf("unexpected notices: %q", notices)
				}
				assertExportHasAllMarkers(t, tab, f.written)
			})
		}
	}
}

func TestStorage_ReadsSpilledBytes(t *testing.T) {
	f := newLogDirectory(t, 0, 56*mebibyte)
	tab := openSite(t, "")
	tab.Exec(`{ const real = awv.files.spill; awv.files.spill = (...args) => (window.spilled = true, real(...args)); }`)
	tab.OpenFiles(f.dir)
	tab.WaitUntil("window.spilled")
	tab.RequireNoError(os.Remove(f.paths[0]))
	tab.Type("/")
	tab.WaitUntil(`document.activeElement.id === "search-field"`)
	tab.Type("9000)")
	tab.WaitForText("[data-search=done] .hit", "(agent0 9000)")
	tab.Type(kb.Enter)
	tab.WaitForText(".event.focused", "(agent0 9000)")
	tab.Exec(`document.querySelector(".event.focused .raw").click()`)
	tab.WaitForText(".dialog .code", "(agent0 9000)")
	tab.Type(kb.Escape)
	assertExportHasAllMarkers(t, tab, f.written)
}

func TestStorage_FallsBackWhenBlobQuotaIsExceeded(t *testing.T) {
	// The first files share a buffer, which cannot be read back from a single file.
	f := newLogDirectory(t, 0, 2*mebibyte, 2*mebibyte, 2*mebibyte, 52*mebibyte)
	tab := openSite(t, "")
	tab.Exec(`window.refused = 0; awv.files.spill = async (unspilled) => (refused++, {failure: {}, unspilled})`)
	tab.OpenFiles(f.dir)
	tab.WaitUntil("refused > 2")
	assertExportHasAllMarkers(t, tab, f.written)
}

func TestStorage_ReadsFilesWithoutByteStreams(t *testing.T) {
	for name, removeFeature := range map[string]string{
		"no reader": `delete self.ReadableStreamBYOBReader;`,
		"not of Blobs": `Blob.prototype.stream = ((real) => function() { return real.call(this)` +
			`.pipeThrough(new TransformStream()) })(Blob.prototype.stream);`,
	} {
		t.Run(name, func(t *testing.T) {
			f := newLogDirectory(t, longListFileCount, 2000, mebibyte, 6*mebibyte)
			tab := newTab(t)
			// A worker has globals of its own, and is made from a Blob of its code.
			tab.AddInitScript(removeFeature + `window.Blob = new Proxy(Blob, {construct: (real, [parts, options]) =>
				new real(options?.type === "text/javascript"
					? [` + browser.Quote(removeFeature) + `, ...parts] : parts, options)})`)
			tab.Navigate(siteURL)
			tab.OpenFiles(f.dir)
			assertExportHasAllMarkers(t, tab, f.written)
		})
	}
}

// The calls of awv.files that read a file's first mebibyte, and the rest.
const headRead, laterRead = "readHead", "read"

// changeDuringLoad opens the directory, and calls change just before the page's first read of that kind.
func (f *logDirectory) changeDuringLoad(method, read string, change func() error) *browser.Tab {
	f.t.Helper()
	// A browser detects a change by the modification time, whose resolution may be coarse.
	for _, path := range f.paths {
		if err := os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
			f.t.Fatal(err)
		}
	}
	tab := openSite(f.t, "")
	tab.Exec(fmt.Sprintf(`{
		const real = awv.files.%[1]s, held = new Promise(go => window.release = go);
		awv.files.%[1]s = (...args) => (window.asked = true, held.then(() => real(...args)));
	}`, read))
	openMethods[method](tab, f.dir)
	tab.WaitUntil("window.asked")
	tab.RequireNoError(change())
	tab.Exec("release()")
	tab.WaitForState("ready")
	return tab
}

func waitForProblem(tab *browser.Tab, text string) {
	tab.Click(".notice .link", "Details")
	tab.WaitForText(".problem", text)
}

func TestLoad_ReadsLogThatGrows(t *testing.T) {
	f := newLogDirectory(t, 0, 2*mebibyte)
	tab := f.changeDuringLoad("dropped", laterRead, func() error {
		return os.WriteFile(f.paths[0], slices.Concat(f.written, []byte("\n"), relaytest.NewTurnEndRecord()), 0o600)
	})
	tab.WaitForCount(".notice", 0)
	assertExportHasAllMarkers(t, tab, f.written)
}

func TestLoad_ReadsLogRewrittenBeforeFirstRead(t *testing.T) {
	for _, size := range []int{3000, 9000} {
		f := newLogDirectory(t, 0, 6000)
		rewritten := buildNumberedLog("agent7", "", size)
		tab := f.changeDuringLoad("dropped", headRead, func() error { return os.WriteFile(f.paths[0], rewritten, 0o600) })
		tab.WaitForCount(".notice", 0)
		assertExportHasAllMarkers(t, tab, rewritten)
	}
}

func TestLoad_DoesNotSpliceRewrittenLog(t *testing.T) {
	f := newLogDirectory(t, 0, 2*mebibyte)
	tab := f.changeDuringLoad("dropped", laterRead, func() error {
		return os.WriteFile(f.paths[0], buildNumberedLog("agent7", "", 2*mebibyte), 0o600)
	})
	tab.Type("G")
	tab.WaitForIdle()
	if events := strings.Join(
		tab.Texts(".event"),
		" ",
	); !strings.Contains(events, "(agent0 ") ||
		strings.Contains(events, "(agent7 ") {
		t.Errorf("the transcript ends in %.300q", events)
	}
	waitForProblem(tab, "rewritten")
}

func TestLoad_ReportsDeletedLog(t *testing.T) {
	for _, count := range []int{2, longListFileCount} {
		for method := range openMethods {
			for _, read := range []string{headRead, laterRead} {
				t.Run(fmt.Sprint(count, " files ", method, " ", read), func(t *testing.T) {
					f := newLogDirectory(t, count, 2000, 2*mebibyte)
					waitForProblem(
						f.changeDuringLoad(method, read, func() error { return os.Remove(f.paths[1]) }),
						"could not be found",
					)
				})
			}
		}
	}
}

func TestLoad_IsReplacedBySecondDrop(t *testing.T) {
	first := newLogDirectory(t, 0, 6*mebibyte, 6*mebibyte)
	second := newLogDirectory(t, 0, 3000)
	tab := openSite(t, "")
	tab.Exec(`{
		const read = awv.files.read, held = new Promise(go => window.release = go);
		awv.files.read = (...args) => (window.asked = true, held.then(() => read(...args)));
	}`)
	tab.DropFiles(first.dir)
	tab.WaitUntil("window.asked")
	tab.DropFiles(second.dir)
	tab.WaitForState("ready")
	tab.Exec("release()")
	assertExportHasAllMarkers(t, tab, second.written)
	tab.WaitForCount("[data-agent-id=agent1]", 0)
}
