// Package console is the DOM-independent state of the builder's run console:
// the backends that execute runs, the polling session, the run history and the view model of a record.
package console

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// Turn is the view model of one agent, sub-agent, condition or approval step.
type Turn struct {
	Step   flow.StepID
	Type   flow.NodeType
	Status flow.Status
	// Name is the node's name, or the question of an approval.
	Name string
	// Text is an agent's reply or error, the matching rule of a condition, or the input of a pending approval.
	Text string
	// Metrics lists the model, duration, retries, tokens and cost, where known.
	Metrics  string
	Decision flow.Decision
	// Depth is the nesting depth of a sub-agent, and 0 for other steps.
	Depth int
}

// View is the view model of a record for the console and the canvas.
type View struct {
	// Turns are in pre-order: each sub-agent follows its caller.
	Turns []Turn
	// Notices are the error and warning entries of the log, excluding model errors.
	Notices []flow.Entry
	// NodeStatuses maps the ID of each visited node to its displayed status.
	NodeStatuses         map[string]flow.Status
	TraversedConnections map[flow.Connection]bool
	// Metrics lists the totals of the run.
	Metrics string
}

// NewView builds the view of record. The elapsed time of running steps is measured to now.
func NewView(record *flow.Record, now time.Time) *View {
	view := &View{NodeStatuses: map[string]flow.Status{}, TraversedConnections: map[flow.Connection]bool{}}
	resultByStep := map[flow.StepID]flow.Entry{}
	for _, entry := range record.Logs {
		switch entry.Type {
		case flow.Response, flow.ModelError, flow.SubAgentEnd, flow.SubAgentError, flow.InputReceived:
			resultByStep[entry.Step] = entry
		case flow.Error, flow.Warn:
			view.Notices = append(view.Notices, entry)
		}
	}
	stepsByCaller := map[flow.StepID][]flow.StepID{}
	for i := range record.Steps {
		step := &record.Steps[i]
		stepsByCaller[step.Caller] = append(stepsByCaller[step.Caller], flow.StepID(i+1))
		view.markVisited(record, step)
	}
	trace := flow.NewTrace(record)
	var appendTurns func(callerID flow.StepID, depth int)
	appendTurns = func(callerID flow.StepID, depth int) {
		for _, stepID := range stepsByCaller[callerID] {
			if turn, ok := buildTurn(record, trace, stepID, resultByStep[stepID], now); ok {
				turn.Depth = depth
				view.Turns = append(view.Turns, turn)
			}
			appendTurns(stepID, depth+1)
		}
	}
	appendTurns(0, 0)
	usage := record.Usage()
	view.Metrics = textfmt.Join(
		textfmt.Count(len(record.Steps), "step"),
		formatElapsed(record.Status, record.StartedAt, record.EndedAt, now),
		runfmt.Tokens(usage),
		runfmt.Cost(usage))
	return view
}

func (v *View) markVisited(record *flow.Record, step *flow.Step) {
	// If a node has several steps, an unfinished or failed one takes precedence over later ones.
	previousStatus, isVisited := v.NodeStatuses[step.NodeID]
	if !isVisited || previousStatus.IsTerminal() && previousStatus != flow.Failed {
		v.NodeStatuses[step.NodeID] = step.Status
	}
	for _, inputID := range step.InputSteps {
		input := record.Step(inputID)
		v.TraversedConnections[flow.Connection{Source: input.NodeID, Port: input.Port, Target: step.NodeID}] = true
	}
	if step.Caller != 0 {
		caller := record.Step(step.Caller)
		v.TraversedConnections[flow.Connection{Source: caller.NodeID, Port: flow.SubAgent, Target: step.NodeID}] = true
	}
}

// buildTurn returns false for a step that the console does not display. result is the step's final log entry.
func buildTurn(
	record *flow.Record, trace *flow.Trace, stepID flow.StepID, result flow.Entry, now time.Time,
) (Turn, bool) {
	step := record.Step(stepID)
	node := trace.Node(step.NodeID)
	if node == nil {
		return Turn{}, false
	}
	turn := Turn{Step: stepID, Type: node.Type, Status: step.Status, Name: node.Name()}
	switch node.Type {
	case flow.Agent:
		usage := step.Usage()
		turn.Text = result.Text()
		turn.Metrics = textfmt.Join(
			node.Data.ModelName(),
			formatElapsed(step.Status, step.StartedAt, step.EndedAt, now),
			formatRetries(step.RetryCount),
			runfmt.Tokens(usage),
			runfmt.Cost(usage))
	case flow.If:
		turn.Text = FormatPortTitle(node, step.Port)
	case flow.Approval:
		turn.Name = cmp.Or(node.Data.Question, flow.DefaultQuestion)
		if step.Status == flow.Completed {
			turn.Decision = result.Decision()
		} else {
			turn.Text = trace.Input(stepID)
		}
	default:
		return Turn{}, false
	}
	return turn, true
}

func formatRetries(retryCount int) string {
	switch retryCount {
	case 0:
		return ""
	case 1:
		return "1 retry"
	}
	return textfmt.Number(retryCount) + " retries"
}

func formatElapsed(status flow.Status, start, end flow.Time, now time.Time) string {
	if status == flow.Running {
		end = max(start, flow.Time(now.UnixMilli()))
	}
	if end == 0 {
		return ""
	}
	return textfmt.Duration(run.Time(end).Sub(run.Time(start)))
}

// FormatPortTitle returns the display label of port. The label of a rule's port is its operator and value.
func FormatPortTitle(node *flow.Node, port flow.Port) string {
	portIndex := slices.Index(node.Ports(), port)
	isRulePort := node.Type == flow.If && portIndex >= 0 && portIndex < len(node.Data.Rules)
	if isRulePort {
		rule := node.Data.Rules[portIndex]
		if rule.Value == "" {
			return "Rule " + strconv.Itoa(portIndex+1) + " is empty"
		}
		return rule.Operator.Title() + " " + textfmt.SingleLine(string(rule.Value))
	}
	switch port {
	case flow.Else:
		return "otherwise"
	case flow.Approve:
		return "approved"
	case flow.Reject:
		return "rejected"
	case flow.SubAgent:
		return "sub-agents"
	}
	return string(port)
}
