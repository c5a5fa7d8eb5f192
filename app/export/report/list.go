package report

import (
	"cmp"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

const maxListedTitleLength = 72

// List is the output of `awv list --json`.
type List struct {
	Runs     []ListedRun `json:"runs"`
	Problems []Problem   `json:"problems"`
}

// ListedRun is one run of a [List]. The fields that it shares with [Run] have the same values.
type ListedRun struct {
	ID     string     `json:"id"`
	Format string     `json:"format"`
	Title  *string    `json:"title"`
	Cwd    *string    `json:"cwd"`
	Branch *string    `json:"branch"`
	Status run.Status `json:"status"`
	// IsLive is set while the run is working or waiting for the user.
	IsLive        bool       `json:"live"`
	Started       *time.Time `json:"started"`
	ActiveSeconds *float64   `json:"active_seconds"`
	Cost
	AgentCount       int      `json:"agent_count"`
	FailedAgentCount int      `json:"failed_agent_count"`
	Notices          []string `json:"notices,omitempty"`
}

// NewList returns the report for summaries at now.
func NewList(summaries []*history.Summary, now run.Time, problems []loader.Problem) List {
	list := List{Runs: make([]ListedRun, len(summaries)), Problems: convertProblems(problems)}
	for i, s := range summaries {
		list.Runs[i] = ListedRun{
			ID:               s.ID,
			Format:           s.Format,
			Title:            nilIfZero(s.Title),
			Cwd:              nilIfZero(s.Cwd),
			Branch:           nilIfZero(s.Branch),
			Status:           s.Status,
			IsLive:           s.IsLiveAt(now),
			Cost:             convertCost(s.Usage),
			AgentCount:       s.AgentCount,
			FailedAgentCount: s.FailedAgentCount,
			Notices:          s.Notices,
		}
		if s.Start != 0 {
			list.Runs[i].Started = new(s.Start.UTC())
			list.Runs[i].ActiveSeconds = new(s.ActiveTime.Seconds())
		}
	}
	return list
}

// RunLabeler names runs so that they are distinct among all runs of an index.
type RunLabeler struct {
	zone          history.Zone
	abbreviations map[string]string
	projectLabels map[string]string
}

// NewRunLabeler returns the labeler for allRuns. It formats times in zone.
func NewRunLabeler(allRuns []*history.Summary, zone history.Zone) RunLabeler {
	return RunLabeler{
		zone:          zone,
		abbreviations: history.AbbreviateIDs(allRuns),
		projectLabels: history.LabelProjects(allRuns),
	}
}

func (l RunLabeler) formatStart(s *history.Summary) string {
	if s.Start == 0 {
		return ""
	}
	return l.zone(s.Start).Format("2006-01-02 15:04")
}

func (l RunLabeler) formatProject(s *history.Summary) string {
	return textfmt.Join(l.projectLabels[s.Cwd], s.Branch)
}

// FormatListTable formats summaries at now as a table for a terminal.
func (l RunLabeler) FormatListTable(summaries []*history.Summary, now run.Time) string {
	lines := [][]string{{"ID", "Started", "Status", "Project", "Agents", "Active", "Cost", "Title"}}
	incompleteCount := 0
	for _, s := range summaries {
		var activeTime string
		if s.Start != 0 {
			activeTime = textfmt.Duration(s.ActiveTime)
		}
		title := textfmt.Truncate(s.Title, maxListedTitleLength)
		if s.Badge != "" {
			title += " [" + s.Badge + "]"
		}
		if s.IsIncomplete {
			incompleteCount++
			title += " [logs missing]"
		}
		line := []string{
			l.abbreviations[s.ID], l.formatStart(s), string(s.StatusAt(now)), l.formatProject(s),
			textfmt.Number(s.AgentCount), activeTime, runfmt.Cost(s.Usage), title,
		}
		for i, text := range line {
			line[i] = cmp.Or(textfmt.SingleLine(text), "–")
		}
		lines = append(lines, line)
	}
	isNumber := func(columnIndex int) bool { return 4 <= columnIndex && columnIndex <= 6 }
	footer := textfmt.Count(len(summaries), "run") + ". Costs are estimates at list prices. " +
		history.Spend{IncompleteRunCount: incompleteCount}.IncompleteNotice()
	return alignColumns(lines, isNumber) + "\n" + strings.TrimSpace(footer) + "\n"
}
