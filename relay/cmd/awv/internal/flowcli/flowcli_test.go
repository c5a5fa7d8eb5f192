package flowcli_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/flowtest"
	"github.com/agentic-workflow-viewer/awv/app/flow/runner"
	"github.com/agentic-workflow-viewer/awv/relay/cmd/awv/internal/flowcli"
	"github.com/agentic-workflow-viewer/awv/relay/flowapi/runstore"
)

func TestSession_Run_MatchesGolden(t *testing.T) {
	var output strings.Builder
	store := runstore.Dir(t.TempDir())
	flowRunner := &runner.Runner{Store: store, Now: func() time.Time { return time.UnixMilli(1000) }}
	// runSession runs the workflow or record in data, and returns the stored record.
	runSession := func(title string, data []byte, session flowcli.Session) []byte {
		fmt.Fprintln(&output, "\n==", title)
		file, err := flow.Parse(data)
		if err != nil {
			t.Fatal(err)
		}
		session.Runner = flowRunner
		session.RecordPath = flow.FileName
		session.Stdout = &output
		session.Stderr = &output
		record, err := session.Run(t.Context(), file)
		if err != nil {
			t.Fatal(err)
		}
		recordJSON, err := store.Read(record.RunID)
		if err != nil {
			t.Fatal(err)
		}
		return recordJSON
	}
	graph := flowtest.NewGraph("start > a > approval1:approve > approval2:reject > b").WithInput("red\x1b[31m\nbell\a")
	graphJSON, _ := flow.Encode(&graph)
	approve := flow.Decision{Port: flow.Approve}

	pausedJSON := runSession("with too few decisions it pauses", graphJSON,
		flowcli.Session{Decisions: []flow.Decision{approve}})
	completedJSON := runSession("a terminal is asked until it is clear", pausedJSON,
		flowcli.Session{UseMock: true, Terminal: strings.NewReader("ok\nReject: too loud\n")})
	runSession("an old copy goes on as a new run", pausedJSON,
		flowcli.Session{UseMock: true, Decisions: []flow.Decision{approve, approve}})
	runSession("an ended record runs anew", completedJSON, flowcli.Session{UseMock: true, IsQuiet: true})
	fixture.AssertGolden(t, "sessions", output.String())
}
