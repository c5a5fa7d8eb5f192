// Package web embeds the page's files and assembles them into a static site.
package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// The directory built contains only a placeholder until `make page` runs, so that a fresh clone compiles.
//
//go:embed static all:built
var embeddedFiles embed.FS

// ErrNoPage is returned by a binary that was built without the page.
var ErrNoPage = errors.New("this awv was built without its page: build it with `make build`")

// File names in the site.
const (
	IndexFile  = "index.html"
	WasmFile   = "app.wasm.gz"
	workerFile = "offline.js"
)

// ReadEmbeddedSite returns every file of the static site by its path.
func ReadEmbeddedSite() (map[string][]byte, error) {
	built, _ := fs.Sub(embeddedFiles, "built") // The name is valid.
	return assembleSite(built)
}

// assembleSite is [ReadEmbeddedSite] with the generated files read from built, the output directory of package build.
//
// The styles and scripts are inlined in index.html, so that the landing page renders
// from the first response and an HTML export can be a single file.
func assembleSite(built fs.FS) (map[string][]byte, error) {
	wasm, err := fs.ReadFile(built, WasmFile)
	if err != nil {
		return nil, ErrNoPage
	}
	wasmURL := fmt.Sprintf("%s?v=%.6x", WasmFile, sha256.Sum256(wasm))
	site := map[string][]byte{WasmFile: wasm, IndexFile: renderIndex(wasmURL, concatFiles(built, "wasm_exec.js"))}
	demos, _ := fs.Glob(built, "demos/*") // The pattern is valid.
	for _, demo := range demos {
		site[demo] = concatFiles(built, demo)
	}
	site[workerFile] = []byte(strings.NewReplacer(
		"{{version}}", fmt.Sprintf("%.6x", sha256.Sum256(site[IndexFile])),
		"{{files}}", strings.Join(append(demos, wasmURL), " "),
	).Replace(string(concatFiles(embeddedFiles, "static/worker/"+workerFile))))
	return site, nil
}

func renderIndex(wasmURL string, runtime []byte) []byte {
	style := concatFiles(embeddedFiles, "static/css/*.css")
	script := slices.Concat(runtime, concatFiles(embeddedFiles, "static/*.js"))
	policy := strings.Join([]string{
		"default-src 'none'",
		"script-src 'wasm-unsafe-eval' " + formatHashSource(script),
		"style-src " + formatHashSource(style),
		"style-src-attr 'unsafe-inline'",
		"img-src data: blob:",
		// The page contacts other hosts only for a URL that the user supplied.
		"connect-src 'self' http: https: ws: data: blob:",
		"worker-src 'self' blob:",
		"base-uri 'none'",
		"form-action 'none'",
	}, "; ")
	return []byte(strings.NewReplacer(
		"{{policy}}", policy,
		"{{style}}", string(style),
		"{{script}}", string(script),
		"{{wasm}}", wasmURL,
	).Replace(string(concatFiles(embeddedFiles, "static/"+IndexFile))))
}

// formatHashSource returns the Content Security Policy source expression that allows content.
func formatHashSource(content []byte) string {
	digest := sha256.Sum256(content)
	return "'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'"
}

// concatFiles concatenates the files that match pattern, sorted by name.
func concatFiles(files fs.FS, pattern string) []byte {
	var joined bytes.Buffer
	names, _ := fs.Glob(files, pattern) // The patterns are valid, and the matched files are readable.
	for _, name := range names {
		content, _ := fs.ReadFile(files, name)
		joined.Write(content)
	}
	return joined.Bytes()
}
