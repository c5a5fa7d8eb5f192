package hooklog_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
	"github.com/agentic-workflow-viewer/awv/app/format/hooklog"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

var testStartTime = time.Date(2026, 6, 9, 9, 0, 0, 0, time.UTC)

func TestVisualizerLogs_MatchGolden(t *testing.T) {
	for _, name := range fixture.ListCases(t, "visualizer/*/*") {
		t.Run(name, func(t *testing.T) {
			files := fixture.Files(t, name+"/*.jsonl")
			formattest.Check(t, name, files)
			formattest.CheckExpected(t, name, files)
		})
	}
}

// awv wrote these logs under the real Claude Code. They represent users' stored data and must never be regenerated.
func TestStoredLogs_MatchGolden(t *testing.T) {
	for _, name := range fixture.ListCases(t, "hooks/*/*") {
		t.Run(name, func(t *testing.T) { formattest.Check(t, name, fixture.Files(t, name+"/*.jsonl")) })
	}
	formattest.CheckExpected(t, "hooks/awv1/journal", fixture.Files(t, "hooks/awv1/journal/*.jsonl"))
}

func TestPayloads_MatchTranscriptTotals(t *testing.T) {
	for _, pattern := range []string{
		"subagents",
		"fork-agent",
		"workflow-finished",
		"workflow-stopped",
		"workflow-in-flight",
	} {
		for _, name := range fixture.ListCases(t, "claude-code/*/"+pattern) {
			expected := fixture.Load(t, fixture.Files(t, name+"/projects")...).ListedRuns()[0]
			actual := fixture.Load(t, fixture.Files(t, name+"/hooks.jsonl")...).ListedRuns()[0]
			if diff := cmp.Diff(describeAgents(expected), describeAgents(actual)); diff != "" {
				t.Errorf("%s (-transcripts +hooks):\n%s", name, diff)
			}
		}
	}
}

// Loading a journal with the transcripts and the bare payloads must not add agents or change their totals.
func TestLink_DeduplicatesJournalPayloadsAndTranscripts(t *testing.T) {
	for _, payloads := range fixture.ListCases(t, "c*/*/*/hooks.jsonl") {
		name := path.Dir(payloads)
		journal := source.FromBytes("journal.jsonl", bytes.Join(encodeJournalLines(t, fixture.Read(t, payloads)), nil))
		transcriptRuns := fixture.Load(t, fixture.Files(t, name+"/*/*")...).ListedRuns()
		allRuns := fixture.Load(t, append(fixture.Files(t, name), journal)...).ListedRuns()
		if diff := cmp.Diff(describeAgents(transcriptRuns...), describeAgents(allRuns...)); diff != "" {
			t.Errorf("%s (-transcripts +all files):\n%s", name, diff)
		}
	}
}

func TestLink_MergesSplitAndDuplicatedLines(t *testing.T) {
	for _, name := range []string{
		"claude-code/2.1.358/subagents",
		"claude-code/2.1.358/interactive",
		"codex/0.177.4/team-v2",
	} {
		payloads := fixture.Read(t, name+"/hooks.jsonl")
		lines := encodeJournalLines(t, payloads)
		expected := formattest.Outline(t, fixture.Load(t, source.FromBytes("all", bytes.Join(lines, nil))))
		for seed := range uint64(5) {
			random := rand.New(rand.NewPCG(seed, 0))
			parts := make([][]byte, 3)
			for _, line := range lines {
				for _, i := range random.Perm(len(parts))[:1+random.IntN(2)] {
					parts[i] = append(parts[i], line...)
				}
			}
			actual := fixture.Load(t,
				source.FromBytes("a", parts[0]), source.FromBytes("b", parts[1]),
				source.FromBytes("c", parts[2]), source.FromBytes("payloads", payloads))
			if diff := cmp.Diff(expected, formattest.Outline(t, actual)); diff != "" {
				t.Fatalf("%s with seed %d (-one file +several):\n%s", name, seed, diff)
			}
		}
	}
}

// describeAgents returns one line per agent, sorted by id.
func describeAgents(runs ...*run.Run) []string {
	var lines []string
	for _, r := range runs {
		for _, agent := range r.Agents {
			final := agent.FinalState()
			lines = append(lines, fmt.Sprintf("%s parent=%s %s calls=%d errors=%d",
				agent.ID, agent.ParentID, final.Status, final.CallCount, final.ErrorCount))
		}
	}
	slices.Sort(lines)
	return lines
}

func TestPayloads_MatchGolden(t *testing.T) {
	for _, name := range []string{
		"claude-code/2.1.358/subagents", "claude-code/2.1.358/interactive", "claude-code/2.1.358/workflow-stopped",
		"claude-code/2.1.358/fork-agent", "claude-code/2.1.358/resume-fork-compact",
		"codex/0.177.4/team-v1", "codex/0.177.4/team-v2", "codex/0.177.4/compact-interrupt",
	} {
		t.Run(name, func(t *testing.T) { formattest.Check(t, name, fixture.Files(t, name+"/hooks.jsonl")) })
	}
}

// encodeJournalLines encodes payloads as the relay does, with timestamps one millisecond apart.
func encodeJournalLines(t testing.TB, payloads []byte) [][]byte {
	t.Helper()
	var lines [][]byte
	for i, payload := range slices.Collect(bytes.Lines(payloads)) {
		timestamp := testStartTime.Add(time.Duration(i) * time.Millisecond)
		line, err := hooklog.EncodeHook("", payload, hooklog.Stamp{ID: timestamp.String(), Time: timestamp}, false)
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, line)
	}
	return lines
}

func FuzzRead(f *testing.F) {
	seeds := fixture.Files(f, "visualizer/*/*/*.jsonl")
	seeds = append(seeds, readRuleFiles(f, "*")...)
	for _, name := range []string{
		"claude-code/2.1.358/subagents",
		"claude-code/2.1.358/workflow-stopped",
		"codex/0.177.4/fork-resume",
	} {
		payloads := fixture.Read(f, path.Join(name, "hooks.jsonl"))
		seeds = append(seeds, source.FromBytes(name, payloads))
	}
	formattest.Fuzz(f, seeds)
}
