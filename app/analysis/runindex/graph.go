package runindex

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// group is a set of connected fragments. A change replaces it, so only result and isDissolved are mutable.
type group struct {
	fragments []*fragment
	// records are the files of the fragments and their sidecar files, sorted by path.
	records []*fileRecord
	// files holds the file of each record.
	files []source.File
	// signature is equal for groups with the same fragments and sidecar files, in the same versions.
	signature       uint64
	requiredDetails details
	// result is nil until the group has been summarized.
	result      *groupResult
	isDissolved bool
}

// graph connects the fragments of all files. The index's mutex guards it.
type graph struct {
	records         map[string]*fileRecord
	fragmentsByKey  map[uint64][]*fragment
	sidecarsByScope map[string][]*fileRecord
	isAnchor        map[uint64]bool

	// The remaining fields hold the changes since the last call of regroup.
	addedFragments  []*fragment
	addedAnchors    []uint64
	dissolvedGroups []*group
	changedScopes   map[string]bool
}

func newGraph() graph {
	return graph{
		records:         map[string]*fileRecord{},
		fragmentsByKey:  map[uint64][]*fragment{},
		sidecarsByScope: map[string][]*fileRecord{},
		isAnchor:        map[uint64]bool{},
		changedScopes:   map[string]bool{},
	}
}

func (g *graph) addRecord(record *fileRecord) {
	g.removeRecord(record.file.Path)
	g.records[record.file.Path] = record
	if scope := record.sidecarScope; scope != "" {
		g.sidecarsByScope[scope] = append(g.sidecarsByScope[scope], record)
		g.changedScopes[scope] = true
	}
	for _, part := range record.fragments {
		g.addedFragments = append(g.addedFragments, part)
		for _, key := range part.keys {
			g.fragmentsByKey[key] = append(g.fragmentsByKey[key], part)
		}
		for _, anchor := range part.anchors {
			if !g.isAnchor[anchor] {
				g.isAnchor[anchor] = true
				g.addedAnchors = append(g.addedAnchors, anchor)
			}
		}
	}
}

func (g *graph) removeRecord(filePath string) {
	record := g.records[filePath]
	if record == nil {
		return
	}
	delete(g.records, filePath)
	if scope := record.sidecarScope; scope != "" {
		removeFromMultimap(g.sidecarsByScope, scope, record)
		g.changedScopes[scope] = true
	}
	for _, part := range record.fragments {
		g.dissolve(part.group)
		for _, key := range slices.Concat(part.keys, part.matchedKeys) {
			removeFromMultimap(g.fragmentsByKey, key, part)
		}
	}
}

func removeFromMultimap[K, V comparable](multimap map[K][]V, key K, value V) {
	multimap[key] = slices.DeleteFunc(multimap[key], func(other V) bool { return other == value })
	if len(multimap[key]) == 0 {
		delete(multimap, key)
	}
}

func (g *graph) dissolve(target *group) {
	if target != nil && !target.isDissolved {
		target.isDissolved = true
		g.dissolvedGroups = append(g.dissolvedGroups, target)
	}
}

func (g *graph) containsRecord(record *fileRecord) bool { return g.records[record.file.Path] == record }

// findGroup returns the group that has key, or nil.
func (g *graph) findGroup(key uint64) *group {
	if fragments := g.fragmentsByKey[key]; len(fragments) > 0 {
		return fragments[0].group
	}
	return nil
}

// regroup replaces the groups that have changed since its last call.
func (g *graph) regroup() (created, dissolved []*group) {
	g.matchAnchors()
	g.dissolveChangedScopes()
	seeds := g.addedFragments
	for _, previous := range g.dissolvedGroups {
		seeds = append(seeds, previous.fragments...)
	}
	isGrouped := map[*fragment]bool{}
	for _, seed := range seeds {
		if !isGrouped[seed] && g.containsRecord(seed.record) {
			created = append(created, g.buildGroup(seed, isGrouped))
		}
	}
	dissolved = g.dissolvedGroups
	g.addedFragments = nil
	g.addedAnchors = nil
	g.dissolvedGroups = nil
	clear(g.changedScopes)
	return created, dissolved
}

// matchAnchors connects new fragments to all anchors, and the other fragments to the new anchors.
func (g *graph) matchAnchors() {
	isAdded := make(map[*fragment]bool, len(g.addedFragments))
	for _, part := range g.addedFragments {
		if g.containsRecord(part.record) {
			isAdded[part] = true
			g.matchAllAnchors(part)
		}
	}
	if len(g.addedAnchors) == 0 {
		return
	}
	for _, record := range g.records {
		for _, part := range record.fragments {
			if !isAdded[part] {
				g.matchAddedAnchors(part)
			}
		}
	}
}

