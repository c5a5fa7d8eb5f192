package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/export/report"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
)

func decodeOutput[T any](e *testEnv, args ...string) (result T) {
	e.Helper()
	failOnError(e.T, json.Unmarshal([]byte(e.mustRun(args...)), &result))
	return result
}

type searchOutput struct {
	Hits     []report.Hit
	Problems []report.Problem
}

// writeSession writes a Claude Code session with one prompt and one answer of outputTokenCount tokens.
func (e *testEnv) writeSession(id, cwd, prompt string, age time.Duration, outputTokenCount int) (path string) {
	timestamp := time.Now().Add(-age).UTC().Format(time.RFC3339)
	envelope := fmt.Sprintf(`"sessionId":%q,"cwd":%q,"gitBranch":"main","timestamp":%q`, id, cwd, timestamp)
	encodedPrompt, err := json.Marshal(prompt)
	failOnError(e.T, err)
	return e.writeFile(".claude/projects/p/"+id+".jsonl", fmt.Sprintf(
		`{"type":"user",%[1]s,"uuid":"%[2]s-1","message":{"content":%[3]s}}`+"\n"+
			`{"type":"assistant",%[1]s,"uuid":"%[2]s-2","message":{"id":%[2]q,"model":"claude-sonnet-4-5",`+
			`"stop_reason":"end_turn","content":[{"type":"text","text":"Done."}],"usage":{"output_tokens":%[4]d}}}`+"\n",
		envelope, id, encodedPrompt, outputTokenCount))
}

func TestJSONOutput_EscapesTerminalControls(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	const controls = "\u009b\u202e"
	env.writeSession("one"+controls, "/work/"+controls+"2J", "Task", time.Hour, 1)
	for _, command := range []string{"list", "inspect", "usage", "search task"} {
		if output := env.mustRun(strings.Fields(command + " --json")...); strings.ContainsAny(output, controls) {
			t.Errorf("%s prints a control character: %q", command, output)
		}
	}
	assertEqual(t, "cwd", *decodeOutput[report.List](env, "list", "--json").Runs[0].Cwd, "/work/"+controls+"2J")
}

func TestHistoryCommands_ReadDirectoryFlag(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	env.writeSession("moved", "/work/shop", "Task", time.Hour, 1)
	directory := env.resolvePath("other")
	failOnError(t, os.Rename(env.resolvePath(".claude"), directory))
	for _, command := range []string{"list", "usage --by run", "search task"} {
		assertContains(t, env.mustRun(append(strings.Fields(command), "--claude-dir", directory)...), "moved")
	}
}

func TestList_FiltersAndSorts(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	env.writeSession("old", "/work/shop", "Old task", 30*24*time.Hour, 9000)
	env.writeSession("new", "/work/billing", "New task\x1b]0;title\a", time.Hour, 1000)
	for arguments, expected := range map[string]string{
		"":                "new old",
		"--sort cost":     "old new",
		"--since 7d":      "new",
		"--until 7d":      "old",
		"--project SHOP":  "old",
		"--status failed": "",
	} {
		var ids []string
		for _, listed := range decodeOutput[report.List](env, strings.Fields("list --json "+arguments)...).Runs {
			ids = append(ids, listed.ID)
		}
		assertEqual(t, "runs for "+arguments, strings.Join(ids, " "), expected)
	}
	table := env.mustRun("list")
	assertContains(t, table, "billing · main")
	assertNotContains(t, table, "\x1b")
	assertEqual(t, "output tokens", env.runUsageJSON("--since", "7d", "--by", "run").Total.Tokens.Output, 1000)

	for _, command := range []string{"list", "usage"} {
		env.assertFails(exitUsage, `--since "last week" is neither a date (YYYY-MM-DD`, command, "--since", "last week")
	}
	env.assertFails(exitUsage, "complete, failed", "search", "x", "--status", "broken")
	env.assertFails(exitUsage, "--sort must be started, cost", "list", "--sort", "size")
}

func TestList_ReadsStandardInput(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	log, err := os.ReadFile(env.writeSession("piped", "/work/shop", "Find the needle", time.Hour, 1))
	failOnError(t, err)
	for _, args := range [][]string{{"list", "-"}, {"search", "needle", "-"}} {
		command := env.newCommand(args...)
		command.Stdin = strings.NewReader(string(log))
		output, err := command.Output()
		failOnError(t, err)
		assertContains(t, string(output), "Find the needle")
	}
}

