package flow

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// CancelledReason is the content of the last entry of a cancelled run.
const CancelledReason = "The run was cancelled."

// Engine executes workflows. Only Model and Now are required.
type Engine struct {
	Model Model
	Now   func() time.Time
	Price run.Pricer
	// Save stores the record after each step. Calls are asynchronous and sequential. Steps that end during
	// a call are coalesced into the next one, because a long run would otherwise take quadratic time to save.
	Save func(*Record) error
	// OnEntry is called for each new log entry.
	OnEntry func(Entry)
}

// Run executes a running record until it ends or pauses. Cancelling ctx cancels the run.
// Workflow errors are stored in record; the returned error is that of the final Save.
func (e Engine) Run(ctx context.Context, record *Record) error {
	if record.Status != Running {
		return nil
	}
	x := &execution{
		Engine:         e,
		ctx:            ctx,
		record:         record,
		trace:          NewTrace(record),
		matchers:       map[Rule]func(string) bool{},
		joinInputs:     map[string][]StepID{},
		runningCounts:  map[string]int{},
		responses:      make(chan modelResponse),
		retries:        make(chan stepRetry),
		remainingBytes: MaxTextBytes,
		saveDone:       make(chan struct{}),
	}
	for _, entry := range record.Logs {
		x.remainingBytes -= entry.byteCount()
	}
	for _, problem := range Validate(&record.Workflow) {
		x.failRun(problem.NodeID, problem.Message)
	}
	if !x.hasFailed {
		x.restoreQueues()
		x.runEventLoop()
	}
	x.setFinalStatus()
	if e.Save == nil {
		return nil
	}
	return e.Save(record)
}

// execution is the state of one call of [Engine.Run].
// One goroutine owns it; the others only send model requests and save snapshots.
type execution struct {
	Engine
	ctx    context.Context
	record *Record
	trace  *Trace
	// matchers caches the compiled rules.
	matchers map[Rule]func(string) bool

	readyQueue []activation
	// deferredApprovals start only when nothing else can run.
	deferredApprovals []activation
	// joinInputs maps the ID of each waiting join to the steps that have reached it.
	joinInputs map[string][]StepID
	// runningCounts maps the ID of each running agent node to its number of running steps.
	runningCounts map[string]int
	// pendingApprovalIDs are the nodes of the approvals that were already paused when this execution began.
	pendingApprovalIDs []string
	// rankByNode is the 1-based topological position of each node. It is 0 for a node unreachable from Start.
	rankByNode map[string]int

	// requestQueue holds the conversations that wait for inFlightCount to drop below the concurrency limit.
	requestQueue  []*conversation
	inFlightCount int
	responses     chan modelResponse
	retries       chan stepRetry

	// remainingBytes is the unused part of MaxTextBytes.
	remainingBytes int
	isPaused       bool
	hasFailed      bool

	// isDirty is true if the record has changed since the latest snapshot.
	isDirty  bool
	isSaving bool
	saveDone chan struct{}
}

func (x *execution) runEventLoop() {
	for {
		x.runReadySteps()
		x.sendQueuedRequests()
		if x.inFlightCount == 0 {
			break
		}
		x.saveInBackground()
		select {
		case response := <-x.responses:
			x.inFlightCount--
			x.handleResponse(response)
		case retry := <-x.retries:
			x.recordRetry(retry)
		case <-x.saveDone:
			x.isSaving = false
		}
	}
	if x.isSaving {
		<-x.saveDone
	}
}

func (x *execution) saveInBackground() {
	if x.Save == nil || x.isSaving || !x.isDirty {
		return
	}
	x.isSaving = true
	x.isDirty = false
	snapshot := x.record.takeSnapshot()
	go func() {
		snapshot.updateDerivedFields()
		_ = x.Save(snapshot) // Each save overwrites the previous one, so only the last must succeed.
		x.saveDone <- struct{}{}
	}()
}

// isStopped reports whether the run has failed or been cancelled, after which no step starts.
func (x *execution) isStopped() bool { return x.hasFailed || x.ctx.Err() != nil }

