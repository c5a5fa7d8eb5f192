package otel

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// The functions in this file infer the spans that a running or killed program has not exported.
// They have no effect on a complete trace.

// maxStepGap is the longest delay between the end of an agent's step and its next request.
const maxStepGap = 250 * time.Millisecond

// mergeOpenSteps moves the spans of each step that has not ended to their agent, which they do not name.
func mergeOpenSteps(agents []*agent) []*agent {
	var open []*agent
	for _, current := range agents {
		if current.span == nil {
			open = append(open, current)
		}
	}
	targetsByStep := matchStepsByTime(open)
	if len(targetsByStep) == 0 {
		targetsByStep = matchCallsByName(open)
	}
	for _, current := range agents {
		if target := targetsByStep[current]; target != nil {
			target.members = append(target.members, current.members...)
		}
		current.enclosing = cmp.Or(targetsByStep[current.enclosing], current.enclosing)
	}
	return slices.DeleteFunc(agents, func(a *agent) bool { return targetsByStep[a] != nil })
}

// matchStepsByTime maps each open step to the agent whose previous step ended closest to its start.
func matchStepsByTime(open []*agent) map[*agent]*agent {
	type candidate struct {
		owner *agent
		end   int64
	}
	var candidates []candidate
	for _, current := range open {
		if step := current.findLastMember(spanStep); step != nil {
			candidates = append(candidates, candidate{current, step.end})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.end, b.end) })
	targetsByStep := map[*agent]*agent{}
	for _, step := range open {
		if step.findLastMember(spanStep) != nil || step.members[0].prompt != nil {
			continue
		}
		// Some SDKs round a start time down to a millisecond.
		start := step.members[0].start + int64(time.Millisecond)
		index := sort.Search(len(candidates), func(i int) bool { return candidates[i].end > start })
		if index > 0 && start-candidates[index-1].end <= int64(maxStepGap) {
			targetsByStep[step] = candidates[index-1].owner
			candidates = slices.Delete(candidates, index-1, index)
		}
	}
	return targetsByStep
}

// matchCallsByName handles the AI SDK's older spans, in which a request ends after its calls and is their parent.
func matchCallsByName(open []*agent) map[*agent]*agent {
	agentsByName := map[string]*agent{}
	targetsByStep := map[*agent]*agent{}
	for _, current := range open {
		switch name := current.members[0].name; {
		case name == "" || current.findLastMember(spanStep) != nil:
		case current.findLastMember(spanRequest) != nil:
			agentsByName[name] = current
		case agentsByName[name] != nil:
			targetsByStep[current] = agentsByName[name]
		}
	}
	return targetsByStep
}

func (a *agent) findLastMember(kind spanKind) *span {
	for _, member := range slices.Backward(a.members) {
		if member.kind == kind {
			return member
		}
	}
	return nil
}

func (a *agent) findFirstSpan() *span {
	if a.span != nil {
		return a.span
	}
	return a.members[0]
}

// findPrompt returns the agent's first input, or nil.
func (a *agent) findPrompt() *content {
	if a.span != nil && a.span.prompt != nil {
		return a.span.prompt
	}
	for _, member := range a.members {
		if member.kind == spanRequest {
			return member.prompt
		}
	}
	return nil
}

// linkOrphans sets the parent of each agent that has a missing ancestor. It is the agent that passed the orphan's
// prompt to a tool or, failing that, the first agent of the trace if that one is still running.
func linkOrphans(agents []*agent) {
	slices.SortStableFunc(agents, func(a, b *agent) int {
		return cmp.Compare(a.findFirstSpan().start, b.findFirstSpan().start)
	})
	// Only earlier agents are candidates, so that no cycle can form.
	callersByTaskHash := map[uint32]*agent{}
	for i, current := range agents {
		hasMissingAncestor := cmp.Or(current.enclosing, current).span == nil
		if current.parent == nil && hasMissingAncestor {
			if prompt := current.findPrompt(); prompt != nil {
				current.parent = callersByTaskHash[prompt.textHash]
			}
			if i > 0 && agents[0].span == nil {
				current.parent = cmp.Or(current.parent, agents[0])
			}
		}
		for _, member := range current.members {
			for j := range member.contents {
				if call := &member.contents[j]; call.Kind == run.KindCall {
					callersByTaskHash[call.textHash] = current
				}
			}
		}
	}
}
