package relink

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

// A data segment is encoded as: memory index 0, i32.const, offset, end, length, bytes.
const (
	segmentPrefix    = "\x00\x41"
	offsetTerminator = "\x0b"
)

// minGapSize is the shortest run of zero bytes that separates two merged segments.
const minGapSize = 1024

// mergeSegments rewrites a data section without changing the memory that it initializes. Go's linker splits
// the data into 100,000 segments at short runs of zeros. Their headers compress worse than the zeros, which
// adds 0.2 MB to the download.
func mergeSegments(section []byte) ([]byte, error) {
	memory, err := decodeSegments(bytes.NewBuffer(section))
	if err != nil {
		return nil, err
	}
	return encodeSegments(memory), nil
}

func decodeSegments(section *bytes.Buffer) ([]byte, error) {
	segmentCount, err := binary.ReadUvarint(section)
	if err != nil {
		return nil, err
	}
	var memory []byte
	for segmentIndex := range segmentCount {
		prefix := section.Next(len(segmentPrefix))
		offset, offsetErr := binary.ReadUvarint(section) // The offset is signed, but never negative.
		terminator := section.Next(len(offsetTerminator))
		length, lengthErr := binary.ReadUvarint(section)
		if string(prefix) != segmentPrefix || string(terminator) != offsetTerminator {
			return nil, fmt.Errorf("data segment %d has no constant offset", segmentIndex)
		}
		if err := errors.Join(offsetErr, lengthErr); err != nil {
			return nil, err
		}
		memory = append(memory, make([]byte, max(int(offset+length)-len(memory), 0))...)
		copy(memory[offset:], section.Next(int(length)))
	}
	return memory, nil
}

func encodeSegments(memory []byte) []byte {
	gap := make([]byte, minGapSize)
	var encoded []byte
	var segmentCount uint64
	remaining := bytes.TrimLeft(memory, "\x00")
	for len(remaining) > 0 {
		segment, afterGap, _ := bytes.Cut(remaining, gap)
		encoded = append(encoded, segmentPrefix...)
		encoded = appendOffset(encoded, len(memory)-len(remaining))
		encoded = append(encoded, offsetTerminator...)
		encoded = appendLengthPrefixed(encoded, segment)
		segmentCount++
		remaining = bytes.TrimLeft(afterGap, "\x00")
	}
	return append(binary.AppendUvarint(nil, segmentCount), encoded...)
}

// appendOffset appends offset as five LEB128 bytes, which decode to the same value whether signed or unsigned.
func appendOffset(encoded []byte, offset int) []byte {
	for shift := 0; shift < 28; shift += 7 {
		encoded = append(encoded, byte(offset>>shift)|continuationBit)
	}
	return append(encoded, byte(offset>>28))
}
