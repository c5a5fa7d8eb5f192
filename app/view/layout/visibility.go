package layout

import (
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

const (
	// maxUnfoldedSiblings is the size of the largest group that is always shown in full.
	maxUnfoldedSiblings = 12
	// foldedSiblingCount is the number of members that a folded group shows.
	foldedSiblingCount = 6
	// cardBudget is the approximate number of cards beyond which deeper levels are folded by default.
	cardBudget = 48
)

// Folds records what the user has folded (true) or unfolded (false), by agent ID or [Box.Key].
type Folds map[string]bool

// agentSet is a set of agents.
type agentSet map[*run.Agent]bool

func (s agentSet) addWithAncestors(agent *run.Agent) {
	for ; agent != nil && !s[agent]; agent = agent.Parent {
		s[agent] = true
	}
}

// visibility determines which agents have a card.
type visibility struct {
	folds    Folds
	isFolded agentSet
	// isRevealed contains the revealed agent and its ancestors.
	isRevealed agentSet
	// needsAttention contains the failed and waiting agents and their ancestors.
	needsAttention agentSet
}

func newVisibility(r *run.Run, folds Folds, revealedAgent *run.Agent) visibility {
	v := visibility{folds: folds, isFolded: agentSet{}, isRevealed: agentSet{}, needsAttention: agentSet{}}
	v.isRevealed.addWithAncestors(revealedAgent)
	foldDepth := findDefaultFoldDepth(r)
	for _, agent := range r.Agents {
		if status := agent.Status(); status == run.Failed || status == run.Waiting {
			v.needsAttention.addWithAncestors(agent)
		}
		isFolded, isSetByUser := folds[agent.ID]
		if !isSetByUser {
			isAncestorOfRevealed := agent != revealedAgent && v.isRevealed[agent]
			isFolded = agent.Depth >= foldDepth && !isAncestorOfRevealed
		}
		if isFolded && len(agent.Children) > 0 {
			v.isFolded[agent] = true
		}
	}
	return v
}

// findDefaultFoldDepth returns the smallest depth, at least 1, whose children would exceed cardBudget.
func findDefaultFoldDepth(r *run.Run) int {
	var childCountByDepth []int
	for _, agent := range r.Agents {
		if agent.Depth == len(childCountByDepth) {
			childCountByDepth = append(childCountByDepth, 0)
		}
		childCountByDepth[agent.Depth] += min(len(agent.Children), maxUnfoldedSiblings)
	}
	depth := 1
	cardCount := childCountByDepth[0]
	for depth < len(childCountByDepth) && cardCount+childCountByDepth[depth] <= cardBudget {
		cardCount += childCountByDepth[depth]
		depth++
	}
	return depth
}

func (v visibility) hasVisibleChildren(agent *run.Agent) bool {
	return len(agent.Children) > 0 && !v.isFolded[agent]
}

// selectMembers returns the visible members of box, in their original order.
func (v visibility) selectMembers(box *Box) []*run.Agent {
	isFolded, isSetByUser := v.folds[box.Key]
	if len(box.Agents) <= maxUnfoldedSiblings || isSetByUser && !isFolded {
		return box.Agents
	}
	predicatesByPriority := []func(*run.Agent) bool{
		func(agent *run.Agent) bool { return v.needsAttention[agent] },
		func(agent *run.Agent) bool { return agent.Status() == run.Running },
		func(*run.Agent) bool { return true },
	}
	var selected []*run.Agent
	for _, isMatch := range predicatesByPriority {
		for _, agent := range box.Agents {
			if len(selected) < foldedSiblingCount && isMatch(agent) && !slices.Contains(selected, agent) {
				selected = append(selected, agent)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(box.Agents), func(agent *run.Agent) bool {
		return !v.isRevealed[agent] && !slices.Contains(selected, agent)
	})
}
