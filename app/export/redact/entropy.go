package redact

import (
	"math"
	"slices"
	"strings"
	"sync"
)

const (
	tokenChar = base64URL | plus | slash
	// minShortToken is the minimum size of a random token with lower case, upper case and digits; minToken of any other.
	minShortToken = 12
	minToken      = 20
	minHexToken   = 32
)

// commonBigrams lists, after each letter and a colon, the letters that often follow it in English words and
// identifiers.
const commonBigrams = "a:bcdfgiklmnprstuvwxy b:aeilorsuy c:acehiklorstuy d:adeilorsuy e:abcdefgilmnopqrstvwxy" +
	" f:aefilorstuy g:aeghilnorsu h:aeiortu i:abcdefglmnoprstvxz j:aeosu k:aeis l:adeilostuy m:abeimopsu" +
	" n:acdefgiklnostuvy o:abcdfgijklmnoprstuvwx p:aehiloprstuy q:u r:acdefgiklmnoprstuvy s:acehiklnopstuwy" +
	" t:acehilmoprstuy u:abcdefgilmnprst v:aeio w:aehinors x:eipt y:elmnopst z:aei"

var loadBigramMasks = sync.OnceValue(func() *[26]uint32 {
	var masks [26]uint32
	for entry := range strings.FieldsSeq(commonBigrams) {
		for _, next := range []byte(entry[2:]) {
			masks[entry[0]-'a'] |= 1 << (next - 'a')
		}
	}
	return &masks
})

// scoreRandomness returns the percentage of adjacent characters of an alphanumeric segment that are
// unlikely in a name. Random text scores about 70 and identifiers about 20. Shannon entropy
// cannot separate the two at these lengths.
func scoreRandomness(segment string) int {
	masks := loadBigramMasks()
	unlikelyCount := 0
	for i := 1; i < len(segment); i++ {
		previous, next := charClasses[segment[i-1]], charClasses[segment[i]]
		switch {
		case segment[i] == segment[i-1]:
		case previous&letter == 0 || next&letter == 0:
			if previous != next {
				unlikelyCount++
			}
		case previous == lower && next == upper,
			masks[toLowerASCII(segment[i-1])-'a']&(1<<(toLowerASCII(segment[i])-'a')) == 0:
			unlikelyCount++
		}
	}
	return 100 * unlikelyCount / max(len(segment)-1, 1)
}

// isMixedToken reports whether text is long and has lower case, upper case and digits, unlike a name, a hash or a UUID.
func isMixedToken(text string) bool {
	return len(text) >= 16 && collectClasses(text)&alnum == alnum && measureLongestRun(text, alnum) >= 10
}

// isOpaque reports whether text is not composed of words. It is the test for a value that its context already
// makes suspect.
func isOpaque(text string) bool {
	const minScore = 30
	longestRun, hasDigit := measureLongestRun(text, alnum), containsClass(text, digit)
	isNumber := len(text) >= 14 && isHex(strings.ReplaceAll(text, "-", ""))
	return isNumber || hasDigit && longestRun >= minToken ||
		scoreRandomness(text) >= minScore && (longestRun >= 10 || hasDigit)
}

// isRandomToken is the test for a token without any context. Hexadecimal segments do not count: see matchHexSegments.
func isRandomToken(token string) bool {
	const minScore, minShortScore, minSegmentSize = 42, 60, 4
	if len(token) < minToken {
		return len(token) >= minShortToken && collectClasses(token) == alnum && scoreRandomness(token) >= minShortScore
	}
	randomSize := 0
	for start := 0; start < len(token); start++ {
		end := skipClass(token, start, alnum)
		segment := token[start:end]
		isNumber := isHex(strings.TrimPrefix(segment, "0x")) ||
			measureLongestRun(segment, digit) >= 8 && len(segment) < minHexToken
		if len(segment) >= minSegmentSize && !isNumber && scoreRandomness(segment) >= minScore {
			randomSize += len(segment)
		}
		start = end
	}
	return randomSize >= minToken || randomSize >= 16 && collectClasses(token)&alnum == alnum
}

