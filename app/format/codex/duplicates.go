package codex

import (
	"bytes"
	"hash/maphash"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

const (
	// minUniqueIDLength excludes IDs such as "call_0", which some model providers reuse.
	minUniqueIDLength = 16
	// sampleSize is the number of bytes hashed at each end of a record's content.
	sampleSize = 160
)

var fingerprintSeed = maphash.MakeSeed()

// duplicateFilter detects records that a rollout contains more than once.
//
// A record is a duplicate if an earlier one has the same content and, in addition, the same unique ID,
// the same turn and position, or the same turn while that turn is recorded for the second time.
type duplicateFilter struct {
	// firstPositions maps the fingerprint of a record to its position.
	firstPositions map[uint64]recordPosition
	// turnHash identifies the latest start of a turn, duplicate or not.
	turnHash       uint64
	isTurnReplayed bool
}

// recordPosition identifies a line of a rollout. The zero value identifies none.
type recordPosition struct {
	timestamp run.Time
	ordinal   int64
}

// recordKey is the input of a record's fingerprint.
type recordKey struct {
	// scope is the hash of the record's unique ID, or else of its turn's ID.
	scope      uint64
	head, tail uint64
	size       int
}

// checkAndAdd reports whether payload is a duplicate, and records it otherwise.
func (f *duplicateFilter) checkAndAdd(payload jsonl.Value, position recordPosition) bool {
	content := payload
	if item := payload.Get("item"); item.Exists() {
		content = item
	}
	recordType := payload.Get("type")
	startsTurn := recordType.EqualsString("task_started") || recordType.EqualsString("turn_started")
	id := content.GetFirst("call_id", "response_id", "id").Bytes()
	isUnique := len(id) >= minUniqueIDLength && !bytes.ContainsAny(id, ": ") || content.Get("response_id").Exists()
	if startsTurn {
		id = payload.Get("turn_id").Bytes()
		isUnique = len(id) >= minUniqueIDLength
		f.turnHash = maphash.Bytes(fingerprintSeed, id)
	}

	raw := content.Raw()
	key := recordKey{scope: f.turnHash, size: len(raw)}
	key.head = maphash.Bytes(fingerprintSeed, raw[:min(len(raw), sampleSize)])
	key.tail = maphash.Bytes(fingerprintSeed, raw[max(len(raw)-sampleSize, 0):])
	if isUnique {
		key.scope = maphash.Bytes(fingerprintSeed, id)
	}
	fingerprint := maphash.Comparable(fingerprintSeed, key)

	firstPosition, isKnown := f.firstPositions[fingerprint]
	if startsTurn {
		f.isTurnReplayed = isKnown && isUnique
	}
	if isKnown {
		return isUnique || f.isTurnReplayed || position.timestamp != 0 && position == firstPosition
	}
	if f.firstPositions == nil {
		f.firstPositions = map[uint64]recordPosition{}
	}
	f.firstPositions[fingerprint] = position
	return false
}

// isDuplicate reports whether the thread has already read record, whose payload is given.
func (t *thread) isDuplicate(record, payload jsonl.Value) bool {
	payloadType := payload.Get("type")
	// These frequent records produce no event, so they need no fingerprint.
	isEmptyReasoning := payloadType.EqualsString("reasoning") && !findTextField(payload).Exists()
	isRedundantCount := t.hasUsageRecords && payloadType.EqualsString("token_count")
	if isEmptyReasoning || isRedundantCount {
		return false
	}
	// Copied and imported records all have the timestamp of the copy. Old versions write identical searches without IDs
	// with one timestamp.
	isCopied := t.history == unknownHistory || t.turn.isImported()
	sharesTimestamp := isCopied || payloadType.EqualsString("web_search_call")
	var position recordPosition
	if !sharesTimestamp {
		position = recordPosition{timestamp: t.recordTime, ordinal: record.Get("ordinal").Int()}
	}
	return payload.Exists() && t.duplicates.checkAndAdd(payload, position)
}
