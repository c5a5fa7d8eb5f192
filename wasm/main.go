//go:build js && wasm

// Command wasm is the page. It connects the browser's files, storage and network to the app.
package main

import (
	"runtime/debug"

	"github.com/agentic-workflow-viewer/awv/app/ui"
)

func main() {
	// Wasm memory ends at 4 GiB and exhausting it is fatal, so garbage collection must intensify before that.
	debug.SetMemoryLimit(2 << 30)
	debug.SetGCPercent(200)
	browserHost := newHost()
	ui.Run(browserHost, findRelay(), browserHost.installOpenHandlers)
}
