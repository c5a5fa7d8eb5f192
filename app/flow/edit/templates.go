package edit

import "github.com/agentic-workflow-viewer/awv/app/flow"

const startNodeID = "node_1"

// NewBlankGraph returns a workflow that contains only a Start node.
func NewBlankGraph() flow.Graph {
	return flow.Graph{
		Version:     flow.Version,
		Nodes:       []flow.Node{{ID: startNodeID, Type: flow.Start}},
		Connections: []flow.Connection{},
	}
}

// Template is a predefined workflow.
type Template struct {
	flow.Graph
	Description string
}

// ListTemplates returns the predefined workflows, each with an example input.
func ListTemplates() []Template {
	return []Template{buildApprovalTemplate(), buildTriageTemplate(), buildPanelTemplate()}
}

// templateBuilder constructs a template through editor operations.
type templateBuilder struct{ *Editor }

func newTemplateBuilder(name, input string) templateBuilder {
	b := templateBuilder{NewEditor(NewBlankGraph().WithInput(input))}
	b.Rename(name)
	return b
}

func (b templateBuilder) addNode(predecessorID string, nodeType flow.NodeType, configure func(*flow.Data)) string {
	nodeID, _ := b.AddNodeAfter(nodeType, predecessorID) // A template is far below the size limits.
	b.UpdateData(nodeID, "", configure)
	return nodeID
}

func (b templateBuilder) addAgent(predecessorID, name, model, systemPrompt, userPrompt string) string {
	return b.addNode(predecessorID, flow.Agent, func(data *flow.Data) {
		data.AgentName = name
		data.Model = model
		data.SystemPrompt = systemPrompt
		data.UserPrompt = userPrompt
	})
}

func (b templateBuilder) addConnection(sourceID string, port flow.Port, targetID string) {
	b.applyEdit("", func(graph *flow.Graph) {
		graph.Connections = append(graph.Connections, flow.Connection{Source: sourceID, Port: port, Target: targetID})
	})
}

func (b templateBuilder) buildTemplate(description string) Template {
	b.AutoLayout()
	return Template{Graph: *b.Graph(), Description: description}
}

func buildApprovalTemplate() Template {
	b := newTemplateBuilder("Draft and approve", "Announce that the library now opens on Sundays")
	drafterID := b.addAgent(startNodeID, "Drafter", flow.DefaultModel,
		"Write a short, friendly announcement.", flow.PreviousOutput)
	approvalID := b.addNode(drafterID, flow.Approval, func(data *flow.Data) { data.Question = "Publish this draft?" })
	b.addAgent(approvalID, "Publisher", flow.LowCostModel,
		"Format the text as Markdown with a headline. Change no facts.", flow.PreviousOutput)
	reviserID := b.addAgent(approvalID, "Reviser", flow.DefaultModel,
		"The draft was turned down. Write a clearer one.",
		"Request: "+flow.OutputPlaceholder(startNodeID)+"\n\nDraft: "+flow.PreviousOutput)
	b.addConnection(reviserID, flow.Output, approvalID)
	return b.buildTemplate("An agent writes, you decide, and a rejected draft comes back revised.")
}

func buildTriageTemplate() Template {
	b := newTemplateBuilder("Support triage", "I was charged twice for order 1042 and want a refund")
	conditionID := b.addNode(startNodeID, flow.If, func(data *flow.Data) {
		data.Rules = []flow.Rule{
			{Operator: flow.Contains, Value: "refund"},
			{Operator: flow.Regex, Value: "crash|error|broken"},
		}
	})
	approvalID := b.addNode(conditionID, flow.Approval, func(data *flow.Data) { data.Question = "Grant this refund?" })
	b.addAgent(approvalID, "Billing", flow.LowCostModel,
		"Confirm the refund to the customer.", flow.PreviousOutput)
	b.addAgent(approvalID, "Decline", flow.LowCostModel,
		"Explain kindly that no refund is possible.", flow.PreviousOutput)
	b.addAgent(conditionID, "Bug report", flow.DefaultModel,
		"Turn the message into a bug report with steps to reproduce.", flow.PreviousOutput)
	b.addAgent(conditionID, "Helpdesk", flow.LowCostModel,
		"Answer the customer's question briefly.", flow.PreviousOutput)
	return b.buildTemplate("Rules send each message to the right agent, and refunds wait for you.")
}

func buildPanelTemplate() Template {
	b := newTemplateBuilder("Panel and judge", "Should a small team move to a four-day week?")
	advocateID := b.addAgent(startNodeID, "Advocate", flow.LowCostModel,
		"Make the strongest case for the proposal.", flow.PreviousOutput)
	scepticID := b.addAgent(startNodeID, "Sceptic", flow.LowCostModel,
		"Make the strongest case against the proposal.", flow.PreviousOutput)
	joinID := b.addNode(advocateID, flow.Join, func(*flow.Data) {})
	b.addConnection(scepticID, flow.Output, joinID)
	judgeID := b.addAgent(joinID, "Judge", flow.DefaultModel,
		"Weigh both cases, have doubtful claims checked, and give a verdict.",
		"Question: "+flow.OutputPlaceholder(startNodeID)+"\n\n"+flow.PreviousOutput)
	b.UpdateData(judgeID, "", func(data *flow.Data) { data.Tools.SubAgents = true })
	checkerID := b.addAgent("", "Fact checker", flow.LowCostModel,
		"Check the claim on the web and cite your sources.", "")
	b.UpdateData(checkerID, "", func(data *flow.Data) { data.Tools.WebSearch = true })
	b.addConnection(judgeID, flow.SubAgent, checkerID)
	return b.buildTemplate("Two agents argue in parallel, and a judge with a sub-agent weighs both.")
}
