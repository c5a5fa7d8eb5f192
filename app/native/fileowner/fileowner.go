// Package fileowner reads and sets the owner of files.
// On systems without Unix ownership every file has the zero [Owner].
package fileowner

import (
	"io/fs"
	"os"
)

// Owner is the user and group of a file.
type Owner struct {
	UserID, GroupID int
}

// Assign makes o the owner of file, unless it already is.
func (o Owner) Assign(file *os.File) error {
	info, err := file.Stat()
	if err != nil || Of(info) == o {
		return err
	}
	return file.Chown(o.UserID, o.GroupID)
}

// IsCurrentUser reports whether the process's effective user owns the file that info describes.
func IsCurrentUser(info fs.FileInfo) bool { return Of(info).UserID == os.Geteuid() }
