package codex

import (
	"cmp"
	"maps"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/format"
)

// ListRelations implements [format.RelationLister]. A fork is related to its ancestors.
func (r *rolloutReader) ListRelations() []format.Relation {
	var relations []format.Relation
	for _, t := range r.threads {
		id := t.ID
		if id == "" {
			id = r.deriveThreadID(t)
		}
		relation := format.Relation{IDs: []string{id}}
		if t.isUnmarkedFork(id) {
			relation.IDs = slices.Concat(relation.IDs, []string{t.forkedFromID}, t.ancestorIDs)
		}
		if runKey := deriveRunKey(&t.Thread); runKey != "" {
			relation.Contents = []uint64{format.HashString(runKey)}
		}
		relations = append(relations, relation)
	}
	return relations
}

// ListRelations implements [format.RelationLister]. markPossibleForks compares each stream with all others.
func (r *streamReader) ListRelations() []format.Relation {
	var relations []format.Relation
	for _, t := range r.threads {
		relation := format.Relation{IDs: []string{"codex streams", cmp.Or(t.ID, deriveStreamID(t))}}
		if runKey := deriveRunKey(&t.Thread); t.ID == "" && runKey != "" {
			relation.Anchors = []uint64{format.HashString(runKey)}
		}
		relations = append(relations, relation)
	}
	return relations
}

// ListRelations implements [format.RelationLister].
func (index titleIndex) ListRelations() []format.Relation {
	var relations []format.Relation
	for _, id := range slices.Sorted(maps.Keys(index)) {
		relations = append(relations, format.Relation{IDs: []string{id}, Version: index[id]})
	}
	return relations
}
