package jsonl

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"iter"
	"strconv"

	"github.com/agentic-workflow-viewer/awv/app/text/swar"
)

// Kind is the JSON type of a [Value].
type Kind uint8

// The kinds. Missing is the kind of an absent field or item.
const (
	Missing Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// Value is a part of a parsed record. Every method accepts any kind and returns
// its zero value for the wrong one, so lookups can be chained without checks.
//
// A Value from a [Splitter] points into the splitter's buffer. Retain only decoded
// strings and numbers, never the Value or its Bytes.
type Value struct {
	doc        *document
	tokenIndex uint32
}

// Kind reports the value's JSON type.
func (v Value) Kind() Kind {
	if v.doc == nil {
		return Missing
	}
	switch v.doc.data[v.doc.tokens[v.tokenIndex].start] {
	case '"':
		return String
	case '{':
		return Object
	case '[':
		return Array
	case 'n':
		return Null
	case 't', 'f':
		return Bool
	}
	return Number
}

// Exists reports whether the value is present and not null.
func (v Value) Exists() bool { return v.Kind() > Null }

// Raw returns the value's JSON text, without copying.
func (v Value) Raw() []byte {
	if v.doc == nil {
		return nil
	}
	valueToken := v.doc.tokens[v.tokenIndex]
	return v.doc.data[valueToken.start:valueToken.end]
}

// Offset returns the index of the value's first byte in the data that was parsed.
func (v Value) Offset() int {
	if v.doc == nil {
		return 0
	}
	return int(v.doc.tokens[v.tokenIndex].start)
}

// Get returns an object's field.
func (v Value) Get(key string) Value {
	lastByte := byte('"')
	if key != "" {
		lastByte = key[len(key)-1]
	}
	keyMask := hashKey(len(key), lastByte)
	if v.doc == nil || v.doc.tokens[v.tokenIndex].keyMask&keyMask == 0 {
		return Value{}
	}
	tokens := v.doc.tokens
	data := v.doc.data
	// A string also has a keyMask, but no children, so the loop does not run for it.
	end := tokens[v.tokenIndex].nextIndex
	for i := v.tokenIndex + 1; i < end; i = tokens[i+1].nextIndex {
		keyToken := &tokens[i]
		if keyToken.keyMask != keyMask || int(keyToken.end-keyToken.start) != len(key)+2 {
			continue
		}
		// A string comparison compiles to a function call, which is expensive in wasm.
		name := data[keyToken.start+1:][:len(key)]
		matchedSize := 0
		for matchedSize+8 <= len(key) &&
			binary.LittleEndian.Uint64(name[matchedSize:matchedSize+8]) == swar.LoadWord(key[matchedSize:matchedSize+8]) {
			matchedSize += 8
		}
		for matchedSize < len(key) && name[matchedSize] == key[matchedSize] {
			matchedSize++
		}
		if matchedSize == len(key) {
			return Value{v.doc, i + 1}
		}
	}
	return Value{}
}

// GetFirst returns the field of the first of keys that is present and neither null nor "".
func (v Value) GetFirst(keys ...string) Value {
	for _, key := range keys {
		if field := v.Get(key); field.Exists() && string(field.Raw()) != `""` {
			return field
		}
	}
	return Value{}
}

// Items yields an array's items with their index.
func (v Value) Items() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		if v.Kind() != Array {
			return
		}
		tokens := v.doc.tokens
		i := v.tokenIndex + 1
		for itemIndex := 0; i < tokens[v.tokenIndex].nextIndex && yield(itemIndex, Value{v.doc, i}); itemIndex++ {
			i = tokens[i].nextIndex
		}
	}
}

// Index returns the item of an array at itemIndex.
func (v Value) Index(itemIndex int) Value {
	for i, item := range v.Items() {
		if i == itemIndex {
			return item
		}
	}
	return Value{}
}

// Fields yields an object's keys and values in source order.
func (v Value) Fields() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		if v.Kind() != Object {
			return
		}
		tokens := v.doc.tokens
		for i := v.tokenIndex + 1; i < tokens[v.tokenIndex].nextIndex && yield(Value{v.doc, i}, Value{v.doc, i + 1}); {
			i = tokens[i+1].nextIndex
		}
	}
}

// IsTrue reports whether the value is the literal true.
func (v Value) IsTrue() bool { return string(v.Raw()) == "true" }

// Int returns a number truncated to an integer.
func (v Value) Int() int64 {
	if v.Kind() != Number {
		return 0
	}
	var number int64
	for i, char := range v.Raw() {
		if !isDigit(char) || i > 17 {
			const limit = 1 << 62
			return int64(max(-limit, min(limit, v.Float())))
		}
		number = number*10 + int64(char-'0')
	}
	return number
}

// Float returns a number, or 0 if it is out of range.
func (v Value) Float() float64 {
	if v.Kind() != Number {
		return 0
	}
	number, err := strconv.ParseFloat(string(v.Raw()), 64)
	if err != nil {
		return 0
	}
	return number
}

// ParseEmbedded parses a string that holds JSON. Any other value is returned unchanged.
func (v Value) ParseEmbedded() Value {
	if v.Kind() != String {
		return v
	}
	return Parse(v.Bytes())
}

// Indented returns the value as indented JSON.
func (v Value) Indented() string {
	var out bytes.Buffer
	if json.Indent(&out, v.Raw(), "", "  ") != nil {
		return toValidString(bytes.Clone(v.Raw()))
	}
	return toValidString(out.Bytes())
}
