package codex

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/codex/codextool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

const (
	uuidLength = 36
	// rootAlias is the agent path of a session's root agent in multi-agent v2.
	rootAlias = "/root"
	// firstMinorVersionWithErrors is the first CLI version known to record why a turn failed.
	firstMinorVersionWithErrors = 145
)

// historyState identifies the owner of the records being read. A fork's file starts with a copy of its ancestors'.
type historyState uint8

const (
	ownHistory historyState = iota
	// unknownHistory is read as the thread's own until a turn ID identifies the owner.
	// If none does, the linker compares it with the parent's history.
	unknownHistory
	inheritedHistory
)

// fileHeader holds the fields of a rollout's first line.
type fileHeader struct {
	headerRef       run.Ref
	startTime       run.Time
	isHeaderMissing bool
	isPaginated     bool
	// omitsErrors is set for CLI versions before firstMinorVersionWithErrors.
	omitsErrors  bool
	forkedFromID string
	// ancestorIDs are the sessions whose headers the file contains a copy of, nearest first.
	ancestorIDs []string
	history     historyState
	// resumeOrdinal is the ordinal in an earlier file from which this file continues the thread, or 0.
	resumeOrdinal int64
}

func (t *thread) parseHeader(header jsonl.Value) {
	subagent := header.Get("source").Get("subagent")
	spawn := subagent.Get("thread_spawn")
	readField := func(key string) string {
		return cmp.Or(format.ReadLine(header.Get(key)), format.ReadLine(spawn.Get(key)))
	}

	t.Cwd = header.Get("cwd").Head(format.MaxPathSize)
	t.Branch = format.ReadLine(header.Get("git").Get("branch"))
	t.ParentID = readField("parent_thread_id")
	t.Alias = rootAlias
	isUnspawnedSubagent := subagent.Exists() && !spawn.Exists()
	t.Internal = isUnspawnedSubagent || header.Get("source").Get("internal").Exists()
	if t.ParentID != "" {
		t.Alias = readField("agent_path")
		t.Role = cmp.Or(readField("agent_role"), readField("agent_type"), readField("agent_nickname"))
		if t.Alias != "" {
			t.Label = path.Base(t.Alias)
		}
		// Codex's migration writes a sub-agent's own ID as its session ID.
		if sessionID := readField("session_id"); sessionID != t.ID {
			t.SessionID = sessionID
		}
	}

	t.isPaginated = header.Get("history_mode").EqualsString("paginated")
	t.omitsErrors = isVersionWithoutErrors(readField("cli_version"))
	historyBase := header.Get("history_base")
	t.resumeOrdinal = historyBase.Get("end_ordinal_exclusive").Int()
	t.forkedFromID = readField("forked_from_id")
	if t.forkedFromID != "" && !historyBase.Exists() {
		t.history = unknownHistory
	} else if t.forkedFromID != "" && t.ParentID == "" {
		t.addForkNotice()
	}
}

func isVersionWithoutErrors(cliVersion string) bool {
	minorText, _, _ := strings.Cut(strings.TrimPrefix(cliVersion, "0."), ".")
	minorVersion, err := strconv.Atoi(minorText)
	return err == nil && minorVersion > 1 && minorVersion < firstMinorVersionWithErrors
}

// mergeHeader handles a further header, of the session with the given id, in the thread's file.
// It returns false if the header instead starts the next of several concatenated files.
func (t *thread) mergeHeader(id string, record, header jsonl.Value) bool {
	isContinuation := header.Get("history_base").Exists()
	isEmpty := len(t.Events) == 0 && len(t.Requests) == 0
	switch {
	case id == t.ID:
		// Codex repeats the header when a field changes. A second copy of the file has the original timestamp.
		hasNewTimestamp := !t.Untimed && format.ReadTimestamp(record.Get("timestamp")) != t.startTime
		return isEmpty || !isContinuation && hasNewTimestamp
	case t.history == inheritedHistory || id == t.forkedFromID && t.history == unknownHistory:
		t.ancestorIDs = appendBounded(t.ancestorIDs, id)
		return true
	case isEmpty && !t.isHeaderMissing && !isOlderUUID(t.ID, id):
		t.forkedFromID = cmp.Or(t.forkedFromID, id)
		t.history = unknownHistory
		t.ancestorIDs = appendBounded(t.ancestorIDs, id)
		return true
	}
	return len(id) != uuidLength || record.Get("ordinal").Int() > 0 && !isContinuation
}

// skipInherited reports whether a record was copied from an ancestor, and retains the settings and token total of
// such a record. The thread's own history starts with the first turn that is not older than the thread.
func (t *thread) skipInherited(recordType []byte, payload jsonl.Value) bool {
	if t.history == ownHistory {
		return false
	}
	switch turnID := payload.Get("turn_id").Text(); {
	case !isUUIDv7(turnID) || !isUUIDv7(t.ID):
	case !isOlderUUID(turnID, t.ID):
		t.resetHistory(ownHistory)
	case t.history == unknownHistory:
		t.resetHistory(inheritedHistory)
	}
	if t.history != inheritedHistory {
		return false
	}
	if total := payload.Get("info").Get("total_token_usage"); total.Exists() {
		t.runningTotal = codextool.ReadTokens(total)
	} else if string(recordType) == "turn_context" {
		t.readSettings(payload)
	} else if settings := payload.Get("thread_settings"); settings.Exists() {
		t.readSettings(settings)
	}
	return true
}

// resetHistory discards the records read so far, which belong to an ancestor, and switches to the state next.
func (t *thread) resetHistory(next historyState) {
	t.Events = nil
	t.Requests = nil
	t.Statuses = nil
	t.Title = ""
	t.messageState = messageState{}
	t.callState = callState{}
	t.turn = turnState{}
	t.duplicates = duplicateFilter{}
	t.history = next
	if next == ownHistory && t.ParentID == "" {
		t.addForkNotice()
	}
}

func (t *thread) addForkNotice() {
	t.Events = append(t.Events, t.newHeaderNotice(textfmt.SingleLine("Forked from session "+t.forkedFromID)))
}

// newHeaderNotice returns a notice that has the time and the reference of the file's header.
func (h *fileHeader) newHeaderNotice(title string) run.Event {
	return run.Event{Time: h.startTime, InputRef: h.headerRef, Kind: run.KindNotice, Title: title}
}

// isUUIDv7 reports whether id is a version 7 UUID, which starts with its creation time.
func isUUIDv7(id string) bool { return len(id) == uuidLength && id[14] == '7' }

// isOlderUUID reports whether a and b are version 7 UUIDs and a was created before b.
func isOlderUUID(a, b string) bool {
	const timestampLength = len("01234567-89ab")
	return isUUIDv7(a) && isUUIDv7(b) && a[:timestampLength] < b[:timestampLength]
}
