// Package swar searches text eight bytes at a time (SIMD within a register). Go's wasm target has no
// vector instructions and a high cost per loop iteration, so the standard library's searches are slow there.
//
// A match mask is a word in which the high bit of the first matching byte is set. The bits of later bytes
// are unspecified, and the mask is 0 if no byte matches.
package swar

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"runtime"
)

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// LoadWord returns the first eight bytes of text in little-endian order.
func LoadWord(text string) uint64 {
	_ = text[7] // One bounds check covers all eight reads.
	return uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16 | uint64(text[3])<<24 |
		uint64(text[4])<<32 | uint64(text[5])<<40 | uint64(text[6])<<48 | uint64(text[7])<<56
}

// BroadcastByte returns a word in which every byte is char.
func BroadcastByte(char byte) uint64 { return lowBits * uint64(char) }

// MatchByte returns the match mask of the ASCII character char in word.
func MatchByte(word, char uint64) uint64 { return ((word ^ lowBits*char) - lowBits) &^ word & highBits }

// MatchControl returns the match mask of the control characters below 0x20.
func MatchControl(word uint64) uint64 { return (word - lowBits*' ') &^ word & highBits }

// MatchQuoteOrControl returns the match mask of '"' and the control characters below 0x20.
// Flipping bit 1 maps '"' to 0x20, so that one comparison covers both.
func MatchQuoteOrControl(word uint64) uint64 {
	return ((word ^ lowBits*2) - lowBits*('"'^2+1)) &^ word & highBits
}

// MatchUnprintable returns the match mask of the bytes that are not printable ASCII.
func MatchUnprintable(word uint64) uint64 {
	return (word | (word + lowBits) | (word - lowBits*' ')) & highBits
}

// MatchPair returns the match mask of the positions at which both words have char.
func MatchPair(word, otherWord, char uint64) uint64 {
	return MatchByte((word^lowBits*char)|(otherWord^lowBits*char), 0)
}

// FirstMatchIndex returns the byte index of the first match in mask, or 8 if there is none.
func FirstMatchIndex(mask uint64) int { return bits.TrailingZeros64(mask) >> 3 }

// FirstMatchIndexOfTwo is [FirstMatchIndex] for the masks of two consecutive words. It avoids a branch, which would be
// unpredictable.
func FirstMatchIndexOfTwo(lowMask, highMask uint64) int {
	lowIndex := FirstMatchIndex(lowMask)
	return lowIndex + FirstMatchIndex(highMask)&-(lowIndex>>3)
}

// Index is [bytes.IndexByte] for an ASCII character. That function is fastest natively, but scans bytewise in wasm.
func Index(text []byte, char byte) int {
	i := 0
	for ; runtime.GOARCH == "wasm" && i+8 <= len(text); i += 8 {
		if mask := MatchByte(binary.LittleEndian.Uint64(text[i:i+8]), uint64(char)); mask != 0 {
			return i + FirstMatchIndex(mask)
		}
	}
	if offset := bytes.IndexByte(text[i:], char); offset >= 0 {
		return i + offset
	}
	return -1
}

// SkipPlain returns the index of the first backslash, control character, stopA or stopB from i on, or len(text).
func SkipPlain(text string, i int, stopA, stopB byte) int {
	for ; i+8 <= len(text); i += 8 {
		word := LoadWord(text[i : i+8])
		mask := MatchControl(word) | MatchByte(word, '\\') | MatchByte(word, uint64(stopA)) | MatchByte(word, uint64(stopB))
		if mask != 0 {
			return i + FirstMatchIndex(mask)
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] != '\\' && text[i] != stopA && text[i] != stopB {
		i++
	}
	return i
}
