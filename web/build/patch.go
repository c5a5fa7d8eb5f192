package build

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
)

// patch replaces text that occurs exactly once in a file.
type patch struct {
	path    string
	oldText string
	newText string
}

// apply changes the file below directory. It fails unless oldText occurs exactly once.
func (p patch) apply(directory string) error {
	path := filepath.Join(directory, p.path)
	source, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("patch of %s does not apply: %w", p.path, err)
	}
	if count := bytes.Count(source, []byte(p.oldText)); count != 1 {
		return fmt.Errorf("patch of %s does not apply: %q occurs %d times, expected once", p.path, p.oldText, count)
	}
	return writeFile(path, bytes.Replace(source, []byte(p.oldText), []byte(p.newText), 1))
}
