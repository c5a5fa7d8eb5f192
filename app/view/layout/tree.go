package layout

import (
	"math"
	"slices"
	"strconv"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// treeBuilder converts the visible agents of a run to nested blocks.
type treeBuilder struct {
	run        *run.Run
	visibility visibility
	font       Font
	// sharedPrefixLengths is indexed by Agent.Index.
	sharedPrefixLengths []int
}

// minStackedPhaseCount is the number of phases from which a column for the root would make the text too small.
const minStackedPhaseCount = 3

// layOutSubtree returns the card of agent, which is a member of box, with its visible descendants to the right.
func (b treeBuilder) layOutSubtree(agent *run.Agent, box *Box) block {
	card := &Card{Rect: Rect{W: CardWidth, H: CardHeight}, Agent: agent, Box: box, IsFolded: b.visibility.isFolded[agent]}
	card.LabelLines = b.font.wrapLabel(agent.Label, b.sharedPrefixLengths[agent.Index])
	card.H += labelLineHeight * float64(len(card.LabelLines)-1)
	cardBlock := block{width: card.W, height: card.H, card: card}
	if card.IsFolded {
		return cardBlock
	}
	if agent.Parent == nil {
		workflows, otherAgents := b.run.GroupChildren(agent)
		if len(workflows) == 1 && len(workflows[0]) >= minStackedPhaseCount && len(otherAgents) == 0 {
			return stackAbove(cardBlock, b.layOutWorkflow(agent, workflows[0]))
		}
	}
	if children := b.layOutChildren(agent); children.height > 0 {
		return joinHorizontally(columnGap, cardBlock, children)
	}
	return cardBlock
}

// stackAbove positions the card of parent above the first phase of workflow, whose phases it aligns at the top.
func stackAbove(parent, workflow block) block {
	const gap = 28
	for i := range workflow.children {
		workflow.children[i].y = 0
	}
	workflow.children[0].box.IsBelowParent = true
	var stack block
	stack.addChild(parent, boxPadding, 0)
	stack.addChild(workflow, 0, parent.height+gap)
	return stack
}

// layOutChildren returns the children of parent, or the roots if parent is nil, with one row per workflow.
func (b treeBuilder) layOutChildren(parent *run.Agent) block {
	var rows block
	workflows, otherAgents := b.run.GroupChildren(parent)
	for _, stages := range workflows {
		rows.appendRow(b.layOutWorkflow(parent, stages))
	}
	if len(otherAgents) > 0 {
		var columns []block
		for i, layer := range assignLayers(otherAgents) {
			box := &Box{Key: formatFanOutKey(parent, i), Title: "Sub-agents", Agents: layer, Parent: parent}
			columns = append(columns, b.layOutGroup(box, false))
		}
		rows.appendRow(joinHorizontally(columnGap, columns...))
	}
	return rows
}

func (b treeBuilder) layOutWorkflow(parent *run.Agent, stages []run.Stage) block {
	var previousBox *Box
	columns := make([]block, len(stages))
	for i, stage := range stages {
		box := &Box{
			Key:      stage.Workflow.ID + "/" + stage.Title,
			Title:    stage.Name(),
			Agents:   stage.Agents,
			Parent:   parent,
			Previous: previousBox,
		}
		columns[i] = b.layOutGroup(box, true)
		previousBox = box
	}
	return joinHorizontally(columnGap-boxPadding, columns...)
}

// layOutGroup arranges the visible members of box. The result includes box itself only for a phase or a large group.
func (b treeBuilder) layOutGroup(box *Box, isPhase bool) block {
	members := b.visibility.selectMembers(box)
	box.IsFoldable = len(box.Agents) > maxUnfoldedSiblings
	box.HiddenCount = len(box.Agents) - len(members)
	if !isPhase && !box.IsFoldable {
		return b.layOutColumns(members, len(members), nil)
	}
	box.IsGrid = len(members) > maxUnfoldedSiblings && !slices.ContainsFunc(members, b.visibility.hasVisibleChildren)
	rowCount := len(members)
	if box.IsGrid {
		// This row count makes the grid approximately square.
		rowCount = int(math.Ceil(math.Sqrt(float64(len(members)) * CardWidth / CardHeight)))
	}
	content := b.layOutColumns(members, rowCount, box)
	box.W = CardWidth + 2*boxPadding
	if box.IsGrid {
		box.W = content.width + 2*boxPadding
	}
	box.H = boxHeaderHeight + content.height + 2*boxPadding
	if box.IsFoldable {
		box.H += rowGap + toggleHeight
	}
	boxBlock := block{width: box.W, height: box.H, box: box}
	boxBlock.addChild(content, boxPadding, boxHeaderHeight+boxPadding)
	return boxBlock
}

// layOutColumns arranges the subtrees of agents in columns of rowCount rows. box may be nil.
func (b treeBuilder) layOutColumns(agents []*run.Agent, rowCount int, box *Box) block {
	gap := float64(rowGap)
	if slices.ContainsFunc(agents, func(agent *run.Agent) bool { return len(agent.Children) > 0 }) {
		gap = columnGap // The fold button extends beyond the right edge of its card.
	}
	var columns block
	for columnAgents := range slices.Chunk(agents, max(rowCount, 1)) {
		var column block
		for _, agent := range columnAgents {
			column.appendRow(b.layOutSubtree(agent, box))
		}
		if columns.width > 0 {
			columns.width += gap
		}
		columns.addChild(column, columns.width, 0)
	}
	return columns
}

// assignLayers groups siblings into layers, so that each agent is one layer after the last of its input agents.
func assignLayers(siblings []*run.Agent) [][]*run.Agent {
	var layers [][]*run.Agent
	layerIndexByID := make(map[string]int, len(siblings))
	for _, agent := range siblings {
		layerIndex := 0
		for _, id := range agent.InputAgentIDs {
			if inputLayerIndex, ok := layerIndexByID[id]; ok {
				layerIndex = max(layerIndex, inputLayerIndex+1)
			}
		}
		layerIndexByID[agent.ID] = layerIndex
		if layerIndex == len(layers) {
			layers = append(layers, nil)
		}
		layers[layerIndex] = append(layers[layerIndex], agent)
	}
	return layers
}

func formatFanOutKey(parent *run.Agent, layerIndex int) string {
	suffix := "/" + strconv.Itoa(layerIndex)
	if parent == nil {
		return suffix
	}
	return parent.ID + suffix
}
