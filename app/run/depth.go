package run

// MaxDepth limits the depth of a run's tree, because it is traversed recursively and wasm has a small stack.
// Deeper agents become siblings at this depth; their ParentID still identifies the agent that spawned them.
const MaxDepth = 100

// flattenDescendants makes every descendant of the agent a direct child.
func (a *Agent) flattenDescendants() {
	for i := 0; i < len(a.Children); i++ {
		child := a.Children[i]
		a.Children = append(a.Children, child.Children...)
		child.Parent = a
		child.Children = nil
	}
}
