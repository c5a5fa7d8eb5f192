package hooklog

import (
	"cmp"
	"slices"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// agent is a thread under construction. A sub-agent's first event is its task or a placeholder for it.
//
// Snapshots share Events with the agent, so an existing event may be modified only through mutableEvent.
type agent struct {
	run.Thread
	session *session
	callTracker
	// sharedEventCount is the number of leading events whose memory a snapshot references.
	sharedEventCount int
	// hasHooks is set for an agent of a CLI, which cannot outlive its session.
	hasHooks bool
	// hasExplicitLabel is set when the log names the agent. That name takes precedence over the task's title.
	hasExplicitLabel bool
	hasPrompt        bool
	hasStarted       bool
	// spawnCall is the confirmed or inferred call that started the agent, or nil.
	spawnCall *spawnCall
	// blockedCallIndex is the event index of the call that waits for the user, or 0 if it is unknown.
	blockedCallIndex int
	lastRequestID    string
}

// takeSnapshot returns a copy of the thread that later entries do not affect.
// Requests and Statuses are append-only, and Events is copied on write.
func (a *agent) takeSnapshot() run.Thread {
	a.sharedEventCount = len(a.Events)
	snapshot := a.Thread
	snapshot.Events = slices.Clip(a.Events)
	snapshot.Requests = slices.Clip(a.Requests)
	snapshot.Statuses = slices.Clip(a.Statuses)
	snapshot.Workflows = slices.Clone(a.Workflows)
	snapshot.ErrorsUnknown = a.omitsErrors || a.hasHooks && a.abortedCount > 0
	return snapshot
}

// mutableEvent returns the event at index for writing. It copies Events first if a snapshot includes that event.
func (a *agent) mutableEvent(index int) *run.Event {
	if index < a.sharedEventCount {
		a.Events = slices.Clone(a.Events)
		a.sharedEventCount = 0
	}
	return &a.Events[index]
}

func (a *agent) isRoot() bool { return a == a.session.root }

// addStartEvent adds a placeholder event, which sets the agent's start time.
func (a *agent) addStartEvent(entry *entry) {
	ref := entry.event.InputRef
	ref.Part = startEventPart
	a.AddEvent(run.Event{Kind: run.KindNotice, Time: a.session.now, InputRef: ref, Title: "Started"})
}

func (a *agent) updateMetadata(entry *entry) {
	if entry.label != "" && entry.label != entry.role {
		a.Label = entry.label
		a.hasExplicitLabel = true
	}
	a.Role = cmp.Or(entry.role, a.Role)
	a.Model = cmp.Or(entry.model, a.Model)
}

func (a *agent) setParent(parent *agent) {
	if !a.isRoot() && parent != a {
		a.ParentID = parent.ID
	}
}

// setTask replaces a sub-agent's first event with a task that has the InputRef and Title of source.
func (a *agent) setTask(source *run.Event) {
	if a.isRoot() {
		return
	}
	task := run.Event{Kind: run.KindTask, Time: a.Events[0].Time, InputRef: source.InputRef, Title: source.Title}
	*a.mutableEvent(0) = task
}

// addEntryEvent adds the event of entry, unless it is a hook that duplicates the last event.
func (a *agent) addEntryEvent(entry *entry) {
	if entry.isHook && a.isDuplicateOfLastEvent(&entry.event) {
		return
	}
	event := entry.event
	event.Time = a.session.now
	event.CallID = ""
	a.AddEvent(event)
}

// isDuplicateOfLastEvent detects hooks that are installed twice, and Claude Code's final message,
// which both MessageDisplay and Stop report.
func (a *agent) isDuplicateOfLastEvent(event *run.Event) bool {
	if len(a.Events) == 0 {
		return false
	}
	last := &a.Events[len(a.Events)-1]
	if last.Kind != event.Kind || last.Title != event.Title {
		return false
	}
	isSimultaneous := !a.Untimed && a.session.now.Sub(last.Time) < time.Second
	isRepeatedHook := isSimultaneous && last.InputRef.Size == event.InputRef.Size
	isRepeatedAnswer := last.Kind == run.KindAnswer && !a.Status().HasEnded()
	return isRepeatedHook || isRepeatedAnswer
}

func (a *agent) updateStatus(status run.Status, reason string) {
	a.updateStatusAt(a.session.now, status, reason)
}

func (a *agent) updateStatusAt(timestamp run.Time, status run.Status, reason string) {
	if a.Status() == run.Waiting {
		a.session.waitingCount--
	} else if a.Status().HasEnded() && !status.HasEnded() {
		a.session.activeAgents = append(a.session.activeAgents, a)
	}
	a.SetStatus(timestamp, status, reason)
	if status == run.Waiting {
		a.session.waitingCount++
	}
	if status.HasEnded() {
		a.abortOpenCalls()
	}
}

func (a *agent) markRunning() {
	a.updateStatus(run.Running, "")
	if a.isRoot() {
		a.session.isRootIdle = false
	}
}

func (a *agent) handlePrompt(entry *entry) {
	switch {
	case a.isRoot() || entry.event.Kind == run.KindAgentMessage:
		a.addEntryEvent(entry)
	case !a.hasPrompt && len(a.Events) == 1:
		a.setTask(&entry.event)
	default:
		taskEntry := *entry
		taskEntry.event.Kind = run.KindTask
		a.addEntryEvent(&taskEntry)
	}
	a.hasPrompt = true
	a.markRunning()
}

// handleTurnEnd applies a completion, an answer, an error or an interruption.
func (a *agent) handleTurnEnd(entry *entry) {
	if entry.event.Title != "" || entry.kind == kindError {
		a.addEntryEvent(entry)
	}
	if entry.status == "" && entry.kind == kindComplete && a.Status().HasEnded() {
		return // A completion without a status does not override a preceding failure.
	}
	status := cmp.Or(entry.status, run.Complete)
	reason := ""
	if status == run.Failed || status == run.Waiting {
		reason = entry.event.Title
	}
	a.updateStatus(status, reason)
	if a.isRoot() && entry.isHook {
		a.session.isRootIdle = true
	}
}

func (a *agent) handlePermissionRequest(entry *entry) {
	reason := entry.event.Title
	if entry.event.Tool != "" {
		reason = textfmt.SingleLine(run.PermissionReasonPrefix + textfmt.Join(entry.event.Tool, entry.event.Title))
	}
	a.blockedCallIndex = a.findCallForPermission(&entry.event)
	a.updateStatus(run.Waiting, reason)
}

func (a *agent) endWait(timestamp run.Time) {
	if a.Status() == run.Waiting {
		a.blockedCallIndex = 0
		a.updateStatusAt(max(timestamp, a.Statuses[len(a.Statuses)-1].Time), run.Running, "")
	}
}

// handleModelRequest applies a PostModelRequest, which is Codex's only report of a failed or interrupted turn.
func (a *agent) handleModelRequest(entry *entry) {
	requestID := entry.event.CallID
	if entry.request != nil && (requestID == "" || requestID != a.lastRequestID) {
		request := *entry.request
		request.Time = a.session.now
		a.AddRequest(request)
		a.lastRequestID = requestID
	}
	switch {
	case entry.status == run.Failed:
		a.handleTurnEnd(entry)
	case entry.status == run.Interrupted:
		a.updateStatus(run.Interrupted, "")
	case a.Status() == run.Failed || a.Status() == run.Interrupted:
		a.markRunning()
	}
}
