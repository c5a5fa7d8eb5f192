package publish

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/native/atomicfile"
)

const runsDirectory = "runs"

// Site is a directory with the page and a gallery of runs.
type Site struct {
	Directory string
	// PageFiles holds the page's files by their path in the site.
	PageFiles map[string][]byte
	Runs      []*export.Copy
	// Inputs are the paths that Runs were read from. No file among them is overwritten.
	Inputs []string
}

// Write writes the site. It writes nothing if that would replace an input or a file that awv did not write.
func (s *Site) Write(ctx context.Context) error {
	pageFiles := s.renderPageFiles()
	pageNames := slices.Sorted(maps.Keys(pageFiles))
	interimManifest, err := readManifest(s.Directory, pageNames)
	if err != nil {
		return err
	}
	finalManifest := manifest{Digests: maps.Clone(interimManifest.Digests)}
	for name, content := range pageFiles {
		digest := computeDigest(content)
		interimManifest.addDigest(name, digest)
		finalManifest.Digests[name] = []string{digest}
	}
	if err := s.checkTargets(ctx, interimManifest, pageNames); err != nil {
		return err
	}

	for _, name := range slices.Concat(pageNames, s.listRunNames()) {
		if err := os.MkdirAll(filepath.Dir(s.resolvePath(name)), 0o755); err != nil {
			return err
		}
	}
	if err := interimManifest.writeToDirectory(s.Directory); err != nil {
		return err
	}
	for i, name := range s.listRunNames() {
		if err := WriteFile(s.resolvePath(name), export.AWV, s.Runs[i]); err != nil {
			return err
		}
	}
	for _, name := range pageNames {
		if err := atomicfile.WriteBytes(s.resolvePath(name), 0o644, pageFiles[name]); err != nil {
			return err
		}
	}
	return finalManifest.writeToDirectory(s.Directory)
}

// ListUnlistedRuns returns the paths of the files in the runs directory that the gallery does not list.
func (s *Site) ListUnlistedRuns() []string {
	var unlisted []string
	listed := s.listRunNames()
	entries, _ := os.ReadDir(s.resolvePath(runsDirectory)) // A site without runs has no such directory.
	for _, entry := range entries {
		if name := runsDirectory + "/" + entry.Name(); !slices.Contains(listed, name) {
			unlisted = append(unlisted, s.resolvePath(name))
		}
	}
	return unlisted
}

func (s *Site) checkTargets(ctx context.Context, owned manifest, pageNames []string) error {
	for _, name := range pageNames {
		if err := owned.checkOwned(name, s.resolvePath(name)); err != nil {
			return err
		}
	}
	for _, name := range s.listRunNames() {
		if err := CheckNotInput(ctx, s.resolvePath(name), s.Inputs); err != nil {
			return err
		}
		if err := CheckReplaceable(s.resolvePath(name)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Site) resolvePath(name string) string {
	return filepath.Join(s.Directory, filepath.FromSlash(name))
}

// listRunNames returns each run's path in the site, which depends only on its ID, so that its URL survives an update.
func (s *Site) listRunNames() []string {
	names := make([]string, len(s.Runs))
	for i, runCopy := range s.Runs {
		names[i] = fmt.Sprintf("%s/%.8x%s", runsDirectory, sha256.Sum256([]byte(runCopy.Run.ID)), export.AWV.Extension)
	}
	return names
}