func TestSearch_PrintsNewestRunFirst(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	env.writeSession("old", "/work/shop", "Why is the\nDeadlock back?", 48*time.Hour, 1)
	env.writeSession("new", "/work/shop", "Fix the deadlock\x1b[2J", time.Hour, 1)
	env.writeSession("other", "/work/shop", "Nothing", time.Hour, 1)
	env.writeFile(".claude/projects/p/damaged.jsonl.gz", "\x1f\x8b damaged")

	result := decodeOutput[searchOutput](env, "search", "DEADLOCK", "--json")
	if len(result.Hits) != 2 || len(result.Problems) != 1 {
		t.Fatalf("output = %+v, expected 2 hits and 1 problem", result)
	}
	hit := result.Hits[1]
	assertEqual(t, "second hit", fmt.Sprintln(hit.RunID, hit.AgentID, hit.EventIndex, hit.Kind), "old old 0 prompt\n")
	assertContains(t, hit.Excerpt, "Deadlock back?")
	assertNotContains(t, env.mustRun("search", "deadlock"), "\x1b")
	assertEqual(t, "hit count", len(decodeOutput[searchOutput](env, "search", "deadlock", "--json", "--since=1d").Hits), 1)

	env.assertFails(exitFailed, "no hits in 3 runs", "search", "livelock")
	env.assertFails(exitFailed, `{"hits": [], "problems": [{`, "search", "livelock", "--json")
	env.assertFails(exitUsage, "file:SUFFIX, tool:NAME and is:failed", "search", "is:open")
}

// runHistoryCommands returns the output of each command that uses the cache.
func (e *testEnv) runHistoryCommands() string {
	e.Helper()
	return strings.Join([]string{
		e.mustRun("usage", "--json", "--by", "run"),
		e.mustRun("search", "tax", "--json"),
		e.mustRun("list"),
	}, "\n")
}

func TestCache_NeverChangesResults(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	forkPaths := env.writeClaudeSessions("claude-code/2.1.358/resume-fork-compact")
	env.writeCapture("codex/0.177.4/fork-resume")
	editedPath := env.writeSession("edited", "/work/shop", "Round the tax", 48*time.Hour, 1000)
	cacheDirectory := env.dataDir().CacheDirectory()
	var lastOutput string
	assertEqualsColdRun := func(state string, expectsChange bool) {
		t.Helper()
		actual := env.runHistoryCommands()
		failOnError(t, os.RemoveAll(cacheDirectory))
		assertEqual(t, "output with "+state, actual, env.runHistoryCommands())
		assertEqual(t, "change of the output with "+state, actual != lastOutput, expectsChange)
		lastOutput = actual
	}
	lastOutput = env.runHistoryCommands()
	assertEqualsColdRun("a warm cache", false)

	cachePaths, err := filepath.Glob(filepath.Join(cacheDirectory, "*"))
	failOnError(t, err)
	assertEqual(t, "cache file count", len(cachePaths), 1)
	info, err := os.Stat(cachePaths[0])
	failOnError(t, err)
	if runtime.GOOS != "windows" {
		assertEqual(t, "permissions of the cache", info.Mode().Perm(), datadir.FilePerm)
	}
	failOnError(t, os.Truncate(cachePaths[0], info.Size()/2))
	assertEqualsColdRun("a corrupt cache", false)

	failOnError(t, os.RemoveAll(cacheDirectory))
	failOnError(t, os.WriteFile(cacheDirectory, nil, datadir.FilePerm))
	assertEqualsColdRun("an unwritable cache", false)

	env.writeFile(".awv/prices.json", `{"models": {"claude-sonnet-4-5": {"input": 1, "output": 1000}}}`)
	assertEqualsColdRun("new prices", true)

	info, err = os.Stat(editedPath)
	failOnError(t, err)
	env.writeSession("edited", "/work/shop", "Round the tax", 48*time.Hour, 2000)
	if runtime.GOOS != "windows" {
		failOnError(t, os.Chtimes(editedPath, time.Time{}, info.ModTime()))
	}
	assertEqualsColdRun("an edit that preserves size and time", true)

	// The second path is the original, whose history then counts for its fork.
	failOnError(t, os.Remove(forkPaths[1]))
	assertEqualsColdRun("a deleted original", true)
}
