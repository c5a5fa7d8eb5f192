package codextool

import (
	"bytes"
	"path"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// ExtractCommand returns the full command text from the input of a command call.
func ExtractCommand(input jsonl.Value) string {
	return formatCommand(findCommand(toolcall.ParseArguments(input)))
}

// findCommand returns the command in input, which is a string or an argument list.
func findCommand(input jsonl.Value) jsonl.Value {
	if input.Kind() == jsonl.String {
		return input
	}
	return input.GetFirst("cmd", "command")
}

// unwrapShell returns the script of an argument list such as ["bash", "-lc", script], or else command unchanged.
func unwrapShell(command jsonl.Value) jsonl.Value {
	var flag, lastArgument jsonl.Value
	for _, argument := range command.Items() {
		flag = lastArgument
		lastArgument = argument
	}
	switch string(flag.Bytes()) {
	case "-c", "-lc", "-Command", "-command", "/c", "/C":
		if isShell(string(command.Index(0).Bytes())) {
			return lastArgument
		}
	}
	return command
}

// isShell reports whether program, a POSIX or Windows path, names a shell.
func isShell(program string) bool {
	name := strings.TrimSuffix(path.Base(program[strings.LastIndexByte(program, '\\')+1:]), ".exe")
	return strings.HasSuffix(name, "sh") || name == "powershell" || name == "cmd"
}

// formatCommandTitle returns the start of command, a string or an argument list, as one line.
func formatCommandTitle(command jsonl.Value) string {
	command = unwrapShell(command)
	if command.Kind() == jsonl.String {
		return format.ReadLine(command)
	}
	return textfmt.SingleLine(formatCommand(command))
}

// formatCommand returns the full text of command. It quotes an argument list for a POSIX shell.
func formatCommand(command jsonl.Value) string {
	command = unwrapShell(command)
	if command.Kind() == jsonl.String {
		return command.Text()
	}
	var words []string
	for _, argument := range command.Items() {
		word := argument.Text()
		if word == "" || strings.ContainsAny(word, " \t\n'\"\\$&|;<>()*?`") {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// unwrapQuotedShell is unwrapShell for a quoted command line such as `bash -lc 'script'`.
func unwrapQuotedShell(commandLine string) string {
	program, arguments, _ := strings.Cut(commandLine, " ")
	flag, quotedScript, _ := strings.Cut(arguments, " ")
	if isShell(program) && (flag == "-c" || flag == "-lc") {
		if script, ok := unquoteWord(quotedScript); ok {
			return script
		}
	}
	return commandLine
}

// unquoteWord parses text as one word of a POSIX shell. It returns false for several words or an unclosed quote.
func unquoteWord(text string) (string, bool) {
	var word strings.Builder
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote == 0 && c == ' ':
			return "", false
		case c == '\\' && i+1 < len(text) && isEscapable(text[i+1], quote):
			i++
			word.WriteByte(text[i])
		default:
			word.WriteByte(c)
		}
	}
	return word.String(), quote == 0
}

// isEscapable reports whether a backslash escapes c inside quote, which is 0 for unquoted text.
func isEscapable(c, quote byte) bool {
	return quote == 0 || quote == '"' && strings.IndexByte("\"\\$`", c) >= 0
}

// findPatch returns the text of the patch that a call applies, either with the patch tool or through a shell.
func findPatch(action run.Action, input jsonl.Value) jsonl.Value {
	if action == run.ActionEdit {
		if input.Kind() == jsonl.String {
			return input
		}
		return input.GetFirst("command", "input", "patch")
	}
	if action != run.ActionCommand {
		return jsonl.Value{}
	}
	command := unwrapShell(findCommand(input))
	if command.Index(0).EqualsString(PatchTool) {
		return command.Index(1)
	}
	if command.HasPrefix(PatchTool) && bytes.Contains(command.Raw(), []byte("*** Begin Patch")) {
		return command
	}
	return jsonl.Value{}
}