// matchRandomTokens finds random-looking tokens that are of no harmless kind.
func (s *scanner) matchRandomTokens() {
	text := s.text
	publicBlocks := s.publicBlocks
	for start := findLongRun(text, 0); start < len(text); {
		end := skipClass(text, start+minShortToken, tokenChar)
		for len(publicBlocks) > 0 && publicBlocks[0].end <= start {
			publicBlocks = publicBlocks[1:]
		}
		if len(publicBlocks) == 0 || end <= publicBlocks[0].start {
			s.matchTokenRun(start, end)
		}
		start = findLongRun(text, end)
	}
}

// tokenMasks has all bits set for the bytes of tokenChar, and none for the others.
var tokenMasks = func() (masks [256]uint8) {
	for c := range masks {
		if inClass(byte(c), tokenChar) {
			masks[c] = math.MaxUint8
		}
	}
	return masks
}()

// findLongRun returns the start of the first run of minShortToken token characters from index on, or len(text).
// The mask avoids a branch at the end of each word, which the CPU cannot predict.
func findLongRun(text string, index int) int {
	var runLength uint8
	for offset, c := range []byte(text[index:]) {
		runLength = (runLength + 1) & tokenMasks[c]
		if runLength == minShortToken {
			return index + offset + 1 - minShortToken
		}
	}
	return len(text)
}

// recordPublicBlock records the body of the certificate or public key whose PEM label is at index.
func (s *scanner) recordPublicBlock(index int) {
	label, _, isClosed := strings.Cut(s.sliceAfter(index, probeSize), pemDashes)
	if !isClosed || !wordList(" certificate public ").hasSubstringOf(label) {
		return
	}
	start := index + len(label) + len(pemDashes)
	body, _, _ := strings.Cut(s.text[start:min(len(s.text), start+maxKeySize)], pemDashes)
	_, size := splitKeyLines(body)
	s.publicBlocks = append(s.publicBlocks, span{start: start, end: start + size})
}

// matchTokenRun classifies a maximal run of token characters, which is one base64 token or the elements of a path.
func (s *scanner) matchTokenRun(start, end int) {
	if s.text[start] == '+' && s.startsLine(start) {
		start++
	}
	run := s.text[start:end]
	classes := collectClasses(run)
	// Most runs are paths and identifiers that are too short or have too few classes for any test below.
	isShort := len(run) < minToken && classes != alnum
	if isShort || classes&(digit|upper) == 0 && measureLongestRun(run, lower) < minToken {
		return
	}
	if isIntegrityHash(run) || s.isEmbeddedMedia(start) {
		return
	}
	const minBase64Score = 55
	isPath := classes&slash != 0 &&
		(isULID(run[strings.LastIndexByte(run, '/')+1:]) || s.byteAt(start-1) == '.' ||
			strings.HasPrefix(run, "//") && s.byteAt(start-1) == ':' || classes&letter != letter ||
			scoreRandomness(run) < minBase64Score ||
			classes&(dash|underscore) != 0 && classes&plus == 0)
	if !isPath {
		s.matchToken(start, end)
		return
	}
	for element := range strings.SplitSeq(run, "/") {
		if len(element) >= minShortToken {
			s.matchToken(start, start+len(element))
		}
		start += len(element) + 1
	}
}

