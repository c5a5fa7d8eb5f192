package history

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/summary"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// Grouping is the attribute by which spend is grouped.
type Grouping string

// The groupings.
const (
	ByProject Grouping = "project"
	ByDay     Grouping = "day"
	ByModel   Grouping = "model"
	ByRun     Grouping = "run"
	ByBranch  Grouping = "branch"
)

// Groupings returns all values of [Grouping].
func Groupings() []Grouping { return []Grouping{ByProject, ByDay, ByModel, ByRun, ByBranch} }

// Title is the grouping's column heading.
func (g Grouping) Title() string { return strings.ToUpper(string(g[:1])) + string(g[1:]) }

// SpendGroup is the usage of the requests that have the same key.
type SpendGroup struct {
	// Key is a working directory, a date such as "2027-01-02", a model, a run ID or a branch.
	// It is "" if the log does not record it.
	Key string
	// Label is the display name: a project's distinct label, a run's title, and otherwise the key or "unknown".
	Label string
	// RunCount is the number of runs with a request in the group, excluding internal runs.
	RunCount int
	run.Usage
}

// Spend is the usage of many runs under one grouping.
type Spend struct {
	Grouping Grouping
	// Groups are sorted by date for [ByDay], and otherwise by descending cost and then tokens.
	Groups []SpendGroup
	Total  SpendGroup
	// MayIncludeInheritedTokens lists the IDs of the forked runs whose tokens may include those of their parent session.
	MayIncludeInheritedTokens []string
	// IncompleteRunCount counts the runs that refer to agents whose logs are not loaded.
	IncompleteRunCount int
	// UnpricedRunCount counts the runs with a request that has no price.
	UnpricedRunCount int
	// UndatedRunCount counts the runs that the period excludes because their logs have no timestamps.
	UndatedRunCount int
}

// SumSpend groups the requests that s selects. summaries must be priced, and should include the internal runs.
func (s *Selector) SumSpend(summaries []*Summary, grouping Grouping) Spend {
	totals := spendAggregator{
		spend:    Spend{Grouping: grouping},
		selector: s,
		dates:    dateCache{zone: s.zone},
		groups:   map[string]*groupAccumulator{},
	}
	for _, runSummary := range summaries {
		if s.matchesAttributes(runSummary) {
			totals.addRun(runSummary)
		}
	}
	spend := totals.spend
	spend.Total = totals.overall.SpendGroup
	var projectLabels map[string]string
	if grouping == ByProject {
		projectLabels = LabelProjects(summaries)
	}
	for key, group := range totals.groups {
		group.Label = cmp.Or(projectLabels[key], group.Label, key, "unknown")
		spend.Groups = append(spend.Groups, group.SpendGroup)
	}
	slices.SortFunc(spend.Groups, func(a, b SpendGroup) int {
		if grouping == ByDay {
			return cmp.Compare(a.Key, b.Key)
		}
		return cmp.Or(cmp.Compare(b.USD, a.USD), cmp.Compare(b.Tokens.Total(), a.Tokens.Total()), cmp.Compare(a.Key, b.Key))
	})
	return spend
}

type spendAggregator struct {
	spend    Spend
	selector *Selector
	dates    dateCache
	groups   map[string]*groupAccumulator
	overall  groupAccumulator
}

func (a *spendAggregator) addRun(s *Summary) {
	previousTotal := a.overall.Usage
	for i := range s.Spend {
		if bucket := &s.Spend[i]; a.selector.includesBucket(bucket) {
			a.findOrAddGroup(s, bucket).addUsage(s, bucket.Usage)
			a.overall.addUsage(s, bucket.Usage)
		}
	}
	if a.selector.hasPeriod() && s.Start == 0 && len(s.Spend) > 0 {
		a.spend.UndatedRunCount++
	}
	if a.overall.RequestCount == previousTotal.RequestCount && !a.selector.Matches(s) {
		return
	}
	if a.overall.UnpricedCount > previousTotal.UnpricedCount {
		a.spend.UnpricedRunCount++
	}
	if s.MayIncludeInheritedTokens {
		a.spend.MayIncludeInheritedTokens = append(a.spend.MayIncludeInheritedTokens, s.ID)
	}
	if s.IsIncomplete {
		a.spend.IncompleteRunCount++
	}
}

func (a *spendAggregator) findOrAddGroup(s *Summary, bucket *SpendBucket) *groupAccumulator {
	var key, label string
	switch a.spend.Grouping {
	case ByProject:
		key = s.Cwd
	case ByModel:
		key = bucket.Model
	case ByBranch:
		key = s.Branch
	case ByRun:
		key = s.ID
		label = s.Title
	case ByDay:
		if bucket.Time != 0 {
			key = a.dates.formatDate(bucket.Time)
		}
	}
	if a.groups[key] == nil {
		a.groups[key] = &groupAccumulator{SpendGroup: SpendGroup{Key: key, Label: label}}
	}
	return a.groups[key]
}

// groupAccumulator sums a group. The buckets of one run must be added consecutively.
type groupAccumulator struct {
	SpendGroup
	lastRun *Summary
}

func (g *groupAccumulator) addUsage(s *Summary, usage run.Usage) {
	g.Usage = g.Plus(usage)
	if g.lastRun != s && !s.IsInternal {
		g.lastRun = s
		g.RunCount++
	}
}

// IncompleteNotice returns a sentence on the runs that lack logs, or "" if there are none.
func (s Spend) IncompleteNotice() string {
	if s.IncompleteRunCount == 0 {
		return ""
	}
	return "Agents of " + textfmt.Count(s.IncompleteRunCount, "run") +
		" are referred to but not loaded, so their spend is not included."
}

// UndatedNotice returns a sentence on the runs that the period cannot include, or "" if there are none.
func (s Spend) UndatedNotice() string {
	if s.UndatedRunCount == 0 {
		return ""
	}
	return "The period excludes " + textfmt.Count(s.UndatedRunCount, "run") + " without timestamps."
}

// Table returns a table with one row per group. The first column has the keys, or for [ByRun] the IDs and titles.
func (s Spend) Table() summary.Table {
	const maxTitleLength = 48
	keyColumn := summary.Column{Name: s.Grouping.Title()}
	runCountColumn := summary.Column{Name: "Runs", Unit: summary.Count}
	table := summary.NewUsageTable("Spend by "+string(s.Grouping), keyColumn, runCountColumn)
	for _, group := range s.Groups {
		name := cmp.Or(group.Key, group.Label)
		if s.Grouping == ByRun {
			name += " " + textfmt.Truncate(group.Label, maxTitleLength)
		}
		cells := []summary.Cell{summary.TextCell(name), summary.NumberCell(group.RunCount)}
		table.AddUsageRow(summary.Row{Cells: cells}, group.Usage)
	}
	if s.Grouping == ByDay {
		table.SortColumnIndex = 0
	}
	return table
}
