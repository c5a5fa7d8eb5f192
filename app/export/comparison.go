package export

import (
	"context"
	"io"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/analysis/compare"
	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/export/markdown"
	"github.com/agentic-workflow-viewer/awv/app/export/redact"
	"github.com/agentic-workflow-viewer/awv/app/loader"
)

// WriteComparison writes comparison as redacted Markdown. loaders must have built its two runs.
//
// The alignment is that of the originals, because redaction can make different calls equal.
func WriteComparison(
	ctx context.Context, w io.Writer, comparison *compare.Comparison, loaders [2]*loader.Loader, onProgress ProgressFunc,
) error {
	// The drafts share a redactor, because one run can reveal a secret that has no context in the other.
	redactor := redact.New()
	var drafts [2]*Draft
	for side, r := range comparison.Runs {
		drafts[side] = &Draft{Run: r, logs: loaders[side], redactor: redactor}
		if err := drafts[side].ScanSecrets(onProgress); err != nil {
			return err
		}
	}
	var sides [2]compare.Side
	pairs := slices.Clone(comparison.Pairs)
	for side, draft := range drafts {
		c, err := draft.BuildCopy(Options{}, onProgress)
		if err != nil {
			return err
		}
		summaries, err := c.ReadCommands(ctx)
		if err != nil {
			return err
		}
		sides[side] = compare.Side{Run: c.Run, ChangedFiles: findings.NewInput(ctx, c.Run, summaries).Files}
		for i := range pairs {
			if original := pairs[i].Agents[side]; original != nil {
				pairs[i].Agents[side] = c.agents[original.Index]
			}
		}
	}
	return markdown.WriteComparison(w, compare.FromPairs(ctx, sides, pairs))
}
