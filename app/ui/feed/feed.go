// Package feed is the view that lists the events of all agents in chronological order.
package feed

import (
	"sort"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

type view struct {
	runView *viewer.RunView
	links   widget.Links
	list    *widget.List

	filter         filter
	filteredEvents dom.Cached[filter, []run.EventID]
	prefixLengths  dom.Cached[*run.Run, []int]
	// playhead is the value of the last frame.
	playhead run.Time

	selectAgent, selectCategory dom.Action
}

// Install adds the Feed tab.
func Install(win *window.Window, runView *viewer.RunView) {
	v := &view{runView: runView, links: widget.NewLinks(runView), list: widget.NewList(28)}
	v.selectAgent = dom.NewAction(func(e dom.Event) {
		v.filter.agentID = e.FieldValue()
		v.list.ScrollTo(0)
	})
	v.selectCategory = dom.NewAction(func(e dom.Event) {
		v.filter.category = e.FieldValue()
		v.list.ScrollTo(0)
	})
	win.AddTab(window.Tab{ID: "feed", Title: "Feed", Render: v.render})
}

// update responds to a change of run or playhead since the last frame.
func (v *view) update(snapshot run.Snapshot) {
	if v.filter.run == nil || v.filter.run.ID != snapshot.Run.ID {
		v.filter = filter{agentID: widget.NoFilter, category: allCategories}
		v.playhead = run.Forever
		v.list.ScrollTo(0)
		if snapshot.Totals().Status == run.Running {
			v.list.FollowEnd()
		}
	}
	v.filter.run = snapshot.Run
	if playhead := v.runView.Playhead(); v.playhead != playhead {
		v.playhead = playhead
		v.list.FollowEnd()
	}
}

func (v *view) render() app.UI {
	snapshot := v.runView.Snapshot()
	v.update(snapshot)
	eventIDs := v.filteredEvents.Get(v.filter, v.filter.selectEvents)
	eventCount := sort.Search(len(eventIDs), func(i int) bool {
		return v.filter.eventTime(eventIDs[i]) > snapshot.Time
	})
	return dom.Div(dom.ClassIf("feed", len(snapshot.Run.Agents) == 1, "single-agent"),
		dom.Div("toolbar", dom.Memo(v.filter, v.renderFilter), dom.Span("muted", textfmt.Count(eventCount, "event"))),
		widget.RenderEmptyState(eventCount == 0, "No such event up to the playhead."),
		v.list.Render("Events", eventCount, func(i int) app.UI { return v.renderRow(snapshot, eventIDs[i]) }))
}

func (v *view) renderFilter() app.UI {
	var categoryOptions []widget.Option
	for _, c := range listCategories() {
		categoryOptions = append(categoryOptions, c.option)
	}
	return dom.Div("slot",
		widget.Select("Agent", widget.ListAgentOptions(v.filter.run), v.filter.agentID, v.selectAgent),
		widget.Select("Kind of event", categoryOptions, v.filter.category, v.selectCategory))
}

func (v *view) renderRow(snapshot run.Snapshot, eventID run.EventID) app.UI {
	agent, _ := snapshot.Run.Event(eventID)
	eventIndex := int(eventID.Event)
	prefixLengths := v.prefixLengths.Get(snapshot.Run, func() []int {
		return runfmt.FindSharedPrefixLengths(snapshot.Run)
	})
	key := row{
		run:                snapshot.Run,
		eventID:            eventID,
		outcome:            agent.OutcomeAt(eventIndex, snapshot.Time),
		isFocused:          v.runView.IsFocused(agent, eventIndex),
		showEvent:          v.links.ShowEvent,
		sharedPrefixLength: prefixLengths[agent.Index],
	}
	return dom.Memo(key, key.render)
}

type row struct {
	run       *run.Run
	eventID   run.EventID
	outcome   run.Outcome
	isFocused bool
	showEvent dom.Action
	// sharedPrefixLength is the part of the agent's label that is truncated first.
	sharedPrefixLength int
}

func (r row) render() app.UI {
	agent, event := r.run.Event(r.eventID)
	kindLabel := event.Kind.String()
	text := runfmt.Event(r.run, event)
	class := "kind-" + event.Kind.String()
	if event.Kind == run.KindCall {
		kindLabel = event.Tool
		text = textfmt.RelativePath(event.Title, r.run.Cwd)
		class = "outcome-" + r.outcome.String()
	}
	if r.outcome == run.OutcomeFailed {
		text = textfmt.Join(text, event.Result)
	}
	return widget.Button("feed-row "+class, r.showEvent, widget.FormatEventArg(agent, int(r.eventID.Event)),
		dom.Span("when muted", runfmt.Position(r.run, r.run.EventTime(r.eventID))),
		dom.El("span", "who", widget.RenderElidedLabel(agent.Label, r.sharedPrefixLength)).Attr("title", agent.Label),
		dom.El("span", "name", dom.Span("what", kindLabel), dom.Span("text", text)),
	).Attr("aria-current", r.isFocused)
}
