package claude

import (
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// recordID identifies a record. A record duplicates another if it has the same timestamp and either the same uuid or
// the same blocks: when some versions rewrite history, they assign new uuids and write one block per record.
type recordID struct {
	uuid hashKey
	// header is the hash of the timestamp, the record type and the API message id.
	// It is 0 if the record has neither a timestamp nor a message id.
	header hashKey
}

// registerMessage sets the derived fields of msg, adds its keys to c.seenKeys and reports whether it is new.
func (c *conversation) registerMessage(msg *message) bool {
	seenTime, hasSeenUUID := c.seenKeys[msg.id.uuid]
	isDuplicate := hasSeenUUID && seenTime == msg.timestamp
	if msg.id.uuid != 0 {
		c.seenKeys[msg.id.uuid] = msg.timestamp
	}
	msg.recordType = msg.Get("type")
	msg.body = msg.Get("message")
	msg.apiID = hashText(msg.body.Get("id"))
	if msg.apiID != 0 || msg.GetFirst("timestamp", "written_at").Exists() {
		msg.id.header = combineKeys(combineKeys(hashKey(msg.timestamp), msg.apiID), hashText(msg.recordType))
		hasNewBlock := c.registerBlocks(msg)
		isDuplicate = isDuplicate || !hasNewBlock && !c.isQueuedRepeat(msg)
	}
	c.isReplaying = isDuplicate
	return !isDuplicate
}

// isQueuedRepeat reports whether msg extends the history although its blocks have been seen.
// Equal prompts that were queued together share a timestamp.
func (c *conversation) isQueuedRepeat(msg *message) bool {
	isAtEnd := msg.timestamp == c.latestTime && !c.isReplaying
	return isAtEnd && msg.apiID == 0 && msg.Get("parentUuid").Kind() != jsonl.Null
}

// registerBlocks adds the blocks of msg to c.seenKeys and reports whether any is new.
// Content that is a string counts as one block.
func (c *conversation) registerBlocks(msg *message) bool {
	previousCount := len(c.seenKeys)
	content := msg.body.Get("content")
	if !content.Exists() {
		content = findContent(msg.Value)
	}
	if !content.Index(0).Exists() {
		c.seenKeys[combineKeys(msg.id.header, hashPrefix(content)+hashText(msg.Get("subtype")))] = msg.timestamp
	}
	for _, block := range content.Items() {
		blockKey := hashPrefix(block.GetFirst("tool_use_id", "id", "text", "signature", "thinking", "data", "source", "type"))
		if block.Get("tool_use_id").Exists() {
			// A server tool's result shares its header and id with the call.
			blockKey = combineKeys(blockKey, 0)
		}
		c.seenKeys[combineKeys(msg.id.header, blockKey)] = msg.timestamp
	}
	return len(c.seenKeys) > previousCount
}

// eventKey identifies the event at index in a copy that preserves uuids. It is 0 if the record has no uuid.
func (c *conversation) eventKey(index int) hashKey {
	uuid := c.eventIDs[index].uuid
	if uuid == 0 {
		return 0
	}
	return uuid + hashKey(c.Events[index].Time)
}

// contentKey identifies the event at index in a copy that has new uuids. It is 0 if the record has no header.
func (c *conversation) contentKey(index int) hashKey {
	header := c.eventIDs[index].header
	event := &c.Events[index]
	switch {
	case header == 0 || event.Kind == run.KindPrompt:
		// A copy may split one prompt into a record for its text and one for each image.
		return header
	case event.Kind == run.KindTask:
		// Parallel sub-agents may receive equal tasks with equal timestamps.
		return combineKeys(header, hashBytes([]byte(c.ID)))
	case event.CallID != "":
		return combineKeys(header, hashBytes([]byte(event.CallID)))
	}
	return combineKeys(header, hashBytes([]byte(event.Title))+hashKey(event.Kind))
}
