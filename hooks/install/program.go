package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// Program is the awv executable as a settings file refers to it.
type Program struct {
	Path      string
	IsWindows bool
}

// LocateProgram returns the running executable. It prefers the entry on the PATH to its symlink target, which a
// package manager may move. Project settings may be shared, so isForProject selects the bare name if that resolves.
func LocateProgram(isForProject bool) (Program, error) {
	executable, err := os.Executable()
	if err != nil {
		return Program{}, err
	}
	program := Program{Path: executable, IsWindows: runtime.GOOS == "windows"}
	pathEntry, isOnPath := findOnPath(executable)
	switch {
	case isOnPath && isForProject:
		program.Path = "awv"
	case isOnPath:
		program.Path, err = filepath.Abs(pathEntry)
	}
	return program, err
}

// findOnPath returns the awv on the PATH and whether it is the same file as executable.
func findOnPath(executable string) (pathEntry string, isSameFile bool) {
	pathEntry, lookupErr := exec.LookPath("awv")
	entryInfo, entryErr := os.Stat(pathEntry)
	executableInfo, executableErr := os.Stat(executable)
	bothExist := lookupErr == nil && entryErr == nil && executableErr == nil
	return pathEntry, bothExist && os.SameFile(entryInfo, executableInfo)
}
