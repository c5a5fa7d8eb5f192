// Package supervisor restores the terminal after a full-screen command has crashed.
//
// A panic in any goroutine, like running out of memory, ends a Go process without running its deferred calls.
// The command therefore runs in a child process, and its parent only waits.
package supervisor

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

const childVariable = "AWV_SUPERVISED"

// maxOrderlyStatus is the highest exit status of a command that has restored the terminal itself. A panic exits with 2.
const maxOrderlyStatus = 1

// resetSequence leaves the modes that Bubble Tea enters. Each screen has its own stack of keyboard modes.
var resetSequence = ansi.ResetModeSynchronizedOutput + ansi.ResetStyle + ansi.ResetModifyOtherKeys +
	ansi.PopKittyKeyboard(1) + ansi.ResetModeMouseButtonEvent + ansi.ResetModeMouseExtSgr +
	ansi.ResetModeBracketedPaste + ansi.ResetModeAltScreenSaveCursor + ansi.SetModeTextCursorEnable

// ErrFailed is the error for a child that has printed its own error message.
var ErrFailed = errors.New("the command failed")

// IsChild reports whether [Run] has started this process.
func IsChild() bool { return os.Getenv(childVariable) != "" }

// Run runs this process's command line again as a child, and waits for it. Standard output must be a terminal.
func Run() error {
	terminal := int(os.Stdout.Fd())
	state, stateErr := term.GetState(terminal)
	executable, executableErr := os.Executable()
	if err := cmp.Or(stateErr, executableErr); err != nil {
		return err
	}
	// A stack trace would disappear with the alternate screen.
	var errorOutput bytes.Buffer
	child := exec.Command(executable, os.Args[1:]...)
	child.Env = append(os.Environ(), childVariable+"=1")
	child.Stdin = os.Stdin
	child.Stdout = os.Stdout
	child.Stderr = &errorOutput
	if err := child.Start(); err != nil {
		return err
	}
	waitErr := waitAndForwardSignals(child)

	status := child.ProcessState.ExitCode()
	if status >= 0 && status <= maxOrderlyStatus {
		_, err := errorOutput.WriteTo(os.Stderr)
		if waitErr != nil {
			return ErrFailed
		}
		return err
	}
	_, resetErr := os.Stdout.WriteString(resetSequence)
	restoreErr := term.Restore(terminal, state)
	_, printErr := errorOutput.WriteTo(os.Stderr)
	return errors.Join(fmt.Errorf("the viewer crashed: %w", waitErr), resetErr, restoreErr, printErr)
}

func waitAndForwardSignals(child *exec.Cmd) error {
	signals := make(chan os.Signal, len(forwardedSignals))
	signal.Notify(signals, forwardedSignals...)
	defer signal.Stop(signals)
	result := make(chan error)
	go func() { result <- child.Wait() }()
	for {
		select {
		case received := <-signals:
			_ = child.Process.Signal(received) // It fails if the child has exited, which result reports.
		case err := <-result:
			return err
		}
	}
}
