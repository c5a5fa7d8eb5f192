package claude

import (
	"cmp"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/claude/claudetool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// streamReader reads one stream-json file, which may contain several sessions.
type streamReader struct {
	interner       format.StringInterner
	sessions       []*streamSession
	sessionsByID   map[string]*streamSession
	currentSession *streamSession
}

// streamSession is one session of a stream, with all its agents.
type streamSession struct {
	root *conversation
	// conversations starts with root.
	conversations []*conversation
	// children indexes each sub-agent by its id and by the id of its spawn call.
	children map[string]*conversation
	// taskOwners maps the id of a background task to the agent that receives its notification.
	taskOwners        map[string]*conversation
	workflows         []*workflowState
	workflowsByTaskID map[string]*workflowState
	// hasCheckedTimestamps is set by the first assistant or result record.
	hasCheckedTimestamps bool
	usage                streamUsage
}

func openStreamReader(_ string, record jsonl.Value) format.Reader {
	if !isStreamRecord(record) {
		return nil
	}
	return &streamReader{interner: format.StringInterner{}, sessionsByID: map[string]*streamSession{}}
}

func isStreamRecord(record jsonl.Value) bool {
	if record.Get("session_id").Kind() != jsonl.String {
		return false
	}
	switch recordType := record.Get("type").Bytes(); string(recordType) {
	case "system", "result":
		return record.Get("subtype").Exists()
	case "assistant", "user":
		return record.Get("message").Kind() == jsonl.Object
	case "stream_event":
		return true
	default:
		return isIgnoredStreamType(recordType)
	}
}

func isIgnoredStreamType(recordType []byte) bool {
	switch string(recordType) {
	case "rate_limit_event", "tool_progress", "tool_use_summary", "auth_status", "prompt_suggestion", "keep_alive",
		"control_request", "control_response", "control_cancel_request":
		return true
	}
	return false
}

// Read implements [format.Reader].
func (r *streamReader) Read(record format.Record) error {
	recordType := record.Get("type")
	if isIgnoredStreamType(recordType.Bytes()) {
		return nil
	}
	current := r.selectSession(r.interner.Intern(record.Get("session_id")))
	switch string(recordType.Bytes()) {
	case "assistant":
		current.checkTimestamps(record)
		owner := current.resolveConversation(record.Value)
		msg := owner.newStreamMessage(record)
		return owner.readMessage(&msg, jsonl.Value{})
	case "user":
		return current.readUserRecord(record)
	case "system":
		current.readSystemRecord(record)
	case "result":
		current.checkTimestamps(record)
		current.readResultRecord(record)
	case "stream_event":
		// With --include-partial-messages, the final output count of a message follows its records.
		if event := record.Get("event"); event.Get("type").EqualsString("message_delta") {
			outputTokens := format.ReadCount(event.Get("usage").Get("output_tokens"))
			current.resolveConversation(record.Value).ensureMinOutputTokens(outputTokens)
		}
	default:
		return format.UnknownTypeError(format.ReadLine(recordType))
	}
	return nil
}

// selectSession makes the session with id current and returns it. An empty id selects the current session.
func (r *streamReader) selectSession(id string) *streamSession {
	if id == "" && r.currentSession != nil {
		return r.currentSession
	}
	id = cmp.Or(id, "session")
	r.currentSession = r.sessionsByID[id]
	if r.currentSession == nil {
		r.currentSession = newStreamSession(id, r.interner)
		r.sessionsByID[id] = r.currentSession
		r.sessions = append(r.sessions, r.currentSession)
	}
	return r.currentSession
}

func newStreamSession(id string, interner format.StringInterner) *streamSession {
	thread := run.Thread{ID: id, SessionID: id, Format: streamFormat, Priority: run.PriorityStream}
	root := newConversation(thread, interner)
	return &streamSession{
		root:              root,
		conversations:     []*conversation{root},
		children:          map[string]*conversation{},
		taskOwners:        map[string]*conversation{},
		workflowsByTaskID: map[string]*workflowState{},
	}
}

// checkTimestamps switches the session to step numbers if its first assistant or result record has no timestamp.
func (s *streamSession) checkTimestamps(record format.Record) {
	if s.hasCheckedTimestamps {
		return
	}
	s.hasCheckedTimestamps = true
	if readStreamTimestamp(record) != 0 {
		return
	}
	for _, conv := range s.conversations {
		conv.Untimed = true
		conv.firstTime = 0
		conv.latestTime = 0
		conv.Statuses = nil
		for i := range conv.Events {
			conv.Events[i].Time = conv.observeTime(run.Time(conv.Events[i].InputRef.Line))
		}
	}
}

func readStreamTimestamp(record format.Record) run.Time {
	return format.ReadTimestamp(record.GetFirst("timestamp", "written_at"))
}

func (c *conversation) newStreamMessage(record format.Record) message {
	if c.Untimed {
		return c.newMessage(record, record.StepTime())
	}
	return c.newMessage(record, readStreamTimestamp(record))
}

func (s *streamSession) resolveConversation(record jsonl.Value) *conversation {
	if callID := record.Get("parent_tool_use_id"); callID.Exists() {
		return s.resolveChild(s.root.interner.Intern(record.Get("agent_id")), s.root.interner.Intern(callID))
	}
	return s.root
}

// resolveChild finds or creates a sub-agent. Older versions report agentID only when the agent ends,
// so callID is its id until then.
func (s *streamSession) resolveChild(agentID, callID string) *conversation {
	child := cmp.Or(s.children[agentID], s.children[callID])
	if child == nil {
		agentID = cmp.Or(agentID, callID)
		if agentID == "" {
			return s.root
		}
		child = newConversation(run.Thread{
			ID:          agentID,
			SessionID:   s.root.ID,
			SpawnCallID: callID,
			Format:      streamFormat,
			Priority:    run.PriorityStream,
			Untimed:     s.root.Untimed,
		}, s.root.interner)
		s.children[agentID] = child
		s.conversations = append(s.conversations, child)
	}
	if callID != "" {
		s.children[callID] = child
	}
	return child
}

func (s *streamSession) readUserRecord(record format.Record) error {
	owner := s.resolveConversation(record.Value)
	msg := owner.newStreamMessage(record)
	content := record.Get("message").Get("content")
	hasOnlyTask := len(owner.Events) == 1 && owner.promptKey != 0
	if hasOnlyTask && hashText(claudetool.FindText(content)) == owner.promptKey {
		return nil // task_started has already provided this prompt.
	}
	spawn := owner.openCalls[string(content.Index(0).Get("tool_use_id").Bytes())].task
	err := owner.readMessage(&msg, record.Get("tool_use_result"))
	if spawn != nil && spawn.id != "" {
		if child := s.children[spawn.callID]; child != nil && child.ID == spawn.callID {
			child.ID = spawn.id
			s.children[spawn.id] = child
		}
		if spawn.isBackground {
			s.taskOwners[spawn.id] = owner
		}
	}
	return err
}

func (s *streamSession) readSystemRecord(record format.Record) {
	taskID := s.root.interner.Intern(record.Get("task_id"))
	switch string(record.Get("subtype").Bytes()) {
	case "init":
		s.root.Cwd = record.Get("cwd").Head(format.MaxPathSize)
		s.root.Model = cmp.Or(s.root.Model, format.ReadLine(record.Get("model")))
	case "task_started":
		s.readTaskStart(taskID, record)
	case "task_progress":
		if state := s.workflowsByTaskID[taskID]; state != nil {
			state.readProgress(record, record.Get("workflow_progress"))
		}
	case "task_notification":
		s.readTaskNotification(taskID, record)
	default:
		msg := s.root.newStreamMessage(record)
		if s.root.registerMessage(&msg) {
			s.root.readSystemMessage(&msg)
		}
	}
}

func (s *streamSession) readTaskStart(taskID string, record format.Record) {
	switch taskType := record.Get("task_type"); {
	case taskType.EqualsString("local_workflow") && s.workflowsByTaskID[taskID] == nil:
		state := &workflowState{taskID: taskID, scriptSource: record.Get("prompt").Head(maxScriptSize)}
		s.workflowsByTaskID[taskID] = state
		s.workflows = append(s.workflows, state)
	case taskType.EqualsString("local_agent"):
		child := s.resolveChild(taskID, s.root.interner.Intern(record.Get("tool_use_id")))
		if prompt := record.Get("prompt"); len(child.Events) == 0 && prompt.Exists() {
			// The stream omits a nested agent's records, so this is the only record of the agents that it starts.
			child.ParentID = format.ReadLine(record.Get("parent_task_id"))
			child.Label = format.ReadLine(record.Get("description"))
			child.Role = format.ReadLine(record.Get("subagent_type"))
			msg := child.newStreamMessage(record)
			child.appendTaskEvent(&msg, 0, unwrapPrompt(prompt.Text()))
		}
	case record.Get("is_backgrounded").IsTrue() && !record.Get("owned_by_subagent").IsTrue():
		s.taskOwners[taskID] = s.root
	}
}

func (s *streamSession) readTaskNotification(taskID string, record format.Record) {
	owner := s.taskOwners[taskID]
	summary := format.ReadLine(record.Get("summary"))
	msg := cmp.Or(owner, s.root).newStreamMessage(record)
	if owner != nil {
		event := owner.appendEvent(&msg, 0, run.KindAgentMessage, cmp.Or(summary, defaultNotificationTitle))
		event.Peer = taskID
	}
	status := claudetool.ParseTaskStatus(string(record.Get("status").Bytes()))
	s.root.endTask(taskID, "", msg.timestamp, status, summary)
}

// readResultRecord reads the record that ends a turn.
func (s *streamSession) readResultRecord(record format.Record) {
	root := s.root
	msg := root.newStreamMessage(record)
	if !root.registerMessage(&msg) {
		return
	}
	s.usage.addResult(&msg, root.Model)
	root.ReportedUSD = s.usage.totalUSD
	text := format.ReadLine(findContent(record.Value))
	isError := record.Get("is_error").IsTrue() || record.Get("subtype").HasPrefix("error")
	if !isError {
		// With --output-format json, this is the only record.
		if len(root.Events) == 0 {
			root.appendEvent(&msg, 0, run.KindAnswer, text)
		}
		root.stopTurn(msg.timestamp, run.Complete, "")
	} else if status := root.Status(); status != run.Failed && status != run.Interrupted {
		cause := cmp.Or(text, format.ReadLine(record.Get("subtype")))
		root.appendEvent(&msg, 0, run.KindError, cause)
		root.stopTurn(msg.timestamp, run.Failed, cause)
	}
}
