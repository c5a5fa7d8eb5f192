// Command release builds the archives of `make dist` into the directory given as its argument.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"
	"time"

	"github.com/agentic-workflow-viewer/awv/web"
	"github.com/agentic-workflow-viewer/awv/web/internal/gocmd"
)

const (
	cliPackage = "./relay/cmd/awv"
	wasmTarget = "js/wasm"
)

func listNativeTargets() []string {
	return []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./web/build/release DIR")
	}
	if err := buildRelease(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func buildRelease(outputDirectory string) error {
	notices, noticesErr := collectThirdPartyLicences()
	licence, licenceErr := os.ReadFile("LICENSE")
	readme, readmeErr := os.ReadFile("README.md")
	site, siteErr := web.ReadEmbeddedSite()
	if err := errors.Join(noticesErr, licenceErr, readmeErr, siteErr); err != nil {
		return err
	}
	if err := os.MkdirAll(outputDirectory, 0o755); err != nil {
		return err
	}
	filesByArchive := map[string]map[string][]byte{"awv-site.zip": site}
	for _, target := range listNativeTargets() {
		extension := ".tar.gz"
		executableName := "awv"
		if strings.HasPrefix(target, "windows") {
			extension = ".zip"
			executableName = "awv.exe"
		}
		executable, err := compileCLI(target, filepath.Join(outputDirectory, executableName))
		if err != nil {
			return err
		}
		archiveName := "awv-" + strings.ReplaceAll(target, "/", "-") + extension
		filesByArchive[archiveName] = map[string][]byte{executableName: executable, "README.md": readme}
	}
	var checksums bytes.Buffer
	for _, archiveName := range slices.Sorted(maps.Keys(filesByArchive)) {
		files := filesByArchive[archiveName]
		files["LICENSE"] = licence
		files["THIRD-PARTY-LICENSES.txt"] = notices
		archive, err := encodeArchive(archiveName, files)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(outputDirectory, archiveName), archive, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(archive), archiveName)
	}
	log.Print(checksums.String())
	return os.WriteFile(filepath.Join(outputDirectory, "SHA256SUMS"), checksums.Bytes(), 0o644)
}

// runGo runs the go command for target, which has the form GOOS/GOARCH.
func runGo(target string, args ...string) (string, error) {
	goos, goarch, _ := strings.Cut(target, "/")
	return gocmd.Run(context.Background(), ".", []string{"GOOS=" + goos, "GOARCH=" + goarch, "CGO_ENABLED=0"}, args...)
}

func compileCLI(target, tempPath string) ([]byte, error) {
	log.Println("building", target)
	if _, err := runGo(target, "build", "-trimpath", "-ldflags=-s -w", "-o", tempPath, cliPackage); err != nil {
		return nil, err
	}
	executable, err := os.ReadFile(tempPath)
	return executable, errors.Join(err, os.Remove(tempPath))
}

// encodeArchive returns a zip archive if archiveName ends in ".zip", and a gzipped tar archive otherwise.
func encodeArchive(archiveName string, contentByPath map[string][]byte) ([]byte, error) {
	files := fstest.MapFS{}
	for path, content := range contentByPath {
		files[path] = &fstest.MapFile{Data: content, Mode: 0o644, ModTime: time.Now()}
		if path == "awv" {
			files[path].Mode = 0o755
		}
		if directory := filepath.Dir(path); directory != "." {
			files[directory] = &fstest.MapFile{Mode: os.ModeDir | 0o755, ModTime: time.Now()}
		}
	}
	var buffer bytes.Buffer
	var err error
	if strings.HasSuffix(archiveName, ".zip") {
		archive := zip.NewWriter(&buffer)
		err = errors.Join(archive.AddFS(files), archive.Close())
	} else {
		compressor := gzip.NewWriter(&buffer)
		archive := tar.NewWriter(compressor)
		err = errors.Join(archive.AddFS(files), archive.Close(), compressor.Close())
	}
	return buffer.Bytes(), err
}
