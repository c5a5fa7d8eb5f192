package gemini

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// rootFilePrefix starts the name of each file directly in "chats", which ends with the start of the session ID.
const rootFilePrefix = "session-"

var errInvalidMessage = errors.New("an item of messages has no id or no type")

// reader reads one session file.
type reader struct {
	toolcall.Tracker
	path  string
	names format.StringInterner

	hasHeader, isSubagent bool
	projectHash           string
	workspaceProbeCount   int
	// recordTime is the latest timestamp in the file, for records without one.
	recordTime run.Time
	// messages is keyed by message ID. A later record with the same ID updates the message.
	messages map[string]*messageState
	// lastMessageID identifies the file's content, if a resume has copied it to another file.
	lastMessageID string
	// calls is keyed by call ID.
	calls            map[string]callState
	pendingCallCount int
	spawns           []spawn
	// copiesEndTime is set while the file repeats the recent turns after a compression.
	copiesEndTime run.Time
}

// messageState records which parts of a message have become events or requests.
type messageState struct{ hasThoughts, hasText, hasTokens bool }

func newReader(filePath string) *reader {
	r := &reader{
		path:     filePath,
		names:    format.StringInterner{},
		messages: map[string]*messageState{},
		calls:    map[string]callState{},
	}
	r.Format = threadFormat
	r.Priority = run.PriorityTranscript
	// The header replaces this ID.
	r.ID = getFileStem(filePath)
	if strings.HasPrefix(r.ID, rootFilePrefix) {
		r.ID = cmp.Or(r.ID[strings.LastIndexByte(r.ID, '-')+1:], r.ID)
	}
	return r
}

func getFileStem(filePath string) string {
	stem, _, _ := strings.Cut(path.Base(filePath), ".")
	return strings.ToValidUTF8(cmp.Or(stem, "session"), "\uFFFD")
}

// Read implements [format.Reader].
func (r *reader) Read(record format.Record) error {
	switch {
	case isMessage(record.Value):
		return r.readMessage(record)
	case record.Get("$set").Exists():
		r.readUpdate(record.Nested(record.Get("$set")))
	case record.Get("$patch").Exists():
		r.copiesEndTime = 0
	case record.Get("$rewindTo").Exists():
		r.Append(run.Event{Time: r.recordTime, InputRef: record.Ref, Kind: run.KindNotice, Title: "Conversation rewound"})
	case isHeader(record.Value):
		r.readHeader(record.Value)
		return r.readDocument(record)
	default:
		return format.UnknownTypeError(format.ReadLine(record.Get("type")))
	}
	return nil
}

func (r *reader) readHeader(header jsonl.Value) {
	r.readSummary(header)
	if r.hasHeader {
		return // A resume may repeat the header.
	}
	r.hasHeader = true
	r.ID = cmp.Or(format.ReadLine(header.Get("sessionId")), r.ID)
	r.projectHash = format.ReadLine(header.Get("projectHash"))
	r.recordTime = format.ReadTimestamp(header.Get("startTime"))
	if !header.Get("kind").EqualsString("subagent") {
		return
	}
	r.isSubagent = true
	r.Cwd = header.Get("directories").Index(0).Head(format.MaxPathSize)
	metadata := header.Get("subagentMetadata")
	r.Role = format.ReadLine(metadata.Get("agentName"))
	r.SpawnCallID = format.ReadLine(metadata.Get("parentCallId"))
	r.ParentID = format.ReadLine(metadata.Get("parentSessionId"))
	if directory := path.Dir(r.path); path.Base(path.Dir(directory)) == "chats" || isUUID(path.Base(directory)) {
		r.ParentID = cmp.Or(r.ParentID, getFileStem(directory))
	}
	if stem := getFileStem(r.path); r.ParentID == "" && strings.HasPrefix(stem, rootFilePrefix) {
		// Before 0.37, the file is next to its parent's and has the parent's session ID.
		r.ParentID = r.ID
		r.ID = stem
	}
}

func isUUID(name string) bool { return len(name) == 36 && strings.Count(name, "-") == 4 }

func (r *reader) readSummary(fields jsonl.Value) {
	r.Title = cmp.Or(format.ReadLine(fields.Get("summary")), r.Title)
}

// readDocument reads the messages of a file that is a single JSON document.
func (r *reader) readDocument(document format.Record) error {
	var firstErr error
	for _, message := range document.Get("messages").Items() {
		err := errInvalidMessage
		if isMessage(message) {
			err = r.readMessage(document.Nested(message))
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return firstErr
}

// readUpdate reads changed header fields. Versions 0.44 to 0.63 write each edit to the history as a copy of all
// messages, in which only the session context and a compression's summary are new.
func (r *reader) readUpdate(fields format.Record) {
	r.readSummary(fields.Value)
	for _, message := range fields.Get("messages").Items() {
		id := message.Get("id").Bytes()
		isNewUserMessage := message.Get("type").EqualsString("user") && r.messages[string(id)] == nil
		if isNewUserMessage && r.readInjectedText(fields.Nested(message)) {
			r.messages[string(id)] = new(messageState)
			r.copiesEndTime = 0
		}
	}
}

func (r *reader) readMessage(message format.Record) error {
	id := message.Get("id").Bytes()
	state, isUpdate := r.messages[string(id)]
	if !isUpdate {
		state = new(messageState)
		r.lastMessageID = string(id)
		r.messages[r.lastMessageID] = state
	}
	r.recordTime = cmp.Or(format.ReadTimestamp(message.Get("timestamp")), r.recordTime)
	switch messageType := message.Get("type"); string(messageType.Bytes()) {
	case "gemini":
		r.readResponse(message, state, isUpdate)
	case "user":
		if !isUpdate {
			r.readUserMessage(message)
		}
	case "info", "warning", "error":
		if !isUpdate {
			r.readNotice(message)
		}
	default:
		return format.UnknownTypeError(format.ReadLine(messageType))
	}
	return nil
}
