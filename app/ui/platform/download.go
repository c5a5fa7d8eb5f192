package platform

import (
	"cmp"
	"context"
	"io"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
)

// Download is a file that a goroutine writes outside the Go heap, yielding between writes.
type Download struct {
	ctx   context.Context
	host  Host
	spool source.Spool
	size  int64
}

// NewDownload returns an empty file. Writes fail once ctx has ended.
func NewDownload(ctx context.Context, host Host) *Download {
	return &Download{ctx: ctx, host: host, spool: host.NewSpool()}
}

// Size returns the number of bytes written.
func (d *Download) Size() int64 { return d.size }

func (d *Download) Write(data []byte) (int, error) {
	timeslice.Yield(d.ctx)
	if err := d.ctx.Err(); err != nil {
		return 0, err
	}
	if err := d.host.WaitForCapacity(); err != nil {
		return 0, err
	}
	d.size += int64(len(data))
	return d.spool.Write(data)
}

// Save passes the file to the browser, unless its context has ended.
func (d *Download) Save(name, mediaType string) error {
	if err := d.ctx.Err(); err != nil {
		return err
	}
	return d.host.Download(name, mediaType, d.spool)
}

// Downloader saves files in the background and reports failures to the user.
type Downloader struct {
	host      Host
	showError func(message string)
}

// NewDownloader returns a downloader that passes the message of each failure to showError.
func NewDownloader(host Host, showError func(message string)) Downloader {
	return Downloader{host: host, showError: showError}
}

// SaveBytes saves content as a file with the given name.
func (d Downloader) SaveBytes(name, mediaType string, content []byte) {
	d.SaveStream(mediaType, func(w io.Writer) (string, error) {
		_, err := w.Write(content)
		return name, err
	})
}

// SaveStream saves what write produces as a file with the name that it returns. write runs in a goroutine.
func (d Downloader) SaveStream(mediaType string, write func(io.Writer) (name string, err error)) {
	file := NewDownload(d.host.Context(), d.host)
	go func() {
		name, err := write(file)
		if err == nil {
			err = file.Save(name, mediaType)
		}
		if err != nil {
			dom.Post(func() { d.showError(cmp.Or(name, "The file") + " could not be saved: " + err.Error()) })
		}
	}()
}
