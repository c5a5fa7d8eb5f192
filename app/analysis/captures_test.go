package analysis_test

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/analysis/handoff"
	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// longAfterEnd is added to the end of a run, in milliseconds, to get a time at which the run is idle.
const longAfterEnd = 1e9

func TestFind_ReportsNothingForHealthyRuns(t *testing.T) {
	patterns := []string{"codex/*/archived", "codex/*/simple", "codex/*/fork-resume", "claude-code/*/fork-agent"}
	for _, pattern := range patterns {
		logs := fixture.Load(t, fixture.Files(t, pattern)...)
		for _, r := range logs.ListedRuns() {
			input := findings.ReadInput(t.Context(), logs, r)
			for _, finding := range findings.Find(t.Context(), input, r.End+longAfterEnd) {
				t.Errorf("%s: unexpected finding %q", pattern, finding.Message())
			}
		}
	}
}

func TestLanes_TotalEqualsElapsedTime(t *testing.T) {
	for _, name := range fixture.ListCases(t, "*/*/*") {
		for _, r := range fixture.Load(t, fixture.Files(t, name)...).ListedRuns() {
			for i, lane := range timing.BuildLanes(r) {
				state := r.Agents[i].FinalState()
				if total := lane.SumBetween(0, run.Forever).Total(); state.Status.HasEnded() && total != state.Elapsed {
					t.Errorf("%s: total of %s = %v, expected %v", name, r.Agents[i].Label, total, state.Elapsed)
				}
			}
		}
	}
}

func TestAnalysis_MatchesGolden(t *testing.T) {
	for _, name := range []string{
		"claude-code/2.1.358/workflow-finished",
		"claude-code/2.1.358/workflow-killed",
		"claude-code/2.1.358/subagents",
		"claude-code/2.1.358/interactive",
		"codex/0.177.4/team-v2",
		"codex/0.128.0/legacy-team",
	} {
		var output strings.Builder
		logs := fixture.Load(t, fixture.Files(t, name)...)
		for _, r := range logs.ListedRuns() {
			writeAnalysis(t, &output, logs, r)
		}
		fixture.AssertGolden(t, path.Base(name), output.String())
	}
}

func writeAnalysis(t *testing.T, output *strings.Builder, logs *loader.Loader, r *run.Run) {
	t.Helper()
	fmt.Fprintln(output, "run", r.ID)
	input := findings.ReadInput(t.Context(), logs, r)
	for _, finding := range findings.Find(t.Context(), input, r.End+longAfterEnd) {
		fmt.Fprintln(output, "  finding", finding.Severity, finding.Kind, finding.Message())
	}
	for _, file := range input.Files {
		fmt.Fprintln(output, "  changed", file.Path, len(file.Edits))
	}
	inferredLinks, err := handoff.InferLinks(t.Context(), logs, r)
	if err != nil {
		t.Fatal(err)
	}
	writeLinks(output, r, "hand-off", inferredLinks)
	writeLinks(output, r, "message", handoff.FindMessageLinks(r))
	lanes := timing.BuildLanes(r)
	for i, lane := range lanes {
		fmt.Fprintln(output, "  time", lane.SumBetween(0, run.Forever), r.Agents[i].Label)
	}
	for _, step := range timing.FindCriticalPath(r, lanes) {
		fmt.Fprintln(output, "  path", step.Start-r.Start, step.End-r.Start, step.Agent.Label)
	}
}

func writeLinks(output *strings.Builder, r *run.Run, kind string, links []handoff.Link) {
	for _, link := range links {
		fmt.Fprintln(output, " ", kind, r.Agent(link.From).Label, "→", r.Agent(link.To).Label)
	}
}
