package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const maxWrappers = 16

// wrapperSyntax describes the arguments that precede the wrapped command.
type wrapperSyntax struct {
	// valueOptions lists, separated by spaces, the options whose value is the next word.
	valueOptions string
	operandCount int
}

func findWrapperSyntax(invocation Invocation) (wrapperSyntax, bool) {
	switch invocation.Name {
	case "sudo", "doas":
		return wrapperSyntax{valueOptions: "-u -g -p -C -D -h -R -T -U --user --group --prompt --chdir"}, true
	case "env":
		return wrapperSyntax{valueOptions: "-u -C --unset --chdir"}, true
	case "timeout":
		return wrapperSyntax{valueOptions: "-s -k --signal --kill-after", operandCount: 1}, true
	case "nice", "stdbuf":
		return wrapperSyntax{valueOptions: "-n -i -o -e"}, true
	case "xargs":
		return wrapperSyntax{valueOptions: "-n -I -P -L -d -a -s -E"}, true
	case "nohup", "exec", "builtin", "setsid":
		return wrapperSyntax{}, true
	case "command":
		isLookup := len(invocation.Arguments) > 0 && strings.EqualFold(invocation.Arguments[0].Text, "-v")
		return wrapperSyntax{}, !isLookup
	}
	return wrapperSyntax{}, false
}

// unwrap sets the Invocation, Wrappers and Assignments of c from words. If the innermost
// program is a shell with -c, it becomes a wrapper and unwrap returns its script.
func (c *Command) unwrap(words []Word) (script *Word) {
	c.Wrappers = slices.Clone(c.Wrappers)
	for len(words) > 0 {
		program := words[0].Text
		invocation := Invocation{Name: program[strings.LastIndexByte(program, '/')+1:], Arguments: words[1:]}
		if index := findScriptIndex(invocation); index >= 0 {
			c.Wrappers = append(c.Wrappers, Invocation{Name: invocation.Name, Arguments: invocation.Arguments[:index]})
			return &invocation.Arguments[index]
		}
		index, assignments := findWrappedIndex(invocation)
		if index < 0 || len(c.Wrappers) >= maxWrappers {
			c.Invocation = invocation
			return nil
		}
		c.Wrappers = append(c.Wrappers, Invocation{Name: invocation.Name, Arguments: invocation.Arguments[:index]})
		c.Assignments = append(c.Assignments, assignments...)
		words = invocation.Arguments[index:]
	}
	return nil
}

// findScriptIndex returns the index of the script argument of a shell run with -c, or -1.
func findScriptIndex(invocation Invocation) int {
	switch invocation.Name {
	case "bash", "sh", "zsh", "dash", "ksh", "ash":
	default:
		return -1
	}
	hasScriptOption, isOptionValue := false, false
	for i, argument := range invocation.Arguments {
		switch text := argument.Text; {
		case isOptionValue:
			isOptionValue = false
		case strings.HasPrefix(text, "--"):
		case strings.HasPrefix(text, "-"):
			hasScriptOption = hasScriptOption || strings.Contains(text, "c")
			isOptionValue = strings.HasSuffix(text, "o")
		case hasScriptOption:
			return i
		default:
			return -1
		}
	}
	return -1
}

// findWrappedIndex returns the index of the argument that names the wrapped program, or -1.
func findWrappedIndex(invocation Invocation) (int, []Assignment) {
	wrapper, ok := findWrapperSyntax(invocation)
	if !ok {
		return -1, nil
	}
	valueOptions := strings.Fields(wrapper.valueOptions)
	var assignments []Assignment
	for i := 0; i < len(invocation.Arguments); i++ {
		argument := invocation.Arguments[i]
		name, value, hasValue := strings.Cut(argument.Text, "=")
		switch {
		case slices.Contains(valueOptions, argument.Text):
			i++
		case strings.HasPrefix(argument.Text, "-"):
		case hasValue && syntax.ValidName(name):
			argument.Text = value
			argument.Start = min(argument.Start+len(name)+1, argument.End)
			assignments = append(assignments, Assignment{Name: name, Value: argument})
		case wrapper.operandCount > 0:
			wrapper.operandCount--
		default:
			return i, assignments
		}
	}
	return -1, nil
}
