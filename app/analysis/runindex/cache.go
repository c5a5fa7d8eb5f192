package runindex

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/codec"
	"github.com/agentic-workflow-viewer/awv/app/loader"
)

// cacheContent is a decoded cache. Records are keyed by path, and results by the signature of their group.
type cacheContent struct {
	records map[string]*fileRecord
	results map[uint64]*groupResult
}

// cacheFile is the stored form of a cache, which is followed by its CRC-32.
type cacheFile struct {
	records []*fileRecord
	results []signedResult
}

type signedResult struct {
	signature uint64
	*groupResult
}

// EncodeCache returns the data for [Options.Cache], or nil if the last cache that was read or written is current.
// It holds titles, commands and error messages from the logs, and no prices.
func (x *Index) EncodeCache() []byte {
	var content cacheFile
	x.mutex.Lock()
	isStale := x.isCacheStale
	if isStale {
		content = x.collectCacheable()
		x.isCacheStale = false
	}
	x.mutex.Unlock()
	if !isStale {
		return nil
	}
	data := codec.Encode(content.code)
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

func (x *Index) collectCacheable() cacheFile {
	var content cacheFile
	isVisited := map[*group]bool{}
	for _, record := range x.graph.records {
		if !record.isCacheable() {
			continue
		}
		content.records = append(content.records, record)
		for _, part := range record.fragments {
			if g := part.group; !isVisited[g] && g.isCacheable() {
				content.results = append(content.results, signedResult{g.signature, g.result})
			}
			isVisited[part.group] = true
		}
	}
	return content
}

func (g *group) isCacheable() bool {
	isVolatile := func(record *fileRecord) bool { return record.isVolatile }
	return g.result != nil && !g.result.isVolatile && g.hasRun() && !slices.ContainsFunc(g.records, isVolatile)
}

// decodeCache returns an empty cache if data is damaged.
func decodeCache(data []byte) cacheContent {
	checksumOffset := len(data) - crc32.Size
	if checksumOffset < 0 {
		return cacheContent{}
	}
	if crc32.ChecksumIEEE(data[:checksumOffset]) != binary.LittleEndian.Uint32(data[checksumOffset:]) {
		return cacheContent{}
	}
	var stored cacheFile
	if err := codec.Decode(data[:checksumOffset], stored.code); err != nil {
		return cacheContent{}
	}
	content := cacheContent{
		records: make(map[string]*fileRecord, len(stored.records)),
		results: make(map[uint64]*groupResult, len(stored.results)),
	}
	for _, record := range stored.records {
		content.records[record.file.Path] = record
	}
	for _, result := range stored.results {
		content.results[result.signature] = result.groupResult
	}
	return content
}

func (f *cacheFile) code(c *codec.Codec) {
	codec.Slice(c, &f.records, codeRecord)
	codec.Slice(c, &f.results, codeResult)
}

func codeRecord(c *codec.Codec, target **fileRecord) {
	if c.IsDecoding() {
		*target = new(fileRecord)
	}
	record := *target
	codec.String(c, &record.file.Path)
	codec.Int(c, &record.stamp)
	codec.Slice(c, &record.fragments, func(c *codec.Codec, part **fragment) {
		if c.IsDecoding() {
			*part = &fragment{record: record}
		}
		(*part).code(c)
	})
	codec.Slice(c, &record.problems, codeProblem)
	codec.String(c, &record.sidecarScope)
	codec.Slice(c, &record.streamPaths, codec.String)
	codec.Flags(c, &record.isShared)
}

func (f *fragment) code(c *codec.Codec) {
	codec.Slice(c, &f.keys, codec.Int)
	codec.Slice(c, &f.anchors, codec.Int)
	codec.Bytes(c, &f.contents)
	codec.Int(c, &f.version)
	codec.Int(c, &f.writeTime)
	codec.Flags(c, &f.isRun)
}

func codeProblem(c *codec.Codec, problem *loader.Problem) {
	codec.String(c, &problem.File)
	codec.Int(c, &problem.Line)
	codec.Int(c, &problem.SkippedLineCount)
	codec.String(c, &problem.Message)
}

func codeResult(c *codec.Codec, result *signedResult) {
	if c.IsDecoding() {
		result.groupResult = new(groupResult)
	}
	codec.Int(c, &result.signature)
	codec.Slice(c, &result.summaries, history.CodeSummary)
	codec.String(c, &result.derivedText)
	codec.Flags(c, &result.hasFindings, &result.hasDerivedText)
}
