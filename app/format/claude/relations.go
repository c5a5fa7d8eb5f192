package claude

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
)

// ListRelations implements [format.RelationLister].
func (r *transcriptReader) ListRelations() []format.Relation {
	var relations []format.Relation
	for _, conv := range r.conversations {
		relations = append(relations, conv.describeRelation())
	}
	for _, uuid := range slices.Sorted(maps.Keys(r.summaries)) {
		relations = append(relations, format.Relation{Anchors: []uint64{uint64(uuid)}, Version: r.summaries[uuid]})
	}
	return relations
}

// ListRelations implements [format.RelationLister].
func (r *streamReader) ListRelations() []format.Relation {
	var relations []format.Relation
	for _, stream := range r.sessions {
		for _, conv := range stream.conversations {
			relations = append(relations, conv.describeRelation())
		}
	}
	return relations
}

// describeRelation covers every comparison of findAgentsSharingHistory, linkTeammates and the workflow index.
func (c *conversation) describeRelation() format.Relation {
	relation := format.Relation{IDs: []string{c.ID, c.SessionID, c.WorkflowID}}
	for _, started := range c.tasks {
		relation.IDs = append(relation.IDs, started.workflowID)
	}
	const teamPrefix = "claude team "
	if c.member.team != "" {
		relation.IDs = append(relation.IDs, teamPrefix+c.member.team)
	}
	for _, spawn := range c.teammateSpawns {
		relation.IDs = append(relation.IDs, teamPrefix+spawn.team)
	}
	for i, id := range c.eventIDs {
		relation.Contents = append(relation.Contents, uint64(id.uuid))
		if i == 0 {
			relation.Anchors = append(relation.Anchors, uint64(id.uuid))
		}
	}
	for i, key := range c.requestKeys {
		relation.Contents = append(relation.Contents, uint64(key))
		if i == 0 {
			relation.Anchors = append(relation.Anchors, uint64(key))
		}
	}
	return relation
}

// ListRelations implements [format.RelationLister].
func (r *metadataReader) ListRelations() []format.Relation {
	return []format.Relation{{IDs: []string{r.agentKey.agentID}}}
}

// ListRelations implements [format.RelationLister].
func (r *titleReader) ListRelations() []format.Relation {
	return []format.Relation{{IDs: []string{r.sessionID}}}
}

// ListRelations implements [format.RelationLister].
func (j *journal) ListRelations() []format.Relation {
	ids := []string{j.workflowID}
	for _, entry := range j.entries {
		ids = append(ids, entry.agentID)
	}
	return []format.Relation{{IDs: ids}}
}

// ListRelations implements [format.RelationLister].
func (r *stateFileReader) ListRelations() []format.Relation {
	ids := []string{r.state.workflowID, r.state.sessionID}
	for _, row := range r.state.rows {
		ids = append(ids, row.agentID)
	}
	return []format.Relation{{IDs: ids}}
}

// findSidecarScope returns the session directory of a persisted output or a script.
func findSidecarScope(filePath string) string {
	directory := path.Dir(filePath)
	if path.Base(directory) == "scripts" {
		directory = path.Dir(directory)
	}
	if name := path.Base(directory); name == "tool-results" || strings.HasPrefix(name, "workflow") {
		return path.Dir(directory)
	}
	return directory
}
