package redact

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// commonAccounts are the user and host names of images, services and examples. They identify nobody.
	commonAccounts wordList = " root admin administrator user users username test tester testuser testing demo" +
		" guest dev developer ubuntu debian ec2-user vagrant runner node app www www-data git postgres mysql redis" +
		" docker vscode codespace coder jenkins deploy build builder agent claude codex gemini copilot cursor" +
		" sandbox nobody localhost host hostname server example foo bar name you someone me default local linux home" +
		" work workspace project projects repo src code data web api bot github gitlab actions unknown author staff" +
		" system service client worker main master myuser other person team support security info "
	// dictionaryNames are personal names that are also ordinary words.
	dictionaryNames wordList = " max min mark will bill may june april august page grant chase dash art ray pat" +
		" rob sue drew dean guy frank miles rich rose sky hope lane long young white black brown green gray king" +
		" hall hill wood field fields price bell day west north case cook post read ruby swift rust jet van von der" +
		" del the and "
	// computingWords are frequent in code and also occur as account names.
	computingWords wordList = " entity browser private public shared common core base system machine desktop" +
		" laptop office cloud container model config source target backup temp tmp cache media share files docs site" +
		" shop store student operator manager owner engineer support spark python java linux android apple chrome" +
		" shell script tools task action result results review release smoke env committer human existing sample" +
		" dummy fake mock first last new old one two alpha beta delta null none mac pro box lab net ops sys lib bin" +
		" log run job key value item object state index input output error "
	maxIdentitySize = 64
)

// isOrdinaryName reports whether name is too common as a word to be removed outside the context of an identity.
func isOrdinaryName(name string) bool {
	return len(name) < trigramSize || !containsClass(name, letter|nonASCII) || commonAccounts.containsFold(name) ||
		dictionaryNames.containsFold(name) || computingWords.containsFold(name)
}

// isFullName distinguishes a person's name from that of a bot or a test fixture, such as "Release Bot".
func isFullName(name string) bool {
	words := strings.Fields(name)
	for _, word := range words {
		if commonAccounts.containsFold(word) || computingWords.containsFold(word) {
			return false
		}
	}
	return len(words) >= 2
}

// identityIndex indexes the names of users, persons and hosts found so far.
type identityIndex struct {
	// byFolded maps the lower-case form of each name that is removed everywhere to the name.
	byFolded map[string]string
	// bySlug maps the form of a name in a flattened path to the name.
	bySlug           map[string]string
	firstTrigrams    trigramSet
	lengthsByTrigram map[uint32][]int
}

func (x *identityIndex) add(name string, propagate bool) {
	if x.bySlug == nil {
		x.byFolded = map[string]string{}
		x.bySlug = map[string]string{}
		x.lengthsByTrigram = map[uint32][]int{}
	}
	slug := strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf || !inClass(byte(r), alnum) {
			return '-'
		}
		return r
	}, name)
	x.bySlug[slug] = name
	if !propagate || isOrdinaryName(name) || !consistsOf(name, base64URL|dot|blank|nonASCII) ||
		len(name) > maxIdentitySize {
		return
	}
	x.byFolded[foldCase(name)] = name
	trigram := hashTrigram(name)
	x.firstTrigrams.add(trigram)
	if !slices.Contains(x.lengthsByTrigram[trigram], len(name)) {
		x.lengthsByTrigram[trigram] = append(x.lengthsByTrigram[trigram], len(name))
	}
}

