//go:build unix

package terminal_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
	"github.com/agentic-workflow-viewer/awv/web/e2e/terminal"
)

// waitForSelection waits until the tile with the thick border is that of agentID.
func waitForSelection(session *terminal.Session, agentID string) {
	session.WaitUntil("the selection of "+agentID, regexp.MustCompile(`┏━ . `+agentID+` `).MatchString)
}

func TestWatch_FollowsWorkflowZoomsSwitchesAndQuits(t *testing.T) {
	home := newTestHome(t)
	session := home.start(140, 40, "watch")
	session.WaitForText("Waiting for a run")

	review := home.startWorkflow("release-review", "shop")
	review.startAgent("bugs")
	session.WaitForText("wf_release-review", "Review the release", "one per file", "○ Verify", "> Task of bugs")
	review.startAgent("perf")
	review.runCommand("perf", "go test -bench .", "one\ntwo\nthree\nfour\nfive\nthe last line")
	session.WaitForText("> Task of perf", "⏺ Bash(go test -bench .)", "⎿ one", "… +3 lines")
	waitForSelection(session, "bugs")

	review.finishAgent("bugs", "No bugs.")
	waitForSelection(session, "perf")
	waitForNoText(session, "> Task of bugs")

	session.Type(keyEnter)
	session.WaitForText("the last line")
	session.Type(keyEscape)
	waitForNoText(session, "the last line")

	session.Type("\t")
	session.WaitForText("⏺ No bugs.", "Pinned")
	session.Resize(80, 24)
	session.WaitUntil("a frame of 80 by 24", func(screen string) bool {
		lines := strings.Split(screen, "\n")
		return strings.Contains(lines[23], "q quit") && strings.HasSuffix(lines[22], "┛") && len([]rune(lines[22])) == 80
	})

	home.appendToFile(".codex/sessions/rollout-survey.jsonl", string(relaytest.NewSessionRecords("survey", "")))
	session.WaitForText("1 other live run")
	session.Type("w/survey")
	session.WaitForText("Projects and runs", "Task of survey")
	session.Type(keyEnter + keyEnter)
	session.WaitForText("> Task of survey")
	waitForNoText(session, "wf_release-review")

	session.Type("q")
	home.assertExit(session, 0)
}

func TestWatch_OpensBareWorkflowDirectory(t *testing.T) {
	home := newTestHome(t)
	review := home.startWorkflow("copied", "shop")
	review.startAgent("bugs")
	originalPath := filepath.Join(home.directory, review.directory())
	home.failOnError(os.Rename(originalPath, filepath.Join(home.directory, "wf_copied")))
	session := home.start(80, 24, "watch", "wf_copied")
	session.WaitForText("wf_copied", "Review", "> Task of bugs")
	session.Type(keyCtrlC)
	home.assertExit(session, 0)
}

func TestWatch_OpensRunByPrefixInNamedDirectory(t *testing.T) {
	home := newTestHome(t)
	home.copyFixture("claude-code/2.1.358/subagents/projects", "elsewhere/projects")
	home.copyFixture("claude-code/2.1.358/simple/projects", "elsewhere/projects")
	home.start(120, 40, "watch", "--claude-dir", "elsewhere", "45ebe").WaitForText("We release tomorrow", "Findings")

	session := home.start(120, 40, "watch", "45ebe")
	home.assertExit(session, 1)
	session.WaitForText(`"45ebe" is neither a path nor the start of a run ID`)
}

func TestWatch_OpensLargeNewestRunWithAllItsAgents(t *testing.T) {
	home := newTestHome(t)
	home.copyFixture("claude-code/2.1.358/simple/projects", ".claude/projects")
	spec := gen.Spec{Format: gen.Codex, Bytes: 30 * gen.MB, AgentCount: 3}
	logs, err := gen.Write(filepath.Join(home.directory, ".codex"), spec)
	home.failOnError(err)
	// The root's log is written last, so that it is shown before the others are indexed.
	home.failOnError(os.Chtimes(logs.Files[0], time.Time{}, time.Now().Add(time.Second)))
	session := home.start(160, 40, "watch")
	session.WaitForText(textfmt.Count(logs.CallCount, "tool"), "Following")
	if strings.Contains(session.Output(), "Checkout totals") {
		t.Error("the older run was shown first")
	}
}

func TestWatch_FollowsStandardInput(t *testing.T) {
	home := newTestHome(t)
	reader, writer, err := os.Pipe()
	home.failOnError(err)
	command := home.newCommand("watch", "-")
	command.Stdin = reader
	session := home.startCommand(command, 80, 24)
	session.WaitForText("Waiting for a run", "standard input")
	_, err = writer.Write(append(relaytest.NewSessionRecords("piped", ""), relaytest.NewAnswerRecord("Streaming")...))
	home.failOnError(err)
	session.WaitForText("> Task of piped", "⏺ Streaming")
	session.Type("q")
	home.assertExit(session, 0)
	if copies, _ := filepath.Glob(filepath.Join(home.directory, "awv-stdin*")); len(copies) > 0 {
		t.Errorf("the temporary copies %q remain", copies)
	}
}

func TestWatch_KeepsControlSequencesAndColorsOffTerminal(t *testing.T) {
	home := newTestHome(t)
	home.variables = append(home.variables, "NO_COLOR=yes")
	review := home.startWorkflow("escapes", "shop")
	review.startAgent("bugs")
	const sequences = "\x1b]52;c;eA==\a\x1b]0;title\a\x1b[31m\x1b[?47h\u009b5n\x1bPq\x1b\\\x0e"
	review.runCommand("bugs", "echo "+sequences+"command", sequences+"output")
	review.finishAgent("bugs", sequences+"answer")
	session := home.start(80, 24, "watch")
	session.WaitForText("command", "output", "answer")
	forbidden := regexp.MustCompile(`\x1b\](52|0);|\?47h|\x{9b}|\x1bP|\x0e|\x1b\[(\d+;)*([349][0-8]|10\d)(;\d+)*m`)
	if match := forbidden.FindString(session.Output()); match != "" {
		t.Errorf("the output contains %q", match)
	}
}

func TestWatch_RestoresTerminalAfterSignalAndCrash(t *testing.T) {
	home := newTestHome(t)
	// Go handles SIGABRT like a panic in a background goroutine: it prints the stacks and runs no deferred call.
	expectedStatuses := map[syscall.Signal]int{syscall.SIGTERM: 0, syscall.SIGHUP: 0, syscall.SIGABRT: 1}
	for signal, expectedStatus := range expectedStatuses {
		session := home.start(80, 24, "watch")
		session.WaitForText("Waiting for a run")
		home.failOnError(session.Command.Process.Signal(signal))
		home.assertExit(session, expectedStatus)
		if hasTrace := strings.Contains(session.Output(), "goroutine "); hasTrace != (signal == syscall.SIGABRT) {
			t.Errorf("%v: the output has a stack trace: %v", signal, hasTrace)
		}
	}
}
