//go:build !unix

package fileowner

import "io/fs"

// Of returns the zero Owner.
func Of(fs.FileInfo) Owner { return Owner{} }
