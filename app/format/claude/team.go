package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// teamLeadName is the name by which teammates address the session that leads their team.
const teamLeadName = "team-lead"

// teamMember identifies an agent within a team.
type teamMember struct{ team, name string }

// teammateSpawn is a call that started a teammate.
type teammateSpawn struct {
	teamMember
	callID    string
	timestamp run.Time
}

// readMembership reads the team and agent name from a session's record.
func (c *conversation) readMembership(record jsonl.Value) {
	if team := record.Get("teamName"); team.Exists() && c.member.name == "" {
		c.member = teamMember{team: c.interner.Intern(team), name: c.interner.Intern(record.Get("agentName"))}
	}
}

// readTeammateSpawn reads the team and name in fields, which is a spawn call's input or its result's details.
func (c *conversation) readTeammateSpawn(fields, callID jsonl.Value, timestamp run.Time) {
	if team := fields.Get("team_name"); team.Exists() {
		member := teamMember{team: c.interner.Intern(team), name: c.interner.Intern(fields.Get("name"))}
		c.teammateSpawns = append(c.teammateSpawns, teammateSpawn{
			teamMember: member,
			callID:     format.ReadLine(callID),
			timestamp:  timestamp,
		})
	}
}

// isShutdownApproval reports whether input is the message with which a teammate approves its shutdown.
func isShutdownApproval(input jsonl.Value) bool {
	if nested := input.Get("message"); nested.Kind() == jsonl.Object {
		input = nested
	}
	return input.Get("type").EqualsString("shutdown_response") && input.Get("approve").IsTrue()
}

func (a *agent) isTeammateSession() bool {
	return a.isRoot() && a.member.name != "" && a.member.name != teamLeadName
}

// linkTeammates moves each teammate that ran as a session of its own, with its sub-agents, into its lead's session.
func linkTeammates(agents []*agent) {
	if !slices.ContainsFunc(agents, (*agent).isTeammateSession) {
		return
	}
	var leads []*agent
	for _, current := range agents {
		if current.isRoot() && !current.isTeammateSession() {
			leads = append(leads, current)
		}
	}
	slices.SortFunc(leads, compareOriginality)
	leadIDsByTeammateID := map[string]string{}
	for _, current := range agents {
		if !current.isTeammateSession() {
			continue
		}
		if lead, callID := findLead(leads, current); lead != nil {
			leadIDsByTeammateID[current.ID] = lead.ID
			current.convertToTeammate(lead, callID)
		}
	}
	for _, current := range agents {
		leadID, isMoved := leadIDsByTeammateID[current.SessionID]
		if !isMoved {
			continue
		}
		if !current.isRoot() {
			current.metadata.parentID = cmp.Or(current.metadata.parentID, current.SessionID)
		}
		current.SessionID = leadID
		// Hooks report these agents under the teammate's session, so only a global id merges both.
		current.HasSessionScopedID = false
	}
}

// findLead returns the session that started teammate, and the spawn call if it is known.
// Team names are reused, so the spawn closest in time is selected.
func findLead(leads []*agent, teammate *agent) (lead *agent, callID string) {
	minGap := run.Forever
	for _, candidate := range leads {
		for _, spawn := range candidate.teammateSpawns {
			gap := max(spawn.timestamp-teammate.firstTime, teammate.firstTime-spawn.timestamp)
			if spawn.teamMember == teammate.member && gap < minGap {
				minGap = gap
				lead = candidate
				callID = spawn.callID
			}
		}
	}
	if lead != nil {
		return lead, callID
	}
	idPrefix, hasSessionPrefix := strings.CutPrefix(teammate.member.team, "session-")
	for _, candidate := range leads {
		wasActive := candidate.firstTime <= teammate.firstTime && teammate.firstTime <= candidate.latestTime
		matchesID := hasSessionPrefix && idPrefix != "" && strings.HasPrefix(candidate.ID, idPrefix)
		if matchesID || wasActive && candidate.member.team == teammate.member.team {
			return candidate, ""
		}
	}
	return nil, ""
}

func (a *agent) convertToTeammate(lead *agent, callID string) {
	a.metadata = agentMetadata{spawnCallID: callID}
	if callID == "" {
		a.metadata.label = a.member.name
	}
	a.Alias = a.member.name
	lead.Alias = teamLeadName
	// The lead's cost-state does not cover other processes.
	lead.ReportedUSD = nil
	if len(a.Events) > 0 && (a.Events[0].Kind == run.KindAgentMessage || a.Events[0].Kind == run.KindPrompt) {
		a.Events = slices.Clone(a.Events)
		a.Events[0].Kind = run.KindTask
		a.Events[0].Peer = ""
	}
}
