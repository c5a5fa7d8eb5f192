package loader

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

const (
	// chunkSize is small enough that parsing one chunk does not block the page noticeably.
	chunkSize = 512 << 10
	// ProbeSize is the number of bytes of a file in a directory that are searched for a known record.
	// A file without one is skipped.
	ProbeSize = 16 << 20
)

// largeRecordMutex admits one worker of the process at a time to files with large records,
// so that peak memory is independent of the number of workers and loaders.
var largeRecordMutex sync.Mutex

var chunkPool = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// LoadOptions configures [Loader.Load]. The zero value reads one file at a time.
type LoadOptions struct {
	// WorkerCount is the number of files that are read concurrently.
	WorkerCount int
	// OnProgress is called from any worker with the size of each read from a file, and with 0 after each chunk.
	// No reader is locked during the call, so it may build runs.
	OnProgress func(byteCount int)
}

// Load reads files to their end. Unreadable input becomes a [Problem]. The only error
// is that of ctx; the data read until then stays loaded.
func (l *Loader) Load(ctx context.Context, files []source.File, options LoadOptions) error {
	queue := make(chan source.File, len(files))
	for _, file := range files {
		queue <- file
	}
	close(queue)

	if options.OnProgress == nil {
		options.OnProgress = func(int) {}
	}
	var workers sync.WaitGroup
	for range min(max(options.WorkerCount, 1), len(files)) {
		workers.Go(func() {
			buffer := chunkPool.Get().(*[chunkSize]byte)
			defer chunkPool.Put(buffer)
			worker := &loadWorker{loader: l, onProgress: options.OnProgress, buffer: buffer[:]}
			worker.readFiles(ctx, queue)
		})
	}
	workers.Wait()
	return ctx.Err()
}

// loadWorker reads one file at a time.
type loadWorker struct {
	loader     *Loader
	onProgress func(byteCount int)
	buffer     []byte
	// limit applies to the current file.
	limit DecompressionLimit
}

func (w *loadWorker) readFiles(ctx context.Context, queue <-chan source.File) {
	extractor := source.Extractor{
		NewSpool: w.loader.config.NewSpool,
		OnStream: func(stream source.Stream) error { return w.readStream(ctx, stream) },
		OnError: func(path string, err error) {
			if ctx.Err() == nil {
				w.loader.addLoadError(path, err)
			}
		},
	}
	for file := range queue {
		if ctx.Err() != nil {
			return
		}
		openFile := file.Open
		file.Open = func() (source.Content, error) {
			content, err := openFile()
			return countingContent{Content: content, onRead: w.countBytes}, err
		}
		w.limit = DecompressionLimit{}
		extractor.Extract(file)
	}
}

func (w *loadWorker) countBytes(byteCount int) {
	w.limit.CompressedBytes += int64(byteCount)
	w.onProgress(byteCount)
}

// readStream adds stream as a source, and removes it again if it is not a log.
func (w *loadWorker) readStream(ctx context.Context, stream source.Stream) error {
	s := w.loader.AddStoredSource(stream.Path, stream.Bytes)
	err := w.copyAndClose(ctx, s, stream)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	if s.IsLog() {
		return err
	}
	w.loader.RemoveSource(s)
	if s.spool != nil {
		w.limit.RecordCount -= s.recordCount // The records of a removed source use no memory.
	}
	if err == nil && !stream.InDirectory {
		return notLogError{s.newNotLogError()}
	}
	return err
}

// copyAndClose writes stream to s until an error occurs, which is io.EOF at the end of stream.
// It returns nil if it stops because no format accepts the first bytes.
func (w *loadWorker) copyAndClose(ctx context.Context, s *Source, stream source.Stream) error {
	probeSize := int64(ProbeSize)
	if !stream.InDirectory {
		probeSize += jsonl.MaxRecordSize
	}
	var err error
	hasLargeRecord := false
	for err == nil && (s.IsLog() || s.Size() < probeSize || s.isInMarkedDocument()) {
		if !hasLargeRecord && s.splitter.PendingSize() > jsonl.LargeRecordSize {
			hasLargeRecord = true
			largeRecordMutex.Lock()
			defer largeRecordMutex.Unlock()
		}
		err = w.copyChunk(ctx, s, stream)
	}
	// Close parses the buffered bytes, so it runs before largeRecordMutex is released.
	s.Close()
	return err
}

func (w *loadWorker) copyChunk(ctx context.Context, s *Source, stream source.Stream) error {
	if err := w.limit.Check(); err != nil {
		return err
	}
	byteCount, readErr := source.ReadFull(stream, w.buffer)
	previousRecordCount := s.recordCount
	_, writeErr := s.Write(w.buffer[:byteCount])
	if s.spool != nil {
		w.limit.RecordCount += s.recordCount - previousRecordCount
	}
	err := cmp.Or(ctx.Err(), writeErr, readErr)
	// A few compressed bytes can expand to many chunks, so countBytes alone may report too rarely.
	w.onProgress(0)
	return err
}

// countingContent reports the size of each Read to onRead.
type countingContent struct {
	source.Content
	onRead func(byteCount int)
}

func (c countingContent) Read(buffer []byte) (int, error) {
	byteCount, err := c.Content.Read(buffer)
	c.onRead(byteCount)
	return byteCount, err
}
