package commands

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run/runpath"
	"github.com/agentic-workflow-viewer/awv/app/text/shell"
)

const (
	// These limits keep the work per command constant for scripts with many assignments or directory changes.
	maxVariables = 32
	maxPathSize  = 1024
	// unknownDirectory is the working directory after a change that cannot be followed.
	unknownDirectory = "\x00"
)

// environment is the state of a shell that determines paths. Copies share their map and slice, which are immutable.
type environment struct {
	// directory is absolute, relative to the agent's working directory, or unknownDirectory.
	directory, previousDirectory string
	directoryStack               *directoryStack
	variables                    map[string]string
	// script is set if backslashes in it may be path separators, which the parser removes as escapes.
	windowsScript string
}

type directoryStack struct {
	directory string
	next      *directoryStack
}

// step is a command with the environment in which it runs.
type step struct {
	*shell.Command
	environment
}

// trackEnvironment follows the directory changes and literal assignments of parsed.
func trackEnvironment(parsed []shell.Command, initial environment) []step {
	bySubshell := map[*shell.Subshell]environment{nil: initial}
	steps := make([]step, len(parsed))
	for i := range parsed {
		command := &parsed[i]
		subshell := command.Subshell
		current, isKnown := bySubshell[subshell]
		for !isKnown {
			subshell = subshell.Parent
			current, isKnown = bySubshell[subshell]
		}
		steps[i] = step{command, current}
		steps[i].applyWrappers()
		bySubshell[command.Subshell] = step{command, current}.computeNextEnvironment()
	}
	return steps
}

func (s *step) applyWrappers() {
	for _, wrapper := range s.Wrappers {
		options, _ := splitArguments(wrapper.Arguments, "-C", "--chdir")
		if directory, ok := findOption(options, "-C", "--chdir"); ok && wrapper.Name == "env" {
			s.directory = s.resolveDirectory(directory)
		}
	}
}

func (s step) computeNextEnvironment() environment {
	next := s.environment
	switch s.Name {
	case "cd", "pushd":
		next.previousDirectory = s.directory
		next.directory = s.findNewDirectory()
		if s.Name == "pushd" {
			next.directoryStack = &directoryStack{s.directory, s.directoryStack}
		}
	case "popd":
		next.directory = unknownDirectory
		if s.directoryStack != nil {
			next.directory = s.directoryStack.directory
			next.directoryStack = s.directoryStack.next
		}
	case "", "export", "local", "declare", "readonly":
		next.variables = s.applyAssignments()
	case "read", "unset", "source", ".", "eval":
		next.variables = nil
	}
	return next
}

func (s step) findNewDirectory() string {
	_, operands := splitArguments(s.Arguments)
	switch {
	case s.IsFallback:
		return unknownDirectory
	case len(operands) == 0:
		return "~"
	case operands[0].Text == "-":
		return s.previousDirectory
	}
	return s.resolveDirectory(operands[0])
}

func (s step) applyAssignments() map[string]string {
	if len(s.Assignments) == 0 {
		return s.variables
	}
	variables := map[string]string{}
	maps.Copy(variables, s.variables)
	for _, assignment := range s.Assignments {
		value, isKnown := s.expand(assignment.Value)
		delete(variables, assignment.Name)
		if isKnown && !s.InBranch && !s.IsFallback && len(variables) < maxVariables {
			variables[assignment.Name] = value
		}
	}
	return variables
}

// expand returns the value of word if it depends only on variables with literal values.
func (s step) expand(word shell.Word) (value string, isKnown bool) {
	if word.HasPattern || len(word.Text) > maxPathSize || s.hasLostBackslash(word) {
		return "", false
	}
	if !word.HasExpansion {
		return word.Text, true
	}
	var result strings.Builder
	for rest := word.Text; ; {
		literal, reference, hasReference := strings.Cut(rest, "$")
		result.WriteString(literal)
		if !hasReference {
			value = result.String()
			return value, len(word.Variables) > 0 && len(value) <= maxPathSize && !strings.ContainsAny(value, "`(")
		}
		name, afterName := cutVariableName(reference)
		variable, isKnown := s.lookupVariable(name)
		if !isKnown || !slices.Contains(word.Variables, name) {
			return "", false
		}
		result.WriteString(variable)
		rest = afterName
	}
}

func (s step) hasLostBackslash(word shell.Word) bool {
	if s.windowsScript == "" {
		return false
	}
	return strings.Contains(s.windowsScript[word.Start:word.End], `\`) && !strings.Contains(word.Text, `\`)
}

// cutVariableName splits the text after "$" into NAME or {NAME} and the rest.
func cutVariableName(reference string) (name, rest string) {
	if braced, ok := strings.CutPrefix(reference, "{"); ok {
		name, rest, _ = strings.Cut(braced, "}")
		return name, rest
	}
	rest = strings.TrimLeft(reference, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_")
	return reference[:len(reference)-len(rest)], rest
}

func (s step) lookupVariable(name string) (value string, isKnown bool) {
	if slices.Contains(s.LoopVariables, name) {
		return "", false
	}
	value, isKnown = s.variables[name]
	if !isKnown && name == "HOME" {
		return "~", true
	}
	// An unquoted value with a space or a pattern is several words.
	return value, isKnown && !strings.ContainsAny(value, " \t\n*?")
}

// resolvePath returns the path that word names, absolute or relative to the agent's working directory.
func (s step) resolvePath(word shell.Word) (resolved string, isKnown bool) {
	value, isKnown := s.expand(word)
	switch {
	case !isKnown || value == "" || strings.ContainsAny(value, "\n\x00"):
		return "", false
	case runpath.IsAbsolute(value):
		return value, true
	case s.directory == unknownDirectory || len(s.directory) > maxPathSize:
		return "", false
	}
	return path.Join(s.directory, value), true
}

func (s step) resolveDirectory(word shell.Word) string {
	if directory, isKnown := s.resolvePath(word); isKnown {
		return directory
	}
	return unknownDirectory
}
