package claude

import (
	"bytes"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

// maxEarlyResultBytes caps the records that one conversation retains for calls that may never appear.
const maxEarlyResultBytes = 16 << 20

// earlyResult is a tool result that was logged before its call.
type earlyResult struct {
	message        message
	block, details jsonl.Value
}

// earlyResults holds results until their calls are read.
type earlyResults struct {
	byCallID  map[string]earlyResult
	byteCount int
}

// add stores the result in block. It copies block and details, which are valid only during Read.
func (e *earlyResults) add(msg *message, block, details jsonl.Value) {
	if e.byCallID == nil || e.byteCount > maxEarlyResultBytes {
		*e = earlyResults{byCallID: map[string]earlyResult{}}
	}
	e.byteCount += len(block.Raw()) + len(details.Raw())
	e.byCallID[block.Get("tool_use_id").Text()] = earlyResult{
		message: msg.detach(),
		block:   cloneValue(block),
		details: cloneValue(details),
	}
}

func cloneValue(value jsonl.Value) jsonl.Value { return jsonl.Parse(bytes.Clone(value.Raw())) }

// remove deletes and returns the result of callID.
func (e *earlyResults) remove(callID string) (earlyResult, bool) {
	result, isFound := e.byCallID[callID]
	if isFound {
		delete(e.byCallID, callID)
		e.byteCount -= len(result.block.Raw()) + len(result.details.Raw())
	}
	return result, isFound
}

// hasResultFor reports whether a call among the blocks of content has a stored result.
func (e *earlyResults) hasResultFor(content jsonl.Value) bool {
	for _, block := range content.Items() {
		if _, isFound := e.byCallID[string(block.Get("id").Bytes())]; isFound {
			return true
		}
	}
	return false
}
