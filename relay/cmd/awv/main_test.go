package main

import (
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
)

func TestRootCommand_EverySubcommandHasExample(t *testing.T) {
	for _, command := range newRootCommand(agentdir.All()).Commands() {
		assertContains(t, command.Example, "awv "+command.Name())
	}
}

func TestRootCommand_PrintsVersionAndCompletions(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	for args, expectedPrefix := range map[string]string{
		"--version":       "awv version ",
		"completion zsh":  "#compdef awv",
		"__complete insp": "inspect",
	} {
		if output := env.mustRun(strings.Fields(args)...); !strings.HasPrefix(output, expectedPrefix) {
			t.Errorf("awv %s printed %.80q, expected the prefix %q", args, output, expectedPrefix)
		}
	}
}
