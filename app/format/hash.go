package format

import (
	"encoding/binary"
	"hash/crc32"
)

// HashArguments returns the [run.Event.ArgumentsHash] of a call with the given encoded arguments.
func HashArguments(arguments []byte) uint32 {
	return crc32.ChecksumIEEE(arguments) | 1 // 0 means unknown
}

// Hash returns a 64-bit hash of data. Unlike hash/maphash, it is equal in every process, so a cache may store it.
func Hash(data []byte) uint64 {
	hash := uint64(len(data))
	for ; len(data) >= 8; data = data[8:] {
		hash = CombineHashes(hash, binary.LittleEndian.Uint64(data))
	}
	var lastWord [8]byte
	copy(lastWord[:], data)
	return CombineHashes(hash, binary.LittleEndian.Uint64(lastWord[:]))
}

// HashString is [Hash] for a string.
func HashString(text string) uint64 { return Hash([]byte(text)) }

// CombineHashes hashes an ordered pair of values.
func CombineHashes(first, second uint64) uint64 {
	const oddMultiplier = 0x9e3779b97f4a7c15
	mixed := (first + 1) * oddMultiplier
	mixed = (mixed ^ mixed>>32 ^ second) * oddMultiplier
	return mixed ^ mixed>>29
}
