package sessionstore

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

// tailMessageCount covers a running reply and the prompts that are queued after it.
const tailMessageCount = 4

// storageDirectory is the backend for the layout up to OpenCode 1.1, which has one file per object:
// session/PROJECT/ID.json, message/SESSION/ID.json and part/MESSAGE/ID.json.
type storageDirectory struct {
	path string
	// sessionsByPath holds the last listing, so that unchanged files are not read again.
	sessionsByPath map[string]session
}

func isStorageDirectory(path string) bool {
	hasEntry := func(name string) bool {
		_, err := os.Lstat(filepath.Join(path, name))
		return err == nil
	}
	return filepath.Base(path) == "storage" && hasEntry("migration") && (hasEntry("session") || hasEntry("project"))
}

// hasChanged returns true, because a file that is rewritten in place does not change its directory.
func (d *storageDirectory) hasChanged() bool { return true }

func (d *storageDirectory) readConsistently(read func() error) error { return read() }

func (d *storageDirectory) listSessions() ([]session, error) {
	projects, err := readDirectory(filepath.Join(d.path, "session"))
	if err != nil {
		return nil, err
	}
	var sessions []session
	sessionsByPath := make(map[string]session, len(d.sessionsByPath))
	for _, project := range slices.DeleteFunc(projects, func(entry fs.DirEntry) bool { return !entry.IsDir() }) {
		files, err := d.listObjects("session", project.Name(), "ses_")
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			current := d.sessionsByPath[file.path]
			if fileVersion := file.readVersion(); fileVersion != current.version {
				current = session{id: file.id, version: fileVersion}
				if current.info, err = file.appendContent(nil); err != nil {
					return nil, err
				}
				current.parentID = jsonl.Parse(current.info).Get("parentID").Text()
			}
			sessionsByPath[file.path] = current
			sessions = append(sessions, current)
		}
	}
	d.sessionsByPath = sessionsByPath
	return sessions, nil
}

func (d *storageDirectory) readTailVersion(s session) (tail version, err error) {
	messages, err := d.listObjects("message", s.id, "msg_")
	if err != nil {
		return tail, err
	}
	err = d.visitMessages(messages[max(len(messages)-tailMessageCount, 0):], func(current record) error {
		tail = tail.combine(current.version)
		return nil
	})
	return tail, err
}

func (d *storageDirectory) visitRecords(s session, _ bool, visit func(record) error) error {
	messages, err := d.listObjects("message", s.id, "msg_")
	if err != nil {
		return err
	}
	return d.visitMessages(messages, visit)
}

// visitMessages calls visit for each of messages and its parts.
func (d *storageDirectory) visitMessages(messages []objectFile, visit func(record) error) error {
	for _, message := range messages {
		parts, err := d.listObjects("part", message.id, "prt_")
		if err != nil {
			return err
		}
		for _, file := range slices.Insert(parts, 0, message) {
			if err := visit(record{id: file.id, version: file.readVersion(), appendJSON: file.appendContent}); err != nil {
				return err
			}
		}
	}
	return nil
}

type objectFile struct{ id, path string }

// listObjects returns the regular files of kind that belong to ownerID, sorted by ID.
func (d *storageDirectory) listObjects(kind, ownerID, idPrefix string) ([]objectFile, error) {
	directory := filepath.Join(d.path, kind, ownerID)
	entries, err := readDirectory(directory)
	var files []objectFile
	for _, entry := range entries {
		id, isJSON := strings.CutSuffix(entry.Name(), ".json")
		if isJSON && strings.HasPrefix(id, idPrefix) && entry.Type().IsRegular() {
			files = append(files, objectFile{id: id, path: filepath.Join(directory, entry.Name())})
		}
	}
	return files, err
}

// readDirectory treats a missing directory as empty.
// It does not follow a symlink, whose target may be outside the store.
func readDirectory(path string) ([]fs.DirEntry, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, nil
	}
	return os.ReadDir(path)
}

func (f objectFile) readVersion() version {
	stamp := readStamp(f.path)
	return version{modified: stamp.modifiedNanos / 1e6, checksum: uint64(stamp.modifiedNanos + stamp.size)}
}

// appendContent appends nothing for a file that has been deleted since the listing.
func (f objectFile) appendContent(buffer []byte) ([]byte, error) {
	data, err := os.ReadFile(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return buffer, nil
	}
	return append(buffer, data...), err
}
