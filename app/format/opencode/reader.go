package opencode

import (
	"cmp"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

// reader stores the objects of one source in the order of their arrival.
type reader struct {
	sessions     []*session
	sessionsByID map[string]*session
	names        format.StringInterner
	// exported is the session of the last info object, to which the items of an export belong.
	exported      *session
	lastMessageID string
}

func (r *reader) Read(record format.Record) error {
	switch classifyRecord(record.Value) {
	case recordExport:
		return r.readExport(record)
	case recordSession:
		r.readSession(record.Value)
		return nil
	case recordMessage:
		return r.readMessage(r.getOrAddSession(record.Get("sessionID")), record)
	case recordPart:
		return r.readPart(r.getOrAddSession(record.Get("sessionID")), record, r.internMessageID(record.Get("messageID")))
	case recordStreamEvent:
		return r.readStreamEvent(r.getOrAddSession(record.Get("sessionID")), record)
	default:
		return r.readExportItem(record)
	}
}

func (r *reader) readSession(info jsonl.Value) {
	r.exported = r.getOrAddSession(info.Get("id"))
	r.exported.readInfo(info)
}

// readExport reads an export that the splitter has not divided because of its key order. It returns the first error.
func (r *reader) readExport(record format.Record) (err error) {
	r.readSession(record.Get("info"))
	for _, item := range record.Get("messages").Items() {
		err = cmp.Or(err, r.readExportItem(record.Nested(item)))
	}
	return err
}

// readExportItem reads one message with its parts.
func (r *reader) readExportItem(item format.Record) error {
	info := item.Get("info")
	if !info.Exists() {
		info = item.Value
	}
	if r.exported == nil || !info.Get("id").HasPrefix("msg") {
		return format.UnknownTypeError(format.ReadLine(item.Get("type")))
	}
	r.exported.revision++
	err := r.readMessage(r.exported, item.Nested(info))
	messageID := r.exported.messages[len(r.exported.messages)-1].id
	for _, part := range item.Get("parts").Items() {
		err = cmp.Or(err, r.readPart(r.exported, item.Nested(part), messageID))
	}
	return err
}

// internMessageID allocates once for the consecutive parts of a message.
func (r *reader) internMessageID(id jsonl.Value) string {
	if string(id.Bytes()) != r.lastMessageID {
		r.lastMessageID = readID(id)
	}
	return r.lastMessageID
}

func (r *reader) readStreamEvent(owner *session, record format.Record) error {
	eventTime := readTime(record.Get("timestamp"))
	part := record.Get("part")
	if !part.Exists() {
		failure := message{id: string(record.Get("timestamp").Raw()), role: roleAssistant, created: eventTime}
		failure.readError(record)
		owner.messages = append(owner.messages, &failure)
		return nil
	}
	partCount := len(owner.parts)
	err := r.readPart(owner, record.Nested(part), r.internMessageID(part.Get("messageID")))
	if len(owner.parts) > partCount {
		added := owner.parts[partCount]
		added.event.Time = cmp.Or(added.event.Time, eventTime)
	}
	return err
}

// ListRelations names each session, because a file of the storage directory may yield no thread on its own.
func (r *reader) ListRelations() []format.Relation {
	relations := make([]format.Relation, len(r.sessions))
	for i, current := range r.sessions {
		relations[i].IDs = []string{current.id}
	}
	return relations
}

func (r *reader) getOrAddSession(id jsonl.Value) *session {
	sessionID := r.names.Intern(id)
	found := r.sessionsByID[sessionID]
	if found == nil {
		found = &session{id: sessionID}
		r.sessionsByID[sessionID] = found
		r.sessions = append(r.sessions, found)
	}
	found.revision++
	return found
}
