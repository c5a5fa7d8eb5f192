package flow

import (
	"fmt"
	"strings"
)

// reconstructSteps derives the steps of a record that has only a log, as the original Builder's records do.
//
// It follows the log even where a correct engine would have behaved differently. The log identifies neither
// the branch that reached a node nor the step that a reply belongs to, so the oldest candidate is used.
func (r *Record) reconstructSteps() {
	r.Version = Version
	r.Steps = []Step{}
	u := upgrader{
		Record:        r,
		graph:         NewIndexedGraph(&r.Workflow),
		openSteps:     map[string][]StepID{},
		pendingInputs: map[string][]StepID{},
		stepByCallID:  map[string]StepID{},
	}
	for i := range r.Logs {
		r.Logs[i].Step = u.readEntry(r.Logs[i])
	}
	if len(r.Logs) > 0 {
		r.StartedAt = r.Logs[0].Time
	}
	if r.Status.IsTerminal() {
		r.setTerminalStatus(r.Status, r.LastUpdateTime())
	}
	r.updateDerivedFields()
}

// upgrader holds the state of [Record.reconstructSteps].
type upgrader struct {
	*Record
	graph *IndexedGraph
	// openSteps maps a node ID to its unfinished steps, oldest first.
	openSteps map[string][]StepID
	// pendingInputs maps a node ID to the steps whose output it has not consumed yet.
	pendingInputs map[string][]StepID
	stepByCallID  map[string]StepID
	lastEndedStep StepID
	isPaused      bool
}

// readEntry updates the steps with entry, and returns the step that entry belongs to, or 0.
func (u *upgrader) readEntry(entry Entry) StepID {
	switch entry.Type {
	case StepStart:
		return u.startStep(entry)
	case SubAgentStart:
		return u.readSubAgentStart(entry)
	case SubAgentEnd, SubAgentError:
		return u.readSubAgentEnd(entry)
	case LogicCheck:
		return u.readLogicCheck(entry)
	case WaitInput:
		return u.readWaitInput(entry)
	case Prompt, Response, ModelError, InputReceived:
		return u.readOpenStepEntry(entry)
	}
	return 0
}

// readOpenStepEntry reads an entry that continues or ends an open step. It starts a step if the node has none.
func (u *upgrader) readOpenStepEntry(entry Entry) StepID {
	openSteps := u.openSteps[entry.NodeID]
	if len(openSteps) == 0 {
		openSteps = []StepID{u.startStep(entry)}
	}
	switch entry.Type {
	case Prompt:
		return openSteps[len(openSteps)-1]
	case Response:
		u.endStep(openSteps[0], Completed, Output, entry.Time)
	case ModelError:
		u.endStep(openSteps[0], Failed, "", entry.Time)
	case InputReceived:
		u.isPaused = false
		u.endStep(openSteps[0], Completed, entry.Decision().Port, entry.Time)
	}
	return openSteps[0]
}

func (u *upgrader) startStep(entry Entry) StepID {
	u.endUnmatchedCondition()
	step := Step{NodeID: entry.NodeID, Status: Running, StartedAt: entry.Time}
	if inputs := u.pendingInputs[entry.NodeID]; len(inputs) > 0 {
		step.InputSteps = []StepID{inputs[0]}
		u.pendingInputs[entry.NodeID] = inputs[1:]
	} else if u.lastEndedStep != 0 {
		// Builder v1 continued after an error, and along branches that it had not selected.
		step.InputSteps = []StepID{u.lastEndedStep}
	}
	u.Steps = append(u.Steps, step)
	stepID := StepID(len(u.Steps))
	u.openSteps[entry.NodeID] = append(u.openSteps[entry.NodeID], stepID)
	switch u.graph.NodeType(entry.NodeID) {
	case Agent, Approval, "":
		// A later entry ends the step.
	case If:
		u.Step(stepID).Port = Else
		u.Step(stepID).markEnded(Completed, entry.Time)
	default:
		u.endStep(stepID, Completed, Output, entry.Time)
	}
	return stepID
}

// endUnmatchedCondition ends the latest step if it is an If with no matching rule. The log has no entry for that.
func (u *upgrader) endUnmatchedCondition() {
	if stepID := StepID(len(u.Steps)); stepID != 0 && stepID != u.lastEndedStep && u.Step(stepID).Port == Else {
		u.endStep(stepID, Completed, Else, u.Step(stepID).EndedAt)
	}
}

func (u *upgrader) endStep(stepID StepID, status Status, port Port, endTime Time) {
	step := u.Step(stepID)
	step.Port = port
	step.markEnded(status, endTime)
	u.lastEndedStep = stepID
	if openSteps := u.openSteps[step.NodeID]; len(openSteps) > 0 {
		u.openSteps[step.NodeID] = openSteps[1:]
	}
	for _, targetID := range u.graph.listTargets(step.NodeID, port) {
		u.pendingInputs[targetID] = append(u.pendingInputs[targetID], stepID)
	}
}

func (u *upgrader) readLogicCheck(entry Entry) StepID {
	openSteps := u.openSteps[entry.NodeID]
	if len(openSteps) == 0 {
		return 0
	}
	if strings.HasSuffix(entry.Content, " true") {
		ruleNumber := 1
		_, _ = fmt.Sscanf(entry.Content, "Condition %d", &ruleNumber) // Builder v1 has one rule and omits the number.
		u.endStep(openSteps[0], Completed, RulePort(ruleNumber-1), entry.Time)
	}
	return openSteps[0]
}

// readWaitInput also handles an approval reached during a pause, which has no StepStart and two WaitInput entries.
func (u *upgrader) readWaitInput(entry Entry) StepID {
	u.endUnmatchedCondition()
	openSteps := u.openSteps[entry.NodeID]
	var stepID StepID
	switch {
	case len(openSteps) > 0 && u.Step(openSteps[len(openSteps)-1]).Status == Running:
		stepID = openSteps[len(openSteps)-1]
	case len(openSteps) > 0 && !u.isPaused:
		stepID = openSteps[0]
	default:
		stepID = u.startStep(entry)
	}
	u.Step(stepID).Status = Paused
	u.isPaused = true
	return stepID
}

func (u *upgrader) readSubAgentStart(entry Entry) StepID {
	call := entry.SubAgentCall()
	var callerID StepID
	if call.ParentCallID != "" {
		callerID = u.stepByCallID[call.ParentCallID]
	}
	if openSteps := u.openSteps[entry.NodeID]; callerID == 0 && len(openSteps) > 0 {
		callerID = openSteps[0]
	}
	if callerID == 0 {
		callerID = u.startStep(entry)
	}
	u.Steps = append(u.Steps, Step{NodeID: call.NodeID, Caller: callerID, Status: Running, StartedAt: entry.Time})
	stepID := StepID(len(u.Steps))
	u.stepByCallID[call.CallID] = stepID
	return stepID
}

func (u *upgrader) readSubAgentEnd(entry Entry) StepID {
	stepID := u.stepByCallID[entry.SubAgentCall().CallID]
	if stepID == 0 {
		return 0
	}
	status := Completed
	if entry.Type == SubAgentError {
		status = Failed
	}
	u.Step(stepID).markEnded(status, entry.Time)
	return stepID
}