func (x *execution) setFinalStatus() {
	switch {
	case x.hasFailed:
		x.record.setTerminalStatus(Failed, x.currentTime())
	case x.ctx.Err() != nil:
		x.appendEntry(Entry{NodeID: systemNodeID, Type: Warn, Content: CancelledReason})
		x.record.setTerminalStatus(Cancelled, x.currentTime())
	case x.isPaused:
		x.record.Status = Paused
	default:
		x.record.setTerminalStatus(Completed, x.currentTime())
	}
	x.record.updateDerivedFields()
}

func (x *execution) currentTime() Time { return Time(x.Now().UnixMilli()) }

func (x *execution) appendEntry(entry Entry) {
	entry.Time = x.currentTime()
	x.record.Logs = append(x.record.Logs, entry)
	x.remainingBytes -= entry.byteCount()
	x.isDirty = true
	if x.OnEntry != nil {
		x.OnEntry(entry)
	}
}

func (x *execution) logStep(stepID StepID, entryType EntryType, content string) {
	x.appendEntry(Entry{NodeID: x.record.Step(stepID).NodeID, Type: entryType, Content: content, Step: stepID})
}

func (x *execution) failRun(nodeID, message string) {
	x.hasFailed = true
	x.appendEntry(Entry{NodeID: cmp.Or(nodeID, systemNodeID), Type: Error, Content: message})
}

func (x *execution) failOnTextLimit(node *Node) {
	x.failRun(node.ID, fmt.Sprintf("%s (%s): the run's prompts and replies are over the limit of %d MB.",
		node.Name(), node.ID, MaxTextBytes>>20))
}

// addStep appends step as a running step of node. At the step limit or the text limit, it fails the run and returns 0.
func (x *execution) addStep(node *Node, step Step) StepID {
	if stepLimit := x.trace.StepLimit(); len(x.record.Steps) >= stepLimit {
		x.failRun(node.ID, fmt.Sprintf(
			"%s (%s): the run reached its step limit of %s. Give the loop a way out, or raise the workflow's maxSteps.",
			node.Name(), node.ID, textfmt.Number(stepLimit)))
		return 0
	}
	if x.remainingBytes < 0 {
		x.failOnTextLimit(node)
		return 0
	}
	step.NodeID = node.ID
	step.Status = Running
	step.StartedAt = x.currentTime()
	x.record.Steps = append(x.record.Steps, step)
	return StepID(len(x.record.Steps))
}

func (x *execution) endStep(stepID StepID, status Status) {
	x.record.Step(stepID).markEnded(status, x.currentTime())
}

// executeNode adds a step for node. An agent or approval step ends later; any other step completes immediately.
func (x *execution) executeNode(node *Node, inputSteps []StepID) {
	stepID := x.addStep(node, Step{InputSteps: inputSteps})
	if stepID == 0 {
		return
	}
	switch node.Type {
	case Agent:
		x.logStep(stepID, StepStart, node.Name()+" agent node")
		x.startAgent(stepID, node)
	case If:
		x.logStep(stepID, StepStart, "condition node")
		x.completeStep(stepID, x.evaluateRules(stepID, node))
	case Approval:
		x.logStep(stepID, StepStart, "approval node")
		x.logStep(stepID, WaitInput, "Waiting for user approval")
		x.record.Step(stepID).Status = Paused
		x.isPaused = true
	default:
		x.logStep(stepID, StepStart, string(node.Type)+" node")
		x.trace.Output(stepID) // Builds the output of a join, which counts toward the trace's limit.
		if x.trace.remainingBytes < 0 {
			x.failOnTextLimit(node)
			return
		}
		x.completeStep(stepID, Output)
	}
}

// evaluateRules returns the port of the first rule of node that matches the step's input, or Else.
func (x *execution) evaluateRules(stepID StepID, node *Node) Port {
	for i, rule := range node.Data.Rules {
		if x.matchers[rule] == nil {
			x.matchers[rule], _ = rule.compileMatcher() // The graph has been validated.
		}
		isMatch := x.matchers[rule](x.trace.Input(stepID))
		x.logStep(stepID, LogicCheck, fmt.Sprintf(`Condition %d (%s "%s") evaluated as %t`,
			i+1, rule.Operator, strings.TrimSpace(string(rule.Value)), isMatch))
		if isMatch {
			return RulePort(i)
		}
	}
	return Else
}
