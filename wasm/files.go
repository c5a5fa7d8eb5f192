//go:build js && wasm

package main

import (
	"context"
	"slices"
	"strings"
	"syscall/js"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// awaitDroppedFiles blocks until loader.js has listed the files that were dropped or selected.
func (h *host) awaitDroppedFiles(ctx context.Context, promise js.Value) ([]source.File, error) {
	entries, err := await(ctx, promise)
	if err != nil {
		return nil, err
	}
	return h.convertFileEntries(ctx, entries), nil
}

// convertFileEntries converts an array of the file entries of loader.js or directories.js.
func (h *host) convertFileEntries(ctx context.Context, entries js.Value) []source.File {
	entryCount := entries.Length()
	files := make([]source.File, 0, entryCount)
	for i := range entryCount {
		timeslice.Yield(ctx)
		entry := entries.Index(i)
		filePath := entry.Get("path").String()
		isInDirectory := entry.Get("isInDirectory").Truthy()
		if isInDirectory && source.IsIgnoredPath(filePath) {
			continue
		}
		size := int64(unknownSize)
		var modifiedTime time.Time
		if sizeValue := entry.Get("size"); !sizeValue.IsUndefined() {
			size = int64(sizeValue.Float())
			modifiedTime = time.UnixMilli(int64(entry.Get("lastModified").Float()))
		}
		file := h.newBlobFile(filePath, entry.Get("file"), entry.Get("reopen"), size)
		file.InDirectory = isInDirectory
		file.Modified = modifiedTime
		files = append(files, file)
	}
	// If modification times are unknown, descending path order puts the newest of the logs named by date first.
	slices.SortFunc(files, func(a, b source.File) int { return strings.Compare(b.Path, a.Path) })
	return files
}
