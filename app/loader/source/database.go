package source

import (
	"bytes"
	"errors"
	"path"
	"strings"
)

const (
	// DatabaseMagic starts every SQLite database.
	DatabaseMagic = "SQLite format 3\x00"
	// WALSuffix follows the name of a database in the name of its write-ahead log.
	WALSuffix = "-wal"

	// The last byte of a write-ahead log's magic number depends on the byte order.
	walMagicPrefix = "\x37\x7f\x06"
	journalMagic   = "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7"
)

// ErrDatabase is the error for the bytes of a SQLite file. They are never parsed as text, because the pages of
// OpenCode's database hold both JSON records and credentials.
var ErrDatabase = errors.New("it is a SQLite file, which only the awv command can read, and only from disk. " +
	"For OpenCode, run `awv open opencode.db`, or open the output of `opencode export SESSION`")

// HasDatabaseName reports whether fileName is that of OpenCode's database, in any release channel.
func HasDatabaseName(fileName string) bool {
	return strings.HasPrefix(fileName, "opencode") && strings.HasSuffix(fileName, ".db")
}

// isDatabaseFile reports whether a file holds pages of a SQLite database. The name also counts,
// because the header of a journal can be zeroed.
func isDatabaseFile(filePath string, header []byte) bool {
	for _, magic := range []string{DatabaseMagic, walMagicPrefix, journalMagic} {
		if bytes.HasPrefix(header, []byte(magic)) {
			return true
		}
	}
	fileName := path.Base(filePath)
	return HasDatabaseName(strings.TrimSuffix(strings.TrimSuffix(fileName, WALSuffix), "-journal"))
}

// refuseDatabase returns [ErrDatabase], or nil for a file in a directory that the user cannot have meant to open.
func refuseDatabase(stream Stream) error {
	if stream.InDirectory && !HasDatabaseName(path.Base(stream.Path)) {
		return nil
	}
	return ErrDatabase
}
