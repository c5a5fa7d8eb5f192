package run

// PlanUpdate is one call's change to a checklist.
type PlanUpdate struct {
	Items []PlanItem
	// IsPartial is set if Items are added or updated by ID. Otherwise they replace the checklist.
	IsPartial bool
}

// PlanItem is one step of a checklist. In a partial update, an empty Text or Status leaves that field unchanged.
type PlanItem struct {
	ID string
	// Text is plain text.
	Text   string
	Status PlanStatus
}

// PlanStatus is the progress of a [PlanItem].
type PlanStatus string

// The statuses of a plan item. PlanRemoved takes the item off the checklist.
const (
	PlanPending    PlanStatus = "pending"
	PlanInProgress PlanStatus = "in_progress"
	PlanCompleted  PlanStatus = "completed"
	PlanRemoved    PlanStatus = "removed"
)
