package hooklog

import (
	"cmp"
	"strconv"
)

// router assigns each entry to a session and detects duplicate entries.
type router struct {
	seenEntryIDs map[string]bool
	// sessionsByHookAgent maps each agent id that appears in a hook, in any log, to its session id.
	sessionsByHookAgent map[string]string
	sessionIDs          map[string]bool
	scopes              map[scopeKey]*scope
	// unnamedLogCount is the number of logs that have neither a header nor a session id.
	unnamedLogCount int
}

// scope is the routing state of the logs under one header, or of one file without a header.
type scope struct {
	// lastSessionID is the session of the last entry, and lastInferredID that of the last entry without a session id.
	lastSessionID, lastInferredID string
	// defaultRunID identifies the run of entries that belong to no session.
	defaultRunID    string
	sessionsByAgent map[string]string
}

type scopeKey struct {
	name        string
	sourceIndex int
}

// routeEntry returns the id of the session that entry belongs to. isNew is false if entry is a duplicate.
func (r *router) routeEntry(entry *entry, sourceIndex int) (sessionID string, isNew bool) {
	if r.seenEntryIDs[entry.id] {
		return "", false
	}
	if entry.id != "" {
		setMapValue(&r.seenEntryIDs, entry.id, true)
	}
	sessionID = entry.sessionID
	if entry.isDemo && sessionID != "" {
		return sessionID, true
	}
	logScope := r.findOrCreateScope(entry.scopeName, sourceIndex)
	if sessionID == "" {
		sessionID = r.inferSession(entry, logScope)
		logScope.lastInferredID = sessionID
	} else {
		setMapValue(&r.sessionIDs, sessionID, true)
	}
	logScope.lastSessionID = sessionID
	for _, agentID := range [...]string{entry.agentID, entry.child.id} {
		if !isSubagentID(agentID) {
			continue
		}
		setMapValue(&logScope.sessionsByAgent, agentID, sessionID)
		if entry.isHook {
			setMapValue(&r.sessionsByHookAgent, agentID, sessionID)
		}
	}
	return sessionID, true
}

func isSubagentID(agentID string) bool { return agentID != "" && agentID != RootAgentID }

// inferSession returns the session id for an entry that has none.
func (r *router) inferSession(entry *entry, logScope *scope) string {
	agentSessionID := cmp.Or(
		logScope.sessionsByAgent[entry.parentID],
		logScope.sessionsByAgent[entry.agentID],
		r.sessionsByHookAgent[entry.parentID],
		r.sessionsByHookAgent[entry.agentID],
	)
	switch {
	case agentSessionID != "":
		return agentSessionID
	case !entry.hasNoSession && logScope.lastSessionID != "":
		return logScope.lastSessionID
	case r.sessionIDs[entry.parentID]:
		return entry.parentID
	case r.sessionIDs[entry.agentID]:
		return entry.agentID
	case isSubagentID(entry.agentID) && logScope.lastInferredID != "":
		// If a client attached one sub-agent to a session, its other sub-agents belong there too.
		// They cannot change the root's status.
		return logScope.lastInferredID
	}
	if logScope.defaultRunID == "" {
		logScope.defaultRunID = r.allocateRunID(entry.scopeName)
	}
	return logScope.defaultRunID
}

func (r *router) allocateRunID(scopeName string) string {
	if scopeName != "" {
		return scopeName
	}
	r.unnamedLogCount++
	if r.unnamedLogCount == 1 {
		return RootAgentID
	}
	return RootAgentID + "-" + strconv.Itoa(r.unnamedLogCount)
}

func (r *router) findOrCreateScope(name string, sourceIndex int) *scope {
	key := scopeKey{name: name}
	if name == "" {
		key.sourceIndex = sourceIndex
	}
	if r.scopes[key] == nil {
		setMapValue(&r.scopes, key, new(scope))
	}
	return r.scopes[key]
}
