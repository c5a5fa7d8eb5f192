// Package install adds `awv hook` to the settings files of agent CLIs, and removes it.
// Its functions require CLIs whose [agentdir.CLI.Hooks] is not nil.
package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tailscale/hujson"

	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
)

// File is one settings file of a CLI. It may not exist.
type File struct {
	CLI  *agentdir.CLI
	Path string
}

// ListFiles returns the settings files of cli for projectDirectory, or for the user if projectDirectory is "".
// Hooks are installed in the first one.
func ListFiles(cli *agentdir.CLI, projectDirectory string) ([]File, error) {
	if projectDirectory == "" {
		location, err := cli.Locate()
		return []File{{cli, filepath.Join(location.Directory, cli.Hooks.SettingsFile)}}, err
	}
	settingsDirectory := filepath.Join(projectDirectory, cli.Hooks.ProjectDirectory)
	files := []File{{cli, filepath.Join(settingsDirectory, cli.Hooks.SettingsFile)}}
	if cli.Hooks.LocalSettingsFile != "" {
		files = append(files, File{cli, filepath.Join(settingsDirectory, cli.Hooks.LocalSettingsFile)})
	}
	return files, nil
}

// readDocument parses the file. A missing file gives an empty document.
func (f File) readDocument() (*document, error) {
	content, err := os.ReadFile(f.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	doc, err := parseDocument(content)
	if err == nil {
		err = f.validateDocument(doc)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	return doc, nil
}

// validateDocument checks the types of the members that [Program.Install] edits.
func (f File) validateDocument(doc *document) error {
	if !isAbsentOrKind(findMember(doc.rootObject, hooksKey), kindObject) {
		return errors.New(`"hooks" is not an object`)
	}
	for _, event := range f.CLI.Hooks.Events {
		if !isAbsentOrKind(findMember(findEvents(doc), event), kindArray) {
			return fmt.Errorf(`"hooks.%s" is not an array`, event)
		}
	}
	return nil
}

func isAbsentOrKind(value *hujson.Value, kind hujson.Kind) bool {
	return value == nil || value.Value.Kind() == kind || value.Value.Kind() == kindNull
}

func (f File) isRegular() bool {
	info, err := os.Lstat(f.Path)
	return err == nil && info.Mode().IsRegular()
}

// remove deletes the file, and its directory if that is a project's settings directory and is then empty.
func (f File) remove() error {
	if err := checkWritable(f.Path); err != nil {
		return err
	}
	if err := os.Remove(f.Path); err != nil {
		return err
	}
	directory := filepath.Dir(f.Path)
	info, err := os.Lstat(directory)
	if err == nil && info.IsDir() && filepath.Base(directory) == f.CLI.Hooks.ProjectDirectory {
		_ = os.Remove(directory) // Fails, as intended, if the directory is not empty.
	}
	return nil
}
