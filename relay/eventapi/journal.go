package eventapi

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/format/hooklog"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
)

const (
	// maxFileBytes is the size at which the journal starts a new file,
	// so that a page need not read weeks of hooks for one run.
	maxFileBytes = 32 << 20
	// maxResumeAge is how long after its last event a restarted relay still appends to a volume.
	maxResumeAge = 6 * time.Hour
	// maxAppendAttempts bounds the writes of one line while another program changes the file.
	maxAppendAttempts = 5

	reasonStartup    = "startup"
	reasonReset      = "reset"
	journalExtension = ".jsonl"
)

// volume is the sequence of journal files between two resets. The journal's mutex guards it.
type volume struct {
	reason string
	// scope is the name of the first file, which the headers of the others repeat.
	scope     string
	paths     []string
	hasEvents bool
	// lastEdit is where appending resumed after another program last changed the open file.
	lastEdit externalEdit
	// next is the volume that the following reset started, or nil.
	next *volume
}

// externalEdit records that a journal file was replaced, truncated or extended by another program.
// Offsets into that file from before the edit are invalid.
type externalEdit struct {
	// sequence numbers the edits of a volume from 1.
	sequence     int
	fileIndex    int
	resumeOffset int64
}

// journal stores events. It writes each event to a file before the event is acknowledged,
// so killing the relay loses none.
type journal struct {
	directory string
	// encodeHeader returns the first line of a file.
	encodeHeader headerEncoder
	// onWrite is called with the path of a file that has grown.
	onWrite func(path string)

	mu      sync.Mutex
	current *volume
	file    *os.File
	// fileInfo identifies the open file, and fileSize is its size after the journal's last write.
	fileInfo os.FileInfo
	fileSize int64
	// changed is closed by the next write. It is nil if no stream is waiting.
	changed chan struct{}
}

type headerEncoder func(reason string, startTime time.Time, scope string) []byte

func openJournal(directory string, encodeHeader headerEncoder, onWrite func(path string)) *journal {
	current := cmp.Or(findResumableVolume(directory), &volume{reason: reasonStartup})
	return &journal{directory: directory, encodeHeader: encodeHeader, onWrite: onWrite, current: current}
}

// findResumableVolume returns the last volume in directory, or nil if there is none within maxResumeAge.
func findResumableVolume(directory string) *volume {
	paths := datadir.ListJournals(directory)
	if len(paths) == 0 {
		return nil
	}
	lastPath := paths[len(paths)-1]
	info, err := os.Stat(lastPath)
	headerLine := readHeaderLine(lastPath)
	header := jsonl.Parse(headerLine)
	scope := hooklog.ReadScopeName(header)
	if err != nil || time.Since(info.ModTime()) > maxResumeAge || scope == "" {
		return nil
	}
	firstIndex, _ := slices.BinarySearch(paths, filepath.Join(directory, scope+journalExtension))
	paths = paths[min(firstIndex, len(paths)-1):]
	return &volume{
		reason:    header.Get("reason").Text(),
		scope:     scope,
		paths:     paths,
		hasEvents: len(paths) > 1 || info.Size() > int64(len(headerLine)),
	}
}

func readHeaderLine(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()              // The file is read-only.
	line, _ := bufio.NewReader(file).ReadSlice('\n') // A truncated line is treated as a header without a scope.
	return line
}

// appendLine stores line. If another program changes the file during the write, it writes line again.
// Readers deduplicate events by id.
func (j *journal) appendLine(line []byte) error {
	return j.applyWrite(func() error {
		for range maxAppendAttempts {
			if err := j.prepareFile(j.current); err != nil {
				return err
			}
			if err := j.writeLine(line); err != nil {
				return err
			}
			j.current.hasEvents = true
			if info, err := os.Stat(j.file.Name()); err == nil && j.isUnchanged(info) {
				return nil
			}
		}
		return fmt.Errorf("another program changed %s during each of %d writes", j.file.Name(), maxAppendAttempts)
	})
}

func (j *journal) writeLine(line []byte) error {
	writtenCount, err := j.file.Write(line)
	j.fileSize += int64(writtenCount)
	return err
}

