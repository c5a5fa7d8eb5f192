package run

// Status is the state of an agent according to its log.
type Status string

// The statuses.
const (
	Running Status = "running"
	// Waiting means blocked on the user, at a permission prompt or an approval.
	Waiting     Status = "waiting"
	Complete    Status = "complete"
	Failed      Status = "failed"
	Interrupted Status = "interrupted"
)

// HasEnded reports whether the agent has stopped. It may still be resumed.
func (s Status) HasEnded() bool { return s != Running && s != Waiting }

// PermissionReasonPrefix precedes the description of a call in the reason of a wait for its permission.
const PermissionReasonPrefix = "permission for "

// StatusChange is a transition of an agent to a status.
type StatusChange struct {
	Time   Time
	Status Status
	// Reason is a one-line cause of a failure, interruption or wait.
	Reason string
}

// SourcePriority ranks the kinds of log that can describe the same agent.
type SourcePriority uint8

// The priorities, lowest first.
const (
	PriorityStream SourcePriority = iota
	PriorityHooks
	PriorityTranscript
)

// Thread is one agent as read by one format.
type Thread struct {
	// ID is the agent's ID in the log. For a root, it is the session ID.
	ID string
	// ParentID is "" for a root.
	ParentID string
	// SessionID is the ID of the root, if known.
	// It assigns a child to its run if the agents between them are not loaded.
	SessionID string
	// HasSessionScopedID is set if ID is unique only within its session, such as the name "worker".
	// A root with such an ID belongs to the run SessionID, which may then have several roots.
	HasSessionScopedID bool
	// TracedSessionID is set if the thread is telemetry about that session. If the session's transcript
	// is loaded, [Reduce] drops the thread, so that its requests count once.
	TracedSessionID string
	// SpawnCallID is the CallID of the parent's call that started the agent, if known.
	SpawnCallID string
	// Alias is another name by which an event's Peer may refer to the agent, unique in its run.
	Alias string
	// InputAgentIDs lists the agents whose output was this agent's input, according to the log.
	InputAgentIDs []string

	// Format is the value that `awv inspect` reports, such as "codex".
	Format   string
	Priority SourcePriority
	// Untimed is set when the log has no timestamps and every Time is a step number.
	Untimed bool
	// ErrorsUnknown is set if the log omits some call failures, so that the error count is a lower bound.
	ErrorsUnknown bool
	// Internal marks a thread that the CLI starts for itself, such as a warm-up.
	// It is not listed, but its usage counts.
	Internal bool
	// MayIncludeInheritedTokens is set if Requests may include tokens of a session that the thread was forked from.
	MayIncludeInheritedTokens bool

	// Label is the agent's display name. If it is empty, Reduce derives it from the first prompt.
	Label string
	// Role is the agent's type, such as "Explore".
	Role string
	// Model is the model to show if no request has one.
	Model string
	// WorkflowID is the ID of the workflow that ran the agent, and Phase its phase in that workflow.
	WorkflowID, Phase string

	// Title and Cwd describe the session.
	Title, Cwd string
	// Branch is the last git branch that the log names, or "".
	Branch string
	// ExitTime is when the agent CLI's process last exited according to the log, or 0.
	ExitTime Time
	// InitialViewState is the URL fragment of the view at which a shared run opens.
	InitialViewState string
	// Omissions is what the shared copy that holds the thread lacks.
	Omissions Omissions
	// ReportedUSD is the total cost of the whole run, if the log reports one.
	ReportedUSD *float64
	// Workflows are the workflows that the thread launched.
	// If the launching thread is not loaded, any agent of a workflow may list it.
	Workflows []Workflow

	// Events, Requests and Statuses are the agent's own, without inherited history, in the order of the log.
	Events   []Event
	Requests []Request
	// Statuses omits the initial status, which is Running.
	Statuses []StatusChange
	// Notes are the revisions that a shared copy holds.
	Notes []Note
}

// AddEvent appends an event and returns its index.
func (t *Thread) AddEvent(event Event) int {
	t.Events = append(growIfFull(t.Events), event)
	return len(t.Events) - 1
}

// AddRequest appends a request.
func (t *Thread) AddRequest(request Request) { t.Requests = append(growIfFull(t.Requests), request) }

// growIfFull doubles the capacity of items if it is exhausted. append grows a large slice by a quarter,
// which copies each element five times, and zeroes capacity that may never be used.
func growIfFull[T any](items []T) []T {
	if len(items) < cap(items) {
		return items
	}
	return append(make([]T, 0, max(2*len(items), 4)), items...)
}

// SetStatus records a status, unless it equals the current one.
func (t *Thread) SetStatus(changeTime Time, status Status, reason string) {
	if status != t.Status() {
		t.Statuses = append(t.Statuses, StatusChange{Time: changeTime, Status: status, Reason: reason})
	}
}

// Status returns the thread's latest status.
func (t *Thread) Status() Status {
	if len(t.Statuses) == 0 {
		return Running
	}
	return t.Statuses[len(t.Statuses)-1].Status
}

// Workflow is a scripted group of agents.
type Workflow struct {
	ID, Name, Description string
	Status                Status
	// Error is the cause of a failure of the workflow itself.
	Error string
	// Phases are in the script's order and include those that have not started.
	Phases []Phase
	// MissingAgentCount counts the agents that the workflow is known to have run but whose logs are not loaded.
	MissingAgentCount int
}

// Phase is a named stage of a workflow.
type Phase struct {
	Title, Detail string
}
