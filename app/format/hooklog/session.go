package hooklog

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// session builds the agents of one root from entries.
type session struct {
	root       *agent
	agents     []*agent
	agentsByID map[string]*agent
	// now is the timestamp or the step number of the entry that is being applied.
	now          run.Time
	hasCallHooks bool
	// hasEnded is set from a SessionEnd until the next entry.
	hasEnded bool
	// isRootIdle is set while the root is between turns.
	isRootIdle bool
	// activeAgents holds every agent that has not ended. Agents that have ended are removed lazily.
	activeAgents []*agent
	// unmatchedSpawns holds the spawn calls that have no child yet, oldest first.
	unmatchedSpawns []*spawnCall
	// workflowIndexes maps a workflow's task id to its index in root.Workflows.
	workflowIndexes map[string]int
	// waitingCount is the number of agents whose status is Waiting.
	waitingCount int
}

func newSession(id string, isUntimed, hasCallHooks bool) *session {
	created := &session{agentsByID: map[string]*agent{}, workflowIndexes: map[string]int{}, hasCallHooks: hasCallHooks}
	created.root = created.addAgent(run.Thread{ID: id, Untimed: isUntimed})
	created.agentsByID[""] = created.root
	created.agentsByID[RootAgentID] = created.root
	return created
}

func (s *session) addAgent(thread run.Thread) *agent {
	thread.Format = FormatName
	thread.Priority = run.PriorityHooks
	added := &agent{Thread: thread, session: s}
	s.agents = append(s.agents, added)
	s.activeAgents = append(s.activeAgents, added)
	s.agentsByID[thread.ID] = added
	return added
}

// findOrCreateAgent returns the agent with id. A new agent starts at entry.
func (s *session) findOrCreateAgent(id string, entry *entry) *agent {
	found := s.agentsByID[id]
	if found == nil {
		found = s.addAgent(run.Thread{
			ID:                 id,
			ParentID:           s.root.ID,
			SessionID:          s.root.ID,
			Untimed:            s.root.Untimed,
			HasSessionScopedID: true,
		})
		if !entry.isHook {
			found.Label = deriveLabel(id)
		}
		found.addStartEvent(entry)
	}
	found.hasHooks = found.hasHooks || entry.isHook
	return found
}

// deriveLabel converts an id such as "row_counter" to "Row Counter".
// It returns "" for a long id with digits, which is probably generated.
func deriveLabel(id string) string {
	const maxNameSize = 24
	if len(id) > maxNameSize && strings.ContainsAny(id, "0123456789") {
		return ""
	}
	words := strings.FieldsFunc(id, func(r rune) bool { return r == '_' || r == '-' })
	for i, word := range words {
		initial, size := utf8.DecodeRuneInString(word)
		words[i] = string(unicode.ToUpper(initial)) + word[size:]
	}
	return strings.Join(words, " ")
}

// appendThreads appends a snapshot of each agent to threads.
func (s *session) appendThreads(threads []*run.Thread) []*run.Thread {
	// A CLI that is opened and closed without a prompt fires hooks, but is not a run.
	isActivity := func(event run.Event) bool { return event.Kind != run.KindNotice }
	if s.hasEnded && len(s.agents) == 1 && !slices.ContainsFunc(s.root.Events, isActivity) {
		return threads
	}
	snapshots := make([]run.Thread, len(s.agents))
	for i, current := range s.agents {
		snapshots[i] = current.takeSnapshot()
		threads = append(threads, &snapshots[i])
	}
	return threads
}

func (s *session) applyEntry(entry *entry) {
	if s.root.Untimed {
		s.now++
	} else {
		s.now = cmp.Or(entry.event.Time, s.now)
	}
	s.hasEnded = false
	s.root.Cwd = cmp.Or(s.root.Cwd, entry.cwd)
	s.root.Title = cmp.Or(entry.sessionTitle, s.root.Title)
	isKnownAgent := s.agentsByID[entry.agentID] != nil
	// Claude Code's internal agents, such as compaction, fire SubagentStop without a start or a transcript.
	// Old versions omit the agent id from every SubagentStop.
	isUnattributed := entry.agentID == "" || !isKnownAgent && entry.hasEmptyRole
	if entry.isHook && entry.kind == kindComplete && isUnattributed {
		return
	}
	target := s.findOrCreateAgent(entry.agentID, entry)
	target.updateMetadata(entry)
	if !isKnownAgent && entry.parentID != "" && entry.kind != kindComplete {
		target.setParent(s.findOrCreateAgent(entry.parentID, entry))
	}
	s.dispatchEntry(target, entry)
	s.updateBackgroundTask(entry)
	if len(s.root.Events) == 0 {
		s.root.addStartEvent(entry)
	}
}

