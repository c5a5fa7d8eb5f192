package perfetto_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/export/exporttest"
	"github.com/agentic-workflow-viewer/awv/app/export/perfetto"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func TestWrite_EmitsDisjointSlicePerAgentAndCall(t *testing.T) {
	for _, r := range append(fixture.Load(t, fixture.Files(t, "*")...).ListedRuns(), exporttest.NewInjectionRun(t)) {
		var file bytes.Buffer
		if err := perfetto.Write(&file, r); err != nil {
			t.Fatal(err)
		}
		var trace struct {
			TraceEvents []struct {
				Type     string `json:"ph"`
				TrackID  int64  `json:"tid"`
				Time     int64  `json:"ts"`
				Duration int64  `json:"dur"`
			}
		}
		if err := json.Unmarshal(file.Bytes(), &trace); err != nil {
			t.Fatalf("%s: %v", r.ID, err)
		}
		countsByType := map[string]int{}
		trackEndTimes := map[int64]int64{}
		for _, event := range trace.TraceEvents {
			countsByType[event.Type]++
			if event.Type != "X" {
				continue
			}
			isWithinRun := event.Duration >= 0 && event.Time+event.Duration <= r.End.Sub(r.Start).Microseconds()
			if event.Time < trackEndTimes[event.TrackID] || !isWithinRun {
				t.Errorf("%s: slice %+v overlaps another or lies outside the run", r.ID, event)
			}
			trackEndTimes[event.TrackID] = event.Time + event.Duration
		}
		totals := r.TotalsAt(run.Forever)
		if countsByType["X"] != totals.AgentCount+totals.CallCount || countsByType["s"] != countsByType["f"] {
			t.Errorf(
				"%s: event counts are %v, expected paired flows and one slice per agent and call of %+v", r.ID, countsByType,
				totals,
			)
		}
	}
}
