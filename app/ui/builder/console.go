package builder

import (
	"slices"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/console"
	"github.com/agentic-workflow-viewer/awv/app/flow/edit"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
)

const (
	promptFieldID   = "flow-prompt"
	providerFieldID = "flow-provider"
	noteFieldID     = "flow-note"

	maxVisibleProblems = 4
)

// problemCommands are the board's commands that the list of validation problems invokes.
type problemCommands interface {
	revealNode(nodeID string)
	addNode(nodeType flow.NodeType)
}

// consoleConfig holds the dependencies of a consolePane.
type consoleConfig struct {
	document *edit.Document
	session  *console.Session
	records  *recordActions
	board    problemCommands
	panes    *paneLayout
	notifier notifier
	hasRelay bool
}

// consolePane accepts the input of a run and displays its turns.
type consolePane struct {
	consoleConfig
	// expandedStepID is the turn whose text is not truncated.
	expandedStepID flow.StepID

	onInputPrompt    dom.Action
	onPromptKeyDown  dom.Action
	onInputNote      dom.Action
	onSelectProvider dom.Action
	onRun            dom.Action
	onCancel         dom.Action
	onDecide         dom.Action
	onReplay         dom.Action
	onDownload       dom.Action
	onExpandTurn     dom.Action
	onRevealProblem  dom.Action
	onRemoveDangling dom.Action
	onAddStart       dom.Action
}

func newConsolePane(config consoleConfig) *consolePane {
	c := &consolePane{consoleConfig: config}
	c.onInputPrompt = dom.NewAction(func(event dom.Event) { c.document.Editor().SetInput(event.FieldValue()) })
	c.onPromptKeyDown = dom.NewAction(c.handlePromptKey)
	c.onInputNote = dom.NewAction(func(event dom.Event) { c.session.SetNoteDraft(event.FieldValue()) })
	c.onSelectProvider = dom.NewAction(func(event dom.Event) {
		c.notifier.reportError(c.session.SelectProvider(console.Provider(event.FieldValue())))
	})
	c.onRun = dom.NewSimpleAction(c.startRun)
	c.onCancel = dom.NewSimpleAction(c.session.Cancel)
	c.onDecide = dom.NewAction(c.handleDecision)
	c.onReplay = c.newRunAction(c.records.replayRun)
	c.onDownload = c.newRunAction(c.records.downloadRecord)
	c.onExpandTurn = dom.NewAction(func(event dom.Event) { c.expandedStepID = flow.StepID(event.IntArg()) })
	c.onRevealProblem = dom.NewAction(func(event dom.Event) {
		c.panes.selectCanvas()
		c.board.revealNode(event.Arg)
	})
	c.onRemoveDangling = dom.NewSimpleAction(func() { c.document.Editor().RemoveDanglingConnections() })
	c.onAddStart = dom.NewSimpleAction(func() { c.board.addNode(flow.Start) })
	return c
}

// newRunAction returns an action that passes the ID of the displayed run to handle.
// The record can be nil, because a click can arrive between a state change and its frame.
func (c *consolePane) newRunAction(handle func(runID string)) dom.Action {
	return dom.NewSimpleAction(func() {
		if record := c.session.Record(); record != nil {
			handle(record.RunID)
		}
	})
}

func (c *consolePane) startRun() {
	c.panes.selectConsole()
	c.session.Start()
}

func (c *consolePane) handlePromptKey(event dom.Event) {
	keyName := dom.KeyName(event)
	isSubmitKey := keyName == "Enter" || keyName == "Ctrl+Enter"
	if isSubmitKey && !event.Get("isComposing").Truthy() {
		event.PreventDefault()
		c.startRun()
	}
}

// handleDecision submits the decision in event.Arg, which has the form "<step ID> <port>".
func (c *consolePane) handleDecision(event dom.Event) {
	if isRepeatedClick(event) {
		return
	}
	stepText, port, _ := strings.Cut(event.Arg, " ")
	stepID := flow.StepID(dom.Event{Arg: stepText}.IntArg())
	c.session.SubmitDecision(stepID, flow.Decision{Port: flow.Port(port), Note: readFieldValue(noteFieldID)})
}

