package transcript

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
)

// renderHeading renders the name, metrics and status of agent at the playhead. controls may be nil.
func (p *Pane) renderHeading(agent *run.Agent, controls app.UI) app.UI {
	state := p.snapshot.State(agent)
	var elapsed string
	if state.Started && !agent.Untimed {
		elapsed = runfmt.WallAndActiveTime(state.Elapsed, p.runView.Analysis().ActiveTime(agent, p.snapshot))
	}
	metrics := textfmt.Join(
		runfmt.Model(state.Model),
		agent.Role,
		agent.Phase,
		runfmt.Calls(state.CallCount, state.ErrorCount),
		runfmt.Tokens(state.Usage),
		formatCost(agent, state, p.snapshot.Time))
	return dom.Div("agent-head",
		dom.Div("line",
			widget.StatusIcon(state.Status),
			dom.TextEl("h2", "name", agent.Label).Attr("title", agent.Label),
			dom.Span("muted", elapsed)),
		dom.Div("facts muted", app.Text(metrics), renderParentLink(agent, p.actions.links)),
		renderStatusReason(state),
		controls)
}

func formatCost(agent *run.Agent, state run.State, now run.Time) string {
	cost := runfmt.Cost(state.Usage)
	if len(agent.Children) == 0 {
		return cost
	}
	if subtreeUsage := agent.UsageWithChildren(now); subtreeUsage.HasPrice() {
		cost += " (" + runfmt.Cost(subtreeUsage) + " with sub-agents)"
	}
	return cost
}

func renderParentLink(agent *run.Agent, links widget.Links) app.UI {
	parent := agent.Parent
	if parent == nil {
		return nil
	}
	link := links.RenderLink("link", parent, agent.SpawnEventIndex, textfmt.Truncate(parent.Label, 30))
	return dom.El("span", "", app.Text(" · from "), link)
}

func renderStatusReason(state run.State) app.UI {
	if !state.Started || state.Status == run.Complete || state.Status == run.Running {
		return nil
	}
	label := string(state.Status)
	if state.Status == run.Waiting {
		label = "waiting for you"
	}
	return dom.TextEl("div", "reason status-"+string(state.Status), textfmt.Join(label, state.Reason))
}
