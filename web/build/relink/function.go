package relink

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// function is a parsed body in the layout of Go's assembler, which omits the first two lines if they are unused.
//
//	block                    exited when the goroutine is suspended
//	  loop                   the dispatch loop: a jump sets the PC and branches here
//	    block … block        one per basic block
//	      br_table pc
//	    end  the first basic block
//	    end  the second …
//	  end  unreachable
//	end  i32.const 1
type function struct {
	// prologue declares the locals and loads the stack pointer.
	prologue   []byte
	canSuspend bool
	// isNoReturn reports, by function index, which functions of the module never return.
	isNoReturn []bool
	blockByPC  []int
	blocks     []basicBlock
}

type basicBlock struct {
	fragments []codeFragment
	firstPC   int
	// isResumePoint is set if the runtime may enter the function at this block.
	isResumePoint bool
	successors    []int
}

// codeFragment is the code up to and including one optional branch out of a basic block.
type codeFragment struct {
	code []byte
	// branchOpcode is opBr, opBrIf or noBranch.
	branchOpcode byte
	// depth counts the control constructs of the basic block that enclose the branch.
	depth int
	// targetBlock is a block index, or noBlock for the exit of a suspended goroutine.
	targetBlock int
}

const (
	noBranch = 0
	noBlock  = -1
)

const (
	loadStackPointer = "\x23\x00\x21\x01"
	getPC            = "\x20\x00"
	setPC            = "\x21\x00"
	// pushReturnAddress begins a call. A block that starts with it may call deferreturn,
	// where execution resumes after a recovered panic.
	pushReturnAddress = "\x20\x01\x41\x08\x6b"
)

// jumpLength is the number of instructions in a jump through the dispatch loop: i32.const, local.set and br.
const jumpLength = 3

// decodeBody splits body into its prologue and instructions. It fails unless body uses Go's calling convention.
func decodeBody(body []byte) (prologue []byte, code []instruction, ok bool) {
	localGroupCount, countSize := binary.Uvarint(body)
	localsEnd := skipVarints(body, countSize, 2*int(localGroupCount))
	encoded, hasPrologue := bytes.CutPrefix(body[localsEnd:], []byte(loadStackPointer))
	code, isDecoded := decodeInstructions(encoded)
	return body[:len(body)-len(encoded)], code, hasPrologue && isDecoded
}

// isNoReturnFunction reports whether body exits only by suspending its goroutine, as a function that panics does.
func isNoReturnFunction(body []byte) bool {
	_, code, ok := decodeBody(body)
	return ok && !slices.ContainsFunc(code, func(i instruction) bool { return i.hasOpcode(opReturn) })
}

// parseFunction splits body into basic blocks. It fails if body has no dispatch loop of the expected layout.
func parseFunction(body []byte, isNoReturn []bool) (*function, bool) {
	const dispatchLength = 3 // local.get, br_table and end.
	prologue, code, ok := decodeBody(body)
	openCount := slices.IndexFunc(code, func(i instruction) bool { return !i.hasOpcode(opBlock, opLoop) })
	if !ok || openCount < 2 || len(code) < openCount+dispatchLength {
		return nil, false
	}
	branchTable := code[openCount+1]
	if string(code[openCount]) != getPC || !branchTable.hasOpcode(opBrTable) {
		return nil, false
	}
	blockByPC := branchTable.operands()[1:]
	blockCount := blockByPC[len(blockByPC)-1] + 1
	wrapperCount := openCount - blockCount
	// A function without a dispatch loop has no jumps to rewrite.
	if wrapperCount < 1 || wrapperCount > 2 || !code[wrapperCount-1].hasOpcode(opLoop) {
		return nil, false
	}
	parsed := &function{
		prologue:   prologue,
		canSuspend: wrapperCount == 2,
		isNoReturn: isNoReturn,
		blockByPC:  blockByPC,
		blocks:     make([]basicBlock, blockCount),
	}
	for pc, blockIndex := range slices.Backward(blockByPC) {
		parsed.blocks[blockIndex].firstPC = pc
	}
	code = code[openCount+dispatchLength:]
	for blockIndex := range parsed.blocks {
		parser := blockParser{function: parsed, blockIndex: blockIndex}
		code, ok = parser.parse(code)
		if !ok {
			return nil, false
		}
	}
	return parsed, true
}

// blockParser splits one basic block into fragments.
type blockParser struct {
	*function
	blockIndex int
	// pendingCode is the code since the last branch.
	pendingCode []byte
	// depth counts the open control constructs of the basic block.
	depth int
}

