//go:build unix

package main

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/web"
)

// recipeStep matches the name and the script of a step in the workflow of docs/ci.md.
var recipeStep = regexp.MustCompile(`- name: (.*)\n(?: {8}\w.*\n)*? {8}run: \|\n((?: {10}.*\n)+)`)

// runRecipe runs the documented steps with a `claude` that leaves the logs of capture. It returns the failed steps.
func runRecipe(env *testEnv, capture string) (failedSteps []string, output string) {
	env.writeCapture(capture)
	executable, err := os.Executable()
	failOnError(env.T, err)
	agentScript := "#!/bin/sh\nmkdir -p \"$CLAUDE_CONFIG_DIR\" && mv ~/.claude/projects \"$CLAUDE_CONFIG_DIR\"\n"
	failOnError(env.T, os.Chmod(env.writeFile("bin/claude", agentScript), 0o700))
	failOnError(env.T, os.Symlink(executable, env.resolvePath("bin/awv")))
	env.addVariables("PATH="+env.resolvePath("bin")+":"+os.Getenv("PATH"),
		"RUNNER_TEMP="+env.createDirectory("runner"), "GITHUB_STEP_SUMMARY="+env.resolvePath("summary"))

	for _, step := range recipeStep.FindAllStringSubmatch(readFile(env.T, "../../../docs/ci.md"), -1) {
		name, script := step[1], step[2]
		if name == "Install" {
			continue
		}
		command := exec.Command("bash", "-e", "-c", script)
		command.Dir = env.homeDirectory
		command.Env = env.variables
		stepOutput, err := command.CombinedOutput()
		output += string(stepOutput)
		if err != nil {
			failedSteps = append(failedSteps, name)
		}
	}
	return failedSteps, output
}

func TestCIRecipe_GatesSummarizesAndAttachesReplay(t *testing.T) {
	t.Parallel()
	if _, err := web.ReadEmbeddedSite(); errors.Is(err, web.ErrNoPage) {
		t.Skip(err)
	}
	for capture, expectedFailures := range map[string]string{
		"claude-code/2.1.358/simple":    "",
		"claude-code/2.1.358/subagents": "Check the run",
	} {
		env := newTestEnv(t)
		failedSteps, output := runRecipe(env, capture)
		assertEqual(t, "failed steps of "+capture, strings.Join(failedSteps, ", "), expectedFailures)
		assertContains(t, output, "::notice title=Agent cost::")
		assertEqual(t, "has an error annotation", strings.Contains(output, "::error "), expectedFailures != "")
		assertContains(t, readFile(t, env.resolvePath("summary")), "### Agents and cost")
		assertContains(t, env.mustRun("inspect", "runner/replay.html"), "claude-opus")
	}
}
