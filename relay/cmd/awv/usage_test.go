package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/export/report"
)

// writeClaudeSessions writes the Claude Code fixture name and returns the paths of its main transcripts.
func (e *testEnv) writeClaudeSessions(name string) []string {
	e.Helper()
	e.writeCapture(name)
	paths, err := filepath.Glob(e.resolvePath(".claude/projects/*/*.jsonl"))
	if err != nil || len(paths) == 0 {
		e.Fatalf("%s has no transcript (%v)", name, err)
	}
	return paths
}

func (e *testEnv) runUsageJSON(args ...string) report.Usage {
	e.Helper()
	var result report.Usage
	output := e.mustRun(append([]string{"usage", "--json"}, args...)...)
	failOnError(e.T, json.Unmarshal([]byte(output), &result))
	return result
}

func TestUsage_ReadsAllAgentDirectories(t *testing.T) {
	env := newTestEnv(t)
	env.assertFails(exitFailed, "no sessions under", "usage")
	env.assertFails(exitUsage, "--by must be project, day, model, run or branch", "usage", "--by", "week")

	env.writeCapture("claude-code/2.1.358/simple")
	env.writeCapture("codex/0.177.4/team-v2")
	table := env.mustRun("usage")
	assertContains(t, table, "/home/ana/shop")
	assertNotContains(t, table, "at least")

	result := env.runUsageJSON("--by", "model")
	firstGroup := result.Groups[0]
	assertEqual(t, "key of the first group", *firstGroup.Key, "gpt-6.2-sol")
	assertEqual(t, "request count of the first group", firstGroup.RequestCount, 36)
	assertEqual(t, "run count", result.Total.RunCount, 2)
	if firstGroup.USD == nil || result.Total.USD == nil {
		t.Errorf("usage = %+v, expected a cost for the first group and the total", result)
	}
}

func TestUsage_ReportsMissingSubagents(t *testing.T) {
	env := newTestEnv(t)
	transcriptPath := env.writeClaudeSessions("claude-code/2.1.358/subagents")[0]
	problems := env.runUsageJSON(transcriptPath).Problems
	if len(problems) != 1 || problems[0].File != filepath.ToSlash(transcriptPath) {
		t.Fatalf("problems = %+v, expected one for %s", problems, transcriptPath)
	}
	assertContains(t, problems[0].Message, "sub-agents are referred to but not loaded")
	assertContains(t, env.mustRun("inspect", transcriptPath), problems[0].Message)
	assertContains(t, env.mustRun("usage", transcriptPath), problems[0].Message)
	if problems := env.runUsageJSON().Problems; len(problems) > 0 {
		t.Errorf("problems for the whole directory = %+v, expected none", problems)
	}
}

func TestUsage_CountsExportedForkHistoryOnce(t *testing.T) {
	env := newTestEnv(t)
	logPaths := env.writeClaudeSessions("claude-code/2.1.358/resume-fork-compact")
	var exportPaths []string
	for _, logPath := range logPaths {
		exportPath := filepath.Base(logPath) + ".awv"
		env.mustRun("export", logPath, "-o", exportPath)
		exportPaths = append(exportPaths, exportPath)
	}
	for _, paths := range [][]string{
		logPaths,
		exportPaths,
		{logPaths[0], exportPaths[1]},
		{logPaths[1], exportPaths[0]},
		slices.Concat(logPaths, exportPaths),
	} {
		assertEqual(t, fmt.Sprintf("request count in %q", paths), env.runUsageJSON(paths...).Total.RequestCount, 10)
	}
}

func TestUsage_ListsDefaultPaths(t *testing.T) {
	env := newTestEnv(t)
	env.writeClaudeSessions("claude-code/2.1.358/simple")
	logDirectory := env.resolvePath(".claude/projects")
	assertContains(t, env.mustRun("usage"), "Covers the logs in "+logDirectory+".\nBuilder runs")
	if paths := env.runUsageJSON().Paths; !slices.Equal(paths, []string{logDirectory}) {
		t.Errorf("paths = %q, expected %q", paths, logDirectory)
	}
}

func formatModelRequest(sessionID, cwd string) string {
	const format = `{"session_id":%q,"cwd":%q,"hook_event_name":"PostModelRequest",` +
		`"token_usage":{"input_tokens":9,"output_tokens":5}}`
	return fmt.Sprintf(format, sessionID, cwd)
}

func TestUsage_IncludesOfflineCaptures(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	env.runHook(formatModelRequest("in-home", env.homeDirectory))
	env.runHook(formatModelRequest("in-project", filepath.Dir(env.createDirectory("shop/.awv-logs"))))
	assertEqual(t, "request count", env.runUsageJSON().Total.RequestCount, 2)
}
