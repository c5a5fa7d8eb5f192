package export

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/format/awvfile"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// Options selects the content of a copy. The zero value redacts secrets and removes images.
type Options struct {
	NoRedact bool
	// IncludeImages retains images, which cannot be redacted.
	IncludeImages         bool
	NoThinking, NoOutputs bool
	// ExcludedAgentIDs lists the agents to exclude together with their descendants.
	ExcludedAgentIDs []string
	// InitialViewState is the URL fragment of the view to open first. It defaults to that of the original run.
	InitialViewState string
	// OpensAtFirstNote omits the view state. A viewer then opens the run at its first note.
	OpensAtFirstNote bool
}

// ExcludedPlaceholder replaces excluded text. The event itself is retained, so that times and counts do not change.
const ExcludedPlaceholder = awvfile.OmittedText

// Copy is the filtered run from which every format is written.
type Copy struct {
	Run *run.Run

	draft      *Draft
	options    Options
	exclusion  *exclusion
	filter     *filter
	onProgress ProgressFunc
	// agents maps the index of each original agent to its copy, or to nil if the agent is excluded.
	agents []*run.Agent
}

// BuildCopy builds the run to export. Unless options.NoRedact is set, it calls [Draft.ScanSecrets] first.
// onProgress is also called while the copy is written.
func (d *Draft) BuildCopy(options Options, onProgress ProgressFunc) (*Copy, error) {
	exclusion, err := d.newExclusion(options, onProgress)
	if err != nil {
		return nil, err
	}
	c := &Copy{
		draft:      d,
		options:    options,
		exclusion:  exclusion,
		filter:     newIdentityFilter(),
		onProgress: onProgress,
		agents:     make([]*run.Agent, len(d.Run.Agents)),
	}
	if !options.NoRedact {
		if err := d.ScanSecrets(onProgress); err != nil {
			return nil, err
		}
		c.filter = newFilter(d.redactor)
	}
	threads, err := c.buildThreads()
	if err != nil {
		return nil, err
	}
	runs := run.Reduce(context.Background(), threads, d.logs.Price)
	if len(runs) != 1 || len(runs[0].Agents) != len(threads) {
		return nil, fmt.Errorf("a term matches the IDs of the %d agents and makes them ambiguous: use a longer term",
			len(threads))
	}
	c.Run = runs[0]
	for i, original := range d.Run.Agents {
		if !exclusion.isAgentExcluded[i] {
			c.agents[i] = c.Run.Agent(c.filter.filterName(original.ID))
		}
	}
	c.Run.Omissions, err = c.countOmissions()
	return c, err
}

// buildThreads returns a filtered thread for each agent that is not excluded.
func (c *Copy) buildThreads() ([]*run.Thread, error) {
	viewState := cmp.Or(c.options.InitialViewState, c.draft.Run.InitialViewState)
	if c.options.OpensAtFirstNote {
		viewState = ""
	}
	viewState = c.filter.filterViewState(c.exclusion.applyToViewState(viewState))
	excludedCountByWorkflow := map[string]int{}
	var threads []*run.Thread
	for i, original := range c.draft.listThreads() {
		if c.exclusion.isAgentExcluded[i] {
			excludedCountByWorkflow[c.filter.filterName(original.WorkflowID)]++
			continue
		}
		thread, err := c.filter.filterThread(c.exclusion.applyToThread(i, original), c.yield)
		if err != nil {
			return nil, err
		}
		thread.InitialViewState = viewState
		threads = append(threads, thread)
	}
	for _, thread := range threads {
		for i := range thread.Workflows {
			thread.Workflows[i].MissingAgentCount += excludedCountByWorkflow[thread.Workflows[i].ID]
		}
	}
	return threads, nil
}

func (c *Copy) yield() error { return c.onProgress(0) }

