package main

import (
	"github.com/spf13/cobra"

	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/hooks"
)

// newHookCommand provides the help text. [runCommandLine] handles `awv hook` before cobra parses the arguments.
func newHookCommand(clis []*agentdir.CLI) *cobra.Command {
	summary := "Record one hook event of " + agentdir.FormatNames(agentdir.FilterWithHooks(clis), "or") +
		" from standard input"
	return &cobra.Command{
		Use:   "hook [NAME]",
		Short: summary,
		Long: summary + `.

The event is sent to the running relay, or else appended to offline-capture.jsonl in $AWV_HOME/logs
(or in .awv-logs at the project's root, if that directory exists).
The command prints nothing and always exits 0. "awv install" adds it to the agents' settings.`,
		Example:            `  echo '{"session_id":"s1","prompt":"Hello"}' | awv hook UserPromptSubmit`,
		DisableFlagParsing: true,
		Run:                func(command *cobra.Command, args []string) { hooks.Run(args, command.InOrStdin(), clis) },
	}
}
