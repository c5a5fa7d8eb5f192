package codextool

import (
	"bytes"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// hashInput returns the ArgumentsHash of a call, or 0 if it has no input.
func hashInput(action run.Action, input jsonl.Value) uint32 {
	if command := unwrapShell(findCommand(input)); action == run.ActionCommand && command.Exists() {
		return hashCommand(command, findDirectory(input))
	}
	return hashValue(input)
}

// hashCommand hashes command, a string or an argument list without its shell wrapper.
func hashCommand(command, workingDirectory jsonl.Value) uint32 {
	if command.Kind() == jsonl.String {
		return hashCommandText(command.Bytes(), workingDirectory)
	}
	return hashCommandText([]byte(formatCommand(command)), workingDirectory)
}

// hashCommandText omits options such as timeouts, which do not change what a command does.
func hashCommandText(command []byte, workingDirectory jsonl.Value) uint32 {
	directoryHash := format.HashArguments(bytes.TrimPrefix(workingDirectory.Bytes(), []byte("file://")))
	// Combining two hashes avoids a copy of the command. The shift keeps the result odd, so it is never 0.
	return format.HashArguments(command) ^ directoryHash<<1
}

func hashValue(value jsonl.Value) uint32 {
	if !value.Exists() {
		return 0
	}
	return format.HashArguments(value.Raw())
}
