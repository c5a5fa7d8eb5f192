package export

import (
	"context"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/export/markdown"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// BuildBrief returns redacted Markdown from which another agent can continue the work on finding,
// which belongs to the draft's run.
func (d *Draft) BuildBrief(ctx context.Context, finding findings.Finding, onProgress ProgressFunc) (string, error) {
	c, err := d.BuildCopy(Options{}, onProgress)
	if err != nil {
		return "", err
	}
	summaries, err := c.ReadCommands(ctx)
	if err != nil {
		return "", err
	}
	input := findings.NewInput(ctx, c.Run, summaries)
	brief := markdown.Brief{Run: c.Run, Files: input.Files, ReadBodies: c.forEachIncludedBody}
	for _, id := range finding.Occurrences {
		brief.Occurrences = append(brief.Occurrences, c.convertID(id))
	}
	// The finding's own text is not redacted. A finding at an earlier playhead may have no counterpart at the end.
	for _, candidate := range findings.Find(ctx, input, run.Forever) {
		if candidate.Kind == finding.Kind && slices.Contains(candidate.Occurrences, brief.Occurrences[0]) {
			brief.Problem = candidate.Message()
		}
	}
	return brief.Format()
}
