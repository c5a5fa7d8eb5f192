// Package gitleakstest checks redaction against tokens generated from the rules of gitleaks
// (https://github.com/gitleaks/gitleaks, MIT). It is a separate module so that the product does not depend on gitleaks.
package gitleakstest

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"

	"github.com/agentic-workflow-viewer/awv/app/export/redact"
)

const samplesPerRule = 25

var placeholderPattern = regexp.MustCompile(`\[redacted-[a-z0-9-]+\]`)

type rule struct {
	ID, Regex, Path string
}

// contextMarker is the part of a pattern that separates a vendor's name from a key without a shape of its own.
const contextMarker = `(?:=|>|:{1,3}=|\|\||:|=>|\?=|,)`

// exampleRules match a layout with free text rather than a token. The tests of package redact have examples of each.
var exampleRules = []string{"curl-auth-header", "curl-auth-user", "generic-api-key", "private-key"}

func loadRules(t *testing.T) []rule {
	t.Helper()
	var file struct{ Rules []rule }
	if err := toml.Unmarshal([]byte(config.DefaultConfig), &file); err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(file.Rules, func(r rule) bool { return r.Path != "" || slices.Contains(exampleRules, r.ID) })
}

// generate appends a random string of printable ASCII that matches pattern.
func generate(output []byte, pattern *syntax.Regexp, random *rand.Rand) []byte {
	switch pattern.Op {
	case syntax.OpLiteral:
		literal := string(pattern.Rune)
		if pattern.Flags&syntax.FoldCase != 0 {
			literal = strings.ToLower(literal)
		}
		return append(output, literal...)
	case syntax.OpCharClass:
		var choices []byte
		for i := 0; i < len(pattern.Rune); i += 2 {
			for r := max(pattern.Rune[i], ' '); r <= pattern.Rune[i+1] && r < unicode.MaxASCII; r++ {
				// Some rules allow a backslash only for the sake of JSON's escaped slash.
				if r != '\\' {
					choices = append(choices, byte(r))
				}
			}
		}
		if len(choices) > 0 {
			return append(output, choices[random.IntN(len(choices))])
		}
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return append(output, '.')
	case syntax.OpAlternate:
		return generate(output, pattern.Sub[random.IntN(len(pattern.Sub))], random)
	case syntax.OpConcat, syntax.OpCapture:
		for _, part := range pattern.Sub {
			output = generate(output, part, random)
		}
	case syntax.OpQuest, syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		for range chooseRepeatCount(pattern, random) {
			output = generate(output, pattern.Sub[0], random)
		}
	}
	return output
}

func chooseRepeatCount(pattern *syntax.Regexp, random *rand.Rand) int {
	const unboundedCount = 12
	switch {
	case pattern.Op == syntax.OpQuest:
		return random.IntN(2)
	case pattern.Op == syntax.OpRepeat && pattern.Max >= 0:
		return pattern.Min + random.IntN(pattern.Max-pattern.Min+1)
	}
	return max(pattern.Min, 1) + random.IntN(unboundedCount)
}

func generateMatch(t *testing.T, source string, random *rand.Rand) string {
	t.Helper()
	pattern, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		t.Fatal(err)
	}
	return string(generate(nil, pattern, random))
}

// generateSample returns a line that matches r, and the token in it.
func generateSample(t *testing.T, r rule, random *rand.Rand) (line, token string) {
	t.Helper()
	namePattern, valuePattern, needsName := strings.Cut(r.Regex, contextMarker)
	source := r.Regex
	if needsName && r.ID == "atlassian-api-token" {
		source = valuePattern[strings.LastIndex(valuePattern, `|\b`)+1:]
	} else if needsName {
		source = `(?i)` + valuePattern[strings.Index(valuePattern, "("):]
	}
	token = generateMatch(t, source, random)
	if r.ID == "azure-ad-client-secret" {
		token = regexp.MustCompile(source).FindStringSubmatch(token)[1]
	}
	token, _, _ = strings.Cut(token, `\`)
	token = strings.TrimRight(token, "`'\"; ")
	// A Sourcegraph token without its prefix has the shape of a commit hash.
	if r.ID == "sourcegraph-access-token" && len(token) == 40 {
		return "sourcegraph: " + token, token
	}
	if !needsName {
		return token, token
	}
	withoutPadding := strings.NewReplacer(`[\w.-]{0,50}?`, "", `(?:[ \t\w.-]{0,20})[\s'"]{0,3}`, "")
	name := strings.TrimSuffix(generateMatch(t, withoutPadding.Replace(namePattern), random), ",")
	return name + ` = "` + token + `"`, token
}

// findLeak returns a substring of token that occurs in text, or "".
func findLeak(text, token string) string {
	const size = 8
	text = placeholderPattern.ReplaceAllString(text, " ")
	for i := 0; i+size <= len(token); i++ {
		if strings.Contains(text, token[i:i+size]) {
			return token[i : i+size]
		}
	}
	return ""
}

func TestText_RemovesTokensOfEveryRule(t *testing.T) {
	// publicParts are the constant parts of a match that are not secret.
	publicParts := strings.NewReplacer(
		"https://", "", "http://", "", "gems.contribsys.com", "", "enterprise.contribsys.com", "",
	)
	rules := loadRules(t)
	if len(rules) < 200 {
		t.Fatalf("loaded %d rules, expected at least 200", len(rules))
	}
	for _, r := range rules {
		t.Run(r.ID, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			for range samplesPerRule {
				line, token := generateSample(t, r, random)
				encoded, err := json.Marshal("first\n" + line + "\nlast")
				if err != nil {
					t.Fatal(err)
				}
				for _, text := range []string{line, string(encoded), "     7\t" + line + "\n"} {
					actual := redact.New().Text(text)
					if leak := findLeak(actual, publicParts.Replace(token)); leak != "" {
						t.Fatalf("Text(%q) = %q, which contains %q", text, actual, leak)
					}
				}
			}
		})
	}
}
