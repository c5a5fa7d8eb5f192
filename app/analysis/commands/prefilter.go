package commands

import "strings"

// mayCheckOrWrite reports whether script is worth parsing. Most commands only read or search.
func mayCheckOrWrite(script string) bool {
	if hasFileRedirection(script) {
		return true
	}
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|()`'\"", r) }
	hasStreamEditor := false
	hasGit := false
	for word := range strings.FieldsFuncSeq(script, isSeparator) {
		name := normalizeProgram(word[strings.LastIndexByte(word, '/')+1:])
		switch {
		case isStreamEditor(name):
			hasStreamEditor = true
		case name == "git":
			hasGit = true
		case hasStreamEditor && isInPlaceOption(word), hasGit && isGitWriter(word), word == "-delete":
			return true
		case hasGit && runsGitHooks(word), isCheckProgram(name), classifyWriter(name) != notWriter:
			return true
		}
	}
	return false
}

// hasFileRedirection reports whether script contains ">" other than before a descriptor or the null device.
func hasFileRedirection(script string) bool {
	for {
		_, target, ok := strings.Cut(script, ">")
		if !ok {
			return false
		}
		if !hasAnyPrefix(strings.TrimLeft(target, " "), "&1", "&2", "/dev/null") {
			return true
		}
		script = target
	}
}
