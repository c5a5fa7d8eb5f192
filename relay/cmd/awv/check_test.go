package main

import (
	"path/filepath"
	"testing"
)

func TestCheck_ExitStatuses(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	env.writeCapture("codex/0.177.4/killed")
	env.writeFile("notes.txt", "notes")
	assertContains(t, env.mustRun("check", ".codex/sessions", "--max-cost", "1"), "Passed: 0 failures and 1 warning")
	env.assertFails(exitFailed, "::error title=", "check", ".codex/sessions", "--fail-on", "warning", "--format", "github")
	env.assertFails(exitFailed, `type="max_cost"`, "check", ".codex/sessions", "--max-cost", "0", "--format", "junit")
	env.assertFails(exitFailed, "notes.txt: not a log", "check", "notes.txt")
	env.assertFails(exitUsage, "--max-cost must be", "check", ".codex/sessions", "--max-cost", "NaN")
	env.assertFails(exitUsage, "--fail-on must be", "check", ".codex/sessions", "--fail-on", "note")
	env.assertFails(exitUsage, "--format must be", "check", ".codex/sessions", "--format", "tap")
	env.assertFails(exitUsage, "awv check --help", "check")
}

func TestCheck_IncludesSubagentsOfSessionFile(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	env.writeCapture("claude-code/2.1.358/workflow-finished")
	sessionLogs, err := filepath.Glob(env.resolvePath(".claude/projects/*/*.jsonl"))
	failOnError(t, err)
	env.assertFails(exitFailed, "review:docs failed", "check", sessionLogs[0])
}
