//go:build !linux && !darwin

package diskfs

import "io/fs"

func getRevision(fs.FileInfo) uint64 { return 0 }