func (g *graph) matchAllAnchors(part *fragment) {
	for i := range part.contents.length() {
		if hash := part.contents.get(i); g.isAnchor[hash] {
			g.addMatch(part, hash)
		}
	}
}

func (g *graph) matchAddedAnchors(part *fragment) {
	// One binary search costs about as much as this many map lookups.
	const searchCost = 4
	length := part.contents.length()
	if searchCost*len(g.addedAnchors) > length {
		g.matchAllAnchors(part)
		return
	}
	for _, anchor := range g.addedAnchors {
		index := sort.Search(length, func(i int) bool { return part.contents.get(i) >= anchor })
		if index < length && part.contents.get(index) == anchor {
			g.addMatch(part, anchor)
		}
	}
}

func (g *graph) addMatch(part *fragment, key uint64) {
	if !slices.Contains(part.anchors, key) && !slices.Contains(part.matchedKeys, key) {
		part.matchedKeys = append(part.matchedKeys, key)
		g.fragmentsByKey[key] = append(g.fragmentsByKey[key], part)
	}
}

func (g *graph) dissolveChangedScopes() {
	if len(g.changedScopes) == 0 {
		return
	}
	for filePath, record := range g.records {
		for scope := range iterateScopes(filePath) {
			if !g.changedScopes[scope] {
				continue
			}
			for _, part := range record.fragments {
				g.dissolve(part.group)
			}
		}
	}
}

// iterateScopes yields the sidecar scopes of the log at filePath: its path without extensions, and each ancestor.
func iterateScopes(filePath string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		directory, name := path.Split(filePath)
		stem, _, _ := strings.Cut(name, ".")
		scope := directory + stem
		for yield(scope) {
			separatorIndex := strings.LastIndexByte(scope, '/')
			switch {
			case separatorIndex > 0:
				scope = scope[:separatorIndex]
			case separatorIndex == 0 && scope != "/":
				scope = "/"
			case separatorIndex < 0 && scope != ".":
				scope = "."
			default:
				return
			}
		}
	}
}

// buildGroup returns the group of all fragments that are connected to seed, and adds them to isGrouped.
func (g *graph) buildGroup(seed *fragment, isGrouped map[*fragment]bool) *group {
	created := &group{fragments: []*fragment{seed}}
	isGrouped[seed] = true
	isKeyVisited := map[uint64]bool{}
	for i := 0; i < len(created.fragments); i++ {
		part := created.fragments[i]
		g.dissolve(part.group)
		part.group = created
		for _, key := range slices.Concat(part.keys, part.matchedKeys) {
			if isKeyVisited[key] {
				continue
			}
			isKeyVisited[key] = true
			for _, neighbor := range g.fragmentsByKey[key] {
				if !isGrouped[neighbor] {
					isGrouped[neighbor] = true
					created.fragments = append(created.fragments, neighbor)
				}
			}
		}
	}
	g.collectFiles(created)
	return created
}

// collectFiles sets the records, files and signature of target.
func (g *graph) collectFiles(target *group) {
	isCollected := map[*fileRecord]bool{}
	isScopeVisited := map[string]bool{}
	for _, part := range target.fragments {
		target.addToSignature(part.record, part.keys[0], part.version)
		if isCollected[part.record] {
			continue
		}
		isCollected[part.record] = true
		for scope := range iterateScopes(part.record.file.Path) {
			if len(g.sidecarsByScope[scope]) == 0 || isScopeVisited[scope] {
				continue
			}
			isScopeVisited[scope] = true
			for _, sidecar := range g.sidecarsByScope[scope] {
				isCollected[sidecar] = true
				target.addToSignature(sidecar, 0, sidecar.stamp)
			}
		}
	}
	compareByPath := func(a, b *fileRecord) int { return cmp.Compare(a.file.Path, b.file.Path) }
	target.records = slices.SortedFunc(maps.Keys(isCollected), compareByPath)
	for _, record := range target.records {
		target.files = append(target.files, record.file)
	}
}

// addToSignature uses a sum, so that the order of the parts does not matter.
func (g *group) addToSignature(record *fileRecord, key, version uint64) {
	if version == record.stamp && !record.isCacheable() {
		version++ // The result of a provisional read must not be reused after the final one.
	}
	g.signature += format.CombineHashes(format.HashString(record.file.Path), format.CombineHashes(key, version))
}

func (g *group) hasRun() bool {
	return slices.ContainsFunc(g.fragments, func(part *fragment) bool { return part.isRun })
}
