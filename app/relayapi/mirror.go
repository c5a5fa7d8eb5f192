package relayapi

import (
	"errors"
	"fmt"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/loader"
)

// ErrGap is the error for a chunk that does not start where the previous chunk of its source ended.
var ErrGap = errors.New("bytes are missing")

// Mirror keeps the sources of a loader identical to remote files, which it receives in chunks.
type Mirror struct {
	Loader *loader.Loader
	// RecordCount counts the records in all chunks that were written.
	RecordCount int64
	sources     map[string]*mirroredSource
}

type mirroredSource struct {
	*loader.Source
	checksum uint32
}

// NewMirror returns a mirror that adds its sources to target.
func NewMirror(target *loader.Loader) *Mirror {
	return &Mirror{Loader: target, sources: map[string]*mirroredSource{}}
}

// Write appends chunk to its source. A chunk at offset 0 replaces the source.
func (m *Mirror) Write(chunk Chunk) error {
	if chunk.Offset() == 0 {
		m.removeSource(chunk.Path)
		m.sources[chunk.Path] = &mirroredSource{Source: m.addSource(chunk)}
	}
	source := m.sources[chunk.Path]
	if source == nil || source.Size() != chunk.Offset() {
		return fmt.Errorf("%s: %w before offset %d", chunk.Path, ErrGap, chunk.Offset())
	}
	previousRecordCount := source.RecordCount()
	if _, err := source.Write(chunk.Data); err != nil {
		return fmt.Errorf("storing %s: %w", chunk.Path, err)
	}
	source.SetModified(time.UnixMilli(chunk.ModifiedMillis))
	source.checksum = chunk.Checksum
	m.RecordCount += source.RecordCount() - previousRecordCount
	return nil
}

func (m *Mirror) addSource(chunk Chunk) *loader.Source {
	if chunk.IsVerbatim {
		return m.Loader.AddFileSource(chunk.Path)
	}
	return m.Loader.AddGrowingSource(chunk.Path)
}

func (m *Mirror) removeSource(path string) {
	if source := m.sources[path]; source != nil {
		m.Loader.RemoveSource(source.Source)
		delete(m.sources, path)
	}
}

// Flush parses every complete record that is still buffered. Call it before building runs.
func (m *Mirror) Flush() {
	for _, source := range m.sources {
		source.Flush()
	}
}

// Positions returns the size and checksum of each source.
func (m *Mirror) Positions() []Position {
	var positions []Position
	for path, source := range m.sources {
		positions = append(positions, Position{Path: path, Size: source.Size(), Checksum: source.checksum})
	}
	return positions
}
