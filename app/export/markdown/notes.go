package markdown

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/notes"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
)

// writeNotes treats each note as log text, because its author may not be the author of the report.
func writeNotes(output *strings.Builder, r *run.Run) {
	entries := notes.List(r, nil)
	if len(entries) == 0 {
		return
	}
	output.WriteString("\n### Notes\n")
	for i, entry := range entries {
		agent, event := r.Event(entry.Event)
		fmt.Fprintf(output, "\n**Note %d** on %s, event %d: %s\n\n", i+1, formatText(formatLabel(agent)), entry.Event.Event,
			formatCode(cmp.Or(runfmt.Event(r, event), event.Kind.String())))
		output.WriteString(formatProse(entry.Text) + "\n")
	}
}
