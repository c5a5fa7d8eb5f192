package copilot

import (
	"cmp"
	"path"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// reader reads one event log.
type reader struct {
	names format.StringInterner
	// agents holds the agents of all sessions in the file, which is one unless logs were concatenated.
	agents []*agent
	// recordTime is the timestamp of the current record, or else of the last one that had any.
	recordTime run.Time
	session
}

// session is the state of the current session.
type session struct {
	root *agent
	// children is keyed both by agent ID and by the ID of the call that started the agent.
	children map[string]*agent
	// activeAgents holds the agents that may not have ended.
	activeAgents map[*agent]bool
	// spawnCalls is keyed by call ID.
	spawnCalls map[string]spawnCall
	ledger     ledger
}

type agent struct {
	toolcall.Tracker
	// pendingCalls maps the ID of each call without a result to the index of its event.
	pendingCalls map[string]int
	// backgroundCommands maps the shell ID of each command that outlived its call to the index of its event.
	backgroundCommands map[string]int
	// isAwaitingResponse is set from a usage record until the response that it belongs to.
	isAwaitingResponse bool
	// reportedTokenCount is a sub-agent's own input and output according to the totals at its and its children's end.
	reportedTokenCount int64
}

// entry is one record of the log with its payload and its agent.
type entry struct {
	format.Record
	data  jsonl.Value
	time  run.Time
	agent *agent
}

func newReader(filePath string) *reader {
	// session.start replaces this ID. Old versions name the file after the session instead of its directory.
	sessionID, _, _ := strings.Cut(path.Base(filePath), ".")
	if directoryName := path.Base(path.Dir(filePath)); sessionID == "events" && directoryName != "." {
		sessionID = directoryName
	}
	r := &reader{names: format.StringInterner{}}
	r.startSession(strings.ToValidUTF8(cmp.Or(sessionID, "session"), "\uFFFD"))
	return r
}

func (r *reader) startSession(id string) {
	r.session = session{
		children:     map[string]*agent{},
		activeAgents: map[*agent]bool{},
		spawnCalls:   map[string]spawnCall{},
	}
	r.root = r.addAgent(id)
}

func (r *reader) addAgent(id string) *agent {
	added := &agent{pendingCalls: map[string]int{}, backgroundCommands: map[string]int{}}
	added.ID = id
	added.Format = threadFormat
	added.Priority = run.PriorityTranscript
	r.agents = append(r.agents, added)
	return added
}

// resolveAgent returns the agent of record. Old versions identify a sub-agent only by the call that started it.
func (r *reader) resolveAgent(record, data jsonl.Value, isSubagentEvent bool) *agent {
	id := cmp.Or(record.GetFirst("agentId"), data.GetFirst("parentToolCallId"))
	if !id.Exists() && isSubagentEvent {
		id = data.GetFirst("toolCallId")
	}
	if id.Kind() != jsonl.String {
		return r.root
	}
	child := r.children[string(id.Bytes())]
	if child == nil {
		child = r.addAgent(cmp.Or(format.ReadLine(id), "agent"))
		child.ParentID = r.root.ID
		child.SessionID = r.root.ID
		// A fork of the session repeats the ID.
		child.HasSessionScopedID = true
		r.children[string(id.Bytes())] = child
		r.activeAgents[child] = true
	}
	return child
}

// Read implements [format.Reader].
func (r *reader) Read(record format.Record) error {
	eventType := record.Get("type")
	data := record.Get("data")
	r.recordTime = cmp.Or(format.ReadTimestamp(record.Get("timestamp")), r.recordTime)
	handle := findHandler(eventType)
	if handle == nil {
		if isIgnoredType(string(eventType.Bytes())) || record.Get("ephemeral").IsTrue() {
			return nil
		}
		return format.UnknownTypeError(format.ReadLine(eventType))
	}
	owner := r.resolveAgent(record.Value, data, eventType.HasPrefix("subagent."))
	handle(r, entry{Record: record, data: data, time: r.recordTime, agent: owner})
	return nil
}

// findHandler returns the method that reads events of eventType, or nil.
func findHandler(eventType jsonl.Value) func(*reader, entry) {
	switch string(eventType.Bytes()) {
	case "session.start":
		return (*reader).readStart
	case "session.resume":
		return (*reader).readResume
	case "session.shutdown":
		return (*reader).readShutdown
	case "session.context_changed":
		return func(r *reader, e entry) { r.readContext(e.data) }
	case "session.model_change", "session.auto_mode_resolved", "subagent.configured":
		return (*reader).readModel
	case "session.usage_record":
		return (*reader).readUsage
	case "session.compaction_complete":
		return (*reader).readCompaction
	case "session.error":
		return (*reader).readError
	case "session.info", "session.warning":
		return (*reader).readNotice
	case "session.task_complete":
		return func(_ *reader, e entry) { e.agent.SetStatus(e.time, run.Complete, "") }
	case "abort":
		return (*reader).readAbort
	case "user.message":
		return (*reader).readPrompt
	case "system.notification":
		return (*reader).readNotification
	case "assistant.turn_start":
		return (*reader).markRunning
	case "assistant.reasoning":
		return func(_ *reader, e entry) { e.addText(run.KindThinking, e.data.Get("content"), textPart) }
	case "assistant.message":
		return (*reader).readResponse
	case "tool.execution_start":
		return (*reader).readCallStart
	case "tool.user_requested":
		return (*reader).readShellEscape
	case "tool.execution_complete":
		return (*reader).readCallEnd
	case "permission.requested":
		return (*reader).readPermissionRequest
	case "permission.completed":
		return func(_ *reader, e entry) { e.agent.endWait(e.time) }
	case "subagent.started":
		return (*reader).readChildStart
	case "subagent.completed", "subagent.failed":
		return (*reader).readChildEnd
	}
	return nil
}
