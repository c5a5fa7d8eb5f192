// Package report formats the output of `awv inspect`, `awv usage` and `awv prices`.
package report

import (
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/changes"
	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
)

// Report is the output of `awv inspect --json`. Unknown values are null.
type Report struct {
	Runs     []Run     `json:"runs"`
	Problems []Problem `json:"problems"`
	// BookkeepingRecordCount counts the skipped records of unknown types that hold no content.
	BookkeepingRecordCount int `json:"bookkeeping_records"`
}

// Run is one run of a [Report].
type Run struct {
	ID      string     `json:"id"`
	Format  string     `json:"format"`
	Title   *string    `json:"title"`
	Cwd     *string    `json:"cwd"`
	Branch  *string    `json:"branch"`
	Status  run.Status `json:"status"`
	Started *time.Time `json:"started"`
	Ended   *time.Time `json:"ended"`
	// WallSeconds includes idle time; ActiveSeconds does not.
	WallSeconds   *float64 `json:"wall_seconds"`
	ActiveSeconds *float64 `json:"active_seconds"`
	Cost
	ReportedCostUSD   *float64        `json:"stated_cost_usd"`
	Phases            []string        `json:"phases"`
	Agents            []Agent         `json:"agents"`
	MissingAgentCount int             `json:"missing_agents"`
	FilesChanged      []File          `json:"files_changed"`
	Findings          []Finding       `json:"findings"`
	Turns             []Turn          `json:"turns"`
	CostByCause       []CauseCost     `json:"cost_by_cause"`
	CostlyContent     []CostlyContent `json:"costly_content"`
	Notes             []Note          `json:"notes"`
	// UnresolvedWriteCount counts the shell commands that may have changed files that FilesChanged lacks.
	UnresolvedWriteCount int `json:"unresolved_write_commands"`
	// Notices describes what the loaded logs omit. It is absent if they are complete.
	Notices []string `json:"notices,omitempty"`
}

// Agent is one agent of a [Run]. Its totals exclude those of its children.
type Agent struct {
	ID             string     `json:"id"`
	Parent         *string    `json:"parent"`
	Label          string     `json:"label"`
	Phase          *string    `json:"phase"`
	Model          *string    `json:"model"`
	Status         run.Status `json:"status"`
	ToolCallCount  int        `json:"tool_calls"`
	ToolErrorCount *int       `json:"tool_errors"`
	Tokens         *Tokens    `json:"tokens"`
	Cost
}

// Tokens holds token counts. Input excludes cache reads and writes.
type Tokens struct {
	Input      int64 `json:"input"`
	CacheRead  int64 `json:"cache_read"`
	CacheWrite int64 `json:"cache_write"`
	Output     int64 `json:"output"`
}

// Cost is an estimate at list prices. If only some requests have a price, USD is null and AtLeastUSD is the cost of
// those requests.
type Cost struct {
	USD        *float64 `json:"cost_usd"`
	AtLeastUSD *float64 `json:"cost_at_least_usd,omitempty"`
}

// Problem describes input that could not be read. Line is null if the problem affects a whole file.
type Problem struct {
	File    string `json:"file"`
	Line    *int   `json:"line"`
	Message string `json:"message"`
}

// New returns the report for the runs of inputs and for the problems that occurred while loading them.
func New(inputs []findings.Input, problems []loader.Problem) Report {
	report := Report{Runs: []Run{}, Problems: convertProblems(problems)}
	for _, input := range inputs {
		report.Runs = append(report.Runs, convertRun(input))
	}
	return report
}

// convertProblems never returns nil, so that the JSON value is always an array.
func convertProblems(problems []loader.Problem) []Problem {
	reported := make([]Problem, len(problems))
	for i, problem := range problems {
		reported[i] = Problem{File: problem.File, Line: nilIfZero(problem.Line), Message: problem.Message}
	}
	return reported
}

func convertRun(input findings.Input) Run {
	r := input.Run
	totals := r.FinalTotals()
	estimate := input.Attribution
	reported := Run{
		ID:                   r.ID,
		Format:               r.Format,
		Title:                nilIfZero(r.Title),
		Cwd:                  nilIfZero(r.Cwd),
		Branch:               nilIfZero(r.Branch),
		Turns:                convertTurns(r),
		CostByCause:          convertCauses(estimate),
		CostlyContent:        convertCostlyContent(r, estimate),
		Status:               totals.Status,
		Cost:                 convertCost(totals.Usage),
		ReportedCostUSD:      r.ReportedUSD,
		Phases:               []string{},
		MissingAgentCount:    r.MissingAgentCount,
		FilesChanged:         convertFiles(input),
		UnresolvedWriteCount: len(changes.ListUnresolvedWrites(r, input.Commands)),
		Findings:             convertFindings(input),
		Notes:                convertNotes(r),
		Notices:              runfmt.MissingLogNotices(r),
	}
	if notice := input.Commands.DescribeError(); notice != "" {
		reported.Notices = append(reported.Notices, notice)
	}
	if !r.Untimed {
		reported.Started = new(r.Start.UTC())
		reported.WallSeconds = new(r.Duration().Seconds())
		reported.ActiveSeconds = new(timing.ComputeActiveTime(r).Seconds())
		if totals.Status.HasEnded() {
			reported.Ended = new(r.End.UTC())
		}
	}
	for _, workflow := range r.Workflows {
		for _, phase := range workflow.Phases {
			reported.Phases = append(reported.Phases, phase.Title)
		}
	}
	for _, agent := range r.Agents {
		reported.Agents = append(reported.Agents, NewAgent(agent))
	}
	return reported
}

// NewAgent returns the report for the final state of agent.
func NewAgent(agent *run.Agent) Agent {
	state := agent.FinalState()
	return Agent{
		ID:             agent.ID,
		Parent:         nilIfZero(agent.ParentID),
		Label:          agent.Label,
		Phase:          nilIfZero(agent.Phase),
		Model:          nilIfZero(state.Model),
		Status:         state.Status,
		ToolCallCount:  state.CallCount,
		ToolErrorCount: countToolErrors(agent),
		Tokens:         convertTokens(state.Usage),
		Cost:           convertCost(state.Usage),
	}
}

// countToolErrors returns the number of failed calls, or nil if the log omits failures.
func countToolErrors(agent *run.Agent) *int {
	if agent.ErrorsUnknown {
		return nil
	}
	return new(agent.FinalState().ErrorCount)
}

// convertTokens returns the token counts of usage, or nil if they are unknown.
func convertTokens(usage run.Usage) *Tokens {
	if usage.RequestCount == 0 {
		return nil
	}
	return &Tokens{
		Input:      usage.Tokens.Input,
		CacheRead:  usage.Tokens.CacheRead,
		CacheWrite: usage.Tokens.CacheWrite,
		Output:     usage.Tokens.Output,
	}
}

func convertCost(usage run.Usage) Cost {
	switch {
	case !usage.HasPrice():
		return Cost{}
	case usage.UnpricedCount > 0:
		return Cost{AtLeastUSD: &usage.USD}
	}
	return Cost{USD: &usage.USD}
}

func nilIfZero[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}
