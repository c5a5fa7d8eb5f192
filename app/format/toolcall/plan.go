package toolcall

import (
	"cmp"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// findPlanItems returns the argument in input that lists the whole checklist.
func findPlanItems(input jsonl.Value) jsonl.Value { return input.GetFirst("todos", "plan", "items") }

func findPlanText(item jsonl.Value) jsonl.Value {
	return item.GetFirst("content", "description", "step", "text")
}

func readItemStatus(item jsonl.Value) run.PlanStatus {
	if item.Get("completed").IsTrue() {
		return run.PlanCompleted
	}
	return cmp.Or(ParsePlanStatus(string(item.Get("status").Bytes())), run.PlanPending)
}

// FindCurrentStep returns the text of the checklist's item that is in progress, or else of its first pending or its
// last item.
func FindCurrentStep(input jsonl.Value) jsonl.Value {
	var firstPending, last jsonl.Value
	for _, item := range findPlanItems(input).Items() {
		last = findPlanText(item)
		switch readItemStatus(item) {
		case run.PlanInProgress:
			return last
		case run.PlanPending:
			firstPending = cmp.Or(firstPending, last)
		default:
		}
	}
	return cmp.Or(firstPending, last)
}

// decodePlan decodes the arguments of a call that replaces the checklist. It returns nil if input has no list.
func decodePlan(input jsonl.Value) *run.PlanUpdate {
	items := findPlanItems(input)
	if items.Kind() != jsonl.Array {
		return nil
	}
	update := new(run.PlanUpdate)
	for _, item := range items.Items() {
		update.Items = append(update.Items, run.PlanItem{Text: findPlanText(item).Text(), Status: readItemStatus(item)})
	}
	return update
}

// ParsePlanStatus converts the status of a plan item. It returns "" for a missing or unknown status.
func ParsePlanStatus(status string) run.PlanStatus {
	switch status {
	case "pending", "blocked":
		return run.PlanPending
	case "in_progress":
		return run.PlanInProgress
	case "completed", "done":
		return run.PlanCompleted
	case "removed", "deleted", "cancelled":
		return run.PlanRemoved
	}
	return ""
}