func (s *session) dispatchEntry(target *agent, entry *entry) {
	switch entry.kind {
	case kindSessionStart:
		if entry.isHook && entry.event.Title == "Session resume" {
			s.interruptChildren(func(*agent) bool { return true }, "the session was resumed without it")
		}
		if entry.event.Title != "Session compact" {
			target.addEntryEvent(entry)
		}
	case kindPrompt:
		target.handlePrompt(entry)
	case kindCall:
		target.handleCall(entry)
	case kindResult:
		target.handleResult(entry)
	case kindSpawn:
		s.handleAgentStart(target, entry)
	case kindComplete, kindAnswer, kindError, kindInterrupt:
		target.handleTurnEnd(entry)
		s.correctParent(target, entry.parentFileName)
	case kindPermission:
		target.handlePermissionRequest(entry)
	case kindWaitNotification:
		if s.waitingCount == 0 && target.hasOpenCalls() {
			target.updateStatus(run.Waiting, entry.event.Title)
		}
	case kindWaitEnd:
		target.endWait(s.now)
	case kindRequest:
		target.handleModelRequest(entry)
	case kindSessionEnd:
		s.handleSessionEnd()
	default:
		target.addEntryEvent(entry)
	}
}

func (s *session) handleSessionEnd() {
	const reason = "the session ended"
	s.hasEnded = true
	s.root.ExitTime = s.now
	s.interruptChildren(func(*agent) bool { return true }, reason)
	for i := range s.root.Workflows {
		if workflow := &s.root.Workflows[i]; !workflow.Status.HasEnded() {
			workflow.Status = run.Interrupted
		}
	}
	switch {
	case s.root.Status().HasEnded():
	case s.isRootIdle:
		s.root.updateStatus(run.Complete, "")
	default:
		s.root.updateStatus(run.Interrupted, reason)
	}
}

// interruptChildren ends the active sub-agents that satisfy isSelected, because a stopped agent fires no hook.
func (s *session) interruptChildren(isSelected func(*agent) bool, reason string) {
	for _, child := range s.activeAgents {
		if child != s.root && child.hasHooks && !child.Status().HasEnded() && isSelected(child) {
			child.updateStatus(run.Interrupted, reason)
		}
	}
	s.activeAgents = slices.DeleteFunc(s.activeAgents, func(child *agent) bool { return child.Status().HasEnded() })
}

// updateBackgroundTask applies the start or the end of a Claude Code workflow or background agent.
func (s *session) updateBackgroundTask(entry *entry) {
	if entry.workflow.ID != "" {
		// A resumed workflow has a new task id and its previous workflow id.
		index := slices.IndexFunc(s.root.Workflows, func(known run.Workflow) bool { return known.ID == entry.workflow.ID })
		if index < 0 {
			index = len(s.root.Workflows)
			s.root.Workflows = append(s.root.Workflows, run.Workflow{})
		}
		s.root.Workflows[index] = entry.workflow
		s.workflowIndexes[entry.taskID] = index
		return
	}
	if entry.taskID == "" || !entry.taskStatus.HasEnded() {
		return
	}
	if index, isWorkflow := s.workflowIndexes[entry.taskID]; isWorkflow {
		workflow := &s.root.Workflows[index]
		workflow.Status = entry.taskStatus
		s.interruptChildren(func(child *agent) bool { return child.WorkflowID == workflow.ID }, "its workflow ended")
	} else if child := s.agentsByID[entry.taskID]; child != nil && !child.Status().HasEnded() {
		child.updateStatus(entry.taskStatus, "")
	}
}

// findRunningWorkflow returns the id of the only running workflow, or "" if there are none or several.
func (s *session) findRunningWorkflow() string {
	var id string
	for _, workflow := range s.root.Workflows {
		if workflow.Status.HasEnded() {
			continue
		}
		if id != "" {
			return ""
		}
		id = workflow.ID
	}
	return id
}
