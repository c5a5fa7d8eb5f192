package report

import (
	"github.com/agentic-workflow-viewer/awv/app/analysis/compare"
	"github.com/agentic-workflow-viewer/awv/app/loader"
)

// Comparison is the output of `awv diff --json`.
type Comparison struct {
	RunIDs       Sides[string] `json:"runs"`
	Statuses     Sides[string] `json:"status"`
	IsDifferent  bool          `json:"different"`
	Totals       []Total       `json:"totals"`
	CostByCause  []Total       `json:"cost_by_cause"`
	Agents       []AgentPair   `json:"agents"`
	FilesOnlyInA []string      `json:"files_only_in_a"`
	FilesOnlyInB []string      `json:"files_only_in_b"`
	Problems     []Problem     `json:"problems"`
}

// Sides holds one value of each run. It is null if it is unknown or does not exist.
type Sides[T any] struct {
	A *T `json:"a"`
	B *T `json:"b"`
}

// Total is one number of both runs.
type Total struct {
	Name string `json:"name"`
	Sides[float64]
}

// AgentPair holds the IDs of two aligned agents. FirstDifference is null if their calls are the same or one is missing.
type AgentPair struct {
	Sides[string]
	Label           string      `json:"label"`
	FirstDifference *Sides[int] `json:"first_difference"`
}

// NewComparison returns the report for c and for the problems that occurred while loading its runs.
func NewComparison(c *compare.Comparison, problems []loader.Problem) Comparison {
	a, b := c.Runs[compare.A], c.Runs[compare.B]
	reported := Comparison{
		RunIDs:       Sides[string]{A: &a.ID, B: &b.ID},
		Statuses:     Sides[string]{A: new(string(a.FinalTotals().Status)), B: new(string(b.FinalTotals().Status))},
		IsDifferent:  c.IsDifferent(),
		CostByCause:  []Total{},
		FilesOnlyInA: append([]string{}, c.ExclusiveFiles[compare.A]...),
		FilesOnlyInB: append([]string{}, c.ExclusiveFiles[compare.B]...),
		Problems:     convertProblems(problems),
	}
	for _, metric := range c.Metrics {
		total := Total{Name: metric.Key, Sides: Sides[float64]{A: metric.Numbers[compare.A], B: metric.Numbers[compare.B]}}
		if metric.IsCause {
			reported.CostByCause = append(reported.CostByCause, total)
		} else if metric.Key != compare.StatusKey {
			reported.Totals = append(reported.Totals, total)
		}
	}
	for i := range c.Pairs {
		reported.Agents = append(reported.Agents, convertPair(&c.Pairs[i]))
	}
	return reported
}

func convertPair(pair *compare.Pair) AgentPair {
	var ids [2]*string
	var eventIndexes [2]*int
	events, isDifferent := pair.FirstDifference()
	for side, agent := range pair.Agents {
		if agent != nil {
			ids[side] = &agent.ID
		}
		if events[side] != compare.Absent {
			eventIndexes[side] = &events[side]
		}
	}
	reported := AgentPair{Sides: Sides[string]{A: ids[compare.A], B: ids[compare.B]}, Label: pair.Label()}
	if isDifferent {
		reported.FirstDifference = &Sides[int]{A: eventIndexes[compare.A], B: eventIndexes[compare.B]}
	}
	return reported
}
