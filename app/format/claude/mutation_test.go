package claude_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// The fuzzer's byte mutations mostly produce invalid JSON. These mutations produce valid but inconsistent records.
func TestLoad_MutatedLogsSatisfyInvariants(t *testing.T) {
	names := listSmallLogs(t)
	const seedCount = 600
	for seed := range uint64(seedCount) {
		random := rand.New(rand.NewPCG(seed, 0))
		var files []source.File
		for _, original := range fixture.Load(t, readSmallLog(t, names[random.IntN(len(names))])...).Sources() {
			data, err := io.ReadAll(original.Bytes())
			if err != nil {
				t.Fatal(err)
			}
			for range 1 + random.IntN(2) {
				files = append(files, source.FromBytes(original.Path(), mutateLog(random, data)))
			}
		}
		formattest.Outline(t, fixture.Load(t, files...)) // Outline fails t if a run violates an invariant.
	}
}

// mutateLog overwrites and swaps random lines of data, and replaces random JSON values.
func mutateLog(random *rand.Rand, data []byte) []byte {
	lines := slices.Collect(bytes.Lines(data))
	for range random.IntN(5) {
		i := random.IntN(len(lines))
		j := random.IntN(len(lines))
		switch random.IntN(4) {
		case 0:
			lines[i] = lines[j]
		case 1:
			lines[i], lines[j] = lines[j], lines[i]
		default:
			targets := collectValues(jsonl.Parse(lines[i]))
			replacements := collectValues(jsonl.Parse(lines[j]))
			for _, literal := range []string{`null`, `""`, `-1`, `[]`, `true`} {
				replacements = append(replacements, []byte(literal))
			}
			target := targets[random.IntN(len(targets))]
			lines[i] = bytes.Replace(lines[i], target, replacements[random.IntN(len(replacements))], 1)
		}
	}
	return bytes.Join(lines, nil)
}

// collectValues returns the JSON text of value and of all values nested in it.
func collectValues(value jsonl.Value) [][]byte {
	values := [][]byte{value.Raw()}
	for _, item := range value.Items() {
		values = append(values, collectValues(item)...)
	}
	for _, field := range value.Fields() {
		values = append(values, collectValues(field)...)
	}
	return values
}