// parse consumes the basic block at the start of code and returns the instructions after its end.
func (p *blockParser) parse(code []instruction) (remaining []instruction, ok bool) {
	for i := 0; i < len(code); i++ {
		// The dispatch loop encloses the wasm blocks of all later basic blocks.
		loopDepth := p.depth + len(p.blocks) - 1 - p.blockIndex
		if length := p.parseJump(code[i:], loopDepth); length > 0 {
			i += length - 1
			continue
		}
		switch current := code[i]; {
		case current.hasOpcode(opEnd) && p.depth == 0:
			p.finishBlock(code[:i])
			return code[i+1:], true
		case current.hasOpcode(opBrIf) && current.operands()[0] == loopDepth+1 && p.canSuspend:
			p.addSuspendBranch(code[:i+1])
			continue
		case current.hasOpcode(opNop):
			continue
		case current.hasOpcode(opBrTable), current.hasOpcode(opBr, opBrIf) && current.operands()[0] >= p.depth:
			return nil, false
		case current.hasOpcode(opBlock, opLoop, opIf):
			p.depth++
		case current.hasOpcode(opEnd):
			p.depth--
		}
		p.pendingCode = append(p.pendingCode, code[i]...)
	}
	return nil, false
}

// parseJump consumes a conditional or unconditional jump at the start of code, and returns its instruction count or 0.
func (p *blockParser) parseJump(code []instruction, loopDepth int) int {
	targetBlock, isJump := p.matchJump(code[1:], loopDepth+1)
	if isJump && code[0].hasOpcode(opIf) && code[jumpLength+1].hasOpcode(opEnd) {
		p.endFragment(opBrIf, targetBlock)
		return jumpLength + 2
	}
	if targetBlock, isJump := p.matchJump(code, loopDepth); isJump {
		p.endFragment(opBr, targetBlock)
		return jumpLength
	}
	return 0
}

// addSuspendBranch records the suspension check at the end of code.
func (p *blockParser) addSuspendBranch(code []instruction) {
	// The only calls inside an `if` grow the stack or panic on nil, and both always exit the function.
	if p.depth > 0 || p.endsWithNoReturnCall(code) {
		p.endFragment(opBr, noBlock)
	} else {
		p.endFragment(opBrIf, noBlock)
	}
}

// finishBlock adds the last fragment of the basic block that consists of code, and marks the resume points.
func (p *blockParser) finishBlock(code []instruction) {
	endsWith := func(opcodes ...byte) bool { return len(code) > 0 && code[len(code)-1].hasOpcode(opcodes...) }
	hasNextBlock := p.blockIndex+1 < len(p.blocks)
	switch {
	case endsWith(opBr, opReturn, opUnreachable) || p.endsWithNoReturnCall(code):
		p.endFragment(noBranch, noBlock)
	case hasNextBlock:
		p.endFragment(opBr, p.blockIndex+1)
	default:
		p.pendingCode = append(p.pendingCode, opUnreachable)
		p.endFragment(noBranch, noBlock)
	}
	// A goroutine resumes at the block after a call.
	if endsWith(opBrIf) && hasNextBlock {
		p.blocks[p.blockIndex+1].isResumePoint = true
	}
	if block := &p.blocks[p.blockIndex]; bytes.HasPrefix(block.fragments[0].code, []byte(pushReturnAddress)) {
		block.isResumePoint = true
	}
}

func (p *blockParser) endFragment(branchOpcode byte, targetBlock int) {
	block := &p.blocks[p.blockIndex]
	fragment := codeFragment{code: p.pendingCode, branchOpcode: branchOpcode, depth: p.depth, targetBlock: targetBlock}
	block.fragments = append(block.fragments, fragment)
	p.pendingCode = nil
	if targetBlock != noBlock {
		block.successors = append(block.successors, targetBlock)
	}
}

// endsWithNoReturnCall reports whether code ends with a call that never returns.
// An unconditional exit after such a call lets the browser skip saving registers at each bounds check.
func (f *function) endsWithNoReturnCall(code []instruction) bool {
	const epilogueLength = 3 // Two instructions reload the stack pointer, and one checks for suspension.
	callIndex := len(code) - 1 - epilogueLength
	endsWithCall := callIndex >= 0 && code[len(code)-1].hasOpcode(opBrIf) && code[callIndex].hasOpcode(opCall)
	return endsWithCall && f.isNoReturn[code[callIndex].operands()[0]]
}

// matchJump returns the target block if code starts with a jump through the dispatch loop at loopDepth.
func (f *function) matchJump(code []instruction, loopDepth int) (targetBlock int, ok bool) {
	setsPC := len(code) > jumpLength && code[0].hasOpcode(opI32Const) && string(code[1]) == setPC
	if !setsPC || !code[2].hasOpcode(opBr) || code[2].operands()[0] != loopDepth {
		return 0, false
	}
	return f.blockByPC[min(code[0].operands()[0], len(f.blockByPC)-1)], true
}
