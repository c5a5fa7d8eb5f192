// Package sessionstore presents OpenCode's SQLite database and its older storage directory as append-only logs,
// one per tree of sessions. A log holds the objects of `opencode export`, one per line. An object that changes is
// appended again, and the reader uses its last version.
//
// Only the session tables are read, so no log can contain the credentials that the database also holds.
package sessionstore

import (
	"cmp"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// recentSessionCount is the number of most recently updated sessions whose messages every listing checks.
// The others are checked when their session changes, which every prompt causes.
const recentSessionCount = 32

// backend reads one layout of OpenCode's data. Calls are not concurrent.
type backend interface {
	// hasChanged reports whether listSessions may return something new.
	hasChanged() bool
	// readConsistently calls read, which calls the methods below. It calls read again if a write made it invalid.
	readConsistently(read func() error) error
	listSessions() ([]session, error)
	// readTailVersion returns the combined version of the last messages of s, where all changes of a turn occur.
	readTailVersion(s session) (version, error)
	// visitRecords calls visit for each message and part of s. expectsAll is a hint that all will be read.
	visitRecords(s session, expectsAll bool, visit func(record) error) error
}

type session struct {
	id, parentID string
	// info is the session's own record.
	info    []byte
	version version
	// isV2 is set for a session in the tables of OpenCode 2.
	isV2 bool
}

// record is a message or a part.
type record struct {
	id      string
	version version
	// appendJSON appends the record to a buffer. It is valid only during the visit.
	appendJSON func([]byte) ([]byte, error)
}

// version changes with the content that it describes.
type version struct {
	// modified is in Unix milliseconds.
	modified int64
	// checksum distinguishes writes within one millisecond.
	checksum uint64
}

func (v version) combine(other version) version {
	return version{max(v.modified, other.modified), 31*v.checksum + other.checksum + uint64(other.modified)}
}

// toModTime stores the checksum in the fraction of the millisecond, so that the time alone identifies the version.
func (v version) toModTime() time.Time {
	return time.UnixMilli(v.modified).Add(time.Duration(v.checksum % uint64(time.Millisecond)))
}

// Store is a set of logs. It holds no open file while it is idle, and is safe for concurrent use.
type Store struct {
	mutex   sync.Mutex
	backend backend
	spools  spoolAllocator
	logs    []source.VirtualFile
	listErr error
	// tailVersions is keyed by session ID.
	tailVersions map[string]tailVersion
	// renderedLogs holds the most recently opened logs, the newest last.
	renderedLogs []*renderedLog
}

type tailVersion struct{ session, tail version }

// Detect returns the store at path, or nil if path is an ordinary file or directory. A database is recognized by its
// name or, if isExplicit is set, by its content. newSpoolFactory provides the storage of the logs' bytes.
func Detect(path string, info fs.FileInfo, isExplicit bool, newSpoolFactory func() func() source.Spool) *Store {
	var detected backend
	switch {
	case info.IsDir() && isStorageDirectory(path):
		detected = &storageDirectory{path: path}
	case info.Mode().IsRegular() && (source.HasDatabaseName(info.Name()) || isExplicit && hasDatabaseHeader(path)):
		// The write-ahead log is beside the target of a symlink. If there is no target, the first read fails.
		target, _ := filepath.EvalSymlinks(path)
		detected = &database{file: sqliteFile{path: cmp.Or(target, path)}}
	default:
		return nil
	}
	return &Store{backend: detected, spools: spoolAllocator{newFactory: newSpoolFactory}}
}

// ListLogs returns the current logs, sorted by name. The caller must not modify the slice.
func (s *Store) ListLogs() ([]source.VirtualFile, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.backend.hasChanged() || s.listErr != nil {
		s.listErr = s.backend.readConsistently(s.updateLogs)
	}
	if s.listErr != nil {
		s.tailVersions = nil
		return nil, s.listErr
	}
	return s.logs, nil
}

func (s *Store) updateLogs() error {
	sessions, err := s.backend.listSessions()
	if err != nil {
		return err
	}
	slices.SortFunc(sessions, func(a, b session) int { return cmp.Compare(b.version.modified, a.version.modified) })
	tailVersions := make(map[string]tailVersion, len(sessions))
	for i, current := range sessions {
		cached, isCached := s.tailVersions[current.id]
		if i < recentSessionCount || !isCached || cached.session != current.version {
			cached.session = current.version
			cached.tail, err = s.backend.readTailVersion(current)
			if err != nil {
				return err
			}
		}
		tailVersions[current.id] = cached
	}
	s.tailVersions = tailVersions

	trees := groupByRoot(sessions)
	s.logs = make([]source.VirtualFile, 0, len(trees))
	for _, rootID := range slices.Sorted(maps.Keys(trees)) {
		log := &treeLog{store: s, rootID: rootID, sessions: trees[rootID]}
		for _, member := range log.sessions {
			log.version = log.version.combine(member.version).combine(tailVersions[member.id].tail)
		}
		s.logs = append(s.logs, log)
	}
	return nil
}

// groupByRoot groups sessions by their topmost ancestor, which may have been deleted. Each group is oldest first.
func groupByRoot(sessions []session) map[string][]session {
	// Session IDs decrease with time.
	slices.SortFunc(sessions, func(a, b session) int { return cmp.Compare(b.id, a.id) })
	ancestorIDs := map[string]string{}
	findRootID := func(id string) string {
		for ancestorIDs[id] != "" {
			ancestorIDs[id] = cmp.Or(ancestorIDs[ancestorIDs[id]], ancestorIDs[id])
			id = ancestorIDs[id]
		}
		return id
	}
	for _, member := range sessions {
		if rootID := findRootID(member.parentID); rootID != member.id {
			ancestorIDs[member.id] = rootID
		}
	}
	trees := map[string][]session{}
	for _, member := range sessions {
		rootID := findRootID(member.id)
		trees[rootID] = append(trees[rootID], member)
	}
	return trees
}
