package run

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// Reduce combines threads into runs, newest first. Threads with the same ID become one agent,
// so a run that is loaded twice, or from several kinds of log, counts once.
//
// Reduce does not modify threads. The runs share their slices, so the caller must not modify them either.
// ctx supplies the yield function; its cancellation is ignored.
func Reduce(ctx context.Context, threads []*Thread, price Pricer) []*Run {
	agents := mergeByID(threads)
	linkParents(agents)

	rootsBySession := map[string][]*Agent{}
	for _, agent := range agents {
		if agent.Parent == nil {
			sessionID := resolveSessionID(agent)
			rootsBySession[sessionID] = append(rootsBySession[sessionID], agent)
		}
	}
	runs := make([]*Run, 0, len(rootsBySession))
	for sessionID, roots := range rootsBySession {
		runs = append(runs, buildRun(ctx, sessionID, roots, price))
	}
	slices.SortFunc(runs, func(a, b *Run) int { return cmp.Or(cmp.Compare(b.End, a.End), cmp.Compare(a.ID, b.ID)) })
	return runs
}

// resolveSessionID returns the ID of the run to which an agent without a loaded parent belongs.
func resolveSessionID(root *Agent) string {
	if root.ParentID == "" && root.HasSessionScopedID {
		return cmp.Or(root.SessionID, root.ID)
	}
	if root.ParentID == "" || root.Internal {
		return root.ID
	}
	return cmp.Or(root.SessionID, root.ParentID)
}

// linkParents attaches each agent to its parent, or else to its session's root. It never creates a cycle.
func linkParents(agents map[string]*Agent) {
	ancestors := ancestorIndex{}
	// Sorted keys make the edge at which a cycle is broken independent of the file order.
	for _, key := range slices.Sorted(maps.Keys(agents)) {
		agent := agents[key]
		if agent.ParentID == "" || agent.Internal {
			continue
		}
		declaredParent := cmp.Or(agents[makeScopedKey(agent.SessionID, agent.ParentID)], agents[agent.ParentID])
		for _, parent := range []*Agent{declaredParent, agents[agent.SessionID]} {
			if parent != nil && ancestors.findRoot(parent) != agent {
				agent.Parent = parent
				ancestors[agent] = parent
				parent.Children = append(parent.Children, agent)
				break
			}
		}
	}
}

// ancestorIndex is a union-find structure that maps each linked agent to one of its ancestors.
type ancestorIndex map[*Agent]*Agent

// findRoot returns the root of the tree of agent, and halves the path to it.
func (index ancestorIndex) findRoot(agent *Agent) *Agent {
	for index[agent] != nil {
		if grandparent := index[index[agent]]; grandparent != nil {
			index[agent] = grandparent
		}
		agent = index[agent]
	}
	return agent
}

func compareByStart(a, b *Agent) int {
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.ID, b.ID))
}

func buildRun(ctx context.Context, sessionID string, roots []*Agent, price Pricer) *Run {
	slices.SortFunc(roots, compareByStart)
	firstRoot := roots[0]
	r := &Run{
		ID:               sessionID,
		Format:           firstRoot.Format,
		InitialViewState: firstRoot.InitialViewState,
		Omissions:        firstRoot.Omissions,
		Untimed:          firstRoot.Untimed || firstRoot.Start == 0,
		Internal:         firstRoot.Internal,
		Start:            max(firstRoot.Start, 1),
		Roots:            roots,
		ReportedUSD:      firstRoot.ReportedUSD,
		agentsByName:     map[string]*Agent{},
		childrenBySpawn:  map[EventID]*Agent{},
	}
	r.eventsByTime = sync.OnceValue(r.listEventsByTime)
	for _, root := range roots {
		r.addSubtree(ctx, root, price)
	}
	for _, agent := range r.Agents {
		r.linkSpawns(agent)
		r.addWorkflows(agent.Workflows)
		r.Start = min(r.Start, agent.Start)
		r.End = max(r.End, agent.End)
		r.Cwd = cmp.Or(r.Cwd, agent.Cwd)
		r.Branch = cmp.Or(r.Branch, agent.Branch)
	}
	r.Title = chooseRunTitle(firstRoot)
	return r
}

