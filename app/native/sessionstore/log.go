package sessionstore

import (
	"bytes"
	"hash/crc32"
	"io"
	"io/fs"
	"net/url"
	"slices"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

const (
	// maxRenderedLogCount limits the logs that can be extended. Any other log is rendered again from its start.
	maxRenderedLogCount = 16
	writeBufferSize     = 256 << 10
	// maxFactoryBytes is the volume after which new logs use new storage, so that the old storage can be freed.
	maxFactoryBytes = 256 << 20
)

// treeLog is one tree of sessions at the time of a listing. It implements [source.VirtualFile].
type treeLog struct {
	store    *Store
	rootID   string
	sessions []session
	version  version
}

func (l *treeLog) Name() string { return url.PathEscape(l.rootID) + ".jsonl" }

func (l *treeLog) Size() int64 { return 0 }

func (l *treeLog) Mode() fs.FileMode { return 0o400 }

// ModTime returns the time of the last write. Its nanoseconds change with the content.
func (l *treeLog) ModTime() time.Time { return l.version.toModTime() }

func (l *treeLog) IsDir() bool { return false }

func (l *treeLog) Sys() any { return nil }

// Open returns the log's current bytes. They normally extend those of the previous call, but do not after a
// deletion or after many other logs have been opened.
func (l *treeLog) Open() (source.Content, error) {
	s := l.store
	s.mutex.Lock()
	defer s.mutex.Unlock()
	reusable := s.takeRenderedLog(l.rootID)
	var rendered *renderedLog
	err := s.backend.readConsistently(func() (err error) {
		rendered, err = l.render(reusable)
		reusable = nil // If this read is repeated, it may have appended invalid records.
		return err
	})
	if err != nil {
		return nil, err
	}
	s.renderedLogs = append(s.renderedLogs, rendered)
	s.renderedLogs = slices.Delete(s.renderedLogs, 0, max(len(s.renderedLogs)-maxRenderedLogCount, 0))
	return content{io.NewSectionReader(rendered.spool, 0, rendered.size)}, nil
}

// render extends previous, or starts a new log if previous is nil or holds a record that has been deleted.
func (l *treeLog) render(previous *renderedLog) (*renderedLog, error) {
	if previous != nil {
		recordCount, err := previous.appendChanges(l.store.backend, l.sessions)
		if err != nil || recordCount == len(previous.versions) {
			return previous, err
		}
	}
	rendered := &renderedLog{rootID: l.rootID, spool: l.store.spools.allocate(), versions: map[string]version{}}
	_, err := rendered.appendChanges(l.store.backend, l.sessions)
	l.store.spools.usedBytes += rendered.size
	return rendered, err
}

func (s *Store) takeRenderedLog(rootID string) *renderedLog {
	for i, rendered := range s.renderedLogs {
		if rendered.rootID == rootID {
			s.renderedLogs = slices.Delete(s.renderedLogs, i, i+1)
			return rendered
		}
	}
	return nil
}

type content struct{ *io.SectionReader }

func (content) Close() error { return nil }

// renderedLog holds the bytes of a log.
type renderedLog struct {
	rootID string
	spool  source.Spool
	size   int64
	// versions maps the ID of each record in spool to its last version there.
	versions map[string]version
}

// appendChanges appends the records of sessions that are new or have changed. It returns the number of all records.
func (r *renderedLog) appendChanges(from backend, sessions []session) (recordCount int, err error) {
	var buffer []byte
	flush := func() error {
		r.size += int64(len(buffer))
		_, err := r.spool.Write(buffer)
		buffer = buffer[:0]
		return err
	}
	appendIfChanged := func(current record) (err error) {
		recordCount++
		if previous, exists := r.versions[current.id]; exists && previous == current.version {
			return nil
		}
		r.versions[current.id] = current.version
		start := len(buffer)
		buffer, err = current.appendJSON(buffer)
		replaceLineBreaks(buffer[start:])
		buffer = append(buffer, '\n')
		if err != nil || len(buffer) < writeBufferSize {
			return err
		}
		return flush()
	}
	for _, member := range sessions {
		_, isKnown := r.versions[member.id]
		if err := appendIfChanged(member.toRecord()); err != nil {
			return 0, err
		}
		if err := from.visitRecords(member, !isKnown, appendIfChanged); err != nil {
			return 0, err
		}
	}
	return recordCount, flush()
}

func (s session) toRecord() record {
	return record{
		id:         s.id,
		version:    version{checksum: uint64(crc32.ChecksumIEEE(s.info))},
		appendJSON: func(buffer []byte) ([]byte, error) { return append(buffer, s.info...), nil },
	}
}

// replaceLineBreaks puts JSON text on one line, so that a damaged record cannot affect the next one.
func replaceLineBreaks(text []byte) {
	for i := bytes.IndexByte(text, '\n'); i >= 0; i = bytes.IndexByte(text, '\n') {
		text[i] = ' '
		text = text[i:]
	}
}

type spoolAllocator struct {
	newFactory func() func() source.Spool
	factory    func() source.Spool
	usedBytes  int64
}

func (a *spoolAllocator) allocate() source.Spool {
	if a.factory == nil || a.usedBytes > maxFactoryBytes {
		a.factory = a.newFactory()
		a.usedBytes = 0
	}
	return a.factory()
}
