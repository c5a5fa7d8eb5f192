package hooklog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// spawnCall is a call that starts an agent.
//
// SubagentStart identifies neither the parent nor the task. The call's result identifies the child, but for a
// foreground agent it arrives only at the end, and for Codex's v2 tools it has no id. A new child is therefore
// matched to the oldest call without a child, and a result may correct that match.
type spawnCall struct {
	parent *agent
	// eventIndex is the index of the call in parent.Events, or -1 if the log has only the result.
	eventIndex  int
	role, alias string
	child       *agent
	// isConfirmed is set once a result has identified child.
	isConfirmed bool
}

const (
	workflowRole = "workflow-subagent"
	// inferredSuffix is appended to the label of an agent that more than one call could have started.
	inferredSuffix = " (inferred)"
	// maxUnmatchedSpawns limits session.unmatchedSpawns, and therefore the cost of inferSpawn.
	maxUnmatchedSpawns = 256
)

// handleAgentStart applies a SubagentStart hook or a subagent_spawn event.
func (s *session) handleAgentStart(child *agent, entry *entry) {
	isFirstStart := !child.hasStarted
	child.hasStarted = true
	if !isFirstStart {
		child.markRunning()
	}
	if entry.parentID != "" {
		child.setParent(s.findOrCreateAgent(entry.parentID, entry))
	}
	hasTask := !entry.isHook && entry.event.Title != ""
	isUnmatched := isFirstStart && child.spawnCall == nil
	switch {
	case child.isRoot():
	case hasTask && isUnmatched && !child.hasPrompt:
		child.setTask(&entry.event)
	case hasTask && !isFirstStart:
		child.addEntryEvent(entry)
	case entry.role == workflowRole:
		child.WorkflowID = cmp.Or(child.WorkflowID, s.findRunningWorkflow())
	case entry.isHook && isUnmatched:
		s.inferSpawn(child, entry)
	}
}

// inferSpawn matches child to the oldest unmatched call that is compatible with its start entry.
func (s *session) inferSpawn(child *agent, entry *entry) {
	recentSpawns := s.unmatchedSpawns[max(len(s.unmatchedSpawns)-maxUnmatchedSpawns, 0):]
	s.unmatchedSpawns = slices.DeleteFunc(recentSpawns, func(call *spawnCall) bool {
		outcome := call.parent.Events[call.eventIndex].Outcome
		return call.child != nil || outcome == run.OutcomeFailed || outcome == run.OutcomeAborted
	})
	isCompatible := func(call *spawnCall) bool {
		matchesRole := call.role == "" || entry.role == "" || strings.EqualFold(call.role, entry.role)
		matchesParent := entry.parentID == "" || call.parent.ID == child.ParentID
		return matchesRole && matchesParent && call.parent != child
	}
	if index := slices.IndexFunc(s.unmatchedSpawns, isCompatible); index >= 0 {
		isAmbiguous := slices.ContainsFunc(s.unmatchedSpawns[index+1:], isCompatible)
		s.unmatchedSpawns[index].attachChild(child, isAmbiguous)
	}
}

// confirmSpawn matches call to the child that result identifies.
func (s *session) confirmSpawn(call *spawnCall, result *entry) {
	reported := &result.child
	call.alias = reported.alias
	if call.child != nil {
		call.child.Alias = call.alias
	}
	if reported.id == "" || s.agentsByID[reported.id] == s.root || reported.id == call.parent.ID {
		return
	}
	child := s.findOrCreateAgent(reported.id, result)
	if child.spawnCall != nil && child.spawnCall.isConfirmed {
		return // call resumed an agent that another call had started.
	}
	if child.spawnCall != call {
		s.reassignInferredMatches(call.child, child.spawnCall)
	}
	if reported.nickname != "" {
		child.Label = reported.nickname
		child.hasExplicitLabel = true
	}
	if call.eventIndex < 0 && !child.hasPrompt && result.event.Title != "" {
		child.setTask(&result.event)
	}
	child.Model = cmp.Or(child.Model, reported.model)
	call.isConfirmed = true
	call.attachChild(child, false)
}

// reassignInferredMatches detaches the child and the call whose inferred matches a result has disproved,
// and matches them to each other. Either may be nil.
func (s *session) reassignInferredMatches(displacedChild *agent, displacedCall *spawnCall) {
	if displacedChild != nil {
		displacedChild.spawnCall = nil
		displacedChild.SpawnCallID = ""
	}
	if displacedCall == nil {
		return
	}
	displacedCall.child = nil
	if displacedChild != nil {
		displacedCall.attachChild(displacedChild, true)
	} else {
		s.unmatchedSpawns = append(s.unmatchedSpawns, displacedCall)
	}
}

func (c *spawnCall) attachChild(child *agent, isAmbiguous bool) {
	c.child = child
	child.spawnCall = c
	child.ParentID = c.parent.ID
	child.Alias = c.alias
	if c.eventIndex < 0 {
		return
	}
	event := c.parent.Events[c.eventIndex]
	child.SpawnCallID = event.CallID
	if !child.hasPrompt {
		child.setTask(&event)
	}
	if !child.hasExplicitLabel && event.Title != "" {
		child.Label = event.Title
		if isAmbiguous {
			child.Label += inferredSuffix
		}
	}
}

// correctParent replaces an inferred parent. parentFileName is the name of a Codex rollout, which ends in its UUID.
func (s *session) correctParent(child *agent, parentFileName string) {
	const uuidSize = 36
	stem := strings.TrimSuffix(parentFileName, ".jsonl")
	if len(stem) < uuidSize || child.spawnCall == nil || child.spawnCall.isConfirmed {
		return
	}
	if parent := s.agentsByID[stem[len(stem)-uuidSize:]]; parent != nil {
		child.setParent(parent)
	}
}