func (s *scanner) matchToken(start, end int) {
	token := s.text[start:end]
	if isAPIObjectID(token) {
		return
	}
	if !isRandomToken(token) {
		s.matchHexSegments(start, end)
		return
	}
	if isULID(token) || isAlphabet(token) || s.isFileName(start, end) || s.hasHarmlessLabel(start) {
		return
	}
	// The further parts of a dotted token may be too short or too regular to match alone.
	if s.byteAt(end) == '.' {
		if partEnd := skipClass(s.text, end+1, base64URL); isOpaque(s.text[end+1:partEnd]) && partEnd-end > minShortToken {
			end = partEnd
		}
	}
	if paddingEnd := skipClassUpTo(s.text, end, equals, 2); !inClass(s.byteAt(paddingEnd), alnum) {
		end = paddingEnd
	}
	// Vault's legacy service tokens start with "s.".
	if s.sliceBefore(start, 2) == "s." && !inClass(s.byteAt(start-3), alnum) {
		start -= 2
	}
	// Facebook's app tokens start with the app's number.
	const minAppIDSize = 15
	if isAnyOf(s.byteAt(start-1), "|%") {
		if idStart := skipClassBackward(s.text, start-1, digit, probeSize); start-idStart > minAppIDSize {
			start = idStart
		}
	}
	s.addSpan(RandomToken, start, end)
}

// matchHexSegments finds long hexadecimal numbers, except commit hashes and digests.
func (s *scanner) matchHexSegments(tokenStart, tokenEnd int) {
	const sha1Size, sha256Size = 40, 64
	for start := tokenStart; start+minHexToken <= tokenEnd; {
		end := skipClass(s.text[:tokenEnd], start, alnum)
		segmentStart, segment := start, s.text[start:end]
		start = end + 1
		if len(segment) < minHexToken || !isHex(segment) || !containsClass(segment, letter) ||
			!containsClass(segment, digit) {
			continue
		}
		// A checksum listing has two spaces before each file name, and a content-addressed file has an extension.
		isChecksum := strings.HasPrefix(s.text[end:], "  ") || s.byteAt(end) == '.' && inClass(s.byteAt(end+1), lower)
		hasHashSize := len(segment) == sha1Size || len(segment) == sha256Size
		isSetting := s.byteAt(segmentStart-1) == '=' || isQuote(s.byteAt(segmentStart-1)) && s.byteAt(segmentStart-2) == '='
		isTruncatedHash := strings.HasSuffix(s.text[:segmentStart], "…") ||
			(end == s.truncatedAt || strings.HasPrefix(s.text[end:], "…")) && !isSetting
		// pnpm ends the name of a package's directory with a hash.
		isPackageHash := s.byteAt(segmentStart-1) == '_' && strings.Contains(s.sliceBefore(segmentStart, probeSize), ".pnpm/")
		if isChecksum || isPackageHash || isTruncatedHash || hasHashSize && !isSetting || s.hasHashLabel(segmentStart) {
			continue
		}
		s.addSpan(RandomToken, segmentStart, end)
	}
}

func isIntegrityHash(run string) bool {
	algorithm, _, _ := strings.Cut(run[:min(len(run), len("sha512-"))], "-")
	return wordList(" sha1 sha256 sha384 sha512 ").contains(algorithm)
}

// isAPIObjectID reports whether token is the ID of a message, request or tool call of a model API, or of a GitHub node.
func isAPIObjectID(token string) bool {
	const prefixes wordList = " toolu srvtoolu mcptoolu msg msgbatch req call resp rs fc ctc ws chatcmpl "
	typeEnd := skipClass(token, 0, upper)
	isNodeID := typeEnd > 0 && (strings.HasPrefix(token[typeEnd:], "_kwD") || strings.HasPrefix(token[typeEnd:], "_kgD"))
	prefixEnd := skipClass(token, 0, lower)
	return isNodeID || prefixEnd < len(token) && isAnyOf(token[prefixEnd], "_-") && prefixes.contains(token[:prefixEnd])
}

// isFileName reports whether the token from start to end is the stem of a generated file name in a local path.
func (s *scanner) isFileName(start, end int) bool {
	const maxExtensionSize, maxPathSize = 5, 256
	if s.byteAt(start-1) != '/' || s.byteAt(end) != '.' {
		return false
	}
	extensionEnd := skipClassUpTo(s.text, end+1, lower, maxExtensionSize)
	directory := s.text[skipClassBackward(s.text, start, visible, maxPathSize):start]
	return extensionEnd > end+1 && !inClass(s.byteAt(extensionEnd), alnum) && !strings.Contains(directory, "://")
}