// isUnchanged reports whether info describes the open file as the journal last wrote it.
func (j *journal) isUnchanged(info os.FileInfo) bool {
	return os.SameFile(info, j.fileInfo) && info.Size() == j.fileSize
}

// startVolume starts a new volume. It creates the first file immediately,
// so that a restarted relay does not resume the previous volume.
func (j *journal) startVolume(reason string) error {
	return j.applyWrite(func() error {
		j.closeFile()
		next := &volume{reason: reason}
		if err := j.prepareFile(next); err != nil {
			return err
		}
		j.current.next = next
		j.current = next
		return nil
	})
}

// applyWrite calls write with the mutex held, and then notifies the streams and onWrite.
func (j *journal) applyWrite(write func() error) error {
	j.mu.Lock()
	var path string
	err := write()
	if err != nil {
		j.closeFile() // Reopening the file terminates an incomplete line.
	} else {
		path = j.file.Name()
	}
	if j.changed != nil {
		close(j.changed)
		j.changed = nil
	}
	j.mu.Unlock()
	if err == nil {
		j.onWrite(path)
	}
	return err
}

// prepareFile opens the file for the next line of target. It checks the path each time,
// because a write to a descriptor whose file was deleted or replaced still succeeds.
func (j *journal) prepareFile(target *volume) error {
	if len(target.paths) == 0 {
		return j.createFile(target)
	}
	path := target.paths[len(target.paths)-1]
	info, err := os.Stat(path)
	switch {
	case err != nil || info.Size() >= maxFileBytes:
		return j.createFile(target)
	case j.file == nil:
		return j.openFile(path)
	case j.isUnchanged(info):
		return nil
	}
	return j.resumeAfterEdit(target, path)
}

func (j *journal) createFile(target *volume) error {
	now, path := j.findUnusedName()
	if err := datadir.WriteFile(path, j.encodeHeader(target.reason, now, target.scope)); err != nil {
		return err
	}
	target.scope = cmp.Or(target.scope, hooklog.FormatLogName(now))
	target.paths = append(target.paths, path)
	return j.openFile(path)
}

func (j *journal) openFile(path string) (err error) {
	j.closeFile()
	j.file, err = datadir.OpenLog(path)
	if err != nil {
		return err
	}
	j.fileInfo, err = j.file.Stat()
	if err != nil {
		return err
	}
	j.fileSize = j.fileInfo.Size()
	return nil
}

func (j *journal) resumeAfterEdit(target *volume, path string) error {
	if err := j.openFile(path); err != nil {
		return err
	}
	target.lastEdit = externalEdit{
		sequence:     target.lastEdit.sequence + 1,
		fileIndex:    len(target.paths) - 1,
		resumeOffset: j.fileSize,
	}
	if hooklog.ReadScopeName(jsonl.Parse(readHeaderLine(path))) != "" {
		return nil
	}
	// The header names the run of events that have no session.
	return j.writeLine(j.encodeHeader(target.reason, time.Now(), target.scope))
}

// findUnusedName returns a timestamp and the journal path for it. The path does not exist,
// even if the clock is coarse or was set back.
func (j *journal) findUnusedName() (time.Time, string) {
	for timestamp := time.Now(); ; timestamp = timestamp.Add(time.Microsecond) {
		path := filepath.Join(j.directory, hooklog.FormatLogName(timestamp)+journalExtension)
		if _, err := os.Lstat(path); err != nil {
			return timestamp, path
		}
	}
}

func (j *journal) closeFile() {
	if j.file != nil {
		_ = j.file.Close() // Every write has been checked.
		j.file = nil
	}
}

func (j *journal) close() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.closeFile()
}

// statFile calls [os.Stat] between two writes, so that the size includes no incomplete line.
func (j *journal) statFile(path string) (os.FileInfo, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return os.Stat(path)
}

// snapshotCurrent returns the current volume, and a copy that can be read without the mutex.
func (j *journal) snapshotCurrent() (current *volume, snapshot volume) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.current, *j.current
}

// watchVolume returns a copy of target, and a channel that the next write closes.
func (j *journal) watchVolume(target *volume) (snapshot volume, changed <-chan struct{}) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.changed == nil {
		j.changed = make(chan struct{})
	}
	return *target, j.changed
}
