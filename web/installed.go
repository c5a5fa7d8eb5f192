package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/agentic-workflow-viewer/awv/web/internal/gocmd"
)

// buildCommand is the package, relative to the module's root, that builds the page.
const buildCommand = "./web/build/cmd"

func readMainModule() debug.Module {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main
	}
	return debug.Module{}
}

// ReadModuleVersion returns the tag or commit that this program was built from.
func ReadModuleVersion() string { return cmp.Or(readMainModule().Version, "(devel)") }

// LoadSite returns the embedded site. A binary from `go install` has none, since that runs no Makefile:
// it runs the build command of its own module version once, and caches the result.
func LoadSite() (map[string][]byte, error) {
	site, err := ReadEmbeddedSite()
	// Only a module that came through the module cache has a checksum.
	if module := readMainModule(); err != nil && module.Sum != "" {
		return loadCachedSite(module)
	}
	return site, err
}

func loadCachedSite(module debug.Module) (map[string][]byte, error) {
	cacheDirectory, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	directory := filepath.Join(cacheDirectory, "awv", "page-"+module.Version)
	if site, err := assembleSite(os.DirFS(directory)); err == nil {
		return site, nil
	}
	fmt.Fprintln(os.Stderr, "Building the page. This happens once and takes a minute or two…")
	buildErr := buildFromModule(module, directory)
	// If a concurrent awv finished first, buildErr is the failed rename and the cache is valid.
	site, err := assembleSite(os.DirFS(directory))
	if err != nil {
		return nil, fmt.Errorf("building the page, which needs Go: %w", cmp.Or(buildErr, err))
	}
	return site, nil
}

func buildFromModule(module debug.Module, outputDirectory string) error {
	if err := os.MkdirAll(filepath.Dir(outputDirectory), 0o700); err != nil {
		return err
	}
	tempDirectory, err := os.MkdirTemp(filepath.Dir(outputDirectory), "building-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(tempDirectory) }() // After a successful rename there is nothing to remove.

	sourceDirectory, err := findModuleSource(module, tempDirectory)
	if err != nil {
		return err
	}
	if _, err := runGo(sourceDirectory, "run", "-buildvcs=false", buildCommand, tempDirectory); err != nil {
		return err
	}
	return os.Rename(tempDirectory, outputDirectory)
}

// findModuleSource returns module's directory in the module cache, and downloads it only if it is absent.
func findModuleSource(module debug.Module, workingDirectory string) (string, error) {
	moduleCache, err := runGo(workingDirectory, "env", "GOMODCACHE")
	if err != nil {
		return "", err
	}
	directory := filepath.Join(moduleCache, filepath.FromSlash(module.Path)+"@"+module.Version)
	_, err = os.Stat(directory)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = runGo(workingDirectory, "mod", "download", module.Path+"@"+module.Version)
	}
	return directory, err
}

// runGo runs the go command for the host's platform and returns its output.
func runGo(directory string, args ...string) (string, error) {
	return gocmd.Run(context.Background(), directory, []string{"GOOS=", "GOARCH=", "GOWORK=off"}, args...)
}
