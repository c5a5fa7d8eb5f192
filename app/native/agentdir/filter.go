package agentdir

import (
	"path/filepath"
	"strings"
)

// PathFilter applies the [CLI.LogPatterns] of locations to the entries of directories. The zero value excludes nothing.
type PathFilter struct{ rules []patternRule }

// patternRule holds the patterns of one log directory, split into path elements.
type patternRule struct {
	directory string
	patterns  [][]string
}

// NewPathFilter returns the filter of locations. It resolves the symlinks in their log directories once, at this call.
func NewPathFilter(locations []Location) PathFilter {
	var filter PathFilter
	for _, location := range locations {
		var patterns [][]string
		for _, pattern := range location.CLI.LogPatterns {
			patterns = append(patterns, strings.Split(pattern, "/"))
		}
		if patterns == nil {
			continue
		}
		for _, directory := range location.ListLogDirectories() {
			filter.rules = append(filter.rules, patternRule{directory: directory, patterns: patterns})
			if resolved, err := filepath.EvalSymlinks(directory); err == nil && resolved != directory {
				filter.rules = append(filter.rules, patternRule{directory: resolved, patterns: patterns})
			}
		}
	}
	return filter
}

// Excludes reports whether the directory entry at path must be neither read nor listed. It examines only the last
// element of path, so it does not apply inside an excluded directory that the user has opened by name.
func (f PathFilter) Excludes(path string) bool {
	const separator = string(filepath.Separator)
	for _, rule := range f.rules {
		relativePath, isInside := strings.CutPrefix(path, rule.directory+separator)
		if !isInside {
			continue
		}
		elements := strings.Split(relativePath, separator)
		if rule.admits(elements[:len(elements)-1]) && !rule.admits(elements) {
			return true
		}
	}
	return false
}

// admits reports whether the relative path elements matches a pattern, leads to a match or is inside a match.
func (r patternRule) admits(elements []string) bool {
	for _, pattern := range r.patterns {
		isMatch := true
		for i := 0; isMatch && i < min(len(pattern), len(elements)); i++ {
			isMatch, _ = filepath.Match(pattern[i], elements[i]) // A malformed pattern matches nothing.
		}
		if isMatch {
			return true
		}
	}
	return false
}
