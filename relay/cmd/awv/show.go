package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentic-workflow-viewer/awv/app/export/markdown"
	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
)

type showFlags struct {
	agentName string
	detail    string
}

func newShowCommand(clis []*agentdir.CLI) *cobra.Command {
	var f showFlags
	command := &cobra.Command{
		Use:   "show [RUN]",
		Short: "Print the transcript of a run as Markdown",
		Long: "Print the transcript of a run as Markdown, which is styled on a terminal. RUN is a path, an id or its " +
			"prefix, or - for standard input, and defaults to the most recently active run. Secrets are not redacted.",
		Example: `  awv show
  awv show 45ebe66f --agent review:bugs --detail all
  awv show session.jsonl > handover.md`,
		Args: func(command *cobra.Command, args []string) error {
			if detail := transcript.Detail(f.detail); detail != transcript.DetailConversation && detail != transcript.DetailAll {
				return fmt.Errorf("--detail must be conversation or all, not %q", f.detail)
			}
			return cobra.MaximumNArgs(1)(command, args)
		},
		RunE: func(command *cobra.Command, args []string) error {
			return f.showRun(command, getRunArgument(args), clis)
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.agentName, "agent", "", "print only the agent with this `ID`, prefix of an ID, or label")
	flags.StringVar(&f.detail, "detail", string(transcript.DetailConversation),
		"`LEVEL`: conversation summarizes routine calls, all prints every event in full")
	addAgentDirectoryFlags(command, clis)
	return command
}

// getRunArgument returns the optional RUN argument, or "".
func getRunArgument(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

func (f *showFlags) showRun(command *cobra.Command, argument string, clis []*agentdir.CLI) error {
	r, logLoader, err := loadRun(command, argument, clis)
	if err != nil {
		return err
	}
	selection := markdown.Transcript{
		Logs:   logLoader,
		Run:    r,
		Detail: transcript.Detail(f.detail),
		Now:    run.TimeOf(time.Now()),
	}
	if f.agentName != "" {
		selection.Agent, err = r.FindAgent(f.agentName)
		if err != nil {
			return err
		}
	}
	output := bufio.NewWriter(command.OutOrStdout())
	formatBlock := newBlockFormatter()
	separator := ""
	err = markdown.WriteTranscript(command.Context(), selection, func(block string) error {
		_, err := output.WriteString(separator + formatBlock(block) + "\n")
		separator = "\n"
		return err
	})
	err = cmp.Or(err, output.Flush())
	printProblems(command, logLoader.Problems())
	return err
}

// newBlockFormatter returns a function that styles Markdown if standard output is a terminal.
func newBlockFormatter() func(block string) string {
	if !isTerminal(os.Stdout) {
		return func(block string) string { return block }
	}
	theme := newOutputTheme()
	wrapper := styled.Wrapper{Width: measureOutputWidth()}
	return func(block string) string { return theme.Render(wrapper.WrapMarkdown(block, styled.Plain)...) }
}
