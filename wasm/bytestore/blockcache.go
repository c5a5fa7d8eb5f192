package bytestore

import (
	"slices"
	"sync"
)

const (
	maxCachedReadSize = 32 << 10
	blockSize         = 128 << 10
	maxBlockCount     = 24
)

// block is an aligned range of a spilled slab.
type block struct {
	slab   *slab
	offset int
	// load blocks for the first read of the range, and caches its result.
	load func() ([]byte, error)
}

// blockCache is an LRU cache for small reads of spilled slabs. Each read of a Blob
// is a round trip to another process, and consecutive reads are usually close together.
type blockCache struct {
	// blocks has the most recently used block first.
	blocks []block
}

// read fills destination from offset in source. It may block.
func (c *blockCache) read(source *slab, destination []byte, offset int) error {
	for len(destination) > 0 {
		current := c.getBlock(source, offset-offset%blockSize)
		data, err := current.load()
		if err != nil {
			return err
		}
		copiedCount := copy(destination, data[offset-current.offset:])
		destination = destination[copiedCount:]
		offset += copiedCount
	}
	return nil
}

func (c *blockCache) getBlock(source *slab, offset int) block {
	var result block
	index := slices.IndexFunc(c.blocks, func(cached block) bool {
		return cached.slab == source && cached.offset == offset
	})
	if index >= 0 {
		result = c.blocks[index]
		c.blocks = slices.Delete(c.blocks, index, index+1)
	} else {
		result = newBlock(source, offset)
	}
	c.blocks = slices.Insert(c.blocks[:min(len(c.blocks), maxBlockCount-1)], 0, result)
	return result
}

func newBlock(source *slab, offset int) block {
	load := sync.OnceValues(func() ([]byte, error) {
		data := make([]byte, min(blockSize, source.size-offset))
		await := source.startBlobRead(data, offset)
		return data, await()
	})
	return block{slab: source, offset: offset, load: load}
}
