package flow

import (
	"cmp"
	"slices"
)

// activation is a pending execution of the node targetID with the output of sourceStep.
type activation struct {
	sourceStep StepID
	targetID   string
}

// restoreQueues derives the scheduler state from the record's steps. For a new run, it executes Start.
func (x *execution) restoreQueues() {
	x.rankByNode = map[string]int{}
	for i, nodeID := range x.trace.TopologicalOrder(x.trace.Start().ID) {
		x.rankByNode[nodeID] = i + 1
	}
	if len(x.record.Steps) == 0 {
		x.executeNode(x.trace.Start(), nil)
		return
	}
	x.enqueueUnconsumedOutputs(x.restoreSteps())
}

// restoreSteps restores the failure and approval state, and returns the activations that already have a step.
func (x *execution) restoreSteps() map[activation]bool {
	consumed := map[activation]bool{}
	for i := range x.record.Steps {
		step := &x.record.Steps[i]
		switch step.Status {
		case Running:
			// The process exited during this step. Cancelling the step causes it to be executed again.
			step.markEnded(Cancelled, x.record.LastUpdateTime())
		case Failed:
			x.hasFailed = x.hasFailed || step.Caller == 0 && !x.hasSuccessor(StepID(i+1))
		case Paused:
			x.pendingApprovalIDs = append(x.pendingApprovalIDs, step.NodeID)
		}
		if step.Status == Cancelled {
			continue
		}
		for _, inputID := range step.InputSteps {
			consumed[activation{inputID, step.NodeID}] = true
		}
	}
	return consumed
}

// enqueueUnconsumedOutputs queues each output of a completed step that is not in consumed.
// The branch of the latest decision runs first, and approvals run last.
func (x *execution) enqueueUnconsumedOutputs(consumed map[activation]bool) {
	var decidedStep StepID
	if logs := x.record.Logs; len(logs) > 0 && logs[len(logs)-1].Type == InputReceived {
		decidedStep = logs[len(logs)-1].Step
	}
	var decidedBranch []activation
	for i, step := range x.record.Steps {
		for _, targetID := range x.trace.listTargets(step.NodeID, step.Port) {
			next := activation{StepID(i + 1), targetID}
			isReachable := x.rankByNode[targetID] != 0
			if consumed[next] || step.Status != Completed || !isReachable {
				continue
			}
			switch {
			case next.sourceStep == decidedStep:
				decidedBranch = append(decidedBranch, next)
			case x.trace.NodeType(targetID) == Approval:
				x.deferredApprovals = append(x.deferredApprovals, next)
			default:
				x.readyQueue = append(x.readyQueue, next)
			}
		}
	}
	x.readyQueue = append(decidedBranch, x.readyQueue...)
}

// hasSuccessor reports whether a later step has stepID as input. Builder v1 continued after a failed step.
func (x *execution) hasSuccessor(stepID StepID) bool {
	laterSteps := x.record.Steps[stepID:]
	return slices.ContainsFunc(laterSteps, func(step Step) bool { return slices.Contains(step.InputSteps, stepID) })
}

// completeStep marks stepID as completed and queues the targets of port.
func (x *execution) completeStep(stepID StepID, port Port) {
	x.endStep(stepID, Completed)
	step := x.record.Step(stepID)
	step.Port = port
	for _, targetID := range x.trace.listTargets(step.NodeID, port) {
		x.readyQueue = append(x.readyQueue, activation{stepID, targetID})
	}
}

// runReadySteps executes nodes until all remaining ones depend on a model response or a decision.
func (x *execution) runReadySteps() {
	for !x.isPaused && !x.isStopped() {
		if len(x.readyQueue) > 0 {
			next := x.readyQueue[0]
			x.readyQueue = x.readyQueue[1:]
			if node := x.trace.Node(next.targetID); node.Type == Join {
				x.joinInputs[node.ID] = append(x.joinInputs[node.ID], next.sourceStep)
			} else {
				x.executeNode(node, []StepID{next.sourceStep})
			}
			continue
		}
		readyJoinID := x.findFirstJoin(func(joinID string) bool { return !x.hasActiveUpstream(joinID) })
		switch {
		case readyJoinID != "":
			x.executeJoin(readyJoinID)
		case len(x.runningCounts) > 0:
			return
		case len(x.pendingApprovalIDs) > 0:
			x.isPaused = true
		case len(x.deferredApprovals) > 0:
			x.readyQueue = append(x.readyQueue, x.deferredApprovals[0])
			x.deferredApprovals = x.deferredApprovals[1:]
		case len(x.joinInputs) > 0:
			// The remaining joins wait for each other, so one of them must break the cycle.
			x.executeJoin(x.findFirstJoin(x.isBlockedOnlyByCycle))
		default:
			return
		}
	}
}

// hasActiveUpstream reports whether a running agent, a waiting join or a pending approval can reach joinID.
// A join therefore waits for slow branches and approvals, but not for a branch that was not selected.
func (x *execution) hasActiveUpstream(joinID string) bool {
	upstream := x.trace.Upstream(joinID)
	for nodeID := range x.runningCounts {
		if upstream[nodeID] {
			return true
		}
	}
	for otherID := range x.joinInputs {
		if otherID != joinID && upstream[otherID] {
			return true
		}
	}
	return slices.ContainsFunc(x.deferredApprovals, func(next activation) bool { return upstream[next.targetID] }) ||
		slices.ContainsFunc(x.pendingApprovalIDs, func(nodeID string) bool { return upstream[nodeID] })
}

// isBlockedOnlyByCycle reports whether every waiting join upstream of joinID is in a cycle with it.
func (x *execution) isBlockedOnlyByCycle(joinID string) bool {
	for otherID := range x.joinInputs {
		if x.trace.Upstream(joinID)[otherID] && !x.trace.Upstream(otherID)[joinID] {
			return false
		}
	}
	return true
}

// findFirstJoin returns the ID of the lowest-ranked waiting join that satisfies predicate, or "".
func (x *execution) findFirstJoin(predicate func(joinID string) bool) string {
	firstID := ""
	for joinID := range x.joinInputs {
		if (firstID == "" || x.rankByNode[joinID] < x.rankByNode[firstID]) && predicate(joinID) {
			firstID = joinID
		}
	}
	return firstID
}

// executeJoin executes joinID. Its inputs are sorted by connection and text, so the output is independent of timing.
func (x *execution) executeJoin(joinID string) {
	inputSteps := x.joinInputs[joinID]
	delete(x.joinInputs, joinID)
	indexBySource := map[string]int{}
	for i, connection := range slices.Backward(x.trace.Incoming(joinID)) {
		indexBySource[connection.Source] = i
	}
	slices.SortStableFunc(inputSteps, func(a, b StepID) int {
		return cmp.Or(
			cmp.Compare(indexBySource[x.record.Step(a).NodeID], indexBySource[x.record.Step(b).NodeID]),
			cmp.Compare(x.trace.Output(a), x.trace.Output(b)),
		)
	})
	x.executeNode(x.trace.Node(joinID), inputSteps)
}
