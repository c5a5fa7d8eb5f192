package findings

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/changes"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// conflict is a file that agents edited while they worked at the same time, with each agent's first such edit.
type conflict struct {
	path  string
	edits []run.EventID
}

func newSharedFileFinder(_ context.Context, input *Input) finder {
	var conflicts []conflict
	for _, file := range input.Files {
		if edits := findConcurrentEdits(input.Run, file); len(edits) > 0 {
			conflicts = append(conflicts, conflict{file.Path, edits})
		}
	}
	return func(at playhead) []Finding { return findSharedFiles(input.Run, conflicts, at) }
}

// editSpan is the interval in which an edit may conflict with that of another agent.
type editSpan struct {
	id         run.EventID
	start, end run.Time
}

// findConcurrentEdits returns, for each agent, its first edit of file whose span overlaps that of another agent.
func findConcurrentEdits(r *run.Run, file changes.File) []run.EventID {
	isFromOtherAgent := func(edit changes.Edit) bool { return edit.ID.Agent != file.Edits[0].ID.Agent }
	if !slices.ContainsFunc(file.Edits, isFromOtherAgent) {
		return nil
	}
	spans := listEditSpans(r, file)
	var edits []run.EventID
	isListed := map[int32]bool{}
	for len(spans) > 0 {
		end := spans[0].end
		size := 1
		hasSeveralAgents := false
		for ; size < len(spans) && spans[size].start < end; size++ {
			end = max(end, spans[size].end)
			hasSeveralAgents = hasSeveralAgents || spans[size].id.Agent != spans[0].id.Agent
		}
		for _, span := range spans[:size] {
			if hasSeveralAgents && !isListed[span.id.Agent] {
				isListed[span.id.Agent] = true
				edits = append(edits, span.id)
			}
		}
		spans = spans[size:]
	}
	return edits
}

// listEditSpans returns a span for each edit of file, sorted by start. It is the agent's turn, except for
// an ancestor of another editor, whose turn includes the time that it waits for that editor.
func listEditSpans(r *run.Run, file changes.File) []editSpan {
	isAncestor := map[*run.Agent]bool{}
	for _, agent := range file.Agents(r) {
		for ancestor := agent.Parent; ancestor != nil && !isAncestor[ancestor]; ancestor = ancestor.Parent {
			isAncestor[ancestor] = true
		}
	}
	spans := make([]editSpan, len(file.Edits))
	for i, edit := range file.Edits {
		spans[i] = editSpan{edit.ID, edit.Time, edit.Time}
		if agent := r.Agents[edit.ID.Agent]; !isAncestor[agent] {
			spans[i].start, spans[i].end = findTurnBounds(agent, r.EventTime(edit.ID))
		}
	}
	slices.SortStableFunc(spans, func(a, b editSpan) int { return cmp.Compare(a.start, b.start) })
	return spans
}

// findTurnBounds returns the interval around t in which the agent had not ended.
func findTurnBounds(agent *run.Agent, t run.Time) (start, end run.Time) {
	statuses := agent.Statuses
	nextIndex := sort.Search(len(statuses), func(i int) bool { return agent.StatusTime(i) >= t })
	start = agent.Start
	for i := min(nextIndex, len(statuses)-1); i > 0; i-- {
		if statuses[i-1].Status.HasEnded() && agent.StatusTime(i) <= t {
			start = agent.StatusTime(i)
			break
		}
	}
	for i := nextIndex; i < len(statuses); i++ {
		if statuses[i].Status.HasEnded() {
			return start, agent.StatusTime(i)
		}
	}
	return start, agent.End
}

// findSharedFiles reports the conflicts at the playhead, grouped by their set of agents.
func findSharedFiles(r *run.Run, conflicts []conflict, at playhead) []Finding {
	var byAgentSet eventGroups[string]
	pathsByAgentSet := map[string][]string{}
	for _, shared := range conflicts {
		edits := filterUntil(r, shared.edits, at.time)
		if len(edits) < 2 {
			continue
		}
		agentIndexes := make([]int32, len(edits))
		for i, id := range edits {
			agentIndexes[i] = id.Agent
		}
		slices.Sort(agentIndexes)
		key := fmt.Sprint(agentIndexes)
		pathsByAgentSet[key] = append(pathsByAgentSet[key], textfmt.SingleLine(textfmt.RelativePath(shared.path, r.Cwd)))
		for _, id := range edits {
			byAgentSet.add(key, id)
		}
	}
	var results []Finding
	for _, key := range byAgentSet.keys {
		results = append(results, newSharedFileFinding(r, byAgentSet.events[key], pathsByAgentSet[key]))
	}
	return results
}

func newSharedFileFinding(r *run.Run, edits []run.EventID, paths []string) Finding {
	finding := newFinding(r, SharedFile, Note, edits)
	if len(paths) == 1 {
		finding.Headline = finding.formatSubject() + " edited " + paths[0] + " concurrently"
		finding.Detail = finding.formatAgentList()
	} else {
		finding.Headline = finding.formatSubject() + " edited the same " + textfmt.Count(len(paths), "file") + " concurrently"
		finding.Detail = textfmt.Join(finding.formatAgentList(), textfmt.SingleLine(strings.Join(paths, ", ")))
	}
	return finding
}
