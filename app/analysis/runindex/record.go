package runindex

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// assumedFileSize replaces an unknown size when work is divided.
const assumedFileSize = 256 << 10

// fileRecord is what the index stores about one file. It is immutable once it is in the graph.
type fileRecord struct {
	file source.File
	// stamp is the result of computeStamp for the file that was read.
	stamp     uint64
	fragments []*fragment
	problems  []loader.Problem
	// sidecarScope is [loader.Source.SidecarScope].
	sidecarScope string
	// streamPaths are the paths of the file's logs, which differ from its own if it is compressed or an archive.
	streamPaths []string
	// isShared is set if the fragments of the file may belong to different groups.
	isShared bool
	// isVolatile excludes the record from the cache, because another read of the same file may give another result.
	isVolatile bool
	// isFollowed is set if [Options.LoadFile] has read the file. Its last record may then be unparsed.
	isFollowed bool
}

func (f *fileRecord) isCacheable() bool { return !f.isVolatile && !f.isFollowed }

// isProvisional reports whether an update with options should read the file again although it has not changed.
func (f *fileRecord) isProvisional(options Options) bool {
	return f.isFollowed && options.LoadFile == nil
}

// fragment is a part of a file: one run as it appears in that file alone, or one [format.Relation].
type fragment struct {
	// keys are the hashes of the names and anchors that connect the fragment to others. For a run, its ID is first.
	keys    []uint64
	anchors []uint64
	// contents holds [format.Relation.Contents].
	contents hashSet
	// version changes whenever the fragment does.
	version uint64
	isRun   bool
	// writeTime is when a run's part of the file last grew, or 0.
	writeTime run.Time

	record *fileRecord
	// matchedKeys and group are guarded by the index's mutex. matchedKeys are the anchors of others in contents.
	matchedKeys []uint64
	group       *group
}

// hashSet holds sorted hashes in 8 bytes each, so that it needs no decoding after the cache is read.
type hashSet []byte

func newHashSet(hashes []uint64) hashSet {
	hashes = normalizeHashes(hashes)
	set := make(hashSet, 0, 8*len(hashes))
	for _, hash := range hashes {
		set = binary.LittleEndian.AppendUint64(set, hash)
	}
	return set
}

// normalizeHashes sorts hashes in place, and removes duplicates and the absent value 0.
func normalizeHashes(hashes []uint64) []uint64 {
	slices.Sort(hashes)
	return slices.DeleteFunc(slices.Compact(hashes), func(hash uint64) bool { return hash == 0 })
}

func (s hashSet) length() int { return len(s) / 8 }

func (s hashSet) get(index int) uint64 { return binary.LittleEndian.Uint64(s[8*index:]) }

// computeStamp returns a hash of everything that is known about file without reading it.
func computeStamp(file source.File) uint64 {
	stamp := format.CombineHashes(uint64(file.Size), file.Revision)
	if file.InDirectory {
		stamp++
	}
	return format.CombineHashes(stamp, uint64(file.Modified.UnixNano()))
}

func estimateSize(file source.File) int64 {
	if file.Size == 0 {
		return assumedFileSize
	}
	return file.Size
}

// newFileRecord describes file, which is the only one in logs.
func newFileRecord(ctx context.Context, file source.File, logs *loader.Loader) *fileRecord {
	record := &fileRecord{file: file, stamp: computeStamp(file), problems: logs.Problems()}
	record.isVolatile = file.Modified.IsZero() || logs.HasReadError()
	sources := slices.DeleteFunc(logs.Sources(), func(s *loader.Source) bool { return !s.IsLog() })
	for _, s := range sources {
		record.streamPaths = append(record.streamPaths, s.Path())
		for _, relation := range s.ListRelations() {
			record.addRelation(relation)
		}
	}
	if len(sources) == 1 {
		record.sidecarScope = sources[0].SidecarScope()
	}
	runs := logs.BuildRuns(ctx)
	record.isShared = record.isShared || len(runs) > 1
	for i, r := range runs {
		part := record.addRun(r)
		if len(runs) > 1 && len(sources) == 1 {
			part.version = computeRunDigest(r)
		}
		// A file's modification time applies only to its newest run, which is the first.
		if (i == 0 || r.Untimed) && !file.Modified.IsZero() {
			part.writeTime = run.TimeOf(file.Modified)
		}
	}
	return record
}

func (f *fileRecord) addRelation(relation format.Relation) {
	part := &fragment{
		anchors:  normalizeHashes(relation.Anchors),
		contents: newHashSet(relation.Contents),
		version:  f.stamp,
		record:   f,
	}
	part.keys = append(normalizeHashes(hashNames(relation.IDs)), part.anchors...)
	if relation.Version != "" {
		part.version = format.HashString(relation.Version)
		f.isShared = true
	}
	if len(part.keys) > 0 {
		f.fragments = append(f.fragments, part)
	}
}

func (f *fileRecord) addRun(r *run.Run) *fragment {
	part := &fragment{version: f.stamp, isRun: true, record: f}
	var names []string
	for _, agent := range r.Agents {
		names = append(names, agent.SessionID, agent.TracedSessionID)
		if !agent.HasSessionScopedID {
			names = append(names, agent.ID, agent.ParentID)
		}
	}
	contents, anchors := history.HashRequests(r)
	part.contents = newHashSet(contents)
	part.anchors = normalizeHashes(anchors)
	part.keys = slices.Concat([]uint64{format.HashString(r.ID)}, normalizeHashes(hashNames(names)), part.anchors)
	if !r.Untimed {
		part.writeTime = r.End
	}
	f.fragments = append(f.fragments, part)
	return part
}

func hashNames(names []string) []uint64 {
	var hashes []uint64
	for _, name := range names {
		if name != "" {
			hashes = append(hashes, format.HashString(name))
		}
	}
	return hashes
}

// computeRunDigest returns a hash of r that does not depend on the other runs in its file.
func computeRunDigest(r *run.Run) uint64 {
	var digest uint64
	addNumbers := func(numbers ...int64) {
		for _, number := range numbers {
			digest = format.CombineHashes(digest, uint64(number))
		}
	}
	addTexts := func(texts ...string) {
		for _, text := range texts {
			digest = format.CombineHashes(digest, format.HashString(text))
		}
	}
	for _, agent := range r.Agents {
		addTexts(agent.ID, agent.ParentID, agent.Title, agent.Label, agent.Cwd, agent.Branch, agent.Model, agent.Phase)
		addNumbers(int64(agent.ExitTime))
		for i := range agent.Events {
			event := &agent.Events[i]
			addTexts(event.Title, event.Tool, event.Result)
			addNumbers(int64(event.Time), int64(event.End), int64(event.InputRef.Size), int64(event.OutputRef.Size))
			addNumbers(int64(event.Outcome))
		}
		for _, change := range agent.Statuses {
			addTexts(string(change.Status), change.Reason)
			addNumbers(int64(change.Time))
		}
		for _, request := range agent.Requests {
			addTexts(request.Model)
			tokens := request.Tokens
			addNumbers(int64(request.Time), tokens.Input, tokens.CacheRead, tokens.CacheWrite, tokens.Output)
		}
	}
	return digest
}
