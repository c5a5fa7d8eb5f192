// Package tail reads the new bytes of log files, as chunks that keep a remote copy identical to them.
//
// It keeps no file open and buffers nothing between reads. The file itself is the queue,
// so a slow reader uses no extra memory and does not delay other readers.
package tail

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
)

// CompressedSuffix is appended to the name of a log that an agent CLI compresses.
const CompressedSuffix = ".zst"

// File is a file at the time of one stat call.
type File struct {
	// Path contains no symlinks.
	Path string
	Info fs.FileInfo
	// ArchiveLogs are the paths of the archive entries to read. All other entries are skipped.
	ArchiveLogs []string
}

// ToSource returns f as an entry of a directory. Opening it fails if its path has come to contain a symlink.
func (f File) ToSource() source.File {
	file := diskfs.NewFile(f.Path, f.Info)
	file.InDirectory = true
	openContent := file.Open
	file.Open = func() (source.Content, error) {
		if err := checkNoSymlink(f); err != nil {
			return nil, diskfs.UnwrapPathError(err)
		}
		return openContent()
	}
	return file
}

// IsUnchanged reports whether before and after describe the same file with the same size and modification time.
func IsUnchanged(before, after fs.FileInfo) bool {
	if before == nil || after == nil {
		return false
	}
	return before.Size() == after.Size() && before.ModTime().Equal(after.ModTime()) && diskfs.IsSameFile(before, after)
}

// HaveSameName reports whether one path may be the other after the file has been moved or compressed.
func HaveSameName(first, second string) bool {
	getName := func(path string) string { return strings.TrimSuffix(filepath.Base(path), CompressedSuffix) }
	return getName(first) == getName(second)
}

// Reader tracks how much of each file has been read.
type Reader struct {
	// cursors is keyed by stream path. A file has one stream unless it is an archive.
	cursors map[string]*cursor
	files   map[string]*fileState
}

type fileState struct {
	// info describes the file at the last completed read. It is nil if that read must be repeated.
	info        fs.FileInfo
	streamPaths []string
}

// NewReader returns a reader for a copy that already has the bytes before positions.
func NewReader(positions []relayapi.Position) *Reader {
	r := &Reader{cursors: map[string]*cursor{}, files: map[string]*fileState{}}
	for _, position := range positions {
		r.cursors[position.Path] = &cursor{Position: position}
	}
	return r
}

// Read passes the new bytes of file to emit, which must not retain them. It stops at the first error of emit.
func (r *Reader) Read(file File, emit func(relayapi.Chunk) error) error {
	state := cmp.Or(r.files[file.Path], new(fileState))
	if IsUnchanged(state.info, file.Info) {
		return nil
	}
	if err := checkNoSymlink(file); err != nil {
		return err
	}
	read := fileRead{cursors: r.cursors, file: file, emit: emit}
	read.hasGrown = state.info != nil && os.SameFile(state.info, file.Info) && file.Info.Size() > state.info.Size()
	r.files[file.Path] = state
	state.info = nil
	for {
		read.extractStreams()
		for streamPath := range read.isStreamVisited {
			if !slices.Contains(state.streamPaths, streamPath) {
				state.streamPaths = append(state.streamPaths, streamPath)
			}
		}
		if !read.needsRestart || read.emitErr != nil {
			break
		}
	}
	// A corrupt file would fail again, so only a file that could not be opened is retried.
	if read.emitErr == nil && (read.extractErr == nil || read.hasOpenedStream) {
		state.info = file.Info
	}
	return cmp.Or(read.emitErr, read.extractErr)
}

func checkNoSymlink(file File) error {
	path := file.Path
	if diskfs.IsVirtual(file.Info) {
		path = filepath.Dir(path)
	}
	resolvedPath, err := filepath.EvalSymlinks(path)
	if err == nil && resolvedPath != path {
		return fmt.Errorf("%s now resolves to %s; symlinks below a root are not followed", path, resolvedPath)
	}
	return err
}

// HasStream reports whether the reader has a position in the stream at path.
func (r *Reader) HasStream(path string) bool { return r.cursors[path] != nil }

// RetainFiles discards the state of all other files than files, and returns the sorted paths of their streams.
func (r *Reader) RetainFiles(files []File) (removedPaths []string) {
	retainedFiles := map[string]*fileState{}
	isStreamRetained := map[string]bool{}
	for _, file := range files {
		if state := r.files[file.Path]; state != nil {
			retainedFiles[file.Path] = state
			for _, streamPath := range state.streamPaths {
				isStreamRetained[streamPath] = true
			}
		}
	}
	r.files = retainedFiles
	for streamPath := range r.cursors {
		if !isStreamRetained[streamPath] {
			removedPaths = append(removedPaths, streamPath)
			delete(r.cursors, streamPath)
		}
	}
	slices.Sort(removedPaths)
	return removedPaths
}

// fileRead is the state of one call of [Reader.Read].
type fileRead struct {
	cursors map[string]*cursor
	file    File
	emit    func(relayapi.Chunk) error
	// hasGrown is set if file is the one that was read last time, and is larger now.
	hasGrown        bool
	hasOpenedStream bool
	emitErr         error

	// extractStreams resets the following fields.
	isStreamVisited map[string]bool
	// needsRestart is set if a stream did not match its cursor, and must be read from the start.
	needsRestart bool
	extractErr   error
}

func (r *fileRead) extractStreams() {
	r.isStreamVisited = map[string]bool{}
	r.needsRestart = false
	r.extractErr = nil
	extractor := source.Extractor{
		NewSpool: diskfs.NewSpoolFactory(),
		OnError:  func(_ string, err error) { r.extractErr = cmp.Or(r.extractErr, err) },
		OnStream: r.readStream,
	}
	extractor.Extract(diskfs.NewFile(r.file.Path, r.file.Info))
}

func (r *fileRead) readStream(stream source.Stream) error {
	isExcludedEntry := stream.InDirectory && !slices.Contains(r.file.ArchiveLogs, stream.Path)
	if r.emitErr != nil || isExcludedEntry || r.isStreamVisited[stream.Path] {
		return r.emitErr
	}
	r.isStreamVisited[stream.Path] = true
	r.hasOpenedStream = true
	streamCursor, hasCursor := r.cursors[stream.Path]
	if !hasCursor {
		streamCursor = &cursor{Position: relayapi.Position{Path: stream.Path}}
	}
	newBytes, isPrefixIntact := streamCursor.skipPrefix(stream, r.hasGrown)
	if !isPrefixIntact {
		r.needsRestart = true
		r.hasGrown = false
		delete(r.cursors, stream.Path)
		return nil
	}
	// The limit lets the read end while the log keeps growing. A replaced file is read to its end,
	// because it may have been replaced again since the stat call.
	if r.hasGrown && stream.Bytes != nil {
		newBytes = io.LimitReader(newBytes, r.file.Info.Size()-streamCursor.Size)
	}
	r.cursors[stream.Path] = streamCursor
	return streamCursor.emitChunks(newBytes, !hasCursor, func(chunk relayapi.Chunk) error {
		chunk.IsVerbatim = diskfs.IsVerbatim(stream)
		return r.emitChunk(chunk)
	})
}

func (r *fileRead) emitChunk(chunk relayapi.Chunk) error {
	chunk.ModifiedMillis = r.file.Info.ModTime().UnixMilli()
	r.emitErr = r.emit(chunk)
	return r.emitErr
}
