package home

import (
	"cmp"
	"slices"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// filterBar edits the filter of Home.
type filterBar struct {
	home *viewer.Home

	selectPeriod, selectProject, selectStatus, clearParam dom.Action
}

func newFilterBar(home *viewer.Home) *filterBar {
	newSelectAction := func(update func(filter *history.Filter, value string)) dom.Action {
		return dom.NewAction(func(e dom.Event) {
			value := e.FieldValue()
			if value == widget.NoFilter {
				value = ""
			}
			filter := home.Options().Filter
			update(&filter, value)
			home.SetFilter(filter)
		})
	}
	b := &filterBar{home: home}
	b.selectPeriod = newSelectAction(func(filter *history.Filter, value string) {
		filter.Since, filter.Until, _ = strings.Cut(value, periodSeparator)
	})
	b.selectProject = newSelectAction(func(filter *history.Filter, value string) { filter.Directory = value })
	b.selectStatus = newSelectAction(func(filter *history.Filter, value string) { filter.Status = value })
	b.clearParam = dom.NewAction(func(e dom.Event) {
		params := home.Options().Filter.Encode()
		params.Del(e.Arg)
		home.SetFilter(history.DecodeFilter(params))
	})
	return b
}

// periodSeparator is between Since and Until in the value of a period option.
const periodSeparator = ".."

func listPeriodOptions() []widget.Option {
	return []widget.Option{
		{Value: widget.NoFilter, Label: "All time"},
		{Value: "24h", Label: "Last 24 hours"},
		{Value: "7d", Label: "Last 7 days"},
		{Value: "30d", Label: "Last 30 days"},
		{Value: "90d", Label: "Last 90 days"},
	}
}

// describePeriod returns the option for the period of filter, which may be none of [listPeriodOptions].
func describePeriod(filter history.Filter) widget.Option {
	value := strings.TrimSuffix(filter.Since+periodSeparator+filter.Until, periodSeparator)
	for _, option := range listPeriodOptions() {
		if option.Value == cmp.Or(value, widget.NoFilter) {
			return option
		}
	}
	label := filter.Since + " to " + filter.Until
	switch {
	case filter.Since == filter.Until:
		label = filter.Since
	case filter.Until == "":
		label = "Since " + filter.Since
	case filter.Since == "":
		label = "Until " + filter.Until
	}
	return widget.Option{Value: value, Label: label}
}

func (b *filterBar) render(report *viewer.Report) app.UI {
	type memoKey struct {
		filter       history.Filter
		projectCount int
		isReading    bool
	}
	filter := b.home.Options().Filter
	return dom.Memo(memoKey{filter, len(report.ProjectLabels), b.home.IsReading()}, func() app.UI {
		project := widget.Option{Value: cmp.Or(filter.Directory, widget.NoFilter), Label: filter.Directory}
		status := widget.Option{Value: cmp.Or(filter.Status, widget.NoFilter), Label: filter.Status}
		return dom.Div("filters",
			b.renderChip("project", "Project contains ", filter.Project),
			b.renderChip("branch", "Branch ", filter.Branch),
			b.renderChip("model", "Model ", filter.Model),
			b.renderChip("failure", "Failure: ", findFailureCause(report, filter.Failure)),
			renderSelect("Period", listPeriodOptions(), describePeriod(filter), b.selectPeriod),
			renderSelect("Project", listProjectOptions(report), project, b.selectProject),
			renderSelect("Status", listStatusOptions(), status, b.selectStatus))
	})
}

func findFailureCause(report *viewer.Report, key string) string {
	for _, failure := range report.Failures {
		if failure.Key == key {
			return failure.Cause
		}
	}
	return key
}

func listProjectOptions(report *viewer.Report) []widget.Option {
	var options []widget.Option
	for directory, label := range report.ProjectLabels {
		option := widget.Option{Value: cmp.Or(directory, history.UnknownKey), Label: cmp.Or(label, "No project")}
		options = append(options, option)
	}
	slices.SortFunc(options, func(a, b widget.Option) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a.Label), strings.ToLower(b.Label)), cmp.Compare(a.Value, b.Value))
	})
	return slices.Insert(options, 0, widget.Option{Value: widget.NoFilter, Label: "All projects"})
}

func listStatusOptions() []widget.Option {
	options := []widget.Option{{Value: widget.NoFilter, Label: "Any status"}}
	for _, status := range history.Statuses() {
		options = append(options, widget.Option{Value: status, Label: strings.ToUpper(status[:1]) + status[1:]})
	}
	return options
}

// renderSelect adds selected to options if it came from the URL and is not among them.
func renderSelect(label string, options []widget.Option, selected widget.Option, onChange dom.Action) app.UI {
	if !slices.ContainsFunc(options, func(option widget.Option) bool { return option.Value == selected.Value }) {
		options = append(options, selected)
	}
	id := "filter-" + strings.ToLower(label)
	dom.SyncValue(id, selected.Value)
	field := widget.Select(label, options, selected.Value, onChange).ID(id).
		Class(dom.ClassIf("chip", selected.Value != widget.NoFilter, "active"))
	return dom.Div("chip-select", field, widget.Icon("down"))
}

// renderChip renders a button that removes the route parameter paramName, or nil if value is empty.
func (b *filterBar) renderChip(paramName, prefix, value string) app.UI {
	const maxValueLength = 32
	if value == "" {
		return nil
	}
	label := dom.Span("name", prefix+textfmt.Truncate(value, maxValueLength))
	return widget.Button("chip active", b.clearParam, paramName, label, widget.Icon("close")).
		Attr("title", "Remove the filter: "+prefix+value)
}