// matchKnownIdentities finds known names as whole words in any context.
func (s *scanner) matchKnownIdentities() {
	index, text := &s.identities, s.text
	if len(index.byFolded) == 0 || len(text) <= maxIdentitySize && s.protected[text] {
		return
	}
	trigram := uint32(0)
	for i := range len(text) {
		trigram = shiftTrigram(trigram, text[i])
		start := i + 1 - trigramSize
		if !index.firstTrigrams.contains(trigram) || start < 0 || inClass(s.byteAt(start-1), letter) {
			continue
		}
		for _, length := range index.lengthsByTrigram[trigram] {
			end := start + length
			if end > len(text) || inClass(s.byteAt(end), lower) {
				continue
			}
			// Short names and the parts of a personal name collide with identifiers in another case.
			const minCaseInsensitiveSize = 6
			name := index.byFolded[foldCase(text[start:end])]
			isProject := s.projectNames[name] && !s.owners[name]
			if name != "" && !isProject && (name == text[start:end] || length >= minCaseInsensitiveSize) {
				s.spans = append(s.spans, span{start: start, end: end, kind: s.byValue[name].Kind, value: name})
			}
		}
	}
}

// buildIdentityRules finds user, personal and host names in the output of common programs.
func buildIdentityRules() []rule {
	var rules []rule
	addLabels := func(kind Kind, labels ...string) {
		for _, label := range labels {
			match := func(s *scanner, index int) { s.matchLabeledIdentity(kind, index, index+len(label)) }
			rules = append(rules, rule{keyword: label, match: match})
		}
	}
	addLabels(User, "USER=", "LOGNAME=", "USERNAME=", "SUDO_USER=")
	addLabels(Host, "HOSTNAME=", "COMPUTERNAME=", "Static hostname: ")
	addLabels(
		Person, "user.name=", "GIT_AUTHOR_NAME=", "GIT_COMMITTER_NAME=", "config user.name ", "config --global user.name ",
	)
	for _, system := range [...]string{"Linux ", "Darwin ", "FreeBSD "} {
		rules = append(rules, rule{keyword: system, match: func(s *scanner, index int) { s.matchUname(index + len(system)) }})
	}
	for _, model := range [...]string{"-MacBook", "-iMac", "-Mac-", "-MBP"} {
		rules = append(rules, rule{keyword: model, match: (*scanner).matchMacHostName})
	}
	return append(rules,
		rule{keyword: "uid=", match: (*scanner).matchUID},
		rule{keyword: "-rw", match: (*scanner).matchFileOwner},
		rule{keyword: "drw", match: (*scanner).matchFileOwner},
	)
}

// isIdentity reports whether name can identify a user or a host.
func isIdentity(name string) bool {
	return len(name) >= 2 && len(name) <= maxIdentitySize && inClass(name[0], letter|nonASCII) &&
		!commonAccounts.containsFold(name) &&
		consistsOf(name, base64URL|dot|nonASCII|blank) && utf8.ValidString(name)
}

func (s *scanner) addIdentity(kind Kind, start, end int) {
	if isIdentity(s.text[start:end]) {
		s.addSpan(kind, start, end)
	}
}

func (s *scanner) skipIdentity(start int) int {
	return skipClassUpTo(s.text, start, base64URL|dot, maxIdentitySize)
}

func (s *scanner) matchLabeledIdentity(kind Kind, labelStart, valueStart int) {
	if inClass(s.byteAt(labelStart-1), wordChar) {
		return
	}
	start, end, isQuoted := s.findValue(valueStart)
	if kind == Person && !isQuoted {
		if s.byteAt(valueStart-1) != '=' {
			return
		}
		if s.startsLine(labelStart) {
			end = start + len(s.sliceAfter(start, maxIdentitySize))
		}
	}
	s.addIdentity(kind, start, end)
}

// matchUname matches the host name between the system and the kernel version in the output of uname -a.
func (s *scanner) matchUname(start int) {
	end := s.skipIdentity(start)
	version := s.sliceAfter(end, probeSize)
	isVersion := len(version) > 1 && version[0] == ' ' &&
		strings.Count(version[:skipClass(version, 1, digit|dot)], ".") == 2
	if isVersion && !wordList(" version kernel mint ").containsFold(s.text[start:end]) {
		s.addIdentity(Host, start, end)
	}
}

