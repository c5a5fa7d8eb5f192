package check

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// costTolerance absorbs the rounding error of a sum, so that a cost equal to the budget passes.
const costTolerance = 1e-9

// BudgetResult compares the cost of all runs with the budget.
type BudgetResult struct {
	HasPassed bool
	Message   string
}

// evaluateBudget sums allRuns, which include the internal ones. Its message takes log text only from results.
func evaluateBudget(allRuns []*run.Run, results []RunResult, hasUnreadFile bool, maxCostUSD float64) BudgetResult {
	total := history.SumUsage(allRuns)
	cost, budget := formatAmounts(total.USD, maxCostUSD)
	unknownCauses := listUnknownCostCauses(total, results)
	if hasUnreadFile {
		unknownCauses = append(unknownCauses, "a file could not be read to its end")
	}
	isOverBudget := total.USD > maxCostUSD+costTolerance
	switch {
	case isOverBudget && len(unknownCauses) > 0:
		return BudgetResult{Message: fmt.Sprintf("The cost of at least %s is over the budget of %s", cost, budget)}
	case isOverBudget:
		return BudgetResult{Message: fmt.Sprintf("The cost of %s is over the budget of %s", cost, budget)}
	case len(unknownCauses) > 0:
		causes := strings.Join(unknownCauses, "; ")
		return BudgetResult{Message: fmt.Sprintf("The cost is unknown and may be over the budget of %s: %s", budget, causes)}
	}
	return BudgetResult{HasPassed: true, Message: fmt.Sprintf("The cost of %s is within the budget of %s", cost, budget)}
}

// formatAmounts formats both amounts with enough decimals to state budgetUSD and to distinguish costUSD from it.
func formatAmounts(costUSD, budgetUSD float64) (cost, budget string) {
	const minDecimalCount, maxDecimalCount = 2, 6
	for decimalCount := minDecimalCount; decimalCount <= maxDecimalCount; decimalCount++ {
		cost = strconv.FormatFloat(costUSD, 'f', decimalCount, 64)
		budget = strconv.FormatFloat(budgetUSD, 'f', decimalCount, 64)
		isBudgetExact := len(budget) >= len(strconv.FormatFloat(budgetUSD, 'f', -1, 64))
		if cost != budget && isBudgetExact {
			break
		}
	}
	return "$" + cost, "$" + budget
}

func listUnknownCostCauses(total run.Usage, results []RunResult) []string {
	unpricedModels := map[string]bool{}
	var unmeteredCount, incompleteCount int
	for _, result := range results {
		if result.Run.FinalTotals().Usage.RequestCount == 0 {
			unmeteredCount++
		}
		if result.Run.MissingAgentCount > 0 || !result.Run.HasRoot() {
			incompleteCount++
		}
		collectUnpricedModels(result.Run, unpricedModels)
	}
	var causes []string
	if total.UnpricedCount > 0 {
		cause := "no price for " + textfmt.Count(total.UnpricedCount, "request")
		if len(unpricedModels) > 0 {
			cause += " to " + strings.Join(slices.Sorted(maps.Keys(unpricedModels)), ", ")
		}
		causes = append(causes, cause)
	}
	if unmeteredCount > 0 {
		causes = append(causes, "no token counts in "+textfmt.Count(unmeteredCount, "run"))
	}
	if incompleteCount > 0 {
		causes = append(causes, "agents without logs in "+textfmt.Count(incompleteCount, "run"))
	}
	return causes
}

func collectUnpricedModels(r *run.Run, models map[string]bool) {
	for _, agent := range r.Agents {
		for i, request := range agent.Requests {
			if request.Model != "" && agent.RequestUsage(i).UnpricedCount > 0 {
				models[textfmt.SingleLine(request.Model)] = true
			}
		}
	}
}
