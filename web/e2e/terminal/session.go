// Package terminal runs a program in a pseudo-terminal and emulates its screen, for tests and benchmarks.
package terminal

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"charm.land/cvt"
	"github.com/creack/pty"
	"golang.org/x/term"
)

// Timeout bounds each wait. It is generous, because tests share the machine.
const Timeout = 30 * time.Second

// FailureReporter ends a test or a benchmark scenario.
type FailureReporter interface {
	Helper()
	Fatal(args ...any)
}

// Session is one program on its own terminal.
type Session struct {
	Command  *exec.Cmd
	reporter FailureReporter
	// controller is the emulator's side of the pseudo-terminal, and device the program's.
	controller, device *os.File
	initialState       term.State
	// exited is closed when the program has exited.
	exited chan struct{}
	// screenChanged receives a value after each write to the screen.
	screenChanged chan struct{}

	mutex    sync.Mutex
	emulator *cvt.Emulator
	output   bytes.Buffer
}

// Start runs command on a new terminal of the given size. The caller must close the session.
func Start(reporter FailureReporter, command *exec.Cmd, width, height int) *Session {
	reporter.Helper()
	s := &Session{
		Command:       command,
		reporter:      reporter,
		exited:        make(chan struct{}),
		screenChanged: make(chan struct{}, 1),
		emulator:      cvt.NewEmulator(width, height),
	}
	var err error
	s.controller, s.device, err = pty.Open()
	s.requireNoError(err)
	s.Resize(width, height)
	s.initialState = s.readState()
	if command.Stdin == nil {
		command.Stdin = s.device
	}
	command.Stdout = s.device
	command.Stderr = s.device
	command.SysProcAttr = newSessionAttributes()
	command.Env = append(command.Environ(), "TERM=xterm-256color", "TMUX=")
	s.requireNoError(command.Start())
	// Both copies end when the session is closed.
	go func() { _, _ = io.Copy(screenWriter{s}, s.controller) }()
	go func() { _, _ = io.Copy(s.controller, s.emulator) }()
	go func() {
		defer close(s.exited)
		_ = command.Wait() // WaitForExit returns the status.
	}()
	return s
}

type screenWriter struct{ session *Session }

func (w screenWriter) Write(data []byte) (int, error) {
	s := w.session
	s.mutex.Lock()
	defer s.mutex.Unlock()
	select {
	case s.screenChanged <- struct{}{}:
	default:
	}
	s.output.Write(data)
	return s.emulator.Write(data)
}

func (s *Session) requireNoError(err error) {
	s.reporter.Helper()
	if err != nil {
		s.reporter.Fatal(err)
	}
}

// Close hangs up the terminal, which ends the program.
func (s *Session) Close() {
	// Nothing is written after this point.
	_ = s.device.Close()
	_ = s.controller.Close()
	_ = s.Command.Process.Signal(os.Interrupt)
	<-s.exited
}

// Resize changes the size of the terminal.
func (s *Session) Resize(width, height int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.emulator.Resize(width, height)
	s.requireNoError(pty.Setsize(s.controller, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}))
}

// Type sends input, in which special keys are their escape sequences.
func (s *Session) Type(input string) {
	_, err := s.controller.WriteString(input)
	s.requireNoError(err)
}

// Screen returns the text on the screen.
func (s *Session) Screen() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.emulator.String()
}

// Output returns all bytes that the program has written.
func (s *Session) Output() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.output.String()
}

// WaitUntil blocks until isExpected accepts the screen. description names the condition in the failure message.
func (s *Session) WaitUntil(description string, isExpected func(screen string) bool) {
	s.reporter.Helper()
	timeout := time.After(Timeout)
	for !isExpected(s.Screen()) {
		select {
		case <-s.screenChanged:
		case <-timeout:
			s.reporter.Fatal(fmt.Sprintf("timed out waiting for %s on:\n%s", description, s.Screen()))
		}
	}
}

// WaitForText blocks until the screen shows all of texts.
func (s *Session) WaitForText(texts ...string) {
	s.reporter.Helper()
	s.WaitUntil(fmt.Sprintf("%q", texts), func(screen string) bool {
		for _, text := range texts {
			if !strings.Contains(screen, text) {
				return false
			}
		}
		return true
	})
}

// WaitForExit blocks until the program has exited and its output is on the screen, and returns its exit status.
func (s *Session) WaitForExit() int {
	s.reporter.Helper()
	select {
	case <-s.exited:
	case <-time.After(Timeout):
		s.reporter.Fatal("the program has not exited:\n", s.Screen())
	}
	// The emulator ignores a NUL, which follows all of the program's output.
	_, err := s.device.WriteString("\x00")
	s.requireNoError(err)
	s.WaitUntil("the end of the output", func(string) bool { return strings.HasSuffix(s.Output(), "\x00") })
	return s.Command.ProcessState.ExitCode()
}

func (s *Session) readState() term.State {
	state, err := term.GetState(int(s.device.Fd()))
	s.requireNoError(err)
	return *state
}

// IsRestored reports whether the line discipline, the screen, the cursor and the mouse mode are as at the start.
func (s *Session) IsRestored() bool {
	const mouseMode = "\x1b[?1002"
	output := s.Output()
	isMouseReported := strings.LastIndex(output, mouseMode+"h") > strings.LastIndex(output, mouseMode+"l")
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.readState() == s.initialState && !s.emulator.IsAltScreen() && !s.emulator.CursorHidden() && !isMouseReported
}
