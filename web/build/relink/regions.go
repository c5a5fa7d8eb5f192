package relink

import "slices"

// region is either one basic block or a loop of nested regions.
type region struct {
	// blocks are the indexes of all contained blocks. The first is the header, the only target of back edges.
	blocks []int
	// children is nil for a basic block. In a loop, they are ordered so that all other jumps go forward.
	children []*region
	// sideEntries are the blocks other than the header that are reachable from outside. They need an entry table.
	sideEntries []int
}

// controlFlowGraph is the graph of the jumps within a function.
type controlFlowGraph struct {
	blocks       []basicBlock
	predecessors [][]int
}

// buildRegions returns the root region of the function, which has no back edges.
func (f *function) buildRegions() *region {
	graph := &controlFlowGraph{blocks: f.blocks, predecessors: make([][]int, len(f.blocks))}
	root := &region{}
	for blockIndex, block := range f.blocks {
		root.blocks = append(root.blocks, blockIndex)
		if blockIndex > 0 && block.isResumePoint {
			root.sideEntries = append(root.sideEntries, blockIndex)
		}
		for _, successor := range block.successors {
			graph.predecessors[successor] = append(graph.predecessors[successor], blockIndex)
		}
	}
	root.children = graph.findComponents(root.blocks, noBlock)
	return root
}

// Special values of componentSearch.lowLinks.
const (
	unvisited = -1
	assigned  = 1 << 30
)

// componentSearch is the state of Tarjan's algorithm for strongly connected components.
type componentSearch struct {
	graph  *controlFlowGraph
	header int
	// lowLinks has an entry for each block of the searched subgraph.
	lowLinks   map[int]int
	stack      []int
	components []*region
}

// findComponents groups blocks into loops and sorts them topologically, ignoring the edges into header.
// The search follows the edges backward, which preserves the compiler's block order where possible.
func (g *controlFlowGraph) findComponents(blocks []int, header int) []*region {
	search := componentSearch{graph: g, header: header, lowLinks: make(map[int]int, len(blocks))}
	for _, blockIndex := range blocks {
		search.lowLinks[blockIndex] = unvisited
	}
	for _, blockIndex := range blocks {
		if search.lowLinks[blockIndex] == unvisited {
			search.visitBlock(blockIndex)
		}
	}
	return search.components
}

func (s *componentSearch) visitBlock(blockIndex int) {
	stackIndex := len(s.stack)
	s.stack = append(s.stack, blockIndex)
	s.lowLinks[blockIndex] = stackIndex
	isCyclic := false
	for _, predecessor := range s.graph.predecessors[blockIndex] {
		lowLink, isInSubgraph := s.lowLinks[predecessor]
		if !isInSubgraph || blockIndex == s.header {
			continue
		}
		if lowLink == unvisited {
			s.visitBlock(predecessor)
		}
		s.lowLinks[blockIndex] = min(s.lowLinks[blockIndex], s.lowLinks[predecessor])
		isCyclic = isCyclic || s.lowLinks[predecessor] != assigned
	}
	if s.lowLinks[blockIndex] < stackIndex {
		return
	}
	component := &region{blocks: slices.Sorted(slices.Values(s.stack[stackIndex:]))}
	s.stack = s.stack[:stackIndex]
	for _, member := range component.blocks {
		s.lowLinks[member] = assigned
	}
	if isCyclic {
		s.graph.structureLoop(component)
	}
	s.components = append(s.components, component)
}

// structureLoop selects the header of loop, whose blocks must be sorted, and computes its side entries and children.
func (g *controlFlowGraph) structureLoop(loop *region) {
	isOutside := func(blockIndex int) bool {
		_, isInside := slices.BinarySearch(loop.blocks, blockIndex)
		return !isInside
	}
	isEntry := func(blockIndex int) bool {
		return blockIndex == 0 || slices.ContainsFunc(g.predecessors[blockIndex], isOutside)
	}
	header := loop.blocks[max(slices.IndexFunc(loop.blocks, isEntry), 0)]
	orderedBlocks := []int{header}
	for _, blockIndex := range loop.blocks {
		if blockIndex == header {
			continue
		}
		orderedBlocks = append(orderedBlocks, blockIndex)
		if g.blocks[blockIndex].isResumePoint || isEntry(blockIndex) {
			loop.sideEntries = append(loop.sideEntries, blockIndex)
		}
	}
	loop.blocks = orderedBlocks
	loop.children = g.findComponents(loop.blocks, header)
}
