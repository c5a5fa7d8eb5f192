package viewer

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

const (
	// overlapSize is the number of loaded bytes that are compared with the file before more are appended.
	overlapSize = 4 << 10
	// copyChunkSize is small enough that parsing one chunk does not block the page noticeably.
	copyChunkSize = 512 << 10
)

// directoryRun keeps the loader of a directory's open run equal to its files.
type directoryRun struct {
	directory *directorySource
	id        string
	loader    *loader.Loader
	// files holds the version of each file that the loader has.
	files map[string]loadedFile
	// isSyncing is set while changes are being read. needsSync requests another sync.
	isSyncing, needsSync bool
	isDeleted            bool
	clockTimer           timer
}

type loadedFile struct {
	source.File
	// growing is the source to which new bytes are appended, or nil if the file has not grown since it was loaded.
	growing *loader.Source
}

// fileUpdate brings the loader to a new version of one file.
type fileUpdate struct {
	loadedFile
	// replacement holds the file's new sources. If it is nil, appended follows the bytes of the growing source.
	replacement *loader.Loader
	appended    []byte
}

// openRun loads the run with the given id and shows it.
func (d *directorySource) openRun(id string) {
	w := d.workspace
	load := newFileLoad(w, d.sourceParams)
	load.directoryRun = &directoryRun{directory: d, id: id, loader: load.loader, files: map[string]loadedFile{}}
	files := d.listRunFiles(id)
	for _, file := range files {
		load.directoryRun.files[file.Path] = loadedFile{File: file}
	}
	w.startLoad(load, func(context.Context) ([]source.File, error) { return files, nil })
}

// update passes the state of the run's files to the view, before each frame.
func (r *directoryRun) update() {
	d := r.directory
	view := d.workspace.runView
	summary := d.list.find(r.id)
	r.isDeleted = summary == nil
	view.isLive = view.run != nil && d.isWatching && !r.isDeleted
	if !view.isLive {
		return
	}
	view.lastAppendTime = max(summary.LastWrite, view.run.End)
	if delay, isTicking := view.findNextClockTick(); isTicking {
		r.clockTimer.start(d.env.Scheduler, delay, d.env.Scheduler.RequestFrame)
	}
}

// requestSync reads the changes of the run's files in the background. A deleted file stays loaded.
func (r *directoryRun) requestSync() {
	d := r.directory
	r.needsSync = r.isSyncing || d.workspace.load != nil
	if r.needsSync {
		return
	}
	changedFiles := slices.DeleteFunc(d.listRunFiles(r.id), func(file source.File) bool {
		loaded, isLoaded := r.files[file.Path]
		return isLoaded && loaded.Size == file.Size && loaded.Modified.Equal(file.Modified)
	})
	if len(changedFiles) == 0 {
		return
	}
	r.isSyncing = true
	loadedFiles := maps.Clone(r.files)
	go func() {
		var updates []fileUpdate
		for _, file := range changedFiles {
			updates = append(updates, r.readUpdate(loadedFiles[file.Path], file))
		}
		d.post(func() { r.applyUpdates(updates) })
	}()
}

// readUpdate reads the difference between loaded and file. It blocks.
func (r *directoryRun) readUpdate(loaded loadedFile, file source.File) fileUpdate {
	update := fileUpdate{loadedFile: loadedFile{File: file, growing: loaded.growing}}
	var err error
	if loaded.growing != nil {
		if update.appended, err = readAppendedBytes(file, loaded.growing.Bytes()); err == nil {
			return update
		}
	}
	ctx := r.directory.ctx
	update.growing = nil
	update.replacement = r.directory.workspace.newLoader()
	if !r.isPlainText(loaded) {
		_ = update.replacement.Load(ctx, []source.File{file}, loader.LoadOptions{}) // It fails only if ctx ends.
		return update
	}
	update.growing = update.replacement.AddGrowingSource(file.Path)
	if err := copyFile(ctx, update.growing, file); err != nil {
		update.replacement.AddProblem(file.Path, err)
	}
	return update
}

// isPlainText reports whether the loader read the bytes of loaded without decompressing or decoding them.
func (r *directoryRun) isPlainText(loaded loadedFile) bool {
	for _, s := range r.loader.Sources() {
		if s.Path() == loaded.Path && s.Size() == loaded.Size {
			return true
		}
	}
	return loaded.growing != nil
}

var errFileRewritten = errors.New("the file does not start with the loaded bytes")

// readAppendedBytes returns the bytes of file that follow loaded.
func readAppendedBytes(file source.File, loaded *io.SectionReader) ([]byte, error) {
	start := max(loaded.Size()-overlapSize, 0)
	if file.Size <= loaded.Size() {
		return nil, errFileRewritten
	}
	content, err := withoutCopy(file).Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }() // Nothing was written.
	overlap := make([]byte, loaded.Size()-start)
	if _, err := loaded.ReadAt(overlap, start); err != nil {
		return nil, err
	}
	data := make([]byte, file.Size-start)
	if byteCount, err := content.ReadAt(data, start); byteCount < len(data) {
		return nil, err
	}
	appended, hasOverlap := bytes.CutPrefix(data, overlap)
	if !hasOverlap {
		return nil, errFileRewritten
	}
	return appended, nil
}

// copyFile writes the first file.Size bytes of file to target.
func copyFile(ctx context.Context, target *loader.Source, file source.File) error {
	content, err := withoutCopy(file).Open()
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }() // Nothing was written.
	buffer := make([]byte, copyChunkSize)
	for err == nil && target.Size() < file.Size && ctx.Err() == nil {
		var byteCount int
		byteCount, err = source.ReadFull(content, buffer[:min(copyChunkSize, file.Size-target.Size())])
		_, writeErr := target.Write(buffer[:byteCount])
		if errors.Is(err, io.EOF) || writeErr != nil {
			return writeErr
		}
		timeslice.Yield(ctx)
	}
	return err
}

func (r *directoryRun) applyUpdates(updates []fileUpdate) {
	r.isSyncing = false
	if r.directory.run != r {
		return
	}
	for _, update := range updates {
		r.applyUpdate(update)
	}
	r.directory.workspace.rebuildFollowedRun()
	if r.needsSync {
		r.requestSync()
	}
}

func (r *directoryRun) applyUpdate(update fileUpdate) {
	r.files[update.Path] = update.loadedFile
	if update.replacement != nil {
		r.removeSources(update.Path)
		r.loader.AdoptSources(update.replacement)
	} else if _, err := update.growing.Write(update.appended); err != nil {
		r.loader.AddProblem(update.Path, err)
	}
	if update.growing != nil {
		update.growing.Flush()
	}
}

// removeSources removes what was read from the file at path, which may be compressed or an archive.
func (r *directoryRun) removeSources(path string) {
	decompressedPath := strings.TrimSuffix(strings.TrimSuffix(path, ".gz"), ".zst")
	for _, s := range r.loader.Sources() {
		if s.Path() == decompressedPath || strings.HasPrefix(s.Path(), decompressedPath+"/") {
			r.loader.RemoveSource(s)
		}
	}
}
