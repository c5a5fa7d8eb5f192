// Package commandstest builds runs of shell commands with their outputs for tests.
package commandstest

import (
	"bytes"
	"strconv"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/format/awvfile"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// Command is one shell call.
type Command struct {
	Script, Output string
	ExitCode       int
	// Directory is the call's working directory, or "" for that of the agent, /shop.
	Directory string
	// Refusal is the result of a call that did not run, or "".
	Refusal string
	// IsDetached is set for a call that the CLI runs in the background.
	IsDetached bool
}

// Pass returns a command that exits with 0.
func Pass(script, output string) Command { return Command{Script: script, Output: output} }

// Fail returns a command that exits with 1.
func Fail(script, output string) Command { return Command{Script: script, Output: output, ExitCode: 1} }

// Body returns the body of the command's event.
func (c Command) Body() run.Body {
	if c.IsDetached {
		return run.Body{Command: c.Script, Directory: c.Directory}
	}
	return run.Body{Command: c.Script, Directory: c.Directory, Output: c.Output, ExitCode: &c.ExitCode}
}

// NewRoot returns a root agent whose event n, at second n, is the nth of calls, counting from 1.
func NewRoot(calls ...Command) *runtest.Agent {
	root := runtest.NewRoot()
	for i, call := range calls {
		root.Call(i+1, i+1, run.ActionCommand, textfmt.SingleLine(call.Script))
		switch {
		case call.Refusal != "":
			root.FailLastCall(call.Refusal)
		case call.ExitCode != 0:
			root.FailLastCall("Exit code " + strconv.Itoa(call.ExitCode))
		case call.IsDetached:
			root.Events[len(root.Events)-1].Result = "Command running in background"
		}
	}
	return root
}

// NewSource returns the bodies of the agent from [NewRoot]. It adds the index of each event that it reads to
// readIndexes.
func NewSource(calls []Command, readIndexes *[]int) commands.BodySource {
	return func(isIncluded func(run.EventID) bool, visit commands.BodyVisitor) error {
		for i, call := range calls {
			id := run.EventID{Event: int32(i + 1)}
			if !isIncluded(id) {
				continue
			}
			*readIndexes = append(*readIndexes, i+1)
			if err := visit(id, call.Body()); err != nil {
				return err
			}
		}
		return nil
	}
}

// BuildRun returns a run of [NewRoot] that ends with an answer, and the summaries of its commands.
func BuildRun(t testing.TB, calls ...Command) (*run.Run, *commands.Index) {
	t.Helper()
	r := runtest.BuildRun(t, NewRoot(calls...).Answer(len(calls)+1))
	return r, commands.ReadFrom(t.Context(), r, NewSource(calls, new([]int)), nil)
}

// EncodeRun returns the run of [BuildRun] as an .awv file.
func EncodeRun(t testing.TB, calls ...Command) []byte {
	t.Helper()
	r, _ := BuildRun(t, calls...)
	forEachBody := func(visit commands.BodyVisitor) error {
		for i := range r.Agents[0].Events {
			var body run.Body
			if 0 < i && i <= len(calls) {
				body = calls[i-1].Body()
			}
			if err := visit(run.EventID{Event: int32(i)}, body); err != nil {
				return err
			}
		}
		return nil
	}
	var file bytes.Buffer
	if err := awvfile.Write(&file, r, forEachBody, func() error { return nil }); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}
