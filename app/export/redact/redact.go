// Package redact replaces the secrets in log text with placeholders.
//
// Three layers find them: the shape of a provider's token, the context that names a value or a
// command's output, and the entropy of any other token. Regular expressions are too slow in wasm,
// so one pass looks up each trigram in a table of keywords, and rules inspect only the matches.
//
// A [Redactor] is stateful. A password found after "DB_PASSWORD=" is also removed where it is alone
// or truncated, but only once it is known: pass all text through once to learn and again to redact.
package redact

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/text/ansi"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// Kind is the display name of a category of secrets.
type Kind string

// The kinds that are not one provider's token.
const (
	Password      Kind = "password"
	Credential    Kind = "secret"
	Authorization Kind = "authorization header"
	Cookie        Kind = "cookie"
	PrivateKey    Kind = "private key"
	JWT           Kind = "JWT"
	RandomToken   Kind = "random token"
	Email         Kind = "email"
	User          Kind = "user name"
	Person        Kind = "personal name"
	Host          Kind = "host name"
	Term          Kind = "term"
)

func (k Kind) isIdentity() bool { return k == User || k == Person || k == Host }

// Caveat accompanies every report of what was removed.
const Caveat = "Patterns cannot catch every secret: read the result before you share it."

const placeholderPrefix = "[redacted-"

// Secret is one distinct value that was found.
type Secret struct {
	Kind  Kind
	Value string
	// Before and After are the unredacted text around the first occurrence, on the same line.
	Before, After string
	// Keep exempts the value from later redaction.
	Keep bool

	placeholder string
	// isLocal is set while only local spans have matched the value.
	isLocal bool
}

// Redactor replaces secrets, each always with the same placeholder.
type Redactor struct {
	secrets []*Secret
	// byValue also indexes the aliases of a secret, such as each line of a private key.
	byValue    map[string]*Secret
	known      knownIndex
	identities identityIndex
	cache      *scanCache
	terms      []string
	// protected holds the log's own IDs and model names.
	protected map[string]bool
	// exempt holds the identifiers that are never changed.
	exempt map[string]bool
	// owners holds the users of the working directories, and projectNames the directories of projects and packages.
	owners, projectNames map[string]bool
	// pinned holds the spans of short texts whose secrets only another text reveals, such as a title.
	pinned map[string][]span
	// awaitsPassword is set after a command's output has prompted for a password.
	awaitsPassword    bool
	placeholderCounts map[Kind]int
	// reserved holds the placeholders that an earlier redaction left in the text.
	reserved map[string]bool
}

// New returns a redactor with no known secrets.
func New() *Redactor {
	return &Redactor{
		cache:             newScanCache(),
		byValue:           map[string]*Secret{},
		protected:         map[string]bool{},
		exempt:            map[string]bool{},
		owners:            map[string]bool{},
		projectNames:      map[string]bool{},
		pinned:            map[string][]span{},
		placeholderCounts: map[Kind]int{},
		reserved:          map[string]bool{},
	}
}

// AddTerm adds a word or phrase to remove, in any case, inside longer words and across line breaks.
func (r *Redactor) AddTerm(term string) {
	if words := strings.Fields(term); len(words) > 0 {
		r.terms = append(r.terms, foldCase(strings.Join(words, " ")))
	}
}

// Protect declares an ID or model name of the log, which neither its entropy nor its context makes a secret.
func (r *Redactor) Protect(identifier string) { r.protected[identifier] = true }

// Exempt makes [Redactor.Identifier] return identifier unchanged.
func (r *Redactor) Exempt(identifier string) { r.exempt[identifier] = true }

// Found returns the secrets found so far, in order of first occurrence.
func (r *Redactor) Found() []*Secret { return r.secrets }

// Text redacts a complete text.
func (r *Redactor) Text(text string) string { return r.replace(text, r.findSpans(text, modeText)) }

// Line redacts a line that may be truncated inside a secret.
func (r *Redactor) Line(line string) string { return r.replace(line, r.findSpans(line, modeLine)) }

// DerivedLine is [Redactor.Line] for a line that was extracted from the redactor's own output.
// It does not reserve the placeholders in line, which would renumber their secrets.
func (r *Redactor) DerivedLine(line string) string {
	reserved := r.reserved
	r.reserved = map[string]bool{}
	spans := r.findSpans(line, modeLine)
	r.reserved = reserved
	return r.replace(line, spans)
}

// Identifier redacts an ID or a model or tool name, which may look random without being secret.
func (r *Redactor) Identifier(identifier string) string {
	if r.exempt[identifier] {
		return identifier
	}
	return r.replace(identifier, r.findSpans(identifier, modeIdentifier))
}

// Diff redacts the lines of a hunk as one text. Each line retains its index and its sign.
func (r *Redactor) Diff(lines []string) []string { return r.FileDiff("", lines) }

