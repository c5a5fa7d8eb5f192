// Package syntax highlights source code with Chroma's grammars. The page's build embeds only those of [Languages].
//
// The grammars' regular expressions backtrack, so callers pass only visible text, and long lines are not highlighted.
package syntax

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
)

// extensionsByLanguage is keyed by Chroma's lexer name, which is also the name of its grammar file.
var extensionsByLanguage = map[string][]string{
	"bash":       {".sh", ".bash", ".zsh"},
	"c++":        {".c", ".h", ".cc", ".cpp", ".cxx", ".hpp"},
	"css":        {".css"},
	"go":         {".go"},
	"java":       {".java"},
	"javascript": {".js", ".mjs", ".cjs", ".jsx"},
	"json":       {".json", ".jsonl", ".jsonc"},
	"python":     {".py", ".pyi"},
	"rust":       {".rs"},
	"sql":        {".sql"},
	"toml":       {".toml"},
	"typescript": {".ts", ".mts", ".cts", ".tsx"},
	"yaml":       {".yaml", ".yml"},
}

// Languages returns the names of the Chroma lexers that this package uses.
func Languages() []string { return slices.Sorted(maps.Keys(extensionsByLanguage)) }

// maxLineSize is the size of the longest line that is highlighted.
const maxLineSize = 400

// Class is the highlighting category of a span. It is empty for plain text.
type Class string

// The classes.
const (
	Keyword  Class = "keyword"
	String   Class = "string"
	Constant Class = "constant"
	Comment  Class = "comment"
	Name     Class = "name"
)

// Span is code of one class.
type Span struct {
	Text  string
	Class Class
}

// HighlightLine splits line into spans that concatenate to it. fileName selects the language.
// Each line is tokenized independently, because a diff lacks the preceding lines.
func HighlightLine(fileName, line string) []Span {
	plainSpans := []Span{{Text: line}}
	lexer := findLexer(fileName)
	if lexer == nil || len(line) > maxLineSize {
		return plainSpans
	}
	nextToken, err := lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, line+"\n")
	if err != nil {
		return plainSpans
	}
	var spans []Span
	remaining := line
	for token := nextToken(); token != chroma.EOF && remaining != ""; token = nextToken() {
		text := strings.TrimSuffix(token.Value, "\n")
		if !strings.HasPrefix(remaining, text) {
			return plainSpans
		}
		remaining = remaining[len(text):]
		class := classifyToken(token.Type)
		if lastIndex := len(spans) - 1; lastIndex >= 0 && spans[lastIndex].Class == class {
			spans[lastIndex].Text += text
		} else {
			spans = append(spans, Span{text, class})
		}
	}
	if remaining != "" {
		return plainSpans
	}
	return spans
}

// findLexer returns nil for a file in none of the supported languages.
func findLexer(fileName string) chroma.Lexer {
	extension := strings.ToLower(path.Ext(fileName))
	for language, extensions := range extensionsByLanguage {
		if slices.Contains(extensions, extension) {
			return lexers.Get(language)
		}
	}
	return nil
}

func classifyToken(token chroma.TokenType) Class {
	switch {
	case token.InCategory(chroma.Comment):
		return Comment
	case token.InSubCategory(chroma.LiteralNumber), token == chroma.KeywordConstant, token == chroma.KeywordType:
		return Constant
	case token.InSubCategory(chroma.LiteralString):
		return String
	case token.InCategory(chroma.Keyword), token == chroma.OperatorWord:
		return Keyword
	case token == chroma.NameFunction, token == chroma.NameClass, token == chroma.NameTag,
		token == chroma.NameBuiltin, token == chroma.NameDecorator:
		return Name
	}
	return ""
}