// matchMacHostName matches the default name of a Mac, which starts with its owner's name.
func (s *scanner) matchMacHostName(modelStart int) {
	start := skipClassBackward(s.text, modelStart, alnum, maxIdentitySize)
	if start < modelStart {
		s.addIdentity(Host, start, skipClassUpTo(s.text, modelStart, alnum|dash, maxIdentitySize))
	}
}

// matchUID matches the name in uid=1000(name), as id prints it.
func (s *scanner) matchUID(index int) {
	if numberEnd := skipClass(s.text, index+len("uid="), digit); s.byteAt(numberEnd) == '(' {
		s.addIdentity(User, numberEnd+1, s.skipIdentity(numberEnd+1))
	}
}

// matchFileOwner matches the owner and group in the line of ls -l whose mode starts at index.
func (s *scanner) matchFileOwner(index int) {
	const modeSize = len("-rw-r--r--")
	line := s.sliceAfter(index, probeSize)
	if len(line) <= modeSize || strings.Trim(line[:modeSize], "drwxstST-") != "" {
		return
	}
	countStart := skipClass(s.text, skipClassUpTo(s.text, index+modeSize, visible, 1), blank)
	countEnd := skipClass(s.text, countStart, digit)
	ownerStart := skipClass(s.text, countEnd, blank)
	ownerEnd := s.skipIdentity(ownerStart)
	if countEnd == countStart || ownerStart == countEnd || s.byteAt(ownerEnd) != ' ' {
		return
	}
	s.addIdentity(User, ownerStart, ownerEnd)
	groupStart := skipClass(s.text, ownerEnd, blank)
	if groupEnd := s.skipIdentity(groupStart); s.text[groupStart:groupEnd] == s.text[ownerStart:ownerEnd] {
		s.addIdentity(User, groupStart, groupEnd)
	}
}

// matchUserAtHost matches the names around the @ at index in a shell prompt such as user@host:~/src$.
func (s *scanner) matchUserAtHost(index int) {
	userStart := skipClassBackward(s.text, index, base64URL|dot, maxIdentitySize)
	hostEnd := skipClassUpTo(s.text, index+1, base64URL, maxIdentitySize)
	rest := s.sliceAfter(hostEnd, probeSize)
	isPrompt := strings.HasPrefix(rest, ":~") || strings.HasPrefix(rest, " ~") ||
		s.startsLine(userStart) &&
			(strings.HasPrefix(rest, ":/") && strings.ContainsAny(rest, "$#") || strings.Contains(rest, " % "))
	if isPrompt && userStart < index {
		s.addIdentity(User, userStart, index)
		s.addIdentity(Host, index+1, hostEnd)
	}
}

// matchDisplayName matches the name before the "<" at index of "Name <email>".
func (s *scanner) matchDisplayName(index int) {
	const maxWordCount = 4
	before := strings.TrimRight(s.sliceBefore(index, probeSize), ` "`)
	end := index - len(s.sliceBefore(index, probeSize)) + len(before)
	label, name, hasLabel := strings.Cut(before, ": ")
	const authorLabels wordList = " author commit -by from tagger "
	if hasLabel && authorLabels.hasSubstringOf(label) && len(strings.Fields(name)) <= maxWordCount {
		name = strings.TrimLeft(name, ` "`)
		if isIdentity(name) {
			s.addSpan(Person, end-len(name), end)
			return
		}
	}
	start, wordCount := len(before), 0
	for wordEnd := start; wordCount < maxWordCount && wordEnd > 0; wordCount++ {
		wordStart := skipClassBackward(before, wordEnd, letter|dash|nonASCII, maxIdentitySize)
		if first, _ := utf8.DecodeRuneInString(before[wordStart:wordEnd]); !unicode.IsUpper(first) {
			break
		}
		start = wordStart
		wordEnd = skipClassBackward(before, wordStart, blank, 1)
	}
	if wordCount >= 2 {
		s.addIdentity(Person, end-len(before)+start, end)
	}
}