// FileDiff is [Redactor.Diff] for a hunk of the file at path, which may be a file of secrets.
func (r *Redactor) FileDiff(path string, lines []string) []string {
	text := joinDiffLines(lines)
	spans := r.findSpans(text, modeText, findOutputSpans(text, outputContext{content: classifyPath(path)})...)
	if len(spans) == 0 {
		return lines
	}
	redacted := strings.Split(r.writePlaceholders(text, spans, true), "\n")[:len(lines)]
	for i, line := range lines {
		redacted[i] = line[:min(1, len(line))] + redacted[i]
	}
	return redacted
}

// LearnDiff records the secrets of a hunk as [Redactor.FileDiff] does, but produces no text.
func (r *Redactor) LearnDiff(path string, lines []string) {
	text := joinDiffLines(lines)
	r.learn(text, findOutputSpans(text, outputContext{content: classifyPath(path)}))
}

// learn registers the secrets of text, and returns the spans that it found.
func (r *Redactor) learn(text string, contextSpans []span) []span {
	spans := r.findSpans(text, modeDiscovery, contextSpans...)
	// A new value may be a part of a known one, which then identifies the secret.
	if slices.ContainsFunc(spans, func(match span) bool { return r.byValue[match.value] == nil }) {
		spans = r.findSpans(text, modeText, contextSpans...)
	}
	for _, match := range spans {
		r.assignPlaceholder(r.registerSecret(text, match))
	}
	return spans
}

// joinDiffLines returns the lines of a hunk without their signs.
func joinDiffLines(lines []string) string {
	var joined strings.Builder
	for _, line := range lines {
		joined.WriteString(strings.ReplaceAll(line[min(1, len(line)):], "\n", " "))
		joined.WriteByte('\n')
	}
	return joined.String()
}

func (r *Redactor) replace(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	return r.writePlaceholders(text, spans, false)
}

func (r *Redactor) writePlaceholders(text string, spans []span, preserveLines bool) string {
	var output strings.Builder
	output.Grow(len(text) + 32*len(spans))
	offset := 0
	for _, match := range spans {
		placeholder := r.assignPlaceholder(r.registerSecret(text, match))
		removed := text[match.start:match.end]
		output.WriteString(text[offset:match.start])
		output.WriteString(placeholder)
		if preserveLines {
			output.WriteString(strings.Repeat("\n"+placeholder, strings.Count(removed, "\n")))
		}
		// The removed text may have reset a color.
		if strings.IndexByte(removed, ansi.Escape) >= 0 {
			output.WriteString("\x1b[0m")
		}
		offset = match.end
	}
	output.WriteString(text[offset:])
	return output.String()
}

func (r *Redactor) registerSecret(text string, match span) *Secret {
	if secret := r.byValue[match.value]; secret != nil {
		if secret.isLocal && !match.isLocal && secret.Kind == User {
			secret.isLocal = false
			r.identities.add(secret.Value, true)
		}
		return secret
	}
	const contextSize = 48
	before := text[max(match.start-contextSize, 0):match.start]
	after, _, _ := strings.Cut(text[match.end:min(match.end+contextSize, len(text))], "\n")
	secret := &Secret{
		Kind:    match.kind,
		isLocal: match.isLocal,
		Value:   strings.Clone(match.value),
		Before:  formatExcerpt(before[strings.LastIndexByte(before, '\n')+1:]),
		After:   formatExcerpt(after),
	}
	r.secrets = append(r.secrets, secret)
	for _, alias := range listAliases(secret) {
		if r.byValue[alias] != nil {
			continue
		}
		r.byValue[alias] = secret
		r.known.add(alias, !match.isLocal && isPropagated(secret.Kind, alias))
		if secret.Kind.isIdentity() {
			r.identities.add(alias, !match.isLocal && (secret.Kind != Person || isFullName(secret.Value)))
		}
	}
	return secret
}

func formatExcerpt(text string) string {
	return strings.Clone(textfmt.Sanitize(strings.ToValidUTF8(text, "")))
}

func (r *Redactor) assignPlaceholder(secret *Secret) string {
	for secret.placeholder == "" || r.reserved[secret.placeholder] {
		r.placeholderCounts[secret.Kind]++
		name := strings.ReplaceAll(strings.ToLower(string(secret.Kind)), " ", "-")
		secret.placeholder = placeholderPrefix + name + "-" + strconv.Itoa(r.placeholderCounts[secret.Kind]) + "]"
	}
	return secret.placeholder
}

// Summary counts the distinct secrets without Keep, such as "2 passwords, 1 email". It is "" for none.
func Summary(secrets []*Secret) string {
	var kinds []Kind
	counts, seen := map[Kind]int{}, map[string]bool{}
	for _, secret := range secrets {
		if secret.Keep || seen[secret.Value] {
			continue
		}
		seen[secret.Value] = true
		counts[secret.Kind]++
		if counts[secret.Kind] == 1 {
			kinds = append(kinds, secret.Kind)
		}
	}
	parts := make([]string, len(kinds))
	for i, kind := range kinds {
		parts[i] = textfmt.Count(counts[kind], string(kind))
	}
	return strings.Join(parts, ", ")
}