func (c *consolePane) render() app.UI {
	type turnsKey struct {
		view           *console.View
		expandedStepID flow.StepID
	}
	if record := c.session.Record(); record != nil && record.PendingApproval() != 0 {
		dom.SyncValue(noteFieldID, c.session.NoteDraft())
	}
	return dom.El("aside", "pane side flow-console",
		dom.Div("flow-console-head", dom.El("h2", "spacer", app.Text("Console")), c.renderProviderPicker()),
		dom.Div("flow-scroll", dom.Memo(turnsKey{c.session.View(), c.expandedStepID}, c.renderTurns)).TabIndex(0),
		c.renderComposer(),
	).Attr("aria-label", "Console")
}

func (c *consolePane) renderProviderPicker() app.UI {
	provider := c.session.Provider()
	if provider == console.ProviderMock && !c.session.HasKey() {
		return dom.Span("pill flow-mock", "Mock model").Attr("title", c.describeProvider())
	}
	picker := selectField{
		id:    providerFieldID,
		label: "Model provider",
		options: []widget.Option{
			{Value: string(console.ProviderOpenAI), Label: "OpenAI"},
			{Value: string(console.ProviderMock), Label: "Mock model"},
		},
		value:    string(provider),
		onChange: c.onSelectProvider,
	}
	return picker.render().Attr("disabled", c.session.IsActive())
}

func (c *consolePane) describeProvider() string {
	switch {
	case c.session.Provider() != console.ProviderMock:
		return "Runs ask OpenAI with the relay's key, and cost money."
	case c.session.HasKey():
		return "A mock answers, by repeating its input."
	case c.hasRelay:
		return "A mock answers. For real replies, give the relay an OPENAI_API_KEY."
	}
	return "A mock answers here. For real replies, use awv relay with a key."
}

func (c *consolePane) renderComposer() app.UI {
	dom.SyncValue(promptFieldID, c.document.Graph().Input())
	isActive := c.session.IsActive()
	runLabel := "Run"
	if isActive {
		runLabel = formatStatus(c.session.Record().Status)
	}
	promptField := dom.El("textarea", "field").
		ID(promptFieldID).
		Attr("rows", 3).
		Attr("aria-label", "Input of the run").
		Attr("placeholder", "What should the workflow begin with?").
		Attr(c.onInputPrompt.On("input", "")).
		Attr(c.onPromptKeyDown.On("keydown", ""))
	runButton := widget.Button(dom.ClassIf("button", !isActive, "primary"), c.onRun, "", app.Text(runLabel)).
		Attr("disabled", !c.session.CanStart())
	return dom.Div("flow-composer",
		renderError(c.session.Err()),
		dom.Memo(c.document.Validated(), c.renderProblems),
		promptField,
		dom.Div("flow-row",
			dom.Span("muted spacer flow-small", c.describeProvider()),
			dom.If(isActive, func() app.UI { return widget.Button("button", c.onCancel, "", app.Text("Cancel")) }),
			runButton))
}

// renderProblems lists the validation problems that disable Run. Clicking one reveals its node.
func (c *consolePane) renderProblems() app.UI {
	graph := c.document.Validated()
	var rows []app.UI
	for _, problem := range graph.Problems[:min(len(graph.Problems), maxVisibleProblems)] {
		message := dom.Span("", problem.Message)
		rows = append(rows, widget.Button("flow-problem", c.onRevealProblem, problem.NodeID, widget.Icon("warning"), message))
	}
	if hiddenCount := len(graph.Problems) - maxVisibleProblems; hiddenCount > 0 {
		rows = append(rows, dom.Span("muted", "And "+textfmt.Count(hiddenCount, "more problem")+"."))
	}
	isDangling := func(connection flow.Connection) bool { return edit.IsDangling(graph.IndexedGraph, connection) }
	if slices.ContainsFunc(graph.Connections, isDangling) {
		label := app.Text("Remove the connections that lack an end")
		rows = append(rows, widget.Button("link", c.onRemoveDangling, "", label))
	}
	if graph.Start() == nil {
		rows = append(rows, widget.Button("link", c.onAddStart, "", app.Text("Add a Start")))
	}
	return dom.Div("slot", rows...)
}
