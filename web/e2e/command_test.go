package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// buildCommand builds awv with the current page and returns a function that runs it with a temporary data directory.
func buildCommand(t *testing.T) (runCommand func(args ...string)) {
	t.Helper()
	executable := filepath.Join(t.TempDir(), "awv.exe") // Windows requires the extension; other systems ignore it.
	build := exec.Command("go", "build", "-C", "../..", "-o", executable, "./relay/cmd/awv")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building awv: %v\n%s", err, output)
	}
	environment := append(os.Environ(), "AWV_HOME="+t.TempDir())
	return func(args ...string) {
		t.Helper()
		command := exec.Command(executable, args...)
		command.Env = environment
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("awv %q: %v\n%s", args, err, output)
		}
	}
}
