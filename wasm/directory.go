//go:build js && wasm

package main

import (
	"context"
	"net/url"
	"syscall/js"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// paramHandle is the route parameter that holds the id of a recent directory.
const paramHandle = "handle"

// installOpenHandlers connects the drops, pickers and recent directories of loader.js to workspace.
func (h *host) installOpenHandlers(workspace *viewer.Workspace) (onReady func()) {
	isIgnored := js.FuncOf(func(_ js.Value, args []js.Value) any { return source.IsIgnoredPath(args[0].String()) })
	openDirectory := func(id string) {
		workspace.OpenDirectory(url.Values{paramHandle: {id}}, &directory{host: h, id: id, isIgnored: isIgnored})
	}
	workspace.OnNavigate(func(route url.Values) {
		id := route.Get(paramHandle)
		isOpen := id == workspace.SourceParam(paramHandle) && workspace.HasOpenedLogs()
		if id != "" && !isOpen {
			openDirectory(id)
		}
	})
	handleFiles := js.FuncOf(func(_ js.Value, args []js.Value) any {
		workspace.Open(nil, func(ctx context.Context) ([]source.File, error) { return h.awaitDroppedFiles(ctx, args[0]) })
		return nil
	})
	handleDirectory := js.FuncOf(func(_ js.Value, args []js.Value) any {
		openDirectory(args[0].String())
		return nil
	})
	return func() { js.Global().Get("awv").Call("setHandlers", handleFiles, handleDirectory) }
}

// directory implements [viewer.Directory] on a directory handle, through the watcher of directories.js.
type directory struct {
	host      *host
	id        string
	isIgnored js.Func
	// watcher is undefined until the first call of NextChanges.
	watcher js.Value
}

func (d *directory) NextChanges(ctx context.Context) (changes viewer.DirectoryChanges, err error) {
	if d.watcher.IsUndefined() {
		d.watcher, err = await(ctx, js.Global().Get("awv").Call("watchDirectory", d.id, d.isIgnored))
		if err != nil {
			return changes, err
		}
	}
	result, err := await(ctx, d.watcher.Call("nextChanges"))
	if err != nil {
		d.watcher.Call("close")
		return changes, err
	}
	removedPaths := result.Get("removedPaths")
	for i := range removedPaths.Length() {
		changes.RemovedPaths = append(changes.RemovedPaths, removedPaths.Index(i).String())
	}
	changes.Files = d.host.convertFileEntries(ctx, result.Get("files"))
	return changes, nil
}
