// Package userpath resolves paths that the user gives in flags, environment variables and settings files.
package userpath

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Expand makes path absolute. It replaces a leading ~ with the home directory,
// because no shell has expanded a value from a settings file.
func Expand(path string) (string, error) {
	rest, hasTilde := strings.CutPrefix(path, "~")
	if hasTilde && (rest == "" || os.IsPathSeparator(rest[0])) {
		homeDirectory, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		path = homeDirectory + rest
	}
	return filepath.Abs(path)
}

// ExpandEnv expands the path in the environment variable, or defaultPath if the variable is empty.
func ExpandEnv(variable, defaultPath string) (string, error) {
	path, err := Expand(cmp.Or(os.Getenv(variable), defaultPath))
	if err != nil {
		return "", fmt.Errorf("%w: set %s", err, variable)
	}
	return path, nil
}
