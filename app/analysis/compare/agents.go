package compare

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

const (
	// minSimilarity is the share of words that two tasks must have in common to be the same task.
	minSimilarity = 0.4
	// maxSimilarityCount bounds the comparisons of tasks among the children of one pair.
	maxSimilarityCount = 250_000
)

// task is the first instruction of an agent.
type task struct {
	title string
	// signature covers the whole text, because the tasks of a fan-out often differ only after their titles.
	signature string
}

// taskIndex holds the tasks of the agents of both runs.
type taskIndex map[*run.Agent]task

// listTasks returns the tasks of sides. signatures is indexed by side, agent and event.
func listTasks(sides [2]Side, signatures [2][][]uint64) taskIndex {
	tasks := taskIndex{}
	for i, side := range sides {
		for _, agent := range side.Run.Agents {
			eventIndex := slices.IndexFunc(agent.Events, func(event run.Event) bool { return isInstruction(&event) })
			if eventIndex >= 0 && agent.Events[eventIndex].Title != "" {
				signature := strconv.FormatUint(signatures[i][agent.Index][eventIndex], 16)
				tasks[agent] = task{title: agent.Events[eventIndex].Title, signature: signature}
			}
		}
	}
	return tasks
}

// alignAgents pairs the agents of a and b. Two agents can be a pair only if their parents are.
func (tasks taskIndex) alignAgents(a, b *run.Run) []Pair {
	switch {
	case a.HasRoot() && b.HasRoot():
		return tasks.appendSubtree(nil, Pair{Agents: [2]*run.Agent{a.Roots[0], b.Roots[0]}}, a.Roots[1:], b.Roots[1:])
	case a.HasRoot():
		return tasks.appendSubtree(nil, Pair{Agents: [2]*run.Agent{a.Roots[0], nil}}, a.Roots[1:], b.Roots)
	case b.HasRoot():
		return tasks.appendSubtree(nil, Pair{Agents: [2]*run.Agent{nil, b.Roots[0]}}, a.Roots, b.Roots[1:])
	}
	return tasks.appendSiblings(nil, a.Roots, b.Roots, 0)
}

// appendSubtree appends pair and its descendants. The orphans, whose parents are not loaded, count as its children.
func (tasks taskIndex) appendSubtree(pairs []Pair, pair Pair, orphansA, orphansB []*run.Agent) []Pair {
	children := [2][]*run.Agent{orphansA, orphansB}
	for side, agent := range pair.Agents {
		if agent != nil {
			children[side] = slices.Concat(agent.Children, children[side])
		}
	}
	return tasks.appendSiblings(append(pairs, pair), children[A], children[B], pair.Depth+1)
}

func (tasks taskIndex) appendSiblings(pairs []Pair, a, b []*run.Agent, depth int) []Pair {
	m := matcher{a: a, b: b, tasks: tasks, partners: map[*run.Agent]*run.Agent{}}
	m.matchByKey(func(agent *run.Agent) string { return joinKey(agent.Phase, agent.Label, tasks[agent].signature) })
	m.matchByKey(func(agent *run.Agent) string { return joinKey(agent.Phase, agent.Label, tasks[agent].title) })
	m.matchByKey(func(agent *run.Agent) string { return joinKey(agent.Phase, agent.Label) })
	m.matchByKey(func(agent *run.Agent) string { return joinKey(agent.Phase, tasks[agent].signature) })
	m.matchByKey(func(agent *run.Agent) string { return joinKey(agent.Phase, tasks[agent].title) })
	m.matchByKey(func(agent *run.Agent) string { return agent.Label })
	m.matchBySimilarity()
	for _, agent := range a {
		pairs = tasks.appendSubtree(pairs, Pair{Agents: [2]*run.Agent{agent, m.partners[agent]}, Depth: depth}, nil, nil)
	}
	for _, agent := range m.listUnmatched(B) {
		pairs = tasks.appendSubtree(pairs, Pair{Agents: [2]*run.Agent{nil, agent}, Depth: depth}, nil, nil)
	}
	return pairs
}

// joinKey returns "" if the last of parts is empty, which then identifies nothing.
func joinKey(parts ...string) string {
	if parts[len(parts)-1] == "" {
		return ""
	}
	return strings.Join(parts, "\x00")
}

// matcher pairs two lists of siblings in several passes, from the most specific criterion to the least.
type matcher struct {
	a, b  []*run.Agent
	tasks taskIndex
	// partners maps an agent of a to its agent of b.
	partners map[*run.Agent]*run.Agent
}

func (m *matcher) listUnmatched(side int) []*run.Agent {
	if side == A {
		return slices.DeleteFunc(slices.Clone(m.a), func(agent *run.Agent) bool { return m.partners[agent] != nil })
	}
	isMatched := make(map[*run.Agent]bool, len(m.partners))
	for _, agent := range m.partners {
		isMatched[agent] = true
	}
	return slices.DeleteFunc(slices.Clone(m.b), func(agent *run.Agent) bool { return isMatched[agent] })
}

// matchByKey pairs the agents with the same nonempty key, in the order in which they started.
func (m *matcher) matchByKey(getKey func(*run.Agent) string) {
	candidates := map[string][]*run.Agent{}
	for _, agent := range m.listUnmatched(B) {
		key := getKey(agent)
		candidates[key] = append(candidates[key], agent)
	}
	for _, agent := range m.listUnmatched(A) {
		if key := getKey(agent); key != "" && len(candidates[key]) > 0 {
			m.partners[agent] = candidates[key][0]
			candidates[key] = candidates[key][1:]
		}
	}
}

// matchBySimilarity pairs each agent with the one of its phase whose label and task are the most similar.
func (m *matcher) matchBySimilarity() {
	unmatched, candidates := m.listUnmatched(A), m.listUnmatched(B)
	if len(unmatched)*len(candidates) > maxSimilarityCount {
		return
	}
	candidateWords := make([][]string, len(candidates))
	for i, candidate := range candidates {
		candidateWords[i] = m.tasks.listWords(candidate)
	}
	for _, agent := range unmatched {
		words := m.tasks.listWords(agent)
		bestIndex, bestSimilarity := -1, minSimilarity
		for i, candidate := range candidates {
			if candidate == nil || candidate.Phase != agent.Phase {
				continue
			}
			if similarity := measureSimilarity(words, candidateWords[i]); similarity > bestSimilarity {
				bestIndex = i
				bestSimilarity = similarity
			}
		}
		if bestIndex >= 0 {
			m.partners[agent] = candidates[bestIndex]
			candidates[bestIndex] = nil
		}
	}
}

// listWords returns the distinct words of the label and task of agent, sorted.
func (tasks taskIndex) listWords(agent *run.Agent) []string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := strings.FieldsFunc(strings.ToLower(agent.Label+" "+tasks[agent].title), isSeparator)
	slices.Sort(words)
	return slices.Compact(words)
}

// measureSimilarity returns the Jaccard index of two sorted sets.
func measureSimilarity(a, b []string) float64 {
	commonCount := 0
	for _, word := range a {
		if _, isFound := slices.BinarySearch(b, word); isFound {
			commonCount++
		}
	}
	return float64(commonCount) / float64(max(len(a)+len(b)-commonCount, 1))
}
