package diskfs

import (
	"io/fs"
	"os"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/native/sessionstore"
)

// Store is a file or directory that holds logs in another form, such as a database.
// Callers treat it as a directory of virtual files, and never read its own bytes.
type Store interface {
	// ListLogs returns the current logs. It is cheap while the store is unchanged.
	ListLogs() ([]source.VirtualFile, error)
}

// DetectStore returns the store at path, or nil. isExplicit is set if the user named path itself.
func DetectStore(path string, info fs.FileInfo, isExplicit bool) Store {
	if store := sessionstore.Detect(path, info, isExplicit, NewSpoolFactory); store != nil {
		return store
	}
	return nil
}

// IsVirtual reports whether info describes a log of a [Store].
func IsVirtual(info fs.FileInfo) bool {
	_, isVirtual := info.(source.VirtualFile)
	return isVirtual
}

// IsSameFile is [os.SameFile] for two results of the same path, which may be virtual.
func IsSameFile(a, b fs.FileInfo) bool { return IsVirtual(a) && IsVirtual(b) || os.SameFile(a, b) }
