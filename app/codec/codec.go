// Package codec is a compact binary encoding for data that one build of awv writes and reads, such as a cache.
//
// One function per type lists its fields, and serves both to encode and to decode them.
// The encoding has no field names and no versions.
package codec

import (
	"encoding/binary"
	"errors"
	"math"
)

// ErrMalformed is the error for data that ends early or has trailing bytes.
var ErrMalformed = errors.New("the binary data is malformed")

// Codec either appends values to a buffer or reads them from one. After an error, it decodes zero values.
type Codec struct {
	data       []byte
	isDecoding bool
	hasFailed  bool
}

// Encode returns the values that codeFields passes to the codec. It does not modify them.
func Encode(codeFields func(*Codec)) []byte {
	var c Codec
	codeFields(&c)
	return c.data
}

// Decode sets the values that codeFields passes to the codec. Byte slices alias data.
func Decode(data []byte, codeFields func(*Codec)) error {
	c := Codec{data: data, isDecoding: true}
	codeFields(&c)
	if c.hasFailed || len(c.data) > 0 {
		return ErrMalformed
	}
	return nil
}

// IsDecoding reports whether c sets values.
func (c *Codec) IsDecoding() bool { return c.isDecoding }

// HasData reports whether a decoding codec has unread bytes.
func (c *Codec) HasData() bool { return len(c.data) > 0 }

func (c *Codec) fail() {
	c.hasFailed = true
	c.data = nil
}

// Integer is the constraint of [Int].
type Integer interface {
	~int | ~int32 | ~int64 | ~uint8 | ~uint32 | ~uint64
}

// Int codes an integer as a varint.
func Int[T Integer](c *Codec, value *T) {
	if !c.isDecoding {
		c.data = binary.AppendVarint(c.data, int64(*value))
		return
	}
	decoded, size := binary.Varint(c.data)
	if size <= 0 {
		c.fail()
		*value = 0
		return
	}
	c.data = c.data[size:]
	*value = T(decoded)
}

// Float codes a number without loss of precision.
func Float(c *Codec, value *float64) {
	bits := math.Float64bits(*value)
	Int(c, &bits)
	if c.isDecoding {
		*value = math.Float64frombits(bits)
	}
}

// Flags codes up to 63 booleans as one integer.
func Flags(c *Codec, flags ...*bool) {
	var bits uint64
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	Int(c, &bits)
	if c.isDecoding {
		for i, flag := range flags {
			*flag = bits&(1<<i) != 0
		}
	}
}

// codeLength codes the length of a sequence whose elements take at least one byte each.
func (c *Codec) codeLength(length int) int {
	Int(c, &length)
	if c.isDecoding && (length < 0 || length > len(c.data)) {
		c.fail()
		return 0
	}
	return length
}

// Bytes codes a byte slice. An empty one is decoded as nil.
func Bytes[T ~[]byte](c *Codec, value *T) {
	length := c.codeLength(len(*value))
	switch {
	case !c.isDecoding:
		c.data = append(c.data, *value...)
	case length == 0:
		*value = nil
	default:
		*value = c.data[:length:length]
		c.data = c.data[length:]
	}
}

// String codes a string.
func String[T ~string](c *Codec, value *T) {
	length := c.codeLength(len(*value))
	if !c.isDecoding {
		c.data = append(c.data, *value...)
		return
	}
	*value = T(c.data[:length])
	c.data = c.data[length:]
}

// Slice codes each element of values with codeElement. An empty slice is decoded as nil.
func Slice[T any](c *Codec, values *[]T, codeElement func(*Codec, *T)) {
	length := c.codeLength(len(*values))
	if c.isDecoding {
		*values = nil
		if length > 0 {
			*values = make([]T, length)
		}
	}
	for i := range *values {
		codeElement(c, &(*values)[i])
	}
}
