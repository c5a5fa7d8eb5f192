// Package build generates the built files of the page: the wasm, its runtime and the demos.
// Only its command imports it, so none of it is linked into awv.
package build

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentic-workflow-viewer/awv/web"
	"github.com/agentic-workflow-viewer/awv/web/build/relink"
	"github.com/agentic-workflow-viewer/awv/web/internal/gocmd"
)

// WritePage builds the page of the module in moduleDirectory into outputDirectory. It needs the go command.
func WritePage(ctx context.Context, moduleDirectory, outputDirectory string) error {
	buildDirectory, err := os.MkdirTemp("", "awv-page")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(buildDirectory) }() // A leftover temporary directory is harmless.

	if err := prepareSource(ctx, moduleDirectory, buildDirectory); err != nil {
		return err
	}
	wasm, err := buildWasm(ctx, buildDirectory)
	if err != nil {
		return err
	}
	// The runtime must come from the Go toolchain that built the wasm.
	goRoot, err := runGo(ctx, buildDirectory, "env", "GOROOT")
	if err != nil {
		return err
	}
	runtime, err := os.ReadFile(filepath.Join(goRoot, "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		return err
	}
	return errors.Join(
		writeFile(filepath.Join(outputDirectory, web.WasmFile), compressGzip(wasm)),
		writeFile(filepath.Join(outputDirectory, "wasm_exec.js"), runtime),
		writeDemos(moduleDirectory, filepath.Join(outputDirectory, "demos")),
	)
}

func buildWasm(ctx context.Context, buildDirectory string) ([]byte, error) {
	path := filepath.Join(buildDirectory, "app.wasm")
	args := slices.Concat(
		[]string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w"},
		listInliningFlags(),
		[]string{"-o", path, "./wasm"},
	)
	if _, err := runGo(ctx, buildDirectory, args...); err != nil {
		return nil, err
	}
	wasm, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	goVersion, err := runGo(ctx, buildDirectory, "env", "GOVERSION")
	if err != nil {
		return nil, err
	}
	return relink.Apply(wasm, goVersion)
}

// runGo runs the go command for js/wasm and returns its output.
func runGo(ctx context.Context, directory string, args ...string) (string, error) {
	return gocmd.Run(ctx, directory, []string{"GOOS=js", "GOARCH=wasm", "GOWORK=off"}, args...)
}

func compressGzip(data []byte) []byte {
	var compressed bytes.Buffer
	// The level is valid, and writes to a bytes.Buffer do not fail.
	w, _ := gzip.NewWriterLevel(&compressed, gzip.BestCompression)
	_, _ = w.Write(data)
	_ = w.Close()
	return compressed.Bytes()
}

func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}
