package relink

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// emitter encodes a function with direct branches instead of jumps through the dispatch loop.
type emitter struct {
	*function
	code []byte
	// labels are the open control constructs, outermost first.
	labels []label
	// childByBlock maps, for each open region, a block index to the child region that contains the block.
	childByBlock []map[int]*region
}

// label is the branch target of a control construct.
type label struct {
	// target is nil if the construct does not lead to a region.
	target *region
	// isBackEdge marks the start of a loop as a target from inside that loop.
	isBackEdge bool
}

// emitStructured returns the rewritten body, or nil if unreachable code would have to precede the entry block.
func (f *function) emitStructured() []byte {
	root := f.buildRegions()
	if root.children[0].blocks[0] != 0 {
		return nil
	}
	e := emitter{function: f, code: bytes.Clone(f.prologue)}
	if f.canSuspend {
		e.openConstruct(opBlock, label{})
	}
	e.emitChildren(root)
	e.code = append(e.code, opUnreachable)
	if f.canSuspend {
		e.closeConstruct()
		e.code = appendConst(e.code, 1)
	}
	return append(e.code, opEnd)
}

func (e *emitter) openConstruct(opcode byte, branchLabel label) {
	e.code = append(e.code, opcode, emptyBlockType)
	e.labels = append(e.labels, branchLabel)
}

func (e *emitter) closeConstruct() {
	e.code = append(e.code, opEnd)
	e.labels = e.labels[:len(e.labels)-1]
}

// findDepth returns the operand of a branch to branchLabel.
func (e *emitter) findDepth(branchLabel label) int {
	depth := 0
	for e.labels[len(e.labels)-1-depth] != branchLabel {
		depth++
	}
	return depth
}

// emitChildren emits each child of parent after the end of a wasm block, which is the target of forward branches.
func (e *emitter) emitChildren(parent *region) {
	childByBlock := map[int]*region{}
	for _, child := range parent.children {
		for _, blockIndex := range child.blocks {
			childByBlock[blockIndex] = child
		}
	}
	e.childByBlock = append(e.childByBlock, childByBlock)
	for _, child := range slices.Backward(parent.children[1:]) {
		e.openConstruct(opBlock, label{target: child})
	}
	e.emitEntryTable(parent, childByBlock)
	for i, child := range parent.children {
		if i > 0 {
			e.closeConstruct()
		}
		if child.children != nil {
			e.openConstruct(opLoop, label{target: child, isBackEdge: true})
			e.emitChildren(child)
			e.closeConstruct()
			continue
		}
		var nextSibling *region
		if i+1 < len(parent.children) {
			nextSibling = parent.children[i+1]
		}
		for _, fragment := range e.blocks[child.blocks[0]].fragments {
			e.emitFragment(fragment, nextSibling)
		}
	}
	e.childByBlock = e.childByBlock[:len(e.childByBlock)-1]
}

// emitEntryTable emits the branch table that dispatches a nonzero PC to a child of parent. An unexpected PC traps.
func (e *emitter) emitEntryTable(parent *region, childByBlock map[int]*region) {
	if len(parent.sideEntries) == 0 {
		return
	}
	entries := append([]int{parent.blocks[0]}, parent.sideEntries...)
	slices.Sort(entries)
	firstPC := e.blocks[entries[0]].firstPC
	lastPC := len(e.blockByPC) - 1
	if nextBlock := entries[len(entries)-1] + 1; nextBlock < len(e.blocks) {
		lastPC = e.blocks[nextBlock].firstPC - 1
	}
	e.code = append(e.code, getPC...)
	e.openConstruct(opIf, label{target: parent.children[0]})
	e.openConstruct(opBlock, label{})
	e.code = append(e.code, getPC...)
	e.code = appendConst(e.code, firstPC)
	e.code = append(e.code, opI32Sub)
	e.code = appendInstruction(e.code, opBrTable, lastPC-firstPC+1)
	for _, blockIndex := range e.blockByPC[firstPC : lastPC+1] {
		depth := 0
		if _, isEntry := slices.BinarySearch(entries, blockIndex); isEntry {
			depth = e.findDepth(label{target: childByBlock[blockIndex]})
		}
		e.code = binary.AppendUvarint(e.code, uint64(depth))
	}
	e.code = append(e.code, 0) // The default target is the trap.
	e.closeConstruct()
	e.code = append(e.code, opUnreachable)
	e.closeConstruct()
}

func (e *emitter) emitFragment(fragment codeFragment, nextSibling *region) {
	e.code = append(e.code, fragment.code...)
	if fragment.branchOpcode == noBranch {
		return
	}
	if fragment.targetBlock == noBlock {
		e.code = appendInstruction(e.code, fragment.branchOpcode, fragment.depth+len(e.labels)-1)
		return
	}
	branchLabel := e.findLabel(fragment.targetBlock)
	// Only entry tables read the PC, so it may be set before the branch condition is tested.
	if len(branchLabel.target.sideEntries) > 0 {
		pc := e.blocks[fragment.targetBlock].firstPC
		if fragment.targetBlock == branchLabel.target.blocks[0] {
			pc = 0
		}
		e.code = appendConst(e.code, pc)
		e.code = append(e.code, setPC...)
	}
	isFallthrough := fragment.branchOpcode == opBr && fragment.depth == 0 && branchLabel == label{target: nextSibling}
	if !isFallthrough {
		e.code = appendInstruction(e.code, fragment.branchOpcode, fragment.depth+e.findDepth(branchLabel))
	}
}

// findLabel returns the label through which the current position reaches the block at blockIndex.
func (e *emitter) findLabel(blockIndex int) label {
	for _, candidate := range slices.Backward(e.labels) {
		if candidate.isBackEdge && candidate.target.blocks[0] == blockIndex {
			return candidate
		}
	}
	level := len(e.childByBlock) - 1
	for e.childByBlock[level][blockIndex] == nil {
		level--
	}
	return label{target: e.childByBlock[level][blockIndex]}
}
