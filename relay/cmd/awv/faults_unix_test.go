//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
)

// runWithFullDisk runs awv with a file size limit of 0, and returns its combined output.
func (e *testEnv) runWithFullDisk(stdin string, args ...string) string {
	shellArgs := append([]string{"-c", `ulimit -f 0 && exec "$@"`, "sh"}, e.newCommand(args...).Args...)
	command := exec.Command("sh", shellArgs...)
	command.Dir = e.homeDirectory
	command.Env = e.variables
	command.Stdin = strings.NewReader(stdin)
	output, _ := command.CombinedOutput()
	return string(output)
}

func TestHook_WritesGitignoreAfterFullDisk(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	captureDirectory := env.createDirectory(datadir.ProjectLogsDirectory)
	assertEqual(t, "hook output", env.runWithFullDisk(formatPreToolUse("1", "ls"), "hook"), "")
	env.runHook(formatPreToolUse("2", "ls"))
	assertEqual(t, ".gitignore", readFile(t, filepath.Join(captureDirectory, ".gitignore")), "*\n")
}

func TestDoctor_ReportsFullDisk(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	output := env.runWithFullDisk("", "doctor")
	assertContains(t, output, "problem")
	assertContains(t, output, "cannot write to "+env.dataDir().LogsDirectory())
	assertEmptyDirectory(t, env.homeDirectory)
}

func TestExport_RetainsPreviousExportOnFullDisk(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	env.writeFile("log.jsonl", formatPreToolUse("1", "ls"))
	const previousExport = "## Old\n\n### Agents and cost\n\n| Agent | Status | Model |"
	exportPath := env.writeFile("run.md", previousExport)
	assertContains(t, env.runWithFullDisk("", "export", "log.jsonl", "-o", "run.md"), "write run.md: ")
	assertEqual(t, "run.md", readFile(t, exportPath), previousExport)
}

func TestInspect_InterruptCancelsLoad(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	var stderr strings.Builder
	command := env.newCommand("inspect", "/dev/stdin")
	command.Stderr = &stderr
	stdin, err := command.StdinPipe()
	failOnError(t, err)
	failOnError(t, command.Start())
	// This exceeds the pipe's buffer, so the write returns only after awv has started reading.
	blankLines := strings.Repeat("\n", 1<<20)
	_, err = io.WriteString(stdin, blankLines)
	failOnError(t, err)
	failOnError(t, command.Process.Signal(os.Interrupt))
	for err == nil {
		_, err = io.WriteString(stdin, blankLines)
	}
	_ = command.Wait() // The exit status is checked below.
	assertEqual(t, "exit status", command.ProcessState.ExitCode(), exitFailed)
	assertEqual(t, "standard error", stderr.String(), "awv: interrupted\n")
}