func chooseRunTitle(root *Agent) string {
	title := cmp.Or(root.Title, root.findFirstTitle(KindPrompt, KindTask))
	// A stream has no prompt. Without this fallback, all its runs would have the title "main".
	if title == "" && root.ParentID == "" {
		title = root.findFirstTitle(KindAnswer)
	}
	return cmp.Or(title, root.Label)
}

func (r *Run) addWorkflows(workflows []Workflow) {
	for _, workflow := range workflows {
		if r.findWorkflow(workflow.ID) == nil {
			r.Workflows = append(r.Workflows, workflow)
			r.MissingAgentCount += workflow.MissingAgentCount
		}
	}
}

// addSubtree indexes agent and its descendants and appends them to r.Agents in pre-order.
func (r *Run) addSubtree(ctx context.Context, agent *Agent, price Pricer) {
	agent.Index = len(r.Agents)
	agent.SpawnEventIndex = -1
	r.Agents = append(r.Agents, agent)
	r.registerNames(agent)
	if agent.Start == 0 || agent.Untimed != r.Untimed {
		agent.isPinnedToStart = true
		agent.Untimed = true
		agent.Start = r.Start
		if agent.Parent != nil {
			agent.Start = agent.Parent.Start
		}
	}
	if agent.ParentID == "" {
		agent.Label = cmp.Or(agent.Label, "main")
	}
	agent.Label = cmp.Or(agent.Label, agent.findFirstTitle(KindPrompt, KindTask), agent.Role, agent.ID)
	timeslice.Yield(ctx)
	agent.buildIndex(price)

	if agent.Depth == MaxDepth-1 {
		agent.flattenDescendants()
	}
	slices.SortFunc(agent.Children, compareByStart)
	for _, child := range agent.Children {
		child.Depth = agent.Depth + 1
		r.addSubtree(ctx, child, price)
	}
}

// registerNames adds the ID and alias of agent to r.agentsByName. A duplicate ID,
// which only a corrupt log produces, gets a suffix.
func (r *Run) registerNames(agent *Agent) {
	for r.hasAgentID(agent.ID) {
		agent.ID += "#" + strconv.Itoa(agent.Index)
	}
	r.agentsByName[agent.ID] = agent
	if agent.Alias != "" && r.agentsByName[agent.Alias] == nil {
		r.agentsByName[agent.Alias] = agent
	}
}

func (r *Run) hasAgentID(id string) bool {
	agent := r.agentsByName[id]
	return agent != nil && agent.ID == id
}

// linkSpawns associates each spawn call of agent with its child, and counts the calls whose child is not loaded.
func (r *Run) linkSpawns(agent *Agent) {
	childrenByCallID := make(map[string]*Agent, len(agent.Children))
	for _, child := range agent.Children {
		if child.SpawnCallID != "" {
			childrenByCallID[child.SpawnCallID] = child
		}
	}
	unmatchedCount := 0
	for i := range agent.Events {
		event := &agent.Events[i]
		if event.Action != ActionSpawn {
			continue
		}
		child := cmp.Or(childrenByCallID[event.CallID], r.agentsByName[event.Peer])
		hasSpawned := event.Outcome == OutcomeOK || event.Peer != ""
		switch {
		case child == nil && hasSpawned && agent.Depth < MaxDepth:
			unmatchedCount++
		case child != nil && child.Parent == agent && child.SpawnEventIndex < 0:
			child.SpawnEventIndex = i
			r.childrenBySpawn[agent.EventID(i)] = child
		}
	}
	// A child without a spawn call probably belongs to one of the unmatched calls.
	for _, child := range agent.Children {
		if child.SpawnEventIndex < 0 && child.WorkflowID == "" && child.ParentID == agent.ID {
			unmatchedCount--
		}
	}
	r.MissingAgentCount += max(unmatchedCount, 0)
}

func (t *Thread) findFirstTitle(kinds ...Kind) string {
	for i := range t.Events {
		if event := &t.Events[i]; slices.Contains(kinds, event.Kind) && event.Title != "" {
			return event.Title
		}
	}
	return ""
}

// Threads returns one thread per agent, from which [Reduce] builds the same run. They share the run's slices.
func (r *Run) Threads() []*Thread {
	threads := make([]*Thread, len(r.Agents))
	for i, agent := range r.Agents {
		threads[i] = new(agent.Thread)
		if agent.isPinnedToStart {
			threads[i].Untimed = !r.Untimed
		}
	}
	return threads
}
