package publish

import (
	"bytes"
	"fmt"
	"io"

	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// runInput is a run as one input holds it.
type runInput struct {
	run    *run.Run
	source *loader.Source
}

// CheckPrunedCopies fails if logLoader has a pruned copy of one of runs and another input with that run.
// Merging them would publish what the copy excludes. includesImages is true if the export includes images.
func CheckPrunedCopies(logLoader *loader.Loader, runs []*run.Run, includesImages bool) error {
	inputs := groupInputsByRun(logLoader)
	for _, merged := range runs {
		for _, candidate := range inputs[merged.ID] {
			if !isPruned(candidate, merged, includesImages) {
				continue
			}
			for _, other := range inputs[merged.ID] {
				if other.source != candidate.source && !haveSameContent(candidate.source, other.source) {
					return newPrunedCopyError(candidate, other)
				}
			}
		}
	}
	return nil
}

func newPrunedCopyError(pruned, other runInput) error {
	return fmt.Errorf("%s is a copy of run %s with parts left out, and %s holds the same run: give only one of them",
		textfmt.Sanitize(pruned.source.Path()), textfmt.SingleLine(pruned.run.ID), textfmt.Sanitize(other.source.Path()))
}

// groupInputsByRun returns, by run ID, one input for each shared copy and one for all original logs together.
func groupInputsByRun(logLoader *loader.Loader) map[string][]runInput {
	inputs := map[string][]runInput{}
	var logs []*loader.Source
	for _, source := range logLoader.Sources() {
		if !source.IsSharedCopy() {
			logs = append(logs, source)
			continue
		}
		for _, r := range logLoader.Subset(source).ListedRuns() {
			inputs[r.ID] = append(inputs[r.ID], runInput{r, source})
		}
	}
	if len(inputs) == 0 {
		return nil
	}
	for _, r := range logLoader.Subset(logs...).ListedRuns() {
		if events := r.EventsByTime(); len(inputs[r.ID]) > 0 && len(events) > 0 {
			_, firstEvent := r.Event(events[0])
			inputs[r.ID] = append(inputs[r.ID], runInput{r, logLoader.Source(firstEvent.InputRef.Source)})
		}
	}
	return inputs
}

func isPruned(input runInput, merged *run.Run, includesImages bool) bool {
	omissions := input.run.Omissions
	hasExclusions := omissions.AgentCount > 0 || omissions.Outputs || omissions.Thinking || omissions.Terms
	// Earlier versions recorded an excluded agent of a workflow only as missing.
	lacksAgents := input.run.MissingAgentCount > 0 && len(input.run.Agents) < len(merged.Agents)
	lacksImages := includesImages && omissions.ImageCount > 0
	return input.source.IsSharedCopy() && (hasExclusions || lacksAgents || lacksImages)
}

func haveSameContent(first, second *loader.Source) bool {
	if first.Size() != second.Size() {
		return false
	}
	firstContent, firstErr := io.ReadAll(first.Bytes())
	secondContent, secondErr := io.ReadAll(second.Bytes())
	return firstErr == nil && secondErr == nil && bytes.Equal(firstContent, secondContent)
}
