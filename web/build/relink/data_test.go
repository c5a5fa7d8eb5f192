package relink

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestEncodeSegments_PreservesMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var memory []byte
	for range 500 {
		memory = append(memory, make([]byte, random.IntN(1200))...)
		memory = append(memory, byte(1+random.IntN(255)))
	}
	section := encodeSegments(memory)
	if len(section) >= len(memory) {
		t.Errorf("section has %d bytes, expected fewer than the memory's %d", len(section), len(memory))
	}
	decoded, err := decodeSegments(bytes.NewBuffer(section))
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(decoded, memory) {
		t.Errorf("the %d decoded bytes differ from the %d original bytes", len(decoded), len(memory))
	}
}
