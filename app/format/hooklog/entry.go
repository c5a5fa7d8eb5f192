package hooklog

import (
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// entry is the data that a reader retains of one record. It is immutable once the reader has stored it.
type entry struct {
	kind   recordKind
	isHook bool
	// isDemo is set for the demo's events. Events without a session id are never routed to its session.
	isDemo bool
	// hasNoSession is set if awv stored the record without a session id.
	// Other records without one inherit their log's latest session.
	hasNoSession bool
	// omitsErrors is set for Codex's tool hooks, which report neither exit codes nor failed calls.
	omitsErrors bool
	// hasEmptyRole is set if the record's agent type is present and "".
	hasEmptyRole bool
	// ownsDetails is false while details is the reader's shared zero value.
	ownsDetails bool
	// id is the [Stamp] ID, by which an event that was stored twice is detected.
	id string
	// writeTime is when the record was written. It never decreases within a source.
	writeTime run.Time
	// executionStart is when a result's call began to run, which is after any wait for permission.
	executionStart run.Time
	// digest is the hash of this entry and all previous entries of its source.
	digest uint64
	// scopeName is the log's name according to its header. It groups events without a session id.
	scopeName                    string
	sessionID, agentID, parentID string
	label, role, model, cwd      string
	status                       run.Status
	// event is the event that the record adds. For a result, it holds the fields that complete the call.
	event run.Event
	*details
}

// details holds the fields that few entries use, which keeps entry small.
type details struct {
	child spawnResult
	// childRole is the agent type that a spawn call requests.
	childRole string
	// parentFileName is the name of the parent's transcript, which a Codex sub-agent reports when it stops.
	parentFileName string
	sessionTitle   string
	// taskID identifies a background workflow or agent that the entry starts or ends.
	taskID     string
	taskStatus run.Status
	workflow   run.Workflow
	request    *run.Request
}

// mutableDetails returns the entry's details for writing, and allocates them on first use.
func (e *entry) mutableDetails() *details {
	if !e.ownsDetails {
		e.details = new(details)
		e.ownsDetails = true
	}
	return e.details
}

// computeDigest extends the FNV-style hash previousDigest with the entry's identifying fields.
func (e *entry) computeDigest(previousDigest uint64) uint64 {
	const prime = 1099511628211
	event := &e.event
	digest := (previousDigest ^ uint64(event.Time)<<8 ^ uint64(e.kind)) * prime
	fields := [...]string{e.id, e.scopeName, e.sessionID, e.agentID, event.CallID, event.Tool, event.Title, event.Result}
	for _, field := range fields {
		for i := range len(field) {
			digest = (digest ^ uint64(field[i])) * prime
		}
	}
	return digest
}
