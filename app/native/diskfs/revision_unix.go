//go:build linux || darwin

package diskfs

import (
	"io/fs"
	"syscall"
)

// getRevision returns the time of the last change of the inode, which no program can preserve, or 0.
func getRevision(info fs.FileInfo) uint64 {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return 0
	}
	changeTime := getChangeTime(stat)
	return uint64(changeTime.Nano()) + stat.Ino
}
