package share

import (
	"bufio"
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/export/otlp"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
)

// exportFunc delivers a redacted copy of the run. It runs in a goroutine, and onSuccess runs on the page.
type exportFunc func(ctx context.Context, runCopy *export.Copy) (onSuccess func(), err error)

// enqueueExport queues a job that copies the run with the current settings and passes the copy to deliver.
func (d *Dialog) enqueueExport(label string, deliver exportFunc) {
	d.addPendingTerm()
	draft := d.draft
	options := d.settings.options
	// The run may have been reloaded without an agent that was excluded earlier.
	isMissing := func(agentID string) bool { return draft.Run.Agent(agentID) == nil }
	options.ExcludedAgentIDs = slices.DeleteFunc(slices.Clone(options.ExcludedAgentIDs), isMissing)
	copyAndDeliver := func(ctx context.Context, reportProgress export.ProgressFunc) (func(), error) {
		runCopy, err := draft.BuildCopy(options, reportProgress)
		if err != nil {
			return nil, err
		}
		return deliver(ctx, runCopy)
	}
	d.jobs.err = nil
	d.jobs.enqueue(job{label: label, isExport: true, run: copyAndDeliver})
}

func (d *Dialog) downloadFile() {
	format := d.format
	d.enqueueExport("Writing the file…", func(ctx context.Context, runCopy *export.Copy) (func(), error) {
		const bufferSize = 256 << 10
		fetchPage := func() (export.Page, error) {
			index, wasm, err := d.host.FetchApp(ctx)
			return export.Page{Index: index, Wasm: wasm}, err
		}
		file := platform.NewDownload(ctx, d.host)
		writer := bufio.NewWriterSize(file, bufferSize)
		writeErr := format.Write(writer, runCopy, export.Environment{Now: run.TimeOf(time.Now()), Page: fetchPage})
		if err := cmp.Or(writeErr, writer.Flush()); err != nil {
			return nil, err
		}
		fileName := runCopy.SuggestFileName() + format.Extension
		onSuccess := func() { d.closeWithToast("Saved " + fileName + " (" + textfmt.Bytes(file.Size()) + ")") }
		return onSuccess, file.Save(fileName, format.MediaType)
	})
}

// getPageURL returns the page's URL without its query and fragment, or "" unless it is an http(s) URL.
func getPageURL() string {
	location := app.Window().Get("location")
	if !strings.HasPrefix(location.Get("protocol").String(), "http") {
		return ""
	}
	return location.Get("origin").String() + location.Get("pathname").String()
}

func (d *Dialog) createLink() {
	d.enqueueExport("Making the link…", func(_ context.Context, runCopy *export.Copy) (func(), error) {
		link, err := runCopy.BuildLink(getPageURL())
		onSuccess := func() {
			d.link = link
			dom.AfterRender(func() { dom.GetElementByID(linkID).Call("select") })
		}
		return onSuccess, err
	})
}

// copyLink uses execCommand, because the Clipboard API is unavailable on a page that is served over plain http.
func (d *Dialog) copyLink() {
	dom.GetElementByID(linkID).Call("select")
	if dom.Document().Call("execCommand", "copy").Bool() {
		d.closeWithToast("Link copied")
	}
}

func (d *Dialog) sendTraces() {
	endpoint, header, err := d.parseOTLPFields()
	if err != nil {
		d.jobs.err = err
		return
	}
	d.enqueueExport("Sending…", func(ctx context.Context, runCopy *export.Copy) (func(), error) {
		postBatch := func(body []byte) (otlp.Response, error) { return d.host.Post(ctx, endpoint, header, body) }
		spanCount, err := otlp.Send(ctx, runCopy.Run, runCopy.Price, postBatch)
		return func() { d.closeWithToast("Sent " + textfmt.Count(spanCount, "span")) }, err
	})
}

func (d *Dialog) parseOTLPFields() (endpoint string, header map[string]string, err error) {
	endpoint, err = otlp.ResolveEndpoint(d.otlpEndpoint)
	header = map[string]string{"Content-Type": otlp.MediaType}
	if err != nil || d.otlpHeader == "" {
		return endpoint, header, err
	}
	name, value, err := otlp.ParseHeader(d.otlpHeader)
	header[name] = value
	return endpoint, header, err
}
