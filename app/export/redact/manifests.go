package redact

import "strings"

// buildManifestRules finds the data of Kubernetes Secret manifests, in YAML and JSON.
func buildManifestRules() []rule {
	return []rule{
		{keyword: "kind: Secret", match: (*scanner).matchSecretManifest},
		{keyword: `kind: "Secret"`, match: (*scanner).matchSecretManifest},
		{keyword: `kind": "Secret"`, match: (*scanner).matchSecretManifest},
	}
}

// matchSecretManifest masks the data blocks of the YAML document around index. kubectl prints them before the kind.
func (s *scanner) matchSecretManifest(index int) {
	const maxDistance = 16 << 10
	if index < s.manifestEnd ||
		strings.HasPrefix(s.text[index:], "kind: Secret") && inClass(s.byteAt(index+len("kind: Secret")), letter) {
		return
	}
	start := max(index-maxDistance, s.manifestEnd)
	if offset := strings.LastIndex(s.text[start:index], "apiVersion"); offset >= 0 {
		start += offset
	}
	end := min(index+maxDistance, len(s.text))
	if offset := strings.Index(s.text[index:end], "apiVersion"); offset >= 0 {
		end = index + offset
	}
	s.manifestEnd = end
	blockIndentation := -1
	for lineStart := start; lineStart < end; {
		lineEnd := findLineEnd(s.text[:end], lineStart)
		contentStart := skipLineNumber(s.text[:lineEnd], lineStart)
		keyStart := skipClass(s.text[:lineEnd], contentStart, blank|plus)
		switch strings.Trim(s.text[keyStart:lineEnd], "\":{ \r") {
		case "data", "stringData":
			blockIndentation = keyStart - contentStart
		default:
			if keyStart-contentStart <= blockIndentation {
				blockIndentation = -1
			}
			if match, ok := findLineValue(s.text, keyStart, lineEnd, false); ok && blockIndentation >= 0 {
				s.spans = append(s.spans, match)
			}
		}
		lineStart = lineEnd + 1
	}
}
