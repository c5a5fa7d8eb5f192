package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// session holds the agents that share a root, sorted by start time.
type session struct {
	id         string
	root       *agent
	agents     []*agent
	agentsByID map[string]*agent
	// taskResults is indexed by task id and by call id. Each slice is sorted by time.
	taskResults map[string][]run.StatusChange
	// workflowResults maps the id of each workflow that has ended to its final status.
	workflowResults map[string]run.StatusChange
}

// groupBySession sorts agents by start time and groups them.
func groupBySession(agents []*agent) []*session {
	slices.SortFunc(agents, func(a, b *agent) int {
		return cmp.Or(cmp.Compare(a.firstTime, b.firstTime), cmp.Compare(a.ID, b.ID), cmp.Compare(a.SessionID, b.SessionID))
	})
	var sessions []*session
	sessionsByID := map[string]*session{}
	for _, member := range agents {
		group := sessionsByID[member.SessionID]
		if group == nil {
			group = &session{
				id:          member.SessionID,
				agentsByID:  map[string]*agent{},
				taskResults: map[string][]run.StatusChange{},
			}
			sessionsByID[group.id] = group
			sessions = append(sessions, group)
		}
		group.addAgent(member)
	}
	for _, group := range sessions {
		for _, results := range group.taskResults {
			slices.SortStableFunc(results, compareByTime)
		}
	}
	return sessions
}

func compareByTime(a, b run.StatusChange) int { return cmp.Compare(a.Time, b.Time) }

func (s *session) addAgent(member *agent) {
	s.agents = append(s.agents, member)
	s.agentsByID[member.ID] = member
	if member.isRoot() {
		s.root = member
	}
	for _, result := range slices.Concat(member.taskResults, member.queuedTaskResults) {
		for _, id := range [...]string{result.taskID, result.callID} {
			if id != "" {
				s.taskResults[id] = append(s.taskResults[id], result.StatusChange)
			}
		}
	}
}

// spawnCall is a spawn task and the agent that made the call.
type spawnCall struct {
	*task
	caller    *agent
	isMatched bool
}

// linkSpawns finds the call that started each sub-agent, by id if possible and otherwise by prompt.
func (s *session) linkSpawns() {
	if len(s.agents) == 1 && s.root != nil {
		return
	}
	callsByID, callsByPrompt := s.indexSpawnCalls()
	for _, child := range s.agents {
		child.attachToSpawn(cmp.Or(callsByID[child.metadata.spawnCallID], callsByID[child.ID]))
	}
	for _, child := range s.agents {
		if child.spawnTask == nil && child.metadata.spawnCallID == "" && child.WorkflowID == "" {
			candidates := s.skipUnavailableCalls(callsByPrompt[child.promptKey], child.firstTime)
			callsByPrompt[child.promptKey] = candidates
			if len(candidates) > 0 {
				child.attachToSpawn(candidates[0])
			}
		}
		if !child.isRoot() {
			s.assignParent(child)
		}
	}
}

// indexSpawnCalls indexes the spawn calls by call id and agent id, and those without an agent id by prompt.
func (s *session) indexSpawnCalls() (byID map[string]*spawnCall, byPrompt map[hashKey][]*spawnCall) {
	byID = map[string]*spawnCall{}
	byPrompt = map[hashKey][]*spawnCall{}
	for _, caller := range s.agents {
		for _, started := range caller.tasks {
			if started.kind != taskSpawn {
				continue
			}
			call := &spawnCall{task: started, caller: caller}
			firstCall := cmp.Or(byID[started.id], call)
			byID[started.callID] = call
			byID[started.id] = firstCall
			if started.id == "" && started.promptKey != 0 {
				byPrompt[started.promptKey] = append(byPrompt[started.promptKey], call)
			}
		}
	}
	delete(byID, "")
	return byID, byPrompt
}

// skipUnavailableCalls drops the leading calls that cannot have started an agent at startTime.
func (s *session) skipUnavailableCalls(calls []*spawnCall, startTime run.Time) []*spawnCall {
	for len(calls) > 0 {
		// A call that ended before startTime was an earlier attempt with the same prompt.
		results := s.taskResults[calls[0].callID]
		isEarlierAttempt := len(calls) > 1 && len(results) > 0 && results[0].Time < startTime
		if !calls[0].isMatched && !isEarlierAttempt {
			break
		}
		calls = calls[1:]
	}
	return calls
}

func (a *agent) attachToSpawn(call *spawnCall) {
	if call == nil || call.caller == a || a.isRoot() {
		return
	}
	a.spawnTask = call.task
	a.parent = call.caller
	call.isMatched = true
}

// assignParent sets the parent, label and role of child from its metadata and its spawn call.
func (s *session) assignParent(child *agent) {
	child.Label = child.metadata.label
	child.Role = child.metadata.role
	if spawn := child.spawnTask; spawn != nil {
		child.ParentID = child.parent.ID
		child.SpawnCallID = spawn.callID
		child.Alias = cmp.Or(child.Alias, spawn.name)
		child.Label = cmp.Or(child.Label, spawn.label)
		child.Role = cmp.Or(child.Role, spawn.role)
	} else {
		child.ParentID = cmp.Or(child.metadata.parentID, s.id)
		child.SpawnCallID = child.metadata.spawnCallID
		child.parent = s.agentsByID[child.ParentID]
		child.Internal = child.isInternal()
	}
	if child.parent != nil {
		child.parent.children = append(child.parent.children, child)
	}
}

// isInternal reports whether an agent without a spawn call is a warm-up or one of the CLI's own requests.
func (a *agent) isInternal() bool {
	if strings.HasPrefix(a.ID, "acompact-") || strings.HasPrefix(a.ID, "aprompt_suggestion-") {
		return true
	}
	if a.WorkflowID != "" || a.metadata.spawnCallID != "" || a.metadata.isInWorkflow {
		return false
	}
	if len(a.Events) > 0 && a.Events[0].Kind == run.KindTask {
		return a.Events[0].Title == "Warmup"
	}
	isCall := func(event run.Event) bool { return event.Kind == run.KindCall }
	return len(a.Requests) <= 1 && !slices.ContainsFunc(a.Events, isCall)
}
