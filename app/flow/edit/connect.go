package edit

import (
	"errors"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/flow"
)

// Connect adds connection, or returns an error if it is invalid.
func (e *Editor) Connect(connection flow.Connection) error {
	if len(e.graph.Connections) >= flow.MaxConnections {
		return errSizeLimit
	}
	if err := validateConnection(e.graph, connection); err != nil {
		return err
	}
	e.applyEdit("", func(graph *flow.Graph) { graph.Connections = append(graph.Connections, connection) })
	return nil
}

// Reconnect changes the target of connection to targetID. It retains the index, which determines execution order.
func (e *Editor) Reconnect(connection flow.Connection, targetID string) error {
	index := slices.Index(e.graph.Connections, connection)
	if index < 0 || connection.Target == targetID {
		return nil
	}
	connection.Target = targetID
	if err := validateConnection(e.graph, connection); err != nil {
		return err
	}
	e.applyEdit("", func(graph *flow.Graph) { graph.Connections[index] = connection })
	return nil
}

// Disconnect removes connection.
func (e *Editor) Disconnect(connection flow.Connection) {
	e.applyEdit("", func(graph *flow.Graph) {
		removeConnections(graph, func(candidate flow.Connection) bool { return candidate == connection })
	})
}

// IsDangling reports whether connection refers to a missing node or port. Imported files can contain such connections.
func IsDangling(graph *flow.IndexedGraph, connection flow.Connection) bool {
	source := graph.Node(connection.Source)
	return source == nil || graph.Node(connection.Target) == nil || !slices.Contains(source.Ports(), connection.Port)
}

// RemoveDanglingConnections removes the connections for which [IsDangling] is true.
func (e *Editor) RemoveDanglingConnections() {
	indexed := flow.NewIndexedGraph(e.graph)
	e.applyEdit("", func(graph *flow.Graph) {
		removeConnections(graph, func(connection flow.Connection) bool { return IsDangling(indexed, connection) })
	})
}

func removeConnections(graph *flow.Graph, predicate func(flow.Connection) bool) {
	graph.Connections = slices.DeleteFunc(graph.Connections, predicate)
}

// matchPort returns a predicate for the connections that start at port of nodeID.
func matchPort(nodeID string, port flow.Port) func(flow.Connection) bool {
	return func(connection flow.Connection) bool { return connection.Source == nodeID && connection.Port == port }
}

func validateConnection(graph *flow.Graph, connection flow.Connection) error {
	indexed := flow.NewIndexedGraph(graph)
	targetType := indexed.NodeType(connection.Target)
	switch {
	case IsDangling(indexed, connection):
		return errors.New("a connection needs a source port and a target node")
	case connection.Source == connection.Target:
		return errors.New("a node cannot be connected to itself: loop through an If / Else or an Approval")
	case targetType == flow.Start:
		return errors.New("the Start node cannot be the target of a connection")
	case slices.Contains(graph.Connections, connection):
		return errors.New("this connection already exists")
	case connection.Port == flow.SubAgent && targetType != flow.Agent:
		return errors.New("only an agent can be a sub-agent")
	}
	return nil
}
