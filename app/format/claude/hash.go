package claude

import (
	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

// hashKey is the hash of an id or a prompt that is only compared for equality. 0 means that the value is absent.
type hashKey uint64

func hashText(text jsonl.Value) hashKey { return hashBytes(text.Bytes()) }

func hashBytes(data []byte) hashKey {
	if len(data) == 0 {
		return 0
	}
	return hashKey(format.Hash(data))
}

// hashPrefix hashes the size and the start of value, so its cost does not depend on the size.
func hashPrefix(value jsonl.Value) hashKey {
	const prefixSize = 256
	raw := value.Raw()
	return hashBytes(raw[:min(len(raw), prefixSize)]) + hashKey(len(raw))
}

// combineKeys hashes an ordered pair of keys.
func combineKeys(first, second hashKey) hashKey {
	const prime = 1099511628211
	return first*prime + second + 1
}
