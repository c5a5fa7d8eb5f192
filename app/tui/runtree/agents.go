package runtree

import (
	"fmt"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/tui/icon"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
)

const (
	maxIndentDepth = 20
	maxLabelWidth  = 60
	// minTextWidth is the width that the indentation leaves for an agent's own text.
	minTextWidth = 36
)

// agentTree collects the lines of a run's agents.
type agentTree struct {
	run     *run.Run
	wrapper styled.Wrapper
	lines   []styled.Line
}

// addAgent adds the subtree of agent. connector precedes its first line, and indent all later lines.
func (t *agentTree) addAgent(agent *run.Agent, connector, indent string) {
	state := agent.FinalState()
	label := styled.Bold.Text(textfmt.SingleLine(agent.Label)).Truncate(maxLabelWidth)
	heading := styled.Concat(styled.Border.Text(connector), icon.Status(state.Status, icon.Still), styled.Spaces(1), label)
	summary := styled.Muted.Text(textfmt.Join(
		textfmt.SingleLine(agent.Phase),
		textfmt.SingleLine(state.Model),
		runfmt.Elapsed(agent, state),
		runfmt.Calls(state.CallCount, state.ErrorCount),
		runfmt.Tokens(state.Usage),
		runfmt.Cost(state.Usage),
	))
	detailPrefix := styled.Border.Text(indent + "  ")
	if len(agent.Children) > 0 {
		detailPrefix = styled.Border.Text(indent + "│ ")
	}
	detailWrapper := t.wrapper.Narrow(detailPrefix.Width())
	var details []styled.Line
	if line := styled.Concat(heading, styled.Spaces(2), summary); line.Width() <= t.wrapper.Width {
		heading = line
	} else {
		details = wrapFields(splitFields(summary.String(), styled.Muted), detailWrapper)
	}
	if state.Status != run.Complete {
		status := textfmt.Join(string(state.Status), textfmt.SingleLine(state.Reason), t.describeCurrentCall(agent))
		details = append(details, detailWrapper.Wrap(icon.StatusStyle(state.Status).Text(status))...)
	}
	t.lines = append(t.lines, heading)
	t.lines = append(t.lines, styled.Prefix(detailPrefix, detailPrefix, details)...)

	canIndent := t.wrapper.Width-detailPrefix.Width() > minTextWidth
	for i, child := range agent.Children {
		switch {
		case child.Depth > maxIndentDepth || child.Depth > 1 && !canIndent:
			t.addAgent(child, fmt.Sprintf("%s(level %d) ", indent, child.Depth), indent)
		case i < len(agent.Children)-1:
			t.addAgent(child, indent+"├─ ", indent+"│  ")
		default:
			t.addAgent(child, indent+"└─ ", indent+"   ")
		}
	}
}

// describeCurrentCall returns the call that agent is making, or "".
func (t *agentTree) describeCurrentCall(agent *run.Agent) string {
	if call := agent.FindCurrentCall(); call != nil {
		return runfmt.Event(t.run, call)
	}
	return ""
}
