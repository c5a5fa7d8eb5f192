//go:build unix

package terminal_test

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/web/e2e/terminal"
)

const (
	keyEnter  = "\r"
	keyEscape = "\x1b"
	keyCtrlC  = "\x03"
)

var executable string

func TestMain(m *testing.M) {
	directory, err := os.MkdirTemp("", "awv-terminal")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(directory) }() // A leftover temporary directory is harmless.
	executable = filepath.Join(directory, "awv")
	build := exec.Command("go", "build", "-C", "../../..", "-o", executable, "./relay/cmd/awv")
	if output, err := build.CombinedOutput(); err != nil {
		log.Panicf("building awv: %v\n%s", err, output)
	}
	m.Run()
}

// testHome runs awv in a temporary home directory, with no other environment.
type testHome struct {
	*testing.T
	directory string
	variables []string
}

func newTestHome(t *testing.T) *testHome {
	t.Parallel()
	directory := t.TempDir()
	return &testHome{T: t, directory: directory, variables: []string{"HOME=" + directory, "TMPDIR=" + directory}}
}

func (h *testHome) newCommand(args ...string) *exec.Cmd {
	command := exec.Command(executable, args...)
	command.Dir = h.directory
	command.Env = h.variables
	return command
}

func (h *testHome) start(width, height int, args ...string) *terminal.Session {
	return h.startCommand(h.newCommand(args...), width, height)
}

func (h *testHome) startCommand(command *exec.Cmd, width, height int) *terminal.Session {
	session := terminal.Start(h.T, command, width, height)
	h.Cleanup(session.Close)
	return session
}

func (h *testHome) appendToFile(relativePath, content string) {
	h.Helper()
	path := filepath.Join(h.directory, relativePath)
	h.failOnError(os.MkdirAll(filepath.Dir(path), 0o750))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	h.failOnError(err)
	_, err = file.WriteString(content)
	h.failOnError(err)
	h.failOnError(file.Close())
}

// copyFixture copies the files of the fixture directory name to relativeDirectory.
func (h *testHome) copyFixture(name, relativeDirectory string) {
	h.Helper()
	for _, file := range fixture.Files(h.T, name) {
		_, relativePath, _ := strings.Cut(file.Path, name)
		h.appendToFile(relativeDirectory+relativePath, string(fixture.Read(h.T, name+relativePath)))
	}
}

func (h *testHome) failOnError(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *testHome) assertExit(session *terminal.Session, expectedStatus int) {
	h.Helper()
	if status := session.WaitForExit(); status != expectedStatus {
		h.Errorf("exit status = %d, expected %d:\n%s", status, expectedStatus, session.Screen())
	}
	if !session.IsRestored() {
		output := session.Output()
		h.Errorf("the terminal was not restored. The output ends with %q", output[max(len(output)-300, 0):])
	}
}

func waitForNoText(session *terminal.Session, text string) {
	session.WaitUntil("no "+text, func(screen string) bool { return !strings.Contains(screen, text) })
}
