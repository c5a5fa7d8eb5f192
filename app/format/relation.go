package format

// RelationLister is a [Reader] whose source can affect runs, or depend on sources, that the ID, ParentID and
// SessionID of its own threads do not name. Lists of runs load only related sources together.
type RelationLister interface {
	ListRelations() []Relation
}

// Relation connects a part of a source to the parts of other sources that the linker combines with it.
// Each Relation is independent, so a source that describes many sessions does not connect them to each other.
type Relation struct {
	// IDs are those of threads, or any other names. Parts that have a name in common are related.
	IDs []string
	// Contents holds the hashes of the part's records, and Anchors those of the records that it may have copied.
	// A part is related to each part whose Contents include one of its Anchors. See [Hash].
	Contents, Anchors []uint64
	// Version, if set, changes whenever the part does. Other changes of the source then do not invalidate its runs.
	Version string
}
