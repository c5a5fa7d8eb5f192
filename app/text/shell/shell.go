// Package shell lists the commands of a Bash script. It executes and expands nothing.
package shell

import (
	"errors"
	"strings"
)

// MaxScriptSize is the largest script, in bytes, that [Parse] accepts.
const MaxScriptSize = 256 << 10

// The errors for scripts that exceed a limit.
var (
	ErrTooLarge = errors.New("shell script exceeds MaxScriptSize")
	ErrTooDeep  = errors.New("shell script exceeds the nesting limit")
)

// Word is one shell word.
type Word struct {
	// Text has its quotes removed. Expansions such as $HOME and the escapes of $'…' stay as written.
	Text string
	// Start and End are byte offsets into the script given to Parse, also for a nested script.
	Start, End int
	// HasExpansion is set if the word's value is known only at run time.
	HasExpansion bool
	// HasPattern is set if the word has an unquoted glob or brace expansion, and may stand for several words.
	HasPattern bool
	// Variables names the parameters whose values the word includes. ${#NAME} and ${NAME:+text} include none.
	Variables []string
}

// Assignment is NAME=value, before a command, alone, or as an argument of env or export.
type Assignment struct {
	Name  string
	Value Word
}

// Redirection is an input or output redirection.
type Redirection struct {
	// Descriptor is the "2" of 2>file, or "" for the operator's default.
	Descriptor string
	// Operator is as written, such as ">", ">>", "<<" or "<<<".
	Operator string
	// Target is a file, a descriptor, a here-string or the delimiter of a here-document.
	Target Word
	// HereDocument is the body for "<<" and "<<-", otherwise nil.
	HereDocument *Word
}

// WritesStdout reports whether the redirection sends standard output to the file Target.
func (r Redirection) WritesStdout() bool {
	isStdout := r.Descriptor == "" || r.Descriptor == "1"
	return isStdout && r.Operator != ">&" && strings.Contains(r.Operator, ">") && r.Operator != "<>"
}

// Invocation is a program with its arguments.
type Invocation struct {
	// Name is the program without its directory, or "" for a command of only assignments or redirections.
	Name      string
	Arguments []Word
}

// Command is a simple command, with its wrappers removed.
type Command struct {
	Invocation
	// Wrappers lists the programs that run the command, such as sudo, env or bash -c, outermost first.
	Wrappers    []Invocation
	Assignments []Assignment
	// Redirections includes those of enclosing blocks and wrappers, outermost first.
	Redirections []Redirection
	// PipelineID is equal for the commands of one pipeline. PipelineIndex is the command's stage, from 0.
	PipelineID, PipelineIndex int
	// InSubstitution is set inside $(…), `…` and <(…), where standard output is captured.
	InSubstitution bool
	ControlFlow
}

// ControlFlow describes when a command runs and what it affects.
type ControlFlow struct {
	// Subshell is the innermost subshell that runs the command, or nil for the script's own shell.
	Subshell *Subshell
	// SetsExitStatus is set if the script fails whenever the command fails. It ignores `set -e` and pipefail.
	SetsExitStatus bool
	// FollowsAnd is set if the command runs only after another one has succeeded.
	FollowsAnd bool
	// IsFallback is set after "||" and in a function definition, where a command may well never run.
	IsFallback bool
	// InBranch is set inside if, case and loops.
	InBranch bool
	// InBackground is set for a command that the script does not wait for.
	InBackground bool
	// LoopVariables names the variables of the enclosing for loops.
	LoopVariables []string
}

// Subshell identifies a child shell, whose working directory and variables do not affect its Parent.
type Subshell struct{ Parent *Subshell }

func (f *ControlFlow) enterSubshell() { f.Subshell = &Subshell{Parent: f.Subshell} }

// Parse returns the commands of script in source order; a substitution follows the command that contains it.
// With a syntax or nesting error it also returns the commands before the error.
func Parse(script string) ([]Command, error) {
	if len(script) > MaxScriptSize {
		return nil, ErrTooLarge
	}
	var result collector
	var root scope
	root.inherited.SetsExitStatus = true
	result.parseScript(&source{text: script}, root)
	return result.commands, result.err
}
