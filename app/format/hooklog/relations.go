package hooklog

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/agentic-workflow-viewer/awv/app/format"
)

// ListRelations implements [format.RelationLister]. An entry that creates no thread in its own source,
// such as the end of a session, still belongs to its session.
func (r *reader) ListRelations() []format.Relation {
	versionsBySessionID := map[string]uint64{}
	// routingNames holds the names by which the router may assign the entries without a session id.
	routingNames := map[string]bool{}
	for _, e := range r.entries {
		if e.sessionID != "" {
			entryHash := format.CombineHashes(uint64(e.event.Time), uint64(e.event.InputRef.Size))
			versionsBySessionID[e.sessionID] = format.CombineHashes(versionsBySessionID[e.sessionID], entryHash)
			continue
		}
		routingNames[cmp.Or(e.scopeName, RootAgentID)] = true
		for _, agentID := range [...]string{e.agentID, e.parentID} {
			if isSubagentID(agentID) {
				routingNames[agentID] = true
			}
		}
	}
	var relations []format.Relation
	for _, sessionID := range slices.Sorted(maps.Keys(versionsBySessionID)) {
		version := strconv.FormatUint(versionsBySessionID[sessionID], 16)
		relations = append(relations, format.Relation{IDs: []string{sessionID}, Version: version})
	}
	if len(routingNames) > 0 {
		relations = append(relations, format.Relation{IDs: slices.Sorted(maps.Keys(routingNames))})
	}
	return relations
}
