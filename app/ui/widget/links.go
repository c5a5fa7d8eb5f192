package widget

import (
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// Links holds the actions that navigate within one run view.
type Links struct {
	// SelectAgent takes an agent's id as its argument.
	SelectAgent dom.Action
	// ShowEvent takes an [FormatEventArg] as its argument.
	ShowEvent dom.Action
}

// NewLinks registers the actions for runView. Call it once, when a view is set up.
func NewLinks(runView *viewer.RunView) Links {
	return Links{
		SelectAgent: dom.NewAction(func(e dom.Event) { runView.ChooseAgent(runView.Run().Agent(e.Arg)) }),
		ShowEvent: dom.NewAction(func(e dom.Event) {
			if id, ok := parseEventArg(runView.Run(), e.Arg); ok {
				runView.ShowEvent(id)
			}
		}),
	}
}

// RenderLink returns a button that shows the event of agent at eventIndex, or selects agent if that is negative.
func (l Links) RenderLink(class string, agent *run.Agent, eventIndex int, label string) app.HTMLElem {
	if eventIndex < 0 {
		return TextButton(class, l.SelectAgent, agent.ID, label)
	}
	return TextButton(class, l.ShowEvent, FormatEventArg(agent, eventIndex), label)
}

// FormatEventArg encodes an event of agent as the argument of [Links.ShowEvent].
func FormatEventArg(agent *run.Agent, eventIndex int) string {
	return strconv.Itoa(eventIndex) + ":" + agent.ID
}

func parseEventArg(r *run.Run, arg string) (id run.EventID, ok bool) {
	number, agentID, _ := strings.Cut(arg, ":")
	eventIndex, err := strconv.Atoi(number)
	agent := r.Agent(agentID)
	if err != nil || agent == nil || eventIndex < 0 || eventIndex >= len(agent.Events) {
		return run.EventID{}, false
	}
	return agent.EventID(eventIndex), true
}
