package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const (
	kindNull   hujson.Kind = 'n'
	kindTrue   hujson.Kind = 't'
	kindObject hujson.Kind = '{'
	kindArray  hujson.Kind = '['
)

const byteOrderMark = "\uFEFF"

// document is the syntax tree of a settings file. Unedited parts are written back byte for byte.
type document struct {
	root       hujson.Value
	rootObject *hujson.Object
	// prefix is the byte order mark, if the file has one.
	prefix string
	// newline and indent are detected from the file and used for inserted values.
	newline string
	indent  string
}

func parseDocument(content []byte) (*document, error) {
	content, hasByteOrderMark := bytes.CutPrefix(content, []byte(byteOrderMark))
	if len(bytes.TrimSpace(content)) == 0 {
		content = []byte("{}\n")
	}
	// hujson accepts comments and trailing commas, which the CLIs reject.
	err := json.Unmarshal(content, new(json.RawMessage))
	if syntaxErr, ok := errors.AsType[*json.SyntaxError](err); ok {
		lineNumber := 1 + bytes.Count(content[:max(syntaxErr.Offset-1, 0)], []byte("\n"))
		return nil, fmt.Errorf("line %d is not valid JSON (%w)", lineNumber, err)
	}
	root, err := hujson.Parse(content)
	if err != nil {
		return nil, err
	}
	rootObject, isObject := root.Value.(*hujson.Object)
	if !isObject {
		return nil, errors.New("the top-level value is not a JSON object")
	}
	doc := &document{root: root, rootObject: rootObject, newline: "\n", indent: cmp.Or(detectIndent(rootObject), "  ")}
	if hasByteOrderMark {
		doc.prefix = byteOrderMark
	}
	if bytes.Contains(content, []byte("\r\n")) {
		doc.newline = "\r\n"
	}
	return doc, nil
}

func detectIndent(object *hujson.Object) string {
	if len(object.Members) == 0 {
		return ""
	}
	whitespace := string(object.Members[0].Name.BeforeExtra)
	return whitespace[strings.LastIndexByte(whitespace, '\n')+1:]
}

func (d *document) encode() []byte { return append([]byte(d.prefix), d.root.Pack()...) }

// formatLineBreak returns a newline and the indentation for the nesting depth.
func (d *document) formatLineBreak(depth int) hujson.Extra {
	return hujson.Extra(d.newline + strings.Repeat(d.indent, depth))
}

// findMember returns the value of the member name, or nil. Of duplicate members the CLIs use the last.
func findMember(object *hujson.Object, name string) *hujson.Value {
	for i := range slices.Backward(object.Members) {
		if getMemberName(object.Members[i]) == name {
			return &object.Members[i].Value
		}
	}
	return nil
}

func getMemberName(member hujson.ObjectMember) string {
	return member.Name.Value.(hujson.Literal).String()
}

// container is a JSON object or array.
type container interface{ hujson.Object | hujson.Array }

// castOrEmpty returns value as a T, or a detached empty T if value is nil or has another type.
func castOrEmpty[T container](value *hujson.Value) *T {
	if value == nil {
		return new(T)
	}
	if typed, ok := any(value.Value).(*T); ok {
		return typed
	}
	return new(T)
}

// ensureMember returns the value of the member name of object, which is at depth.
// It sets a missing or null member to defaultValue.
func (d *document) ensureMember(
	object *hujson.Object, depth int, name string, defaultValue hujson.ValueTrimmed,
) *hujson.Value {
	if value := findMember(object, name); value != nil {
		if value.Value.Kind() == kindNull {
			value.Value = defaultValue
		}
		return value
	}
	if len(object.Members) == 0 {
		object.AfterExtra = d.formatLineBreak(depth)
	}
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: d.formatLineBreak(depth + 1), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: defaultValue},
	})
	return &object.Members[len(object.Members)-1].Value
}

// appendElement appends element to array, which is at depth.
func appendElement[T any](doc *document, array *hujson.Array, depth int, element T) {
	if len(array.Elements) == 0 {
		array.AfterExtra = doc.formatLineBreak(depth)
	}
	array.Elements = append(array.Elements, hujson.Value{
		BeforeExtra: doc.formatLineBreak(depth + 1),
		Value:       formatValue(doc, depth+1, element),
	})
}

// formatValue returns the syntax tree of value, indented for depth. value must contain only strings and numbers.
func formatValue[T any](doc *document, depth int, value T) hujson.ValueTrimmed {
	text, _ := json.MarshalIndent(value, strings.Repeat(doc.indent, depth), doc.indent)
	tree, _ := hujson.Parse(bytes.ReplaceAll(text, []byte("\n"), []byte(doc.newline)))
	return tree.Value
}

// deleteElements removes the elements for which shouldDelete is true, and reports whether that emptied array.
func deleteElements(array *hujson.Array, shouldDelete func(hujson.Value) bool) bool {
	previousCount := len(array.Elements)
	array.Elements = slices.DeleteFunc(array.Elements, shouldDelete)
	if len(array.Elements) == previousCount {
		return false
	}
	if len(array.Elements) == 0 {
		return true
	}
	array.Elements[len(array.Elements)-1].AfterExtra = nil // Otherwise hujson writes a trailing comma.
	return false
}

// deleteMembers is [deleteElements] for an object.
func deleteMembers(object *hujson.Object, shouldDelete func(hujson.ObjectMember) bool) bool {
	previousCount := len(object.Members)
	object.Members = slices.DeleteFunc(object.Members, shouldDelete)
	if len(object.Members) == previousCount {
		return false
	}
	if len(object.Members) == 0 {
		object.AfterExtra = nil
		return true
	}
	object.Members[len(object.Members)-1].Value.AfterExtra = nil
	return false
}
