package publish

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/native/atomicfile"
	"github.com/agentic-workflow-viewer/awv/web"
)

const manifestName = ".awv-site.json"

// manifest records the contents that awv wrote to the page's files, to distinguish them from the user's own or
// edited files.
type manifest struct {
	// Digests maps each file's path in the site to SHA-256 digests. During an update it has the old and the new one.
	Digests map[string][]string `json:"awv_site_sha256"`
}

func computeDigest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// readManifest returns the manifest of the site in directory. For a site without one, it infers the entries for names.
func readManifest(directory string, names []string) (manifest, error) {
	path := filepath.Join(directory, manifestName)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return inferManifest(directory, names), nil
	}
	if err != nil {
		return manifest{}, err
	}
	var stored manifest
	if json.Unmarshal(content, &stored) != nil || stored.Digests == nil {
		return manifest{}, newForeignFileError(path)
	}
	return stored, nil
}

// inferManifest recognizes the files of a site that an earlier version wrote, or whose manifest was not copied.
// Its page names the digest of the wasm, and its service worker lists the demos.
func inferManifest(directory string, names []string) manifest {
	const workerName = "offline.js"
	readSiteFile := func(name string) []byte {
		// An unreadable file is not recognized.
		content, _ := os.ReadFile(filepath.Join(directory, filepath.FromSlash(name)))
		return content
	}
	index := readSiteFile(web.IndexFile)
	worker := readSiteFile(workerName)
	hasPage := source.IsViewerPage(index) && !bytes.Contains(index, []byte(source.RunPartTag))
	hasWorker := bytes.Contains(worker, []byte("`awv ${registration.scope}"))

	inferred := manifest{Digests: map[string][]string{}}
	for _, name := range names {
		digest := computeDigest(readSiteFile(name))
		var isOwned bool
		switch name {
		case web.IndexFile:
			isOwned = hasPage
		case workerName:
			isOwned = hasWorker
		case web.WasmFile:
			isOwned = bytes.Contains(slices.Concat(index, worker), []byte(name+"?v="+digest[:12]))
		default:
			isOwned = hasWorker && bytes.Contains(worker, []byte(name))
		}
		if isOwned {
			inferred.addDigest(name, digest)
		}
	}
	return inferred
}

func (m manifest) addDigest(name, digest string) {
	if !slices.Contains(m.Digests[name], digest) {
		m.Digests[name] = append(m.Digests[name], digest)
	}
}

// checkOwned fails if path exists with content that the manifest does not list for name.
func (m manifest) checkOwned(name, path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return newForeignFileError(path)
	}
	content, err := os.ReadFile(path)
	if err != nil || slices.Contains(m.Digests[name], computeDigest(content)) {
		return err
	}
	return newForeignFileError(path)
}

func (m manifest) writeToDirectory(directory string) error {
	content, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(directory, manifestName), 0o644, append(content, '\n'))
}
