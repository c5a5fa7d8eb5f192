package edit

import "github.com/agentic-workflow-viewer/awv/app/flow"

// Selection is the selected node or connection of a document. At most one of the two is selected.
type Selection struct {
	document   *Document
	nodeID     string
	connection flow.Connection
	isFormOpen bool
}

// NewSelection returns an empty selection in document.
func NewSelection(document *Document) *Selection { return &Selection{document: document} }

// SelectNode selects nodeID and ends the undo group. The form remains open only if nodeID was already selected.
func (s *Selection) SelectNode(nodeID string) {
	if nodeID != s.nodeID || nodeID == "" {
		s.isFormOpen = false
	}
	s.nodeID = nodeID
	s.connection = flow.Connection{}
	s.document.Editor().EndUndoGroup()
}

// SelectConnection selects connection and deselects the node.
func (s *Selection) SelectConnection(connection flow.Connection) {
	s.Clear()
	s.connection = connection
}

// Clear deselects the node or connection.
func (s *Selection) Clear() { s.SelectNode("") }

// NodeID returns the ID of the selected node, or "".
func (s *Selection) NodeID() string { return s.nodeID }

// Node returns the selected node, or nil if none is selected or an undo has removed it.
func (s *Selection) Node() *flow.Node {
	if s.nodeID == "" {
		return nil
	}
	return s.document.Graph().Node(s.nodeID)
}

// Connection returns the selected connection, or the zero value.
func (s *Selection) Connection() flow.Connection { return s.connection }

// OpenForm opens the settings form of the selected node.
func (s *Selection) OpenForm() { s.isFormOpen = true }

// CloseForm closes the settings form and retains the selection.
func (s *Selection) CloseForm() { s.isFormOpen = false }

// IsFormOpen reports whether a node is selected and its settings form is open.
func (s *Selection) IsFormOpen() bool { return s.isFormOpen && s.Node() != nil }