// isEmbeddedMedia reports whether index is the start of the content of an image, font, audio or video data URL.
func (s *scanner) isEmbeddedMedia(index int) bool {
	return strings.HasSuffix(s.text[:index], ";base64,") &&
		wordList(" image/ font/ audio/ video/ ").hasSubstringOf(s.sliceBefore(index, 48))
}

// isULID reports whether token is a ULID with a timestamp of this century, or a prefix of one.
func isULID(token string) bool {
	const size = 26
	return minToken <= len(token) && len(token) <= size && token[0] == '0' && token[1] <= '3' &&
		consistsOf(token, upper|digit) && !strings.ContainsAny(token, "ILOU")
}

// isAlphabet reports whether token is mostly consecutive characters, as the alphabet of an encoder is.
func isAlphabet(token string) bool {
	consecutiveCount := 0
	for i := 1; i < len(token); i++ {
		if token[i] == token[i-1]+1 {
			consecutiveCount++
		}
	}
	return 2*consecutiveCount > len(token)
}

// digestLabels are the words that declare the following token a digest.
const digestLabels wordList = " sha md hash digest checksum integrity etag fingerprint cache "

// listLabelWords returns the last words on the line before index.
func (s *scanner) listLabelWords(index int) []string {
	const maxDistance, maxWordCount = 32, 3
	words := splitName(s.sliceBefore(index, maxDistance))
	return words[max(len(words)-maxWordCount, 0):]
}

// hasHarmlessLabel reports whether the text before index declares a digest or a public key.
func (s *scanner) hasHarmlessLabel(index int) bool {
	const labels = digestLabels + "idempotency public pub "
	before := s.text[:index]
	if strings.HasSuffix(before, " h1:") || strings.HasSuffix(before, "ssh-rsa ") ||
		strings.HasSuffix(before, "ssh-ed25519 ") {
		return true
	}
	words := s.listLabelWords(index)
	// NEXT_PUBLIC_URL and CACHE_URL do not describe a token further into their value.
	isDirectValue := isAnyOf(s.byteAt(index-1), ":= \"'`")
	if len(words) > 1 && words[len(words)-1] == "key" {
		words = words[:len(words)-1]
	}
	return isDirectValue && len(words) > 0 && labels.contains(words[len(words)-1]) && !slices.Contains(words, "password")
}

// hasHashLabel reports whether the text before index declares a hexadecimal digest or object ID.
func (s *scanner) hasHashLabel(index int) bool {
	const labels = digestLabels +
		"commit rev revision ref head base tree parent version release trace span id oid uuid guid gist objects packages "
	return slices.ContainsFunc(s.listLabelWords(index), labels.contains)
}

// matchWrappedTokens finds the remainder of a token that a terminal wrapped onto the next line.
func (s *scanner) matchWrappedTokens() {
	const minWidth = 40
	for _, match := range s.spans {
		lineEnd := match.end
		if s.byteAt(lineEnd) == '\r' {
			lineEnd++
		}
		isToken := match.kind != PrivateKey && match.kind != Email && !match.kind.isIdentity() &&
			len(match.value) >= minShortToken
		if !isToken || s.byteAt(lineEnd) != '\n' || len(s.sliceBefore(match.end, minWidth)) < minWidth {
			continue
		}
		start := skipLineNumber(s.text, lineEnd+1)
		tokenEnd := skipClass(s.text, start, tokenChar)
		end := skipClassUpTo(s.text, tokenEnd, equals, 2)
		remainder := s.text[start:tokenEnd]
		endsLine := charClasses[s.byteAt(end)] == 0 || end == tokenEnd && isQuote(s.byteAt(end))
		if endsLine && len(remainder) >= 4 && containsClass(remainder, letter) && scoreRandomness(remainder) >= 40 {
			s.addSpan(RandomToken, start, end)
		}
	}
}
