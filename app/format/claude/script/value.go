package script

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tdewolff/parse/v2/js"

	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// value is the partially evaluated result of an expression. An unknown value has one placeholder as its text.
type value struct {
	text     template
	isNumber bool
	fields   map[string]value
	items    []value
	// isFiltered is set when some of the items may have been removed, so their indexes are unknown.
	isFiltered bool
	function   *closure
}

type closure struct {
	params js.Params
	body   *js.BlockStmt
	scope  *scope
}

// scope holds the variables of one function call or one loop iteration.
type scope struct {
	variables map[*js.Var]value
	parent    *scope
}

func newScope(parent *scope) *scope { return &scope{variables: map[*js.Var]value{}, parent: parent} }

// resolveDeclaration returns the declaration that variable refers to.
func resolveDeclaration(variable *js.Var) *js.Var {
	for variable.Link != nil {
		variable = variable.Link
	}
	return variable
}

func newString(text string) value { return value{text: template{{literal: text}}} }

func newNumber(number int) value {
	return value{text: template{{literal: strconv.Itoa(number)}}, isNumber: true}
}

func newPlaceholder(name string) value { return value{text: template{{placeholder: name}}} }

func (v value) isPlaceholder() bool { return len(v.text) == 1 && !v.text[0].isLiteral() }

// singleLine returns the value's text as one line, or "" if it is not fully known.
func (v value) singleLine() string {
	text, _ := v.text.asLiteral()
	return textfmt.SingleLine(text)
}

func (v value) asInteger() (int, bool) {
	text, _ := v.text.asLiteral()
	number, err := strconv.Atoi(text)
	return number, err == nil && v.isNumber
}

// unescapeLiteral decodes a string or template literal whose quotes have been removed.
func unescapeLiteral(literal []byte) string {
	var decoded strings.Builder
	text := strings.ReplaceAll(string(literal), "\r\n", "\n")
	for {
		prefix, escape, hasEscape := strings.Cut(text, `\`)
		decoded.WriteString(prefix)
		if !hasEscape || escape == "" {
			return decoded.String()
		}
		char, _, rest, err := strconv.UnquoteChar(text[len(prefix):], 0)
		if err != nil {
			// In JavaScript, an unrecognized escape sequence yields the escaped character.
			var size int
			char, size = utf8.DecodeRuneInString(escape)
			rest = escape[size:]
		}
		if escape[0] != '\n' {
			decoded.WriteRune(char)
		}
		text = rest
	}
}
