package console_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/console"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

func TestNewView_MatchesGolden(t *testing.T) {
	var output strings.Builder
	for _, name := range []string{"awv1/completed", "awv1/paused", "v1/approval-rejected", "v2/subagents", "v2/error"} {
		record, err := flow.ParseRecord(fixture.Read(t, fixture.ListCases(t, "builder/"+name+"/run_*")[0]))
		if err != nil {
			t.Fatal(err)
		}
		view := console.NewView(record, time.Now())
		fmt.Fprintf(&output, "%s: %s, %d connections taken\n  %v\n",
			name, view.Metrics, len(view.TraversedConnections), view.NodeStatuses)
		for _, turn := range view.Turns {
			text := textfmt.Truncate(textfmt.SingleLine(turn.Text), 40)
			decision := turn.Decision
			line := textfmt.Join(turn.Name, string(turn.Status), turn.Metrics, string(decision.Port), decision.Note, text)
			fmt.Fprintln(&output, strings.Repeat("  ", turn.Depth+1)+line)
		}
	}
	fixture.AssertGolden(t, "views", output.String())
}
