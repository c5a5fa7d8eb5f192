package build

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/text/syntax"
)

// dependency is a module of which the page's build uses a reduced copy.
// `go build ./wasm` uses the whole module and gives the same program, with a larger download.
type dependency struct {
	module string
	// included are glob patterns of the files and directories to copy.
	included []string
	// excluded are files to delete from the copy.
	excluded []string
	patches  []patch
}

// goAppDependency omits go-app's HTTP server, which has no build tag.
// It would link net/http and crypto/tls: 0.4 MB of the download.
func goAppDependency() dependency {
	const resourceFile = "pkg/app/resource.go"
	return dependency{
		module:   "github.com/maxence-charriere/go-app/v10",
		included: []string{"go.mod", "pkg/app", "pkg/errors"},
		excluded: []string{"pkg/app/http.go", "pkg/app/static.go", "pkg/app/wasm.go"},
		patches: []patch{
			{path: resourceFile, oldText: "\t\"net/http\"\n"},
			{path: resourceFile, oldText: "\t\tHandler:   http.FileServer(http.Dir(directory)),\n"},
			{path: resourceFile, oldText: "\thttp.Handler\n"},
			// go-app waits 8 ms before every frame. The page paces its own frames, and waits only after a recent one.
			{path: "pkg/app/app.go", oldText: "engine.Start(120)", newText: "engine.Start(1000)"},
		},
	}
}

// chromaDependency omits the grammars that package syntax does not use: 0.7 MB of the download, all parsed at start.
func chromaDependency() dependency {
	// The Go lexer is Go code, and refers to the HTML and template grammars.
	included := []string{
		"go.mod", "*.go", "lexers/lexers.go",
		"lexers/go.go", "lexers/html.go", "lexers/embedded/html.xml", "lexers/embedded/go_template.xml",
	}
	for _, language := range syntax.Languages() {
		if language != "go" {
			included = append(included, "lexers/embedded/"+language+".xml")
		}
	}
	return dependency{module: "github.com/alecthomas/chroma/v2", included: included}
}

// prepareSource copies the page's source into buildDirectory, with its go.mod pointing to the reduced dependencies.
func prepareSource(ctx context.Context, moduleDirectory, buildDirectory string) error {
	if err := copySource(moduleDirectory, buildDirectory, []string{"go.mod", "go.sum", "app", "wasm"}); err != nil {
		return err
	}
	for _, dependency := range []dependency{goAppDependency(), chromaDependency()} {
		if err := dependency.replaceIn(ctx, buildDirectory); err != nil {
			return fmt.Errorf("%s: %w", dependency.module, err)
		}
	}
	return nil
}

func (d dependency) replaceIn(ctx context.Context, buildDirectory string) error {
	if _, err := runGo(ctx, buildDirectory, "mod", "download", d.module); err != nil {
		return err
	}
	originalDirectory, err := runGo(ctx, buildDirectory, "list", "-m", "-f", "{{.Dir}}", d.module)
	if err != nil {
		return err
	}
	replacement := "./dependencies/" + d.module
	if err := d.writeCopy(originalDirectory, filepath.Join(buildDirectory, replacement)); err != nil {
		return err
	}
	_, err = runGo(ctx, buildDirectory, "mod", "edit", "-replace", d.module+"="+replacement)
	return err
}

func (d dependency) writeCopy(originalDirectory, copyDirectory string) error {
	if err := copySource(originalDirectory, copyDirectory, d.included); err != nil {
		return err
	}
	for _, path := range d.excluded {
		if err := os.Remove(filepath.Join(copyDirectory, path)); err != nil {
			return err
		}
	}
	for _, patch := range d.patches {
		if err := patch.apply(copyDirectory); err != nil {
			return err
		}
	}
	return nil
}

// copySource copies the files that match patterns, except tests. A pattern without a match is an error.
func copySource(sourceDirectory, targetDirectory string, patterns []string) error {
	files := os.DirFS(sourceDirectory)
	copyEntry := func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case entry.IsDir() || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		content, err := fs.ReadFile(files, path)
		if err != nil {
			return err
		}
		return writeFile(filepath.Join(targetDirectory, path), content)
	}
	for _, pattern := range patterns {
		matches, err := fs.Glob(files, pattern)
		if err != nil {
			return err
		}
		if len(matches) == 0 {
			return fmt.Errorf("no file in %s matches %s", sourceDirectory, pattern)
		}
		for _, match := range matches {
			if err := fs.WalkDir(files, match, copyEntry); err != nil {
				return err
			}
		}
	}
	return nil
}
