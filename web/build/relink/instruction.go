package relink

import (
	"encoding/binary"
	"slices"
)

const (
	opUnreachable  = 0x00
	opNop          = 0x01
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opDrop         = 0x1a
	opSelect       = 0x1b
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opGlobalSet    = 0x24
	opFirstLoad    = 0x28
	opLastStore    = 0x3e
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opI32Sub       = 0x6b
	opLastNumeric  = 0xc4
	opPrefixed     = 0xfc

	// emptyBlockType is the type of a block that leaves no value on the stack.
	emptyBlockType = 0x40
)

// The second bytes of the instructions that start with opPrefixed.
const (
	opLastSaturatingTruncation = 7
	opMemoryCopy               = 10
	opMemoryFill               = 11
)

// Bits of a LEB128 byte. signBit applies only to the last byte of a signed value.
const (
	continuationBit = 0x80
	signBit         = 0x40
)

// instruction is an encoded opcode with its operands.
type instruction []byte

// hasOpcode reports whether the instruction's opcode is one of opcodes.
func (i instruction) hasOpcode(opcodes ...byte) bool { return slices.Contains(opcodes, i[0]) }

// operands decodes the operands, which must not be negative.
func (i instruction) operands() []int {
	var operands []int
	for remaining := i[1:]; len(remaining) > 0; {
		operand, size := binary.Uvarint(remaining)
		operands = append(operands, int(operand))
		remaining = remaining[size:]
	}
	return operands
}

// decodeInstructions splits code into instructions. It fails on an opcode that Go's compiler is not known to emit.
func decodeInstructions(code []byte) (instructions []instruction, ok bool) {
	for len(code) > 0 {
		size := measureInstruction(code)
		if size == 0 || size > len(code) {
			return nil, false
		}
		instructions = append(instructions, code[:size])
		code = code[size:]
	}
	return instructions, true
}

// measureInstruction returns the size in bytes of the first instruction of code, or 0 if its opcode is unknown.
func measureInstruction(code []byte) int {
	switch opcode := code[0]; {
	case opcode == opF32Const:
		return 5
	case opcode == opF64Const:
		return 9
	case opcode == opBrTable:
		entryCount, _ := binary.Uvarint(code[1:])
		return skipVarints(code, 1, int(entryCount)+2)
	case opcode == opCallIndirect, opcode >= opFirstLoad && opcode <= opLastStore:
		return skipVarints(code, 1, 2)
	case opcode >= opBlock && opcode <= opIf,
		opcode == opBr, opcode == opBrIf, opcode == opCall,
		opcode >= opLocalGet && opcode <= opGlobalSet,
		opcode > opLastStore && opcode <= opI64Const:
		return skipVarints(code, 1, 1)
	case opcode < opBlock,
		opcode == opEnd, opcode == opReturn, opcode == opDrop, opcode == opSelect,
		opcode > opF64Const && opcode <= opLastNumeric:
		return 1
	case opcode != opPrefixed || len(code) == 1:
	case code[1] <= opLastSaturatingTruncation:
		return 2
	case code[1] == opMemoryFill:
		return 3
	case code[1] == opMemoryCopy:
		return 4
	}
	return 0
}

// skipVarints returns the offset after the varintCount varints that start at code[offset].
func skipVarints(code []byte, offset, varintCount int) int {
	for ; varintCount > 0 && offset < len(code); offset++ {
		if code[offset]&continuationBit == 0 {
			varintCount--
		}
	}
	return offset
}

func appendInstruction(code []byte, opcode byte, operand int) []byte {
	return binary.AppendUvarint(append(code, opcode), uint64(operand))
}

// appendConst appends an i32.const of a non-negative value. The operand is signed, so its sign bit must be clear.
func appendConst(code []byte, value int) []byte {
	code = appendInstruction(code, opI32Const, value)
	if lastByte := &code[len(code)-1]; *lastByte&signBit != 0 {
		*lastByte |= continuationBit
		code = append(code, 0)
	}
	return code
}
