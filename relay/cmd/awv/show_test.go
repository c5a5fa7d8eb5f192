package main

import (
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
)

func TestShowAndInspect_AcceptIDAndStandardInput(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	env.writeCapture("claude-code/2.1.358/subagents")
	env.writeCapture("codex/0.177.4/team-v2")
	stream := string(fixture.Read(t, "claude-code/2.1.358/simple/stream.jsonl"))
	for _, name := range []string{"show", "inspect"} {
		output := env.mustRun(name, "45ebe")
		assertContains(t, output, "Check dependency licences")
		assertNotContains(t, output, "Get release 1.5 ready")
		assertNotContains(t, output, "\x1b")
		env.assertFails(exitFailed, "neither a path nor the start of a run ID", name, "ffff")

		command := env.newCommand(name, "-")
		command.Stdin = strings.NewReader(stream)
		piped, err := command.Output()
		failOnError(t, err)
		assertContains(t, string(piped), "10 tools, 3 failed")
	}
	allRuns := env.mustRun("inspect")
	assertContains(t, allRuns, "Check dependency licences")
	assertContains(t, allRuns, "Get release 1.5 ready")
}

func TestShow_SelectsAgentAndDetail(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	env.writeCapture("claude-code/2.1.358/workflow-finished")
	for _, name := range []string{"a189a7f10ceb09fdb", "a189", "review:bugs"} {
		output := env.mustRun("show", "--agent", name)
		assertContains(t, output, "## review:bugs")
		assertNotContains(t, output, "## review:perf")
		assertNotContains(t, output, "**Thinking**")
	}
	assertContains(t, env.mustRun("show", "--agent", "a189", "--detail", "all"), "**Thinking**")
	env.assertFails(exitFailed, "a189a7f10ceb09fdb  review:bugs", "show", "--agent", "nobody")
	env.assertFails(exitFailed, `"a1" matches 2 agents`, "show", "--agent", "a1")
	env.assertFails(exitUsage, "--detail must be conversation or all", "show", "--detail", "some")
}

func TestWatch_RequiresTerminal(t *testing.T) {
	t.Parallel()
	newTestEnv(t).assertFails(exitUsage, "awv show", "watch")
}
