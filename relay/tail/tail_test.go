package tail_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/relay/tail"
)

// mirroredFile is a file on disk and the copy that a reader maintains.
type mirroredFile struct {
	t      *testing.T
	path   string
	mirror *relayapi.Mirror
	reader *tail.Reader
}

func newMirroredFile(t *testing.T) *mirroredFile {
	directory, err := filepath.EvalSymlinks(t.TempDir())
	assertNoError(t, err)
	return &mirroredFile{
		t:      t,
		path:   filepath.Join(directory, "log"),
		mirror: relayapi.NewMirror(builtin.NewLoader()),
		reader: tail.NewReader(nil),
	}
}

func assertNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *mirroredFile) stat() tail.File {
	info, err := os.Stat(f.path)
	assertNoError(f.t, err)
	return tail.File{Path: f.path, Info: info}
}

func (f *mirroredFile) replaceAtomically(content []byte) {
	assertNoError(f.t, os.WriteFile(f.path+".new", content, 0o600))
	assertNoError(f.t, os.Rename(f.path+".new", f.path))
}

// syncMirror reads file, asserts that the copy equals expected, and returns the number of bytes emitted.
func (f *mirroredFile) syncMirror(file tail.File, expected []byte) (emittedSize int) {
	f.t.Helper()
	assertNoError(f.t, f.reader.Read(file, func(chunk relayapi.Chunk) error {
		emittedSize += len(chunk.Data)
		return f.mirror.Write(chunk)
	}))
	if actual, _ := io.ReadAll(f.mirror.Loader.Sources()[0].Bytes()); !bytes.Equal(actual, expected) {
		f.t.Fatalf("the copy's %d bytes differ from the expected %d bytes", len(actual), len(expected))
	}
	return emittedSize
}

func generateLetters(random *rand.Rand) []byte {
	letters := make([]byte, 1+random.IntN(1<<random.IntN(20)))
	for i := range letters {
		letters[i] = 'a' + byte(random.IntN(26))
	}
	return letters
}

func TestReader_MirrorsRandomEditsAndEmitsAppendedBytesOnce(t *testing.T) {
	file := newMirroredFile(t)
	random := rand.New(rand.NewPCG(3, 4))
	var content []byte
	for step := range 150 {
		if random.IntN(4) == 0 { // A new connection starts a new reader.
			file.reader = tail.NewReader(file.mirror.Positions())
		}
		var appended []byte
		switch random.IntN(6) {
		case 0:
			content = content[:random.IntN(len(content)+1)]
		case 1:
			content = generateLetters(random)
		default:
			appended = generateLetters(random)
			content = append(content, appended...)
		}
		if random.IntN(3) == 0 {
			file.replaceAtomically(content)
		} else {
			assertNoError(t, os.WriteFile(file.path, content, 0o600))
		}
		if emittedSize := file.syncMirror(file.stat(), content); appended != nil && emittedSize != len(appended) {
			t.Fatalf("step %d emitted %d bytes, expected %d", step, emittedSize, len(appended))
		}
	}
}

func TestReader_ReadsFileReplacedAfterStatCompletely(t *testing.T) {
	file := newMirroredFile(t)
	file.replaceAtomically([]byte("first"))
	file.syncMirror(file.stat(), []byte("first"))
	file.replaceAtomically([]byte("second"))
	staleStat := file.stat()
	file.replaceAtomically([]byte("third, and longer"))
	file.syncMirror(staleStat, []byte("third, and longer"))
}
