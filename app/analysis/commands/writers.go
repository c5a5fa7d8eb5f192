package commands

import (
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/text/shell"
)

// writerKind is the way in which a program changes files.
type writerKind uint8

const (
	notWriter writerKind = iota
	// fileWriter changes the files that its arguments name.
	fileWriter
	// opaqueWriter changes files that cannot be derived from its arguments.
	opaqueWriter
	// interpreter changes files if its inline program does.
	interpreter
	// optionalWriter changes files if it has an option such as --write.
	optionalWriter
)

func classifyWriter(name string) writerKind {
	switch name {
	case "tee", "rm", "unlink", "mv", "cp", "apply_patch", "applypatch":
		return fileWriter
	case "patch", "rsync", "unzip", "truncate", "touch", "ln", "dd", "sponge", "black", "isort", "rustfmt",
		"Set-Content", "Add-Content", "Out-File", "Remove-Item", "Move-Item", "Copy-Item", "New-Item":
		return opaqueWriter
	case "python", "node", "ruby", "php":
		return interpreter
	case "gofmt", "goimports", "gofumpt", "prettier", "clang-format", "shfmt", "yq":
		return optionalWriter
	}
	return notWriter
}

func isStreamEditor(name string) bool { return isOneOf(name, "sed", "gsed", "perl") }

// isInPlaceOption accepts -i, -i.bak, --in-place and clusters such as -Ei and -0pi.
func isInPlaceOption(text string) bool {
	if strings.HasPrefix(text, "--") {
		return strings.HasPrefix(text, "--in-place")
	}
	cluster, isOption := strings.CutPrefix(text, "-")
	return isOption && strings.HasPrefix(strings.TrimLeft(cluster, "0123456789Eranplwsuz"), "i")
}

func isInPlaceArgument(word shell.Word) bool { return isInPlaceOption(word.Text) }

// listInPlaceFiles returns the files that `sed -i` or `perl -i` edits.
func listInPlaceFiles(program shell.Invocation) []shell.Word {
	var operands []shell.Word
	hasScript := false
	for i := 0; i < len(program.Arguments); i++ {
		text := program.Arguments[i].Text
		switch {
		case isInPlaceOption(text):
			// BSD sed takes the suffix of the backup as a separate argument.
			if text == "-i" && i+1 < len(program.Arguments) && isBackupSuffix(program.Arguments[i+1].Text) {
				i++
			}
		case hasAnyPrefix(text, "--expression=", "--file="):
			hasScript = true
		case takesScript(program.Name, text):
			hasScript = true
			i++
		case !strings.HasPrefix(text, "-"):
			operands = append(operands, program.Arguments[i])
		}
	}
	if !hasScript && len(operands) > 0 {
		return operands[1:]
	}
	return operands
}

func isBackupSuffix(text string) bool {
	return text == "" || strings.HasPrefix(text, ".") && !strings.Contains(text, "/")
}

// takesScript reports whether the word after the option text is a script or its file.
func takesScript(programName, text string) bool {
	if strings.HasPrefix(text, "--") {
		return text == "--expression" || text == "--file"
	}
	cluster, isOption := strings.CutPrefix(text, "-")
	if programName == "perl" {
		return isOption && isOneOf(strings.TrimLeft(cluster, "0123456789anplws"), "e", "E")
	}
	return isOption && isOneOf(strings.TrimLeft(cluster, "Ernsuz"), "e", "f")
}

func isGitWriter(subcommand string) bool {
	return isOneOf(subcommand, "mv", "rm", "apply", "am", "restore", "checkout", "reset", "clean", "stash")
}

// mayWriteUnnamedFiles reports whether program probably changes files.
func mayWriteUnnamedFiles(program shell.Invocation) bool {
	arguments := program.Arguments
	writer := classifyWriter(program.Name)
	switch {
	case writer == opaqueWriter:
		return !hasArgument(arguments, "--check", "--dry-run", "-l", "--diff")
	case writer == optionalWriter:
		return hasArgument(arguments, "-w", "--write", "-i")
	case program.Name == "git":
		return changesWorkTree(arguments)
	case program.Name == "find":
		return hasArgument(arguments, "-delete", "rm", "mv", "cp") || slices.ContainsFunc(arguments, isInPlaceExec)
	case runsInlineCode(program.Name) && slices.ContainsFunc(arguments, isWritingCode):
		return true
	}
	isFormatter := slices.ContainsFunc(arguments, func(word shell.Word) bool {
		return isOneOf(word.Text, "--fix", "--write", "fmt", "format") || strings.HasSuffix(word.Text, ":fix")
	})
	return isFormatter && isCheckProgram(program.Name) && !hasArgument(arguments, "--check", "--check-formatted")
}

func runsInlineCode(name string) bool {
	return classifyWriter(name) == interpreter || isOneOf(name, "perl", "bun", "deno", "tsx")
}

// isInPlaceExec excludes the options of find that start with -i, such as -iname.
func isInPlaceExec(word shell.Word) bool { return isOneOf(word.Text, "-i", "-pi", "-i.bak") }

func changesWorkTree(gitArguments []shell.Word) bool {
	_, rest := splitSubcommand(gitArguments, "-C", "-c")
	if len(rest) == 0 || hasArgument(rest, "--cached", "--staged", "--check", "-n", "--dry-run", "list", "show") {
		return false
	}
	switch subcommand := rest[0].Text; subcommand {
	case "checkout":
		return hasArgument(rest, "--", ".")
	case "reset":
		return hasArgument(rest, "--hard")
	default:
		return isGitWriter(subcommand)
	}
}

// hasModeArgument reports whether code has an argument such as 'w' or mode="ab" after the first.
func hasModeArgument(code string) bool {
	for argument := range strings.FieldsFuncSeq(code, func(r rune) bool { return r == ',' || r == '=' }) {
		if hasAnyPrefix(strings.TrimLeft(argument, " "), `'w'`, `"w"`, `'a'`, `"a"`, `'wb'`, `"wb"`, `'ab'`, `"ab"`) {
			return true
		}
	}
	return false
}

func isWritingCode(word shell.Word) bool { return hasWritingCode(word.Text) }

func hasWritingCode(code string) bool {
	hasWriteMode := strings.Contains(code, "open(") && hasModeArgument(code)
	return hasWriteMode || containsAny(code, "write_text(", "write_bytes(", "writeFile", "appendFile", "Bun.write(",
		"File.write", "file_put_contents(", "shutil.", "os.remove(", "os.rename(", "unlink", "rmSync(", "renameSync(")
}
