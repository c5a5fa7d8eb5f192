package redact

import "strings"

// buildHomeRules finds the user name in the path of a home directory.
func buildHomeRules() []rule {
	return []rule{
		{keyword: "projects/", match: (*scanner).recordProjectName},
		{keyword: "node_modules/", match: (*scanner).recordProjectName},
		{keyword: "home", match: (*scanner).recordHome},
		{keyword: "users", ignoreCase: true, match: (*scanner).recordHome},
	}
}

// AddWorkingDirectory declares a working directory of the run. Its user is removed everywhere, even if a project
// has the same name.
func (r *Redactor) AddWorkingDirectory(directory string) {
	for _, match := range r.scanText(directory, modeText).spans {
		r.owners[match.value] = true
	}
}

// recordProjectName records the name of the project or package below the directory at index.
// A service account named after its software, such as /home/grafana, does not make that name a secret.
func (s *scanner) recordProjectName(index int) {
	start := skipClass(s.text, index, wordChar) + 1
	if name := s.text[start:s.skipIdentity(start)]; !isLastName(s.foundProjectNames, name) {
		s.foundProjectNames = append(s.foundProjectNames, strings.Clone(name))
	}
}

func (s *scanner) recordHome(index int) {
	if isAnyOf(s.byteAt(index-1), `/\-`) {
		s.homeIndexes = append(s.homeIndexes, index)
	}
}

// matchHome finds the name after the "home" or "Users" at start.
func (s *scanner) matchHome(start int) {
	end := start + len("users")
	if s.text[start] == 'h' {
		end = start + len("home")
	}
	const sharedDirectories wordList = " Shared Public Default linuxbrew "
	const maxNameSize = 64
	separator := s.byteAt(start - 1)
	if separator == '-' && s.byteAt(end) == '-' {
		s.matchFlattenedHome(start, end+1)
		return
	}
	if !isAnyOf(separator, `/\`) || !isAnyOf(s.byteAt(end), `/\`) {
		return
	}
	window := s.text[:min(len(s.text), end+maxNameSize)]
	nameStart := end + max(countBackslashes(window[end:]), 1)
	nameEnd := skipClass(window, nameStart, base64URL|dot|nonASCII)
	// Windows allows a space in the name.
	secondEnd := skipClass(window, nameEnd+1, letter|nonASCII)
	if separator == '\\' && s.byteAt(nameEnd) == ' ' && s.byteAt(secondEnd) == '\\' {
		nameEnd = secondEnd
	}
	name := strings.ToValidUTF8(trimEllipsis(strings.TrimRight(window[nameStart:nameEnd], ".")), "")
	name, _, _ = strings.Cut(name, "…")
	secret := s.byValue[name]
	isKnownUser := secret != nil && secret.Kind == User
	if isKnownUser ||
		name != "" && name[0] != '.' && !sharedDirectories.contains(name) && s.isFileSystemRoot(start) &&
			!s.isWebRoute(start, name) {
		match := newSpan(User, s.text, nameStart, nameStart+len(name))
		match.isLocal = s.isInCodeLiteral(start)
		s.spans = append(s.spans, match)
	}
}

// isInCodeLiteral reports whether the path around index is a string literal of source code.
// The user of such a path is typically a test fixture named after the project.
func (s *scanner) isInCodeLiteral(index int) bool {
	before := s.sliceBefore(index, 32)
	quote := strings.LastIndexAny(before, `"'`)
	if quote < 0 || containsClass(before[quote:], blank) {
		return false
	}
	code := strings.TrimRight(before[:quote], ` \`)
	return strings.HasSuffix(code, "(") || strings.HasSuffix(code, " =") ||
		before[quote] == '\'' && (code == "" || isAnyOf(code[len(code)-1], ":,["))
}

// isFileSystemRoot distinguishes /home and C:\Users at start from src/home and example.com/users.
func (s *scanner) isFileSystemRoot(start int) bool {
	const maxMountSize, maxSeparatorSize = 32, 8
	const mounts wordList = " a b - /var /usr /export /mnt /System/Volumes/Data "
	windowStart := max(start-maxSeparatorSize, 0)
	separator := windowStart + len(strings.TrimRight(s.text[windowStart:start], `/\`))
	mount := s.text[skipClassBackward(s.text, separator, base64URL|dot|slash, maxMountSize):separator]
	if s.text[start] == 'u' || strings.HasPrefix(s.text[start:], "US") {
		return mount == "" && s.byteAt(separator-1) == ':' && !inClass(s.byteAt(separator-3), alnum)
	}
	if mount == "" {
		return !isAnyOf(s.byteAt(separator-1), "@~})]*")
	}
	isDrive := len(mount) >= 2 && mount[len(mount)-2] == '/' && inClass(mount[len(mount)-1], letter)
	isOption := len(mount) == 2 && mount[0] == '-'
	return isDrive || isOption || mounts.contains(mount) || strings.Contains(s.sliceBefore(start, maxMountSize), `\wsl`)
}

// isWebRoute reports whether /home/name, with "home" at start, is the path of a URL.
func (s *scanner) isWebRoute(start int, name string) bool {
	const pageExtensions wordList = " html htm php aspx jsp js css json png svg "
	const pageNames wordList = " index about settings dashboard profile feed login "
	const routeLabels wordList = " GET POST PUT PATCH DELETE HEAD href to action route Route navigate redirect fetch "
	if s.text[start] != 'h' {
		return false
	}
	lastDot := strings.LastIndexByte(name, '.')
	if lastDot > 0 && pageExtensions.contains(name[lastDot+1:]) || pageNames.contains(name) {
		return true
	}
	before := strings.TrimRight(s.sliceBefore(start, 32), "/\\\"'`=({ ")
	for _, call := range [...]string{"app.get", "app.post", "router.get", "router.post", "router.push"} {
		if strings.HasSuffix(before, call) {
			return true
		}
	}
	label := before[skipClassBackward(before, len(before), letter, len(before)):]
	isProse := label == "to" && !strings.Contains(s.sliceBefore(start, 8), "=")
	return routeLabels.contains(label) && !isProse
}

// matchFlattenedHome finds the name in a directory that is named after a path, such as projects/-home-ana-shop.
func (s *scanner) matchFlattenedHome(start, nameStart int) {
	const maxWordCount = 4
	firstEnd := skipClass(s.text, nameStart, alnum)
	for end, count := firstEnd, 0; count < maxWordCount && end > nameStart; count++ {
		if name := s.identities.bySlug[s.text[nameStart:end]]; name != "" {
			s.spans = append(s.spans, span{start: nameStart, end: end, kind: User, value: name, isLocal: true})
			return
		}
		if s.byteAt(end) != '-' {
			break
		}
		end = skipClass(s.text, end+1, alnum)
	}
	before := s.byteAt(start - 2)
	startsDirectory := before == '/' || before == '-' && inClass(s.byteAt(start-3), upper)
	if firstEnd > nameStart && s.text[start] != 'u' && startsDirectory {
		s.addSpan(User, nameStart, firstEnd)
	}
}

func isLastName(names []string, name string) bool {
	return len(names) > 0 && names[len(names)-1] == name
}
