package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// hookScenarios time `awv hook` against an empty Go program.
func hookScenarios() []scenario {
	return []scenario{
		{name: "hook/relay", prepare: func(b *bench) func() sample { return prepareHook(b, true) }},
		{name: "hook/offline", prepare: func(b *bench) func() sample { return prepareHook(b, false) }},
	}
}

const hooksPerSample = 40

func prepareHook(b *bench, withRelay bool) func() sample {
	awv, err := filepath.Abs(b.awvPath)
	b.requireNoError(err)
	empty := b.buildEmptyProgram()
	payload := `{"session_id":"bench","hook_event_name":"PostToolUse",` +
		`"tool_name":"Bash","tool_input":{"command":"go test ./..."},` +
		`"tool_response":{"stdout":"` + strings.Repeat(`ok  \tshop/cart\t0.012s\n`, 80) + `"}}`
	return func() sample {
		home, err := os.MkdirTemp("", "awv-bench")
		b.requireNoError(err)
		defer func() { _ = os.RemoveAll(home) }() // A leftover temporary directory is harmless.
		timeProgram := func(program string, args ...string) float64 {
			command := exec.Command(program, args...)
			command.Dir = home
			command.Stdin = strings.NewReader(payload)
			command.Env = append(os.Environ(), "HOME="+home, "USERPROFILE="+home,
				"AWV_HOME=", "AWV_URL=", "AWV_PORT=", "AWV_BUFFER_LOG=", "AWV_LOG=", "CODEX_HOME=", "CLAUDE_CONFIG_DIR=")
			start := time.Now()
			b.requireNoError(command.Run())
			return time.Since(start).Seconds() * 1000
		}
		stored := filepath.Join(home, ".awv", "logs", "*.jsonl")
		if withRelay {
			timeProgram(awv, "relay", "--detach", "--no-browser", "--port", "0")
			defer timeProgram(awv, "stop")
		}
		var hookMillis, emptyProgramMillis []float64
		for range hooksPerSample {
			hookMillis = append(hookMillis, timeProgram(awv, "hook"))
			emptyProgramMillis = append(emptyProgramMillis, timeProgram(empty))
		}
		b.requireHookCount(stored)
		return sample{
			duration: durationFromMillis(computePercentile(hookMillis, 50)),
			baseline: durationFromMillis(computePercentile(emptyProgramMillis, 50)),
			note:     "baseline: an empty Go program",
		}
	}
}

func (b *bench) requireHookCount(pattern string) {
	paths, err := filepath.Glob(pattern)
	b.requireNoError(err)
	found := 0
	for _, path := range paths {
		content, err := os.ReadFile(path)
		b.requireNoError(err)
		found += strings.Count(string(content), `"kind":"hook_event"`)
	}
	if found != hooksPerSample {
		b.Fatal(fmt.Sprintf("%s holds %d hooks of %d", pattern, found, hooksPerSample))
	}
}

func (b *bench) buildEmptyProgram() string {
	dir, err := filepath.Abs(filepath.Join(b.logsDirectory, "_empty"))
	b.requireNoError(err)
	b.requireNoError(os.MkdirAll(dir, 0o750))
	source := filepath.Join(dir, "main.go")
	program := filepath.Join(dir, "empty")
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	b.requireNoError(os.WriteFile(source, []byte("package main\n\nfunc main() {}\n"), 0o600))
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", program, source).CombinedOutput(); err != nil {
		b.Fatal(fmt.Sprintf("building an empty program: %v %s", err, output))
	}
	return program
}
