package search

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/search"
	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
)

// hitRow determines the appearance of one hit.
type hitRow struct {
	results   *results
	hitIndex  int
	isCurrent bool
	openHit   dom.Action
}

func (v *view) render() app.UI {
	hitCount := 0
	state := "empty"
	if v.results != nil {
		hitCount = len(v.results.hits)
		state = dom.ChooseString(v.results.isComplete(), "done", "searching")
	}
	return dom.Div("search",
		dom.Div("toolbar",
			dom.If(window.IsNarrow(), v.renderField),
			v.renderFilters(),
			dom.Span("muted", describeProgress(v.results)).Attr("role", "status")),
		widget.RenderEmptyState(v.results == nil, v.describeUsage()),
		widget.RenderEmptyState(state == "done" && hitCount == 0,
			"No hits. An edit's confirmation message, system reminders and log metadata are not searched."),
		v.list.Render("Hits", hitCount, func(i int) app.UI {
			key := hitRow{results: v.results, hitIndex: i, isCurrent: i == v.currentHitIndex, openHit: v.openHit}
			return dom.Memo(key, key.render)
		}),
	).Attr("data-search", state)
}

func (v *view) describeUsage() string {
	if v.queryError != nil {
		return v.queryError.Error()
	}
	return "Search prompts, answers, commands, output and edits. Narrow it with file:, tool: or is:failed. " +
		"Enter goes to the next hit, and Tab moves into it."
}

func describeProgress(current *results) string {
	switch {
	case current == nil:
		return ""
	case current.err != nil:
		return "The search stopped early: " + current.err.Error()
	case !current.isComplete():
		return textfmt.Count(len(current.hits), "hit") + " so far · " + strconv.Itoa(int(100*current.progress)) + "%"
	}
	return textfmt.Count(len(current.hits), "hit")
}

func (v *view) renderFilters() app.UI {
	// The key omits the run itself, because listing its tools on every live update would scan all events.
	type memoKey struct {
		runID      string
		agentCount int
		filters    search.Query
	}
	r := v.runView.Run()
	filters := v.query
	filters.Text = ""
	return dom.Memo(memoKey{runID: r.ID, agentCount: len(r.Agents), filters: filters}, func() app.UI {
		return dom.Div("slot",
			widget.Select("Agent", widget.ListAgentOptions(r), filters.AgentID, v.selectAgent),
			widget.Select("Tool", listToolOptions(r), filters.Tool, v.selectTool),
			widget.TextButton("button", v.toggleErrorsOnly, "", "Errors only").Attr("aria-pressed", filters.ErrorsOnly))
	})
}

func listToolOptions(r *run.Run) []widget.Option {
	toolSet := map[string]bool{}
	for _, agent := range r.Agents {
		for i := range agent.Events {
			if tool := agent.Events[i].Tool; tool != "" && !toolSet[tool] {
				toolSet[tool] = true
			}
		}
	}
	options := []widget.Option{{Value: widget.NoFilter, Label: "All tools"}}
	for _, tool := range slices.Sorted(maps.Keys(toolSet)) {
		options = append(options, widget.Option{Value: tool, Label: textfmt.Truncate(tool, 40)})
	}
	return options
}

func (h hitRow) render() app.UI {
	r := h.results.run
	hit := h.results.hits[h.hitIndex]
	agent, event := r.Event(hit.ID)
	kindLabel := event.Kind.String()
	callTitle := ""
	if event.Kind == run.KindCall {
		kindLabel = event.Tool
		callTitle = textfmt.RelativePath(event.Title, r.Cwd)
	}
	if hit.Match == "" && hit.After == "" {
		hit.After = event.Title
	}
	return widget.Button(dom.ClassIf("hit", event.HasFailed(), "failed"), h.openHit, strconv.Itoa(h.hitIndex),
		dom.El("span", "hit-head",
			dom.Span("muted", runfmt.Position(r, r.EventTime(hit.ID))),
			dom.Span("name", agent.Label),
			dom.TextEl("b", "", kindLabel),
			dom.Span("name muted", callTitle)),
		dom.El("span", "name mono", app.Text(hit.Before), dom.TextEl("mark", "", hit.Match), app.Text(hit.After)),
	).Attr("aria-current", h.isCurrent)
}

// renderScrubberMarks marks the time of each hit on the scrubber.
func (v *view) renderScrubberMarks() app.UI {
	type memoKey struct {
		results  *results
		hitCount int
		// midpointPosition changes with the scale of the scrubber, but not with every rebuild of its axis.
		midpointPosition float64
	}
	current := v.results
	if current == nil {
		return nil
	}
	axis := v.runView.Player().Axis()
	midpoint := (current.run.Start + current.run.End) / 2
	key := memoKey{results: current, hitCount: len(current.hits), midpointPosition: axis.Position(midpoint)}
	return dom.Memo(key, func() app.UI { return renderHitMarks(current, axis) })
}

func renderHitMarks(current *results, axis *timing.Axis) app.UI {
	const width = 1000
	var isMarked [width + 1]bool
	var pathData strings.Builder
	for _, hit := range current.hits {
		if x := int(width * axis.Position(current.run.EventTime(hit.ID))); !isMarked[x] {
			isMarked[x] = true
			pathData.WriteString("M" + strconv.Itoa(x) + " 0v1")
		}
	}
	return dom.SVG("svg", "hit-marks", "viewBox", "0 0 1000 1", "preserveAspectRatio", "none", "aria-hidden", "true").
		Body(dom.SVG("path", "", "d", "M0 0"+pathData.String()))
}
