package report

import (
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/attribution"
	"github.com/agentic-workflow-viewer/awv/app/analysis/turns"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
)

// maxCostlyContentCount limits the length of [Run.CostlyContent].
const maxCostlyContentCount = 10

// Turn is one prompt with the totals of the work that it caused, including that of sub-agents.
type Turn struct {
	// Prompt and EventIndex are null for work that precedes every logged prompt.
	Prompt         *string    `json:"prompt"`
	EventIndex     *int       `json:"event"`
	Started        *time.Time `json:"started"`
	Status         run.Status `json:"status"`
	ToolCallCount  int        `json:"tool_calls"`
	ToolErrorCount *int       `json:"tool_errors"`
	Cost
}

// CauseCost is the estimated part of a run's cost that has one cause.
type CauseCost struct {
	Cause string `json:"cause"`
	Cost
}

// CostlyContent is the estimated cost of one event.
type CostlyContent struct {
	Agent        string `json:"agent"`
	EventIndex   int32  `json:"event"`
	Title        string `json:"title"`
	Tokens       int64  `json:"tokens"`
	RequestCount int    `json:"requests"`
	Cost
}

func convertTurns(r *run.Run) []Turn {
	reported := []Turn{}
	areErrorsKnown := !r.ErrorsUnknown()
	hasKnownCost := r.FinalTotals().Usage.HasPrice()
	for _, turn := range turns.Build(r) {
		converted := Turn{Status: turn.Status, ToolCallCount: turn.CallCount, Cost: convertCost(turn.Usage)}
		if turn.PromptIndex >= 0 {
			converted.Prompt = &turn.Prompt
			converted.EventIndex = &turn.PromptIndex
		}
		if !r.Untimed {
			converted.Started = new(turn.Start.UTC())
		}
		if areErrorsKnown {
			converted.ToolErrorCount = &turn.ErrorCount
		}
		// In a log that records requests, a turn without any was free.
		if hasKnownCost && turn.Usage.RequestCount == 0 {
			converted.USD = new(0.0)
		}
		reported = append(reported, converted)
	}
	return reported
}

func convertCauses(estimate *attribution.Attribution) []CauseCost {
	reported := []CauseCost{}
	for _, share := range estimate.RankCauses() {
		cost := convertPartOfCost(estimate.Usage, share.USD)
		reported = append(reported, CauseCost{Cause: share.Cause.String(), Cost: cost})
	}
	return reported
}

func convertCostlyContent(r *run.Run, estimate *attribution.Attribution) []CostlyContent {
	reported := []CostlyContent{}
	for _, content := range estimate.RankContent(maxCostlyContentCount) {
		agent, event := r.Event(content.Event)
		reported = append(reported, CostlyContent{
			Agent:        agent.ID,
			EventIndex:   content.Event.Event,
			Title:        runfmt.Event(r, event),
			Tokens:       content.Tokens,
			RequestCount: content.RequestCount,
			Cost:         convertPartOfCost(agent.FinalState().Usage, content.USD),
		})
	}
	return reported
}

// convertPartOfCost returns usd, a part of the cost of total. It is unknown or a lower bound if that cost is.
func convertPartOfCost(total run.Usage, usd float64) Cost {
	total.USD = usd
	return convertCost(total)
}
