// Package relink rewrites the output of Go's linker into an equivalent wasm module that is smaller and faster.
//
// Wasm has no goto. Go therefore wraps each function in a dispatch loop that starts with a branch table
// of all basic blocks, and routes every jump, even that of an `if`, through that table. The browser's
// compiler then detects neither loops nor branches, and cannot allocate variables to registers. This package
// emits a direct branch for each jump and a wasm loop for each loop. Only a resuming goroutine still uses a table.
package relink

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

const (
	headerSize      = 8
	importSectionID = 2
	codeSectionID   = 10
	dataSectionID   = 11
)

// rewriteModule returns the rewritten module. A function with an unexpected layout is copied unchanged.
func rewriteModule(module []byte) ([]byte, error) {
	input := bytes.NewBuffer(module)
	output := bytes.Clone(input.Next(headerSize))
	var importCount uint64
	for input.Len() > 0 {
		sectionID := input.Next(1)[0]
		section, err := readLengthPrefixed(input)
		switch {
		case err != nil:
		case sectionID == importSectionID:
			importCount, _ = binary.Uvarint(section) // Go imports only functions, which take the lowest indexes.
		case sectionID == codeSectionID:
			section, err = rewriteFunctions(bytes.NewBuffer(section), int(importCount))
		case sectionID == dataSectionID:
			section, err = mergeSegments(section)
		}
		if err != nil {
			return nil, fmt.Errorf("wasm section %d does not have the layout of Go's linker: %w", sectionID, err)
		}
		output = append(output, sectionID)
		output = appendLengthPrefixed(output, section)
	}
	return output, nil
}

func rewriteFunctions(section *bytes.Buffer, importCount int) ([]byte, error) {
	bodies, err := readFunctionBodies(section)
	if err != nil {
		return nil, err
	}
	isNoReturn := make([]bool, importCount)
	for _, body := range bodies {
		isNoReturn = append(isNoReturn, isNoReturnFunction(body))
	}
	output := binary.AppendUvarint(nil, uint64(len(bodies)))
	for _, body := range bodies {
		if parsed, ok := parseFunction(body, isNoReturn); ok {
			if rewritten := parsed.emitStructured(); rewritten != nil {
				body = rewritten
			}
		}
		output = appendLengthPrefixed(output, body)
	}
	return output, nil
}

func readFunctionBodies(section *bytes.Buffer) ([][]byte, error) {
	functionCount, err := binary.ReadUvarint(section)
	if err != nil {
		return nil, err
	}
	var bodies [][]byte
	for range functionCount {
		body, err := readLengthPrefixed(section)
		if err != nil {
			return nil, err
		}
		bodies = append(bodies, body)
	}
	return bodies, nil
}

func readLengthPrefixed(input *bytes.Buffer) ([]byte, error) {
	length, err := binary.ReadUvarint(input)
	return input.Next(int(length)), err
}

func appendLengthPrefixed(output, payload []byte) []byte {
	output = binary.AppendUvarint(output, uint64(len(payload)))
	return append(output, payload...)
}
