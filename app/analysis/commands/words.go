package commands

import (
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/text/shell"
)

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func isOneOf(text string, candidates ...string) bool { return slices.Contains(candidates, text) }

func hasArgument(arguments []shell.Word, candidates ...string) bool {
	return slices.ContainsFunc(arguments, func(word shell.Word) bool { return isOneOf(word.Text, candidates...) })
}

// normalizeProgram removes a Windows extension and a version, as in "python3.12" and "biome@2".
func normalizeProgram(name string) string {
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
	if strings.HasPrefix(name, "python") && strings.Trim(name[len("python"):], "0123456789.") == "" {
		return "python"
	}
	name, _, _ = strings.Cut(name, "@")
	return name
}

// option is a command-line option with its value, if it has one.
type option struct {
	name  string
	value shell.Word
}

// splitArguments separates options from operands. valueOptions are the options whose value is the next word.
func splitArguments(arguments []shell.Word, valueOptions ...string) (options []option, operands []shell.Word) {
	for i := 0; i < len(arguments); i++ {
		word := arguments[i]
		name, value, hasValue := strings.Cut(word.Text, "=")
		switch {
		case word.Text == "--":
			return options, append(operands, arguments[i+1:]...)
		case !strings.HasPrefix(word.Text, "-") || word.Text == "-":
			operands = append(operands, word)
		case hasValue:
			word.Text = value
			options = append(options, option{name, word})
		case isOneOf(name, valueOptions...) && i+1 < len(arguments):
			i++
			options = append(options, option{name, arguments[i]})
		default:
			options = append(options, option{name: name})
		}
	}
	return options, operands
}

// splitSubcommand returns the options before the first operand, and the arguments from that operand on.
func splitSubcommand(arguments []shell.Word, valueOptions ...string) (options []option, rest []shell.Word) {
	index := 0
	for index < len(arguments) && strings.HasPrefix(arguments[index].Text, "-") {
		if isOneOf(arguments[index].Text, valueOptions...) {
			index++
		}
		index++
	}
	index = min(index, len(arguments))
	options, _ = splitArguments(arguments[:index], valueOptions...)
	return options, arguments[index:]
}

func findOption(options []option, names ...string) (value shell.Word, ok bool) {
	for _, candidate := range options {
		if isOneOf(candidate.name, names...) {
			return candidate.value, true
		}
	}
	return shell.Word{}, false
}
