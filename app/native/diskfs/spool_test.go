package diskfs

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func setTempDirectory(t *testing.T, directory string) {
	t.Setenv("TMPDIR", directory)
	t.Setenv("TMP", directory)
}

func TestSpool_ReturnsWrittenBytesAndLeavesNoFile(t *testing.T) {
	tempDirectory := t.TempDir()
	setTempDirectory(t, tempDirectory)
	// With the heap almost at its limit, both spools switch to the file in the middle of their content.
	store := &chunkStore{heapBytes: maxHeapBytes - 10_000}
	spools := [2]spool{{store: store}, {store: store}}
	var expected [2]bytes.Buffer
	random := rand.NewChaCha8([32]byte{})
	for i := range 100 {
		if _, err := io.CopyN(io.MultiWriter(&spools[i%2], &expected[i%2]), random, int64(i*7)); err != nil {
			t.Fatal(err)
		}
	}
	defer func() { _ = store.file.Close() }()
	for i := range spools {
		for offset := 0; offset < expected[i].Len(); offset += 997 {
			actual, err := io.ReadAll(io.NewSectionReader(&spools[i], int64(offset), 1<<20))
			if err != nil || !bytes.Equal(actual, expected[i].Bytes()[offset:]) {
				t.Fatalf("spool %d differs when read from offset %d (error %v)", i, offset, err)
			}
		}
	}
	if store.fileBytes == 0 || store.heapBytes > maxHeapBytes {
		t.Errorf("fileBytes = %d, heapBytes = %d with limit %d", store.fileBytes, store.heapBytes, maxHeapBytes)
	}
	if entries, _ := os.ReadDir(tempDirectory); len(entries) > 0 {
		t.Errorf("temporary directory entries = %v, expected none", entries)
	}
}

func TestSpool_WriteErrorNamesTempDirectory(t *testing.T) {
	tempDirectory := filepath.Join(t.TempDir(), "missing")
	setTempDirectory(t, tempDirectory)
	fileSpool := spool{store: &chunkStore{heapBytes: maxHeapBytes}}
	if _, err := fileSpool.Write([]byte("x")); err == nil || !strings.Contains(err.Error(), tempDirectory) {
		t.Errorf("error = %v, expected it to name %s", err, tempDirectory)
	}
}
