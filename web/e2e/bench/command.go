package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
)

// timeCommand is [bench.runCommand] for a program that prints JSON.
func timeCommand[T any](b *bench, logs gen.Logs, program string, args ...string) (result T, s sample) {
	stdout, s := b.runCommand(logs, program, args...)
	b.requireNoError(json.Unmarshal(stdout, &result))
	return result, s
}

// runCommand times program with a temporary home directory and logs as its input, and returns its standard output.
func (b *bench) runCommand(logs gen.Logs, program string, args ...string) ([]byte, sample) {
	home, err := os.MkdirTemp("", "awv-bench")
	b.requireNoError(err)
	defer func() { _ = os.RemoveAll(home) }() // A leftover temporary directory is harmless.
	return b.runInHome(home, []string{"CODEX_HOME=" + logs.Dir, "CLAUDE_CONFIG_DIR=" + logs.Dir}, program, args)
}

// runInHome times program with the given home directory and further variables, and returns its standard output.
func (b *bench) runInHome(home string, variables []string, program string, args []string) ([]byte, sample) {
	command := exec.Command(program, args...)
	command.Env = append(os.Environ(), "HOME="+home, "USERPROFILE="+home, "XDG_CONFIG_HOME="+home, "XDG_CACHE_HOME="+home,
		"AWV_HOME="+filepath.Join(home, ".awv"))
	command.Env = append(command.Env, variables...)
	var stderr strings.Builder
	command.Stderr = &stderr
	resetPeakMemory()

	start := time.Now()
	stdout, err := command.Output()
	elapsed := time.Since(start)
	if err != nil {
		b.Fatal(fmt.Sprintf("%s: %v %.300s", program, err, stderr.String()))
	}
	return stdout, sample{duration: elapsed, peakMemory: readExitedPeakMemory(command.ProcessState)}
}

// resetPeakMemory resets this process's peak resident size, which a child process inherits on Linux.
func resetPeakMemory() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0o600) // Only Linux has this file.
}
