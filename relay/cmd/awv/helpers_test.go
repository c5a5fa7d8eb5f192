package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/relay"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
)

// Environment variables that make the test binary run as awv.
const (
	runMainVariable = "AWV_TEST_RUN_MAIN"
	// extraCLIsVariable also adds the descriptors of newExtraCLIs.
	extraCLIsVariable = "AWV_TEST_EXTRA_CLIS"
)

// TestMain lets tests start this binary as awv, so that the subprocesses also run under the race detector.
func TestMain(m *testing.M) {
	if os.Getenv(extraCLIsVariable) != "" {
		os.Exit(runCommandLine(os.Args[1:], append(agentdir.All(), newExtraCLIs()...)))
	}
	if os.Getenv(runMainVariable) != "" {
		main()
	}
	os.Exit(m.Run())
}

// testEnv runs awv as a subprocess with a temporary home directory, which is also its working directory.
type testEnv struct {
	*testing.T
	homeDirectory string
	variables     []string
}

func newTestEnv(t *testing.T) *testEnv {
	env := &testEnv{T: t, homeDirectory: t.TempDir(), variables: os.Environ()}
	env.addVariables(
		runMainVariable+"=1", "GORACE=atexit_sleep_ms=0 halt_on_error=1",
		"HOME="+env.homeDirectory, "USERPROFILE="+env.homeDirectory,
		"AWV_HOME=", "AWV_LOG=", "AWV_PORT=", "AWV_URL=", "AWV_TOKEN=", "AWV_BUFFER_LOG=",
	)
	for _, cli := range agentdir.All() {
		env.addVariables(cli.DirectoryVariable + "=")
	}
	t.Cleanup(func() { env.mustRun("stop") })
	return env
}

func (e *testEnv) addVariables(assignments ...string) {
	e.variables = append(e.variables, assignments...)
}

// resolvePath returns the absolute form of a path that is relative to the home directory.
func (e *testEnv) resolvePath(relativePath string) string {
	return filepath.Join(e.homeDirectory, relativePath)
}

func (e *testEnv) dataDir() datadir.Dir { return datadir.Dir(e.resolvePath(".awv")) }

func (e *testEnv) createDirectory(relativePath string) (absolutePath string) {
	e.Helper()
	failOnError(e.T, datadir.MakeDir(e.resolvePath(relativePath)))
	return e.resolvePath(relativePath)
}

func (e *testEnv) writeFile(relativePath, content string) (absolutePath string) {
	e.Helper()
	failOnError(e.T, datadir.WriteFile(e.resolvePath(relativePath), []byte(content)))
	return e.resolvePath(relativePath)
}

// readCapture returns the logs of the fixture name, keyed by their default paths under the home directory.
func (e *testEnv) readCapture(name string) map[string][]byte {
	e.Helper()
	var config relay.Config
	for _, cli := range agentdir.All() {
		directory := e.resolvePath(strings.TrimPrefix(cli.DefaultDirectory, "~"))
		config.AgentLocations = append(config.AgentLocations, agentdir.Location{CLI: cli, Directory: directory})
	}
	return relaytest.ReadCapture(e.T, name, config)
}

// writeCapture writes the logs of the fixture name to their default paths.
func (e *testEnv) writeCapture(name string) {
	e.Helper()
	for path, content := range e.readCapture(name) {
		failOnError(e.T, datadir.WriteFile(path, content))
	}
}

func (e *testEnv) newCommand(args ...string) *exec.Cmd {
	executable, err := os.Executable()
	failOnError(e.T, err)
	command := exec.Command(executable, args...)
	command.Dir = e.homeDirectory
	command.Env = e.variables
	return command
}

// mustRun runs awv and returns its trimmed standard output. The test ends if the exit status is not 0.
func (e *testEnv) mustRun(args ...string) string {
	e.Helper()
	var stderr strings.Builder
	command := e.newCommand(args...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		e.Fatalf("awv %q: %v\n%s", args, err, &stderr)
	}
	return strings.TrimSpace(string(stdout))
}

// assertFails checks that awv exits with expectedStatus and that its output contains expectedText.
func (e *testEnv) assertFails(expectedStatus int, expectedText string, args ...string) {
	e.Helper()
	command := e.newCommand(args...)
	output, _ := command.CombinedOutput()
	if command.ProcessState.ExitCode() != expectedStatus || !strings.Contains(string(output), expectedText) {
		e.Errorf("awv %q: %v, expected status %d and %q in:\n%s",
			args, command.ProcessState, expectedStatus, expectedText, output)
	}
}

// startRelay starts a relay in the foreground, and returns after it has printed the page's URL.
func (e *testEnv) startRelay() (command *exec.Cmd, relayURL string) {
	e.Helper()
	command = e.newCommand("relay", "--no-browser", "--port", "0")
	stdout, err := command.StdoutPipe()
	failOnError(e.T, err)
	failOnError(e.T, command.Start())
	pageURL, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		e.Fatal(err, command.Wait())
	}
	relayURL, _, _ = strings.Cut(pageURL, "/#")
	return command, relayURL
}

func failOnError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertContains(t *testing.T, output, expected string) {
	t.Helper()
	if !strings.Contains(output, expected) {
		t.Errorf("output does not contain %q:\n%s", expected, output)
	}
}

func assertNotContains(t *testing.T, output, unexpected string) {
	t.Helper()
	if strings.Contains(output, unexpected) {
		t.Errorf("output contains %q:\n%.2000s", unexpected, output)
	}
}

func assertEqual[T comparable](t *testing.T, name string, actual, expected T) {
	t.Helper()
	if actual != expected {
		t.Errorf("%s = %#v, expected %#v", name, actual, expected)
	}
}

func assertErrorContains(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("error = %v, expected it to contain %q", err, expected)
	}
}

func assertNotExist(t *testing.T, path string) {
	t.Helper()
	if _, err := os.Stat(path); err == nil {
		t.Errorf("%s exists, expected it not to", path)
	}
}

func assertEmptyDirectory(t *testing.T, path string) {
	t.Helper()
	if entries, _ := os.ReadDir(path); len(entries) > 0 {
		t.Errorf("entries of %s = %v, expected none", path, entries)
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	failOnError(t, err)
	return string(content)
}
