package formattest

import (
	"bytes"
	"flag"
	"io"
	"slices"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// fuzzChunkSize keeps each input small, so that the fuzzer runs more iterations.
const fuzzChunkSize = 4 << 10

// Fuzz loads three files: a mutated chunk of one seed file, optionally preceded by that file's first chunk,
// and the first chunks of two other seed files. It checks the model's invariants and that every body decodes.
func Fuzz(f *testing.F, seeds []source.File) {
	f.Helper()
	limitMinimization(f)
	sources := fixture.Load(f, seeds...).Sources()
	firstChunks := make([][]byte, len(sources))
	for sourceIndex, s := range sources {
		data, err := io.ReadAll(s.Bytes())
		if err != nil {
			f.Fatal(err)
		}
		for i, chunk := range splitIntoChunks(data) {
			if i == 0 {
				firstChunks[sourceIndex] = chunk
			}
			f.Add(uint8(sourceIndex), uint8(sourceIndex+1+i), uint8(sourceIndex+2+2*i), i > 0, chunk)
		}
	}
	newFile := func(selector uint8, includesFirstChunk bool, data []byte) source.File {
		sourceIndex := int(selector) % len(sources)
		if includesFirstChunk {
			data = slices.Concat(firstChunks[sourceIndex], data)
		}
		return source.FromBytes(sources[sourceIndex].Path(), data)
	}
	f.Fuzz(func(t *testing.T, mutatedIndex, secondIndex, thirdIndex uint8, followsFirstChunk bool, data []byte) {
		mutatedFile := newFile(mutatedIndex, followsFirstChunk, data)
		Outline(t, fixture.Load(t, mutatedFile, newFile(secondIndex, true, nil), newFile(thirdIndex, true, nil)))
	})
}

// limitMinimization sets a default for -fuzzminimizetime. The fuzzer minimizes every input that adds coverage, in time
// quadratic in its size. With Go's default of one minute per input, it would do almost nothing else.
func limitMinimization(f *testing.F) {
	f.Helper()
	const flagName = "test.fuzzminimizetime"
	isSet := false
	flag.Visit(func(setFlag *flag.Flag) { isSet = isSet || setFlag.Name == flagName })
	if isSet {
		return
	}
	if err := flag.Set(flagName, "5x"); err != nil {
		f.Fatal(err)
	}
}

// splitIntoChunks splits data at line boundaries. It omits long lines, except the first, which identifies the format.
func splitIntoChunks(data []byte) [][]byte {
	var chunks [][]byte
	for line := range bytes.Lines(data) {
		switch lastIndex := len(chunks) - 1; {
		case lastIndex >= 0 && len(chunks[lastIndex])+len(line) <= fuzzChunkSize:
			chunks[lastIndex] = append(chunks[lastIndex], line...)
		case lastIndex < 0 || len(line) <= 2*fuzzChunkSize:
			chunks = append(chunks, bytes.Clone(line))
		}
	}
	return chunks
}
