package follow

import (
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// Project holds the runs of one working directory.
type Project struct {
	Cwd string
	// Name is a suffix of Cwd that no other project has, or "".
	Name string
	Runs []*history.Summary
	// UrgentCount is the number of runs that need the user, and LiveCount that of live runs. A run may be both.
	UrgentCount, LiveCount int
}

// GroupByProject groups the summaries that contain every word of query. The runs of ranking that need the user
// come first, then live runs, and so do their projects. The order of summaries is otherwise preserved.
func GroupByProject(summaries []*history.Summary, ranking []history.RankedRun, query string, now run.Time) []Project {
	isUrgent := map[string]bool{}
	var urgent, live, others []*history.Summary
	for _, ranked := range ranking {
		if ranked.Attention.NeedsUser() {
			isUrgent[ranked.ID] = true
			urgent = append(urgent, ranked.Summary)
		}
	}
	for _, summary := range summaries {
		switch {
		case isUrgent[summary.ID]:
		case summary.IsLiveAt(now):
			live = append(live, summary)
		default:
			others = append(others, summary)
		}
	}
	terms := textfmt.ParseQuery(query)
	labels := history.LabelProjects(summaries)
	var projects []Project
	indexByCwd := map[string]int{}
	for _, summary := range slices.Concat(urgent, live, others) {
		if !summary.MatchesText(terms, now) {
			continue
		}
		if _, isKnown := indexByCwd[summary.Cwd]; !isKnown {
			indexByCwd[summary.Cwd] = len(projects)
			projects = append(projects, Project{Cwd: summary.Cwd, Name: labels[summary.Cwd]})
		}
		project := &projects[indexByCwd[summary.Cwd]]
		project.Runs = append(project.Runs, summary)
		if isUrgent[summary.ID] {
			project.UrgentCount++
		}
		if summary.IsLiveAt(now) {
			project.LiveCount++
		}
	}
	return projects
}
