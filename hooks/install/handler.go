package install

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
)

const (
	hookSubcommand = "hook"
	// handlerTimeoutSeconds is the maximum that Codex allows for SessionEnd and Interrupt.
	handlerTimeoutSeconds = 3
	// cmdCallPrefix makes both cmd and PowerShell run a quoted path. PowerShell would evaluate it as a string.
	cmdCallPrefix = "cmd /c call "
	// escapedSingleQuote represents ' inside a single-quoted POSIX shell word.
	escapedSingleQuote  = `'\''`
	shellSafeCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-:+~"
)

// handler is the command of one hook in a settings file. Codex trusts its hash, so any change revokes the trust.
type handler struct {
	Type           string   `json:"type"`
	Command        string   `json:"command"`
	Args           []string `json:"args,omitempty"`
	TimeoutSeconds float64  `json:"timeout"`
}

func (p Program) buildHandler(dialect agentdir.Dialect) handler {
	result := handler{Type: "command", TimeoutSeconds: handlerTimeoutSeconds}
	needsWindowsQuotes := p.IsWindows && !isShellSafe(replaceBackslashes(p.Path))
	if needsWindowsQuotes && dialect.AcceptsArgs {
		result.Command = p.Path
		result.Args = []string{hookSubcommand}
		return result
	}
	result.Command = p.formatForShell() + " " + hookSubcommand
	return result
}

// formatForShell returns the shell text that runs p.
func (p Program) formatForShell() string {
	switch {
	case isShellSafe(p.Path):
		return p.Path
	case !p.IsWindows:
		return "'" + strings.ReplaceAll(p.Path, "'", escapedSingleQuote) + "'"
	case isShellSafe(replaceBackslashes(p.Path)):
		return replaceBackslashes(p.Path)
	default:
		return cmdCallPrefix + `"` + p.Path + `"`
	}
}

func replaceBackslashes(path string) string { return strings.ReplaceAll(path, `\`, "/") }

// isShellSafe reports whether every shell parses text as one word without quotes.
func isShellSafe(text string) bool {
	isUnsafe := func(char rune) bool { return !strings.ContainsRune(shellSafeCharacters, char) }
	return text != "" && !strings.ContainsFunc(text, isUnsafe)
}

// parseProgramPath returns PROGRAM if the handler is exactly `PROGRAM hook [NAME]`, and otherwise "".
func (h handler) parseProgramPath() string {
	if len(h.Args) > 0 {
		if h.Args[0] != hookSubcommand {
			return ""
		}
		return h.Command
	}
	const separator = " " + hookSubcommand
	separatorIndex := strings.LastIndex(h.Command, separator)
	if separatorIndex < 0 {
		return ""
	}
	arguments := h.Command[separatorIndex+len(separator):]
	hookName, hasSpace := strings.CutPrefix(arguments, " ")
	isOneHookName := hasSpace && isShellSafe(hookName)
	if arguments != "" && !isOneHookName {
		return ""
	}
	return unquoteWord(strings.TrimPrefix(h.Command[:separatorIndex], cmdCallPrefix))
}

// unquoteWord returns the value of text, or "" if text is not a single shell word.
func unquoteWord(text string) string {
	if isShellSafe(text) {
		return text
	}
	for _, quote := range []string{"'", `"`} {
		isQuoted := len(text) > 2 && strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote)
		if !isQuoted {
			continue
		}
		// An unescaped quote inside means that text has several words, as in 'a' && 'b'.
		quotedText := text[1 : len(text)-1]
		if !strings.Contains(strings.ReplaceAll(quotedText, escapedSingleQuote, ""), quote) {
			return strings.ReplaceAll(quotedText, escapedSingleQuote, "'")
		}
	}
	return ""
}

// ownsHandler reports whether candidate runs the hook subcommand of p or of any program named awv.
func (p Program) ownsHandler(candidate handler) bool {
	path := replaceBackslashes(candidate.parseProgramPath())
	baseName := strings.ToLower(path[strings.LastIndexByte(path, '/')+1:])
	isThisProgram := path != "" && path == replaceBackslashes(p.Path)
	return isThisProgram || baseName == "awv" || baseName == "awv.exe"
}
