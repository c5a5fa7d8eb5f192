package main

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/export/report"
)

func findClaudeCapture(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs("../../../app/fixture/testdata/claude-code/" + name + "/projects")
	failOnError(t, err)
	return path
}

func TestDiff_AlignsWorkflowAgentsByLabel(t *testing.T) {
	env := newTestEnv(t)
	finished := findClaudeCapture(t, "2.1.358/workflow-finished")
	for name, expectedLabels := range map[string][]string{
		"2.1.200/workflow-finished": {
			"main", "review:bugs", "review:perf", "review:security", "review:docs",
			"verify:coupon-tax", "verify:stock-loop", "verify:cache-key", "report",
		},
		"2.1.358/workflow-stopped": {"main", "review:bugs", "review:perf", "review:security"},
	} {
		var comparison report.Comparison
		output := env.mustRun("diff", finished, findClaudeCapture(t, name), "--json")
		failOnError(t, json.Unmarshal([]byte(output), &comparison))
		var pairedLabels []string
		for _, pair := range comparison.Agents {
			if pair.A != nil && pair.B != nil {
				pairedLabels = append(pairedLabels, pair.Label)
			}
		}
		if !slices.Equal(pairedLabels, expectedLabels) || len(comparison.Agents) != 9 {
			t.Errorf("%s: pairs %q of %d agents, expected %q of 9", name, pairedLabels, len(comparison.Agents), expectedLabels)
		}
	}
	if output := env.mustRun("diff", finished, finished); !strings.Contains(output, "The runs do not differ.") {
		t.Errorf("a run differs from itself:\n%s", output)
	}
	env.assertFails(exitFailed, `run B: "missing" is neither a path`, "diff", finished, "missing")
}

func TestExport_AddsNotesAndRejectsUnknownTargets(t *testing.T) {
	env := newTestEnv(t)
	logs := findClaudeCapture(t, "2.1.358/workflow-finished")
	env.mustRun("export", logs, "-o", "first.awv", "--note", "review:bugs:1=first")
	env.mustRun("export", "first.awv", "-o", "second.awv", "--note", "main:0=second")
	var inspected report.Report
	failOnError(t, json.Unmarshal([]byte(env.mustRun("inspect", "first.awv", "second.awv", "--json")), &inspected))
	notes := inspected.Runs[0].Notes
	if len(notes) != 2 || notes[0].Text != "second" || notes[1].Text != "first" || notes[1].Event != 1 {
		t.Errorf("notes = %+v, expected second at event 0 and first at event 1", notes)
	}
	env.assertFails(exitUsage, `no agent "nobody"`, "export", logs, "-o", "third.awv", "--note", "nobody:0=text")
	env.assertFails(exitUsage, "no event 999", "export", logs, "-o", "third.awv", "--note", "main:999=text")
}
