package claude

import (
	"cmp"
	"path"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// transcriptReader reads the file of a session or a sub-agent. It assigns each record to a conversation, because
// old files contain their sub-agents inline and resumed files contain the records of another session.
type transcriptReader struct {
	filePath      string
	interner      format.StringInterner
	conversations []*conversation
	byKey         map[conversationKey]*conversation
	// lastByAgentID maps a sub-agent id to its latest conversation in any session.
	lastByAgentID map[string]*conversation
	// sessionID is the latest session id in the file. It applies to records that have none.
	sessionID string
	lastRoot  *conversation
	// inlineByUUID maps a record's uuid to its sub-agent, for version 1.0, which has no agent ids.
	inlineByUUID map[hashKey]*conversation
	lastInline   *conversation
	// summaries maps the uuid of a record to the title that an old version gave its session.
	summaries map[hashKey]string
}

// conversationKey identifies a conversation within a file.
type conversationKey struct {
	agentKey
	isMirror bool
}

func newTranscriptReader(filePath string) *transcriptReader {
	return &transcriptReader{
		filePath:      filePath,
		interner:      format.StringInterner{},
		byKey:         map[conversationKey]*conversation{},
		lastByAgentID: map[string]*conversation{},
		inlineByUUID:  map[hashKey]*conversation{},
		summaries:     map[hashKey]string{},
	}
}

func isTranscriptRecord(record jsonl.Value) bool {
	hasSessionID := record.Get("sessionId").Kind() == jsonl.String
	hasUUIDChain := record.Get("parentUuid").Kind() != jsonl.Missing && record.Get("uuid").Exists()
	switch recordType := record.Get("type").Bytes(); string(recordType) {
	case "user", "assistant":
		return (hasSessionID || hasUUIDChain) && record.Get("message").Kind() == jsonl.Object
	case "system", "attachment", "progress":
		return hasUUIDChain
	case "summary":
		return record.Get("leafUuid").Exists()
	case "file-history-snapshot", "file-history-delta":
		return record.Get("messageId").Exists()
	case "fork-context-ref":
		return true
	case "custom-title", "ai-title", "cost-state", "queue-operation", "continued-in":
		return hasSessionID
	default:
		return hasSessionID && isIgnoredTranscriptType(recordType)
	}
}

// isIgnoredTranscriptType reports whether records of recordType have no displayable content, or only duplicates.
func isIgnoredTranscriptType(recordType []byte) bool {
	switch string(recordType) {
	case "api-request", "api-request-blob", "api-request-shape", "api-request-route", "call-started", "declined-call",
		"last-prompt", "mode", "permission-mode", "agent-name", "agent-color", "agent-setting", "tools-used",
		"atis-latch", "file-history-snapshot", "file-history-delta", "attribution-snapshot", "progress",
		"worktree-state", "session-owner", "tag", "pr-link", "content-replacement", "task-summary",
		"speculation-accept", "bridge-session":
		return true
	}
	return false
}

// Read implements [format.Reader].
func (r *transcriptReader) Read(record format.Record) error {
	switch recordType := record.Get("type").Bytes(); string(recordType) {
	case "assistant", "user", "system":
		return r.readMessage(record)
	case "attachment":
		if record.Get("attachment").Get("type").EqualsString("queued_command") {
			return r.readMessage(record)
		}
	case "progress":
		return r.readProgress(record)
	case "queue-operation":
		owner := r.resolveConversation(record.Value)
		owner.readQueueOperation(record.Value, owner.observeTime(format.ReadTimestamp(record.Get("timestamp"))))
	case "continued-in":
		r.resolveConversation(record.Value).readContinuation(format.ReadLine(record.Get("continuedInSessionId")))
	case "custom-title":
		r.resolveConversation(record.Value).customTitle = format.ReadLine(record.Get("customTitle"))
	case "ai-title":
		r.resolveConversation(record.Value).Title = format.ReadLine(record.Get("aiTitle"))
	case "summary":
		r.summaries[hashText(record.Get("leafUuid"))] = format.ReadLine(record.Get("summary"))
	case "cost-state":
		r.resolveConversation(record.Value).readCostState(record.Value)
	case "fork-context-ref":
		r.sessionID = cmp.Or(format.ReadLine(record.Get("parentSessionId")), r.sessionID)
		r.resolveConversation(record.Value).isInForkContext = true
	default:
		if !isIgnoredTranscriptType(recordType) {
			return format.UnknownTypeError(format.ReadLine(record.Get("type")))
		}
	}
	return nil
}

// readMessage passes record to the conversation that it belongs to.
func (r *transcriptReader) readMessage(record format.Record) error {
	owner := r.resolveConversation(record.Value)
	isRoot := owner.isRoot()
	if isRoot && owner != r.lastRoot {
		previous := r.lastRoot
		if previous != nil && len(owner.seenKeys) == 0 && previous.seenKeys[hashText(record.Get("parentUuid"))] != 0 {
			owner.inheritHistory(previous)
		}
		r.lastRoot = owner
	}
	msg := owner.newMessage(record, format.ReadTimestamp(record.Get("timestamp")))
	if owner.Cwd == "" {
		owner.Cwd = record.Get("cwd").Head(format.MaxPathSize)
	}
	// Outside a branch, the CLI writes "" or "HEAD".
	if branch := record.Get("gitBranch"); !branch.EqualsString(owner.Branch) && !branch.EqualsString("HEAD") {
		owner.Branch = cmp.Or(r.interner.Intern(branch), owner.Branch)
	}
	// Newer versions mark the records that a forked session has copied.
	if originalUUID := record.Get("forkedFrom").Get("messageUuid"); originalUUID.Exists() {
		msg.id.uuid = hashText(originalUUID)
		owner.isCopy = true
	} else if originID := record.Get("requestSessionId"); originID.Exists() && !originID.EqualsString(owner.SessionID) {
		owner.isCopy = true
	}
	if isRoot {
		owner.isBackground = owner.isBackground || record.Get("sessionKind").EqualsString("bg")
		owner.readMembership(record.Value)
	}
	return owner.readMessage(&msg, record.Get("toolUseResult"))
}

// updateSessionID sets r.sessionID from record, or from the file name if no record has had a session id.
func (r *transcriptReader) updateSessionID(record jsonl.Value) {
	if sessionID := record.Get("sessionId"); sessionID.Exists() && !sessionID.EqualsString(r.sessionID) {
		r.sessionID = cmp.Or(r.interner.Intern(sessionID), r.sessionID)
	}
	if r.sessionID == "" {
		stem, _, _ := strings.Cut(path.Base(r.filePath), ".")
		r.sessionID = cmp.Or(textfmt.SingleLine(stem), "session")
	}
}

// resolveConversation returns the conversation that record belongs to, and creates it if necessary.
func (r *transcriptReader) resolveConversation(record jsonl.Value) *conversation {
	r.updateSessionID(record)
	if agentID := record.Get("agentId"); agentID.Kind() == jsonl.String {
		return r.resolveSubagent(cmp.Or(r.interner.Intern(agentID), r.sessionID), record.Get("parentUuid").Exists())
	}
	if record.Get("isSidechain").IsTrue() {
		return r.resolveInlineSubagent(record)
	}
	if r.lastRoot != nil && r.lastRoot.ID == r.sessionID {
		return r.lastRoot
	}
	return r.findOrCreate(r.newKey(r.sessionID))
}

// resolveInlineSubagent follows the parentUuid of a version 1.0 sidechain record to its conversation.
func (r *transcriptReader) resolveInlineSubagent(record jsonl.Value) *conversation {
	parentUUID := record.Get("parentUuid")
	owner := r.inlineByUUID[hashText(parentUUID)]
	if owner == nil && parentUUID.Exists() {
		owner = r.lastInline // The parent record is missing.
	}
	if owner == nil {
		owner = r.findOrCreate(r.newKey(cmp.Or(format.ReadLine(record.Get("uuid")), r.sessionID)))
	}
	if uuid := hashText(record.Get("uuid")); uuid != 0 {
		r.inlineByUUID[uuid] = owner
	}
	r.lastInline = owner
	return owner
}

// resolveSubagent returns the conversation of agentID. A record with a parent continues
// the agent's history even under another session id, as it does after /clear.
func (r *transcriptReader) resolveSubagent(agentID string, hasParent bool) *conversation {
	last := r.lastByAgentID[agentID]
	if last != nil && last.SessionID == r.sessionID {
		return last
	}
	key := r.newKey(agentID)
	if last != nil && hasParent && r.byKey[key] == nil {
		return last
	}
	owner := r.findOrCreate(key)
	if len(owner.Events) == 0 {
		owner.isContinuation = hasParent
	}
	r.lastByAgentID[agentID] = owner
	return owner
}

// newKey returns the key of agentID in the current session.
func (r *transcriptReader) newKey(agentID string) conversationKey {
	return conversationKey{agentKey: agentKey{sessionID: r.sessionID, agentID: agentID}}
}

func (r *transcriptReader) findOrCreate(key conversationKey) *conversation {
	if existing := r.byKey[key]; existing != nil {
		return existing
	}
	created := newConversation(run.Thread{
		ID:        key.agentID,
		SessionID: key.sessionID,
		Format:    transcriptFormat,
		Priority:  run.PriorityTranscript,
	}, r.interner)
	created.isMirror = key.isMirror
	if !key.isMirror {
		created.WorkflowID = parseWorkflowID(r.filePath)
		created.retainsPrompt = getDirectoryName(r.filePath) != "subagents"
	}
	r.byKey[key] = created
	r.conversations = append(r.conversations, created)
	return created
}

// inheritHistory moves the records of previous into c. When an old version resumes a session,
// it copies the history into the new file under the original session id.
func (c *conversation) inheritHistory(previous *conversation) {
	*c, *previous = *previous, *c
	c.ID, previous.ID = previous.ID, c.ID
	c.SessionID = c.ID
	previous.SessionID = previous.ID
	c.isCopy = true
	c.Title = cmp.Or(previous.Title, c.Title)
	c.customTitle = cmp.Or(previous.customTitle, c.customTitle)
}
