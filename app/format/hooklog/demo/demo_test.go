package demo_test

import (
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
	"github.com/agentic-workflow-viewer/awv/app/format/hooklog/demo"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

func TestLog_MatchesGolden(t *testing.T) {
	startTime := time.Date(2026, 6, 9, 9, 0, 0, 0, time.UTC)
	file := source.FromBytes("demo.jsonl", demo.BuildLog(startTime))
	formattest.Check(t, "demo", []source.File{file})
	r := fixture.Load(t, file).ListedRuns()[0]
	if steps := demo.BuildSteps(startTime); len(steps) != 30 || len(r.Agents) != 8 || r.ID != demo.FormatRunID(startTime) {
		t.Errorf("got run %s with %d events and %d agents, expected run %s with 30 and 8",
			r.ID, len(steps), len(r.Agents), demo.FormatRunID(startTime))
	}
}
