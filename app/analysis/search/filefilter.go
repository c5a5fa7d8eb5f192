package search

import (
	"errors"
	"io"
	"path"
	"strings"
	"sync"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// scanBlockSize fits the processor's cache, so that a block is scanned where the read has put it.
const scanBlockSize = 128 << 10

var scanBufferPool = sync.Pool{New: func() any { return new([2 * scanBlockSize]byte) }}

// FileFilter rejects whole files in which [Find] has no hits. It has false positives but no false negatives.
type FileFilter struct {
	// patterns holds the words that every hit contains, the most selective first.
	patterns prefilter
}

// NewFileFilter returns the filter for query.
func NewFileFilter(query Query) *FileFilter {
	// The other elements of the path may come from the working directory.
	fileName := path.Base(normalizePath(query.File))
	if query.File == "" {
		fileName = ""
	}
	return &FileFilter{patterns: newPrefilter(foldCase(query.Text + " " + query.Tool + " " + fileName))}
}

// Word is a word that every hit contains.
type Word struct{ pattern *pattern }

// ChooseWord returns a word that runs with the given [DerivedText] can have only from the bytes of their files.
// If there is none, the runs must be searched.
func (f *FileFilter) ChooseWord(derivedText string) (word Word, isFound bool) {
	for i := range f.patterns {
		if !strings.Contains(derivedText, f.patterns[i].text) {
			return Word{&f.patterns[i]}, true
		}
	}
	return Word{}, false
}

// MayOccurIn reports whether a record in stream may contain w, in any case and with any escapes.
func (w Word) MayOccurIn(stream io.Reader) (bool, error) {
	// The overlap holds the word, an escape inside it, and the backslashes of nested JSON.
	overlapSize := len(w.pattern.text) + 128
	if overlapSize > scanBlockSize {
		return true, nil
	}
	buffer := scanBufferPool.Get().(*[2 * scanBlockSize]byte)
	defer scanBufferPool.Put(buffer)
	retainedSize := 0
	for {
		byteCount, err := source.ReadFull(stream, buffer[retainedSize:][:scanBlockSize])
		block := buffer[:retainedSize+byteCount]
		if w.pattern.mayOccurIn(block) {
			return true, nil
		}
		if errors.Is(err, io.EOF) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		retainedSize = copy(buffer[:], block[len(block)-overlapSize:])
	}
}
