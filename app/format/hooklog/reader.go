package hooklog

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/claude/claudetool"
	"github.com/agentic-workflow-viewer/awv/app/format/codex/codextool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// reader converts the records of one source to entries.
type reader struct {
	interner  format.StringInterner
	entries   []*entry
	scopeName string
	// hasTimestamps is set by the first record with a timestamp, and hasCallHooks by the first PreToolUse.
	hasTimestamps, hasCallHooks bool
	// emptyDetails is shared by the entries that have no details. It is never written.
	emptyDetails details
}

func newReader() *reader { return &reader{interner: format.StringInterner{}} }

// Read implements [format.Reader].
func (r *reader) Read(record format.Record) error {
	msg, err := r.parseRecord(record.Value)
	if msg.kind != kindIgnored {
		r.addEntry(r.newEntry(record, &msg))
	}
	return err
}

// parseRecord returns the message in record, or the zero message if record is a header or is invalid.
// A header updates r.scopeName.
func (r *reader) parseRecord(record jsonl.Value) (message, error) {
	if isHeader(record) {
		r.scopeName = ReadScopeName(record)
		return message{}, nil
	}
	msg, err := parseMessage(record)
	if errors.Is(err, errNoEvent) && record.Get("kind").Exists() {
		return msg, nil // The Visualizer also ignores an envelope without an event.
	}
	return msg, err
}

func (r *reader) addEntry(added *entry) {
	var previousDigest uint64
	if len(r.entries) > 0 {
		previous := r.entries[len(r.entries)-1]
		added.writeTime = max(added.writeTime, previous.writeTime)
		previousDigest = previous.digest
	}
	added.digest = added.computeDigest(previousDigest)
	r.hasTimestamps = r.hasTimestamps || added.writeTime > 0
	r.hasCallHooks = r.hasCallHooks || added.isHook && added.kind == kindCall
	r.entries = append(r.entries, added)
}

func (r *reader) newEntry(record format.Record, msg *message) *entry {
	eventTime := format.ReadTimestamp(unwrapEvent(record.Value).Get("timestamp"))
	recordTime := format.ReadTimestamp(record.Get("recorded_at"))
	created := &entry{
		kind:         msg.kind,
		isHook:       msg.isHook(),
		isDemo:       record.Get("source").EqualsString(SourceDemo),
		hasNoSession: record.Get("awv_no_session").IsTrue(),
		hasEmptyRole: msg.role.EqualsString(""),
		id:           format.ReadLine(record.Get("awv_id")),
		writeTime:    cmp.Or(recordTime, eventTime),
		scopeName:    r.scopeName,
		sessionID:    r.internName(msg.sessionID),
		agentID:      r.internName(msg.agentID),
		parentID:     r.internName(msg.parentID),
		label:        r.internName(msg.label),
		role:         r.internName(msg.role),
		model:        r.internName(msg.fields.Get("model")),
		cwd:          r.internPath(msg.fields.Get("cwd")),
		status:       msg.status,
		details:      &r.emptyDetails,
	}
	if title := msg.fields.Get("session_title"); title.Exists() {
		created.mutableDetails().sessionTitle = r.internName(title)
	}
	r.fillEvent(created, msg)
	created.event.InputRef = record.Ref
	created.event.Time = cmp.Or(eventTime, recordTime)
	if msg.kind == kindResult {
		duration := run.Time(format.ReadCount(msg.fields.Get("duration_ms")))
		created.executionStart = max(0, created.event.Time-duration)
	}
	return created
}

// internName returns a string or a number as one line.
func (r *reader) internName(value jsonl.Value) string {
	if value.Kind() == jsonl.Number {
		return formatLine(value)
	}
	return r.interner.Intern(value)
}

// internPath is like internName, but does not truncate a long path to [textfmt.MaxLineSize].
func (r *reader) internPath(value jsonl.Value) string {
	if len(value.Raw()) <= textfmt.MaxLineSize {
		return r.interner.Intern(value)
	}
	return textfmt.Sanitize(value.Head(format.MaxPathSize))
}

// fillEvent sets the fields of target that depend on msg.kind.
func (r *reader) fillEvent(target *entry, msg *message) {
	event := &target.event
	event.Title = formatLine(msg.text)
	event.CallID = formatLine(msg.callID)
	switch msg.kind {
	case kindSessionStart:
		event.Kind = run.KindNotice
		event.Title = strings.TrimSpace("Session " + cmp.Or(event.Title, "started"))
	case kindPrompt:
		if notification, ok := claudetool.ReadNotification(msg.text); ok {
			event.Kind = run.KindAgentMessage
			event.Title = notification.Summary
			event.Peer = notification.TaskID
			target.mutableDetails().taskID = notification.TaskID
			target.mutableDetails().taskStatus = notification.Status
		}
	case kindCall, kindResult, kindPermission:
		if msg.tool.Exists() || msg.kind != kindPermission {
			r.fillToolEvent(target, msg)
		}
	case kindSpawn:
		event.Kind = run.KindTask
	case kindComplete, kindAnswer, kindInterimAnswer:
		event.Kind = run.KindAnswer
		if msg.kind == kindComplete && msg.fields.Get("turn_id").Exists() {
			transcriptPath := strings.ReplaceAll(msg.fields.Get("transcript_path").Text(), `\`, "/")
			target.mutableDetails().parentFileName = path.Base(transcriptPath)
		}
	case kindError:
		event.Kind = run.KindError
	case kindRequest:
		event.Kind = run.KindError
		event.Title = toolcall.FormatError(msg.text)
		if usage := msg.fields.Get("token_usage"); usage.Exists() && codextool.ValidateUsage(usage) == nil {
			target.mutableDetails().request = &run.Request{Model: target.model, Tokens: codextool.ReadTokens(usage)}
		}
	case kindCompaction:
		event.Kind = run.KindCompaction
		event.Title = "Context compacted"
	case kindInterrupt:
		event.Kind = run.KindNotice
		event.Title = "Interrupted"
	case kindNotice:
		event.Kind = run.KindNotice
		event.Title = r.internName(msg.hookName)
	default:
	}
}

func (r *reader) fillToolEvent(target *entry, msg *message) {
	event := &target.event
	msg.describeCall(event, r.internName(msg.tool))
	target.omitsErrors = target.isHook && !msg.isClaudeTool()
	if msg.kind != kindResult {
		if event.Action == run.ActionSpawn {
			target.mutableDetails().childRole = r.internName(msg.input.GetFirst("subagent_type", "agent_type"))
		}
		return
	}
	msg.finishCall(event)
	switch {
	case event.Outcome != run.OutcomeOK:
	case event.Action == run.ActionSpawn:
		target.mutableDetails().child = msg.parseSpawnResult()
	case event.Tool == claudetool.TaskStop:
		target.mutableDetails().taskID = format.ReadLine(msg.output.Get("task_id"))
		target.mutableDetails().taskStatus = run.Interrupted
	case event.Tool == claudetool.Workflow && msg.output.Get("runId").Exists():
		target.mutableDetails().taskID = format.ReadLine(msg.output.Get("taskId"))
		target.mutableDetails().workflow = run.Workflow{
			ID:          format.ReadLine(msg.output.Get("runId")),
			Name:        format.ReadLine(msg.output.Get("workflowName")),
			Description: format.ReadLine(msg.output.Get("summary")),
			Status:      run.Running,
		}
	}
}
