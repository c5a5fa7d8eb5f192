package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/export/report"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

func readJSON[T any](path string) (value T, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	return value, err
}

// awaitExpectedState keeps the runner, and with it the watcher, alive until the page has the last records.
// After a timeout, the final comparison reports the differences.
func awaitExpectedState(stateFile, outputDirectory string) {
	const timeout = 30 * time.Second
	for deadline := time.Now().Add(timeout); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if _, err := compareWithExpected(stateFile, outputDirectory, false); err == nil {
			return
		}
	}
}

// compareWithExpected checks the page's last state against the runner's expected totals.
func compareWithExpected(stateFile, out string, expectsHooks bool) (summary string, err error) {
	expectedPath := filepath.Join(out, "workflow-finished", "expected.json")
	if _, err := os.Stat(expectedPath); err != nil {
		found, _ := filepath.Glob(filepath.Join(out, "*", "expected.json")) // The pattern is valid.
		expectedPath = append(found, filepath.Join(out, "expected.json"))[0]
	}
	expectedRun, err := readJSON[struct{ Agents []report.Agent }](expectedPath)
	page, pageErr := readJSON[pageState](stateFile)
	if err := errors.Join(err, pageErr); err != nil {
		return "", err
	}
	var mismatches []error
	require := func(ok bool, format string, args ...any) {
		if !ok {
			mismatches = append(mismatches, fmt.Errorf(format, args...))
		}
	}
	calls := 0
	for _, expected := range expectedRun.Agents {
		actual := page.Agents[expected.ID]
		require(actual.Status == expected.Status, "%s is %q, not %q", expected.ID, actual.Status, expected.Status)
		require(
			expected.Label == "" || actual.Label == expected.Label,
			"%s is labelled %q, not %q",
			expected.ID,
			actual.Label,
			expected.Label,
		)
		for _, fact := range formatExpectedFacts(expected, page) {
			require(
				slices.Contains(strings.Split(actual.Facts, " · "), fact),
				"%s has no %q in %q",
				expected.ID,
				fact,
				actual.Facts,
			)
		}
		calls += expected.ToolCallCount
	}
	require(
		len(page.Agents) == len(expectedRun.Agents),
		"the page has %d agents, not %d",
		len(page.Agents),
		len(expectedRun.Agents),
	)
	require(page.ToolCalls == strconv.Itoa(calls), "the page has %s tool calls, not %d", page.ToolCalls, calls)
	require(page.SawLive, "the page never showed the run as live")
	require(page.Hooks > 0 || !expectsHooks, "no hook reached the relay")
	return textfmt.Join(
			textfmt.Count(len(page.Agents), "agent"),
			textfmt.Count(calls, "tool call"),
			textfmt.Count(page.Hooks, "hook"),
		), errors.Join(
			mismatches...)
}

// formatExpectedFacts formats an agent's expected totals as the page does.
func formatExpectedFacts(agent report.Agent, page pageState) []string {
	facts := []string{runfmt.Calls(agent.ToolCallCount, *cmp.Or(agent.ToolErrorCount, new(0)))}
	if t := agent.Tokens; t != nil && *t != (report.Tokens{}) {
		facts = append(
			facts,
			runfmt.Tokens(
				run.Usage{
					RequestCount: 1,
					Tokens:       run.Tokens{Input: t.Input, CacheRead: t.CacheRead, CacheWrite: t.CacheWrite, Output: t.Output},
				},
			),
		)
	}
	if agent.Phase != nil {
		facts = append(facts, *agent.Phase)
	}
	if agent.Parent != nil {
		facts = append(facts, "from "+textfmt.Truncate(page.Agents[*agent.Parent].Label, 30))
	}
	return facts
}
