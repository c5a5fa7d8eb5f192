package main

import (
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

const (
	progressInterval  = 100 * time.Millisecond
	progressLineWidth = 60
)

// progressLine shows on standard error, if that is a terminal, how many bytes of files have been read.
type progressLine struct {
	readBytes atomic.Int64
	// stopSignal is nil unless the line is shown.
	stopSignal chan struct{}
}

func (p *progressLine) start(files []source.File) {
	if len(files) == 0 || !term.IsTerminal(int(os.Stderr.Fd())) {
		return
	}
	var totalBytes int64
	for _, file := range files {
		totalBytes += file.Size
	}
	p.stopSignal = make(chan struct{})
	go func() {
		ticks := time.Tick(progressInterval)
		for {
			select {
			case <-ticks:
				line := fmt.Sprintf("Reading %s: %s of %s",
					textfmt.Count(len(files), "file"), textfmt.Bytes(p.readBytes.Load()), textfmt.Bytes(totalBytes))
				fmt.Fprintf(os.Stderr, "\r%-*s", progressLineWidth, line)
			case <-p.stopSignal:
				return
			}
		}
	}()
}

func (p *progressLine) addBytes(byteCount int) { p.readBytes.Add(int64(byteCount)) }

// stop erases the line.
func (p *progressLine) stop() {
	if p.stopSignal != nil {
		p.stopSignal <- struct{}{} // The unbuffered send waits for an update in progress.
		fmt.Fprintf(os.Stderr, "\r%*s\r", progressLineWidth, "")
	}
}
