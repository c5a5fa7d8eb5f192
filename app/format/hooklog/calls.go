package hooklog

import (
	"cmp"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// callTracker pairs an agent's calls with their results. It refers to a call by the index of its event.
type callTracker struct {
	callsByID map[string]int
	// callsByTool queues the calls whose results may have no id, oldest first.
	callsByTool map[string][]int
	// openCalls holds the calls since the agent last ended. Finished calls are removed lazily from its end.
	openCalls  []int
	spawnCalls map[int]*spawnCall
	// earlyResults holds, by call id, the hook results that arrived before their calls.
	earlyResults map[string]*entry
	// omitsErrors is set by a call from a CLI whose hooks do not report failures.
	omitsErrors bool
	// abortedCount is the number of calls that ended without a result.
	abortedCount int
}

// setMapValue sets (*target)[key] and allocates the map on first use.
func setMapValue[K comparable, V any](target *map[K]V, key K, value V) {
	if *target == nil {
		*target = map[K]V{}
	}
	(*target)[key] = value
}

func hasOutput(event *run.Event) bool { return event.OutputRef != run.Ref{} }

func (a *agent) handleCall(entry *entry) {
	callID := entry.event.CallID
	callIndex, isKnown := a.callsByID[callID]
	if result := a.earlyResults[callID]; result != nil {
		// The call replaces the notice that was added for its result.
		delete(a.earlyResults, callID)
		call := entry.event
		call.Time = a.Events[callIndex].Time
		*a.mutableEvent(callIndex) = call
		a.finishCall(callIndex, result)
		return
	}
	if isKnown && entry.isHook {
		return // The hooks are installed twice.
	}
	callIndex = a.addCall(entry)
	a.markRunning()
	switch entry.event.Action {
	case run.ActionSpawn:
		spawn := &spawnCall{parent: a, eventIndex: callIndex, role: entry.childRole}
		setMapValue(&a.spawnCalls, callIndex, spawn)
		a.session.unmatchedSpawns = append(a.session.unmatchedSpawns, spawn)
	case run.ActionAsk:
		a.blockedCallIndex = callIndex
		a.updateStatus(run.Waiting, cmp.Or(entry.event.Title, entry.event.Tool))
	default:
	}
}

// addCall adds a pending call for entry and returns its index.
func (a *agent) addCall(entry *entry) int {
	call := entry.event
	call.Time = a.session.now
	call.Outcome = run.OutcomePending
	call.Result = ""
	callIndex := a.AddEvent(call)
	a.openCalls = append(a.openCalls, callIndex)
	a.omitsErrors = a.omitsErrors || entry.omitsErrors
	if call.CallID != "" {
		setMapValue(&a.callsByID, call.CallID, callIndex)
	}
	if call.CallID == "" || !entry.isHook {
		setMapValue(&a.callsByTool, call.Tool, append(a.callsByTool[call.Tool], callIndex))
	}
	return callIndex
}

func (a *agent) handleResult(entry *entry) {
	result := &entry.event
	callIndex, isFound := a.findCallForResult(result)
	switch {
	case a.earlyResults[result.CallID] != nil:
	case isFound:
		a.finishCall(callIndex, entry)
	case entry.isHook && !a.session.hasCallHooks:
		callIndex = a.addCall(entry)
		a.markRunning()
		a.finishCall(callIndex, entry)
	default:
		if result.CallID != "" && entry.isHook {
			setMapValue(&a.callsByID, result.CallID, len(a.Events))
			setMapValue(&a.earlyResults, result.CallID, entry)
		}
		title := textfmt.SingleLine(textfmt.Join(result.Tool+" result", result.Result))
		a.AddEvent(run.Event{Kind: run.KindNotice, Time: a.session.now, InputRef: result.InputRef, Title: title})
		a.session.confirmSpawn(&spawnCall{parent: a, eventIndex: -1}, entry)
	}
}

// findCallForResult returns the call with the id of result, or else the oldest unfinished call of the same tool.
func (a *agent) findCallForResult(result *run.Event) (callIndex int, isFound bool) {
	if callIndex, ok := a.callsByID[result.CallID]; ok {
		return callIndex, true
	}
	tool := result.Tool
	if tool == "" && a.hasOpenCalls() {
		tool = a.Events[a.openCalls[len(a.openCalls)-1]].Tool
	}
	queue := a.callsByTool[tool]
	for len(queue) > 0 && hasOutput(&a.Events[queue[0]]) {
		queue = queue[1:]
		a.callsByTool[tool] = queue
	}
	if len(queue) == 0 || result.CallID != "" && a.Events[queue[0]].CallID != "" {
		return 0, false
	}
	return queue[0], true
}

// finishCall applies result to the call at callIndex, unless that call already has one.
func (a *agent) finishCall(callIndex int, result *entry) {
	if hasOutput(&a.Events[callIndex]) {
		return
	}
	call := a.mutableEvent(callIndex)
	if call.Outcome == run.OutcomeAborted {
		a.abortedCount--
	}
	call.End = a.session.now
	call.OutputRef = result.event.InputRef
	call.Outcome = result.event.Outcome
	call.Result = result.event.Result
	if result.isHook {
		call.Title = cmp.Or(result.event.Title, call.Title)
	}
	if call.Action == run.ActionSpawn {
		call.Peer = cmp.Or(result.child.id, result.child.alias)
		a.session.confirmSpawn(cmp.Or(a.spawnCalls[callIndex], &spawnCall{parent: a, eventIndex: callIndex}), result)
	}
	if a.blockedCallIndex == 0 || a.blockedCallIndex == callIndex {
		waitEnd := result.executionStart
		if a.Untimed || waitEnd == 0 || call.Action == run.ActionAsk {
			waitEnd = a.session.now
		}
		a.endWait(waitEnd)
	}
}

// hasOpenCalls reports whether a call is pending. It also removes finished calls from the end of a.openCalls.
func (a *agent) hasOpenCalls() bool {
	for len(a.openCalls) > 0 && a.Events[a.openCalls[len(a.openCalls)-1]].Outcome != run.OutcomePending {
		a.openCalls = a.openCalls[:len(a.openCalls)-1]
	}
	return len(a.openCalls) > 0
}

// findCallForPermission returns the index of the pending call with the Tool and Title of request, or 0.
// A permission request has no call id.
func (a *agent) findCallForPermission(request *run.Event) int {
	const maxParallelCalls = 64
	for _, callIndex := range slices.Backward(a.openCalls[max(len(a.openCalls)-maxParallelCalls, 0):]) {
		call := &a.Events[callIndex]
		if call.Outcome == run.OutcomePending && call.Tool == request.Tool && call.Title == request.Title {
			return callIndex
		}
	}
	return 0
}

// abortOpenCalls marks the pending calls of an agent that ends as aborted. Their outcome is unknown, because
// neither a denied call nor a failed Codex patch fires a hook. A result that arrives later overrides this.
func (a *agent) abortOpenCalls() {
	for _, callIndex := range a.openCalls {
		if a.Events[callIndex].Outcome != run.OutcomePending {
			continue
		}
		call := a.mutableEvent(callIndex)
		call.Outcome = run.OutcomeAborted
		call.Result = "no result was reported"
		a.abortedCount++
	}
	a.openCalls = a.openCalls[:0]
}
