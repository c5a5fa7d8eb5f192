package builder

import (
	"context"
	"net/url"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/console"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// jsonDownloader saves JSON files through the browser.
type jsonDownloader struct {
	downloader platform.Downloader
	notifier   notifier
}

// download saves the result of encode, which runs in the background and may block.
func (d jsonDownloader) download(fileName string, encode func() ([]byte, error)) {
	dom.RunInBackground(encode, func(data []byte, err error) {
		d.notifier.reportError(err)
		if err == nil {
			d.downloader.SaveBytes(fileName, "application/json", data)
		}
	})
}

// recordActions replays and downloads stored runs.
type recordActions struct {
	win        *window.Window
	workspace  *viewer.Workspace
	backend    console.Backend
	downloader jsonDownloader
}

// replayRun opens the stored run runID in the viewer.
func (a *recordActions) replayRun(runID string) {
	a.win.CloseDialog()
	a.workspace.Open(url.Values{"record": {runID}}, func(context.Context) ([]source.File, error) {
		data, err := a.fetchRecordJSON(runID)
		return []source.File{source.FromBytes(flow.FileName(runID), data)}, err
	})
}

func (a *recordActions) downloadRecord(runID string) {
	a.downloader.download(flow.FileName(runID), func() ([]byte, error) { return a.fetchRecordJSON(runID) })
}

func (a *recordActions) fetchRecordJSON(runID string) ([]byte, error) {
	record, err := a.backend.GetRecord(runID)
	if err != nil {
		return nil, err
	}
	return flow.Encode(record)
}
