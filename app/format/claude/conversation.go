package claude

import (
	"cmp"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Values of [run.StatusChange.Reason].
const (
	reasonUserInterrupt = toolcall.ReasonUserInterrupt
	reasonSessionEnded  = toolcall.ReasonSessionEnded
	reasonTaskStop      = "stopped with TaskStop"
)

// conversation is the data of one agent in one source.
type conversation struct {
	run.Thread
	// eventIDs identifies the record of each event, and requestKeys the API message of each request.
	eventIDs    []recordID
	requestKeys []hashKey
	// firstTime is the first timestamp in file order, and latestTime is the maximum.
	firstTime, latestTime run.Time
	customTitle           string
	// isCopy is set when the records originate from another session.
	isCopy bool
	// isBackground is set for a session that runs detached from a terminal.
	isBackground bool
	// isMirror is set when the records come from progress records in the parent's file.
	isMirror bool
	// isContinuation is set when a sub-agent's first record has a parent in another file.
	isContinuation bool

	member         teamMember
	teammateSpawns []teammateSpawn

	// promptKey is the hash of a sub-agent's task prompt.
	promptKey hashKey
	// prompt is the start of that prompt. It is stored only if retainsPrompt is set, which is the case
	// where the agent's label may have to be derived from a workflow script.
	prompt        string
	retainsPrompt bool
	// hasWorkflowPrompt is set when the task prompt starts with workflowPromptPrefix.
	hasWorkflowPrompt bool

	tasks       []*task
	taskResults []taskResult
	// queuedTaskResults come from notifications that were enqueued but not delivered.
	queuedTaskResults []taskResult
	// costStart and costEnd delimit the requests that ReportedUSD covers.
	costStart, costEnd run.Time
	// apiErrorTime is the time of the last request that the API rejected.
	apiErrorTime run.Time
	// isStatusInferred is set while the last status was inferred from a text without a stop reason.
	isStatusInferred bool
	// outputFileNames maps a call id to the file that stores an output too large for its record.
	outputFileNames map[string]string
	// parentMessageRefs lists the messages from the parent, whose records do not identify the sender.
	parentMessageRefs []run.Ref

	// The remaining fields hold the reader's state between records.

	interner       format.StringInterner
	seenKeys       map[hashKey]run.Time
	requestEntries map[hashKey]requestEntry
	openCalls      map[string]openCall
	earlyResults   earlyResults
	scriptFiles    scriptFiles
	pendingCommand *pendingCommand
	hiddenPrompt   *hiddenPrompt
	reply          reply
	// lastModel is the model of the last assistant record, which the next one usually repeats.
	lastModel string
	// abortCursor is the index of the first event that abortPendingCalls has not visited.
	abortCursor int
	// isReplaying is set when the previous record was a duplicate.
	isReplaying bool
	// isScheduleDue is set between the firing of a scheduled task and its prompt.
	isScheduleDue bool
	// isInForkContext is set while a fork's file repeats the parent's message that spawned it.
	isInForkContext bool
}

func newConversation(thread run.Thread, interner format.StringInterner) *conversation {
	return &conversation{
		Thread:         thread,
		interner:       interner,
		seenKeys:       map[hashKey]run.Time{},
		requestEntries: map[hashKey]requestEntry{},
		openCalls:      map[string]openCall{},
	}
}

func (c *conversation) isRoot() bool { return c.ID == c.SessionID }

func (c *conversation) key() agentKey { return agentKey{sessionID: c.SessionID, agentID: c.ID} }

// observeTime updates firstTime and latestTime. It returns timestamp, or latestTime if timestamp is 0.
func (c *conversation) observeTime(timestamp run.Time) run.Time {
	c.firstTime = cmp.Or(c.firstTime, timestamp)
	c.latestTime = max(c.latestTime, timestamp)
	return cmp.Or(timestamp, c.latestTime)
}

// readMessage reads a user, assistant, system or queued-command record, unless it duplicates an earlier one.
// details is the structured form of the tool result in the record, if any.
func (c *conversation) readMessage(msg *message, details jsonl.Value) error {
	isNew := c.registerMessage(msg)
	switch recordType := msg.recordType; {
	case recordType.EqualsString("assistant"):
		return c.readAssistantMessage(msg, isNew)
	case !isNew:
	case recordType.EqualsString("user"):
		return c.readUserMessage(msg, details)
	case recordType.EqualsString("system"):
		c.readSystemMessage(msg)
	case recordType.EqualsString("attachment"):
		c.readQueuedMessage(msg, msg.Get("attachment").Get("prompt"))
	}
	return nil
}

// appendEvent adds an event for the part of msg at partIndex. The result is valid until the next call.
func (c *conversation) appendEvent(msg *message, partIndex int, kind run.Kind, title string) *run.Event {
	index := c.AddEvent(run.Event{Time: msg.timestamp, InputRef: msg.PartRef(partIndex), Kind: kind, Title: title})
	c.eventIDs = append(c.eventIDs, msg.id)
	c.hiddenPrompt = nil
	return &c.Events[index]
}

// lastEvent returns the last event, or an empty event if there is none.
func (c *conversation) lastEvent() *run.Event {
	if len(c.Events) == 0 {
		return new(run.Event)
	}
	return &c.Events[len(c.Events)-1]
}

// lastStatusChange returns the last element of c.Statuses, which must not be empty.
func (c *conversation) lastStatusChange() run.StatusChange { return c.Statuses[len(c.Statuses)-1] }

func (c *conversation) updateStatus(timestamp run.Time, status run.Status, reason string) {
	c.isStatusInferred = false
	c.reply.hasEndedTurn = false
	c.SetStatus(timestamp, status, reason)
}

// stopTurn aborts the pending calls and sets status.
func (c *conversation) stopTurn(timestamp run.Time, status run.Status, reason string) {
	c.abortPendingCalls(timestamp)
	c.updateStatus(timestamp, status, reason)
}

// readCostState reads a cost-state record, which the CLI writes when it exits.
func (c *conversation) readCostState(record jsonl.Value) {
	c.costStart = format.TimeFromMillis(record.Get("startTime").Int())
	duration := format.ReadCount(record.Get("totalDuration"))
	c.costEnd = max(c.latestTime, format.TimeFromMillis(int64(c.costStart)+duration))
	if cost := record.Get("totalCostUSD").ParseEmbedded(); cost.Kind() == jsonl.Number && cost.Float() >= 0 {
		c.ReportedUSD = new(cost.Float())
	}
	c.recordExit(c.costEnd)
}

// recordExit records that the process ended at timestamp, which interrupts a turn in progress.
func (c *conversation) recordExit(timestamp run.Time) {
	c.ExitTime = timestamp
	if len(c.Requests) == 0 && len(c.Events) == 1 && isCommandNotice(c.lastEvent()) {
		c.updateStatus(timestamp, run.Complete, "")
	} else if len(c.Events) > 0 && !c.Status().HasEnded() {
		c.stopTurn(timestamp, run.Interrupted, reasonSessionEnded)
	}
}
