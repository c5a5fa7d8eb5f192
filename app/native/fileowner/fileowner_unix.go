//go:build unix

package fileowner

import (
	"io/fs"
	"syscall"
)

// Of returns the owner of the file that info describes.
func Of(info fs.FileInfo) Owner {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return Owner{}
	}
	return Owner{UserID: int(stat.Uid), GroupID: int(stat.Gid)}
}
