package outline

import (
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// outcome shows the main agent's status and last message at the playhead.
type outcome struct {
	runView  *viewer.RunView
	links    widget.Links
	showCost dom.Action
}

func newOutcome(runView *viewer.RunView) *outcome {
	showCost := dom.NewSimpleAction(func() { runView.ShowTab(viewer.TabTranscript) })
	return &outcome{runView: runView, links: widget.NewLinks(runView), showCost: showCost}
}

func (o *outcome) render() app.UI {
	type memoKey struct {
		agent   *run.Agent
		outcome transcript.Outcome
		model   string
		cause   string
	}
	snapshot := o.runView.Snapshot()
	mainAgent := snapshot.Run.Agents[0]
	key := memoKey{
		agent:   mainAgent,
		outcome: transcript.DescribeOutcome(snapshot),
		model:   runfmt.Model(snapshot.State(mainAgent).Model),
		cause:   o.describeMainCause(),
	}
	return dom.Memo(key, func() app.UI {
		status := key.outcome.Status
		eventArg := widget.FormatEventArg(mainAgent, key.outcome.EventIndex)
		button := widget.Button("outcome", o.links.ShowEvent, eventArg,
			widget.StatusIcon(status),
			dom.TextEl("b", "status-"+string(status), key.outcome.Label),
			dom.Span("name muted", key.model),
			dom.Span("outcome-text muted", key.outcome.Text),
		).Attr("title", key.outcome.Text)
		if len(snapshot.Run.Agents) == 1 {
			// This is the agent's only row, because the list of agents is hidden.
			widget.WithAgentAttributes(button, mainAgent, status)
		}
		return dom.Div("outcome-section", button, dom.If(key.cause != "", func() app.UI {
			return widget.TextButton("link main-cause", o.showCost, "", key.cause).
				Attr("title", "An estimate. Show the cost by cause")
		}))
	})
}

// describeMainCause names the largest cause of the run's cost while the cost pane is hidden, or returns "".
func (o *outcome) describeMainCause() string {
	if o.runView.Tab() == viewer.TabTranscript || window.IsNarrow() {
		return ""
	}
	estimate := o.runView.Analysis().Attribution()
	if estimate.Usage.USD == 0 {
		return ""
	}
	largest := estimate.RankCauses()[0]
	percent := strconv.FormatFloat(100*largest.USD/estimate.Usage.USD, 'f', 0, 64)
	return "Most cost: " + strings.ToLower(largest.Cause.Label()) + ", " + percent + "%"
}