// resolveExcludedAgents reports, by agent index, whether an agent is listed in ids or descends from a listed agent.
func resolveExcludedAgents(r *run.Run, ids []string) ([]bool, error) {
	isExcluded := make([]bool, len(r.Agents))
	// The tree is flattened at run.MaxDepth, where only ParentID identifies the real parent.
	flattenedChildIDs := map[string][]string{}
	for _, agent := range r.Agents {
		if agent.Depth == run.MaxDepth {
			flattenedChildIDs[agent.ParentID] = append(flattenedChildIDs[agent.ParentID], agent.ID)
		}
	}
	for queue := slices.Clone(ids); len(queue) > 0; queue = queue[1:] {
		agent := r.Agent(queue[0])
		if agent == nil {
			return nil, fmt.Errorf("the run has no agent %q", queue[0])
		}
		if !isExcluded[agent.Index] {
			isExcluded[agent.Index] = true
			queue = append(queue, flattenedChildIDs[agent.ID]...)
		}
	}
	for i, agent := range r.Agents {
		if agent.Parent != nil && isExcluded[agent.Parent.Index] {
			isExcluded[i] = true
		}
	}
	if !slices.Contains(isExcluded, false) {
		return nil, fmt.Errorf("excluding %q leaves the run without agents", ids)
	}
	return isExcluded, nil
}

// ForEachBody calls visit with the filtered body of each event of the copy, in order within each agent.
func (c *Copy) ForEachBody(visit func(run.EventID, run.Body) error) error {
	return c.draft.forEachBody(c.onProgress, func(id run.EventID, body run.Body) error {
		if c.agents[id.Agent] == nil {
			return nil
		}
		return visit(c.convertID(id), c.filterBody(id, body))
	})
}

// forEachIncludedBody is [Copy.ForEachBody] for the events of the copy that isIncluded accepts.
func (c *Copy) forEachIncludedBody(isIncluded func(run.EventID) bool, visit commands.BodyVisitor) error {
	isOriginalIncluded := func(id run.EventID) bool { return c.agents[id.Agent] != nil && isIncluded(c.convertID(id)) }
	return c.draft.logs.ForEachStoredEvent(c.draft.Run, isOriginalIncluded, func(stored *loader.StoredEvent) error {
		if err := c.yield(); err != nil {
			return err
		}
		return visit(c.convertID(stored.ID), c.filterBody(stored.ID, stored.DecodeBody()))
	})
}

// convertID returns the ID in the copy of an event of the original. Its agent must not be excluded.
func (c *Copy) convertID(id run.EventID) run.EventID {
	return c.agents[id.Agent].EventID(int(id.Event))
}

// filterBody applies the exclusions and the filter to the body of the original's event id.
func (c *Copy) filterBody(id run.EventID, body run.Body) run.Body {
	event, body := c.exclusion.applyToEvent(id, body)
	if !c.options.IncludeImages {
		body = removeImages(event.Kind, body)
	}
	_, original := c.draft.Run.Event(id)
	return c.filter.filterBody(original, body)
}

// ReadCommands summarizes the commands of the copy from its filtered bodies, so that the findings and
// changed files of an export hold nothing that the copy lacks.
func (c *Copy) ReadCommands(ctx context.Context) (*commands.Index, error) {
	index := commands.ReadFrom(ctx, c.Run, c.forEachIncludedBody, nil)
	if c.options.NoRedact {
		return index, index.Err
	}
	return index.WithFilteredText(c.draft.redactor.DerivedLine), index.Err
}

// removeImages replaces the images of body with a note that gives their count.
func removeImages(kind run.Kind, body run.Body) run.Body {
	if len(body.Images) == 0 {
		return body
	}
	text := &body.Text
	if kind == run.KindCall {
		text = &body.Output
	}
	if *text != "" {
		*text += "\n\n"
	}
	*text += textfmt.Count(len(body.Images), "image") + " " + ExcludedPlaceholder
	body.Images = nil
	return body
}
