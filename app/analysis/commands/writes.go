package commands

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/diff"
	"github.com/agentic-workflow-viewer/awv/app/text/shell"
)

// editCollector gathers the edits of one call.
type editCollector struct {
	call  *call
	edits []run.FileEdit
	// step is the current step, and stepIndex its index.
	step      step
	stepIndex int
	// redirectionEdits maps the offset of a redirection's target to the index of its edit, or -1.
	// The commands of a block share its redirections.
	redirectionEdits map[int]int
	// directories holds the paths that the script creates with mkdir.
	directories map[string]bool
}

// inferEdits returns the edits of the call and sets HasUnresolvedWrite.
func (c *call) inferEdits() []run.FileEdit {
	if c.parseErr != nil {
		isTooComplex := errors.Is(c.parseErr, shell.ErrTooLarge) || errors.Is(c.parseErr, shell.ErrTooDeep)
		if c.hasFailed() && !isTooComplex {
			return nil // The shell rejected the script too.
		}
		c.summary.HasUnresolvedWrite = hasFileRedirection(c.body.Command)
	}
	collector := editCollector{call: c, redirectionEdits: map[int]int{}, directories: map[string]bool{}}
	for i, s := range c.steps {
		collector.step = s
		collector.stepIndex = i
		collector.addRedirections()
		collector.addProgramEdits()
	}
	return collector.edits
}

func (e *editCollector) markUnresolved() { e.call.summary.HasUnresolvedWrite = true }

// hasStarted reports whether the log shows that the current step was started.
func (e *editCollector) hasStarted() bool {
	if e.step.IsFallback {
		return false
	}
	if e.stepIndex <= e.call.failedStepIndex || !e.step.FollowsAnd {
		return true
	}
	if !e.call.hasFailed() {
		return true
	}
	// In a failed call, only a list that does not set the exit status is assumed to have run to its end.
	return !e.step.SetsExitStatus && e.call.failedStepIndex < 0 && e.call.summary.ErrorLine == "" || e.followsOnlySetup()
}

// followsOnlySetup reports whether every earlier step is one that succeeds unless it prints an error.
func (e *editCollector) followsOnlySetup() bool {
	const maxSetupSteps = 8
	canFail := func(s step) bool { return !e.call.isUnlikelyToFail(s) && s.Name != "mkdir" }
	return e.stepIndex <= maxSetupSteps && !slices.ContainsFunc(e.call.steps[:e.stepIndex], canFail)
}

// hasSucceeded reports whether the current step is not the cause of the call's failure.
func (e *editCollector) hasSucceeded() bool {
	isSuspect := e.call.hasFailed() && e.step.SetsExitStatus && e.stepIndex >= e.call.failedStepIndex
	return e.hasStarted() && !isSuspect
}

// resolveTarget returns the path of a file that the current step writes. ok is false for a device,
// for a path that an error message names, and for a path that is not known, which it records.
func (e *editCollector) resolveTarget(word shell.Word) (resolved string, ok bool) {
	if isDevice(word.Text) {
		return "", false
	}
	resolved, ok = e.step.resolvePath(word)
	if !ok {
		e.markUnresolved()
		return "", false
	}
	return resolved, !isDevice(resolved) && !e.isRejectedPath(word.Text)
}

func isDevice(filePath string) bool {
	return hasAnyPrefix(filePath, "/dev/", "/proc/", ">(") && !strings.HasPrefix(filePath, "/dev/shm/") ||
		isOneOf(filePath, "$null", "nul", "NUL")
}

// isRejectedPath reports whether the start of the output has a message of the current program or the shell
// that filePath could not be accessed.
func (e *editCollector) isRejectedPath(filePath string) bool {
	const maxSearchedSize = 2048
	output := e.call.body.Output
	for line := range strings.Lines(output[:min(len(output), maxSearchedSize)]) {
		program, message, _ := strings.Cut(line, ":")
		isFromStep := program == e.step.Name || strings.HasSuffix(program, "sh") || program == "(eval)"
		if isFromStep && strings.Contains(message, filePath) && containsAny(strings.ToLower(message),
			"no such file", "permission denied", "read-only file", "not permitted", "is a directory") {
			return true
		}
	}
	return false
}

func (e *editCollector) addRedirections() {
	for _, redirection := range e.step.Redirections {
		if !writesFile(redirection) {
			continue
		}
		if editIndex, isKnown := e.redirectionEdits[redirection.Target.Start]; isKnown {
			if editIndex >= 0 {
				e.edits[editIndex].Hunks = nil // Several commands provide the content.
			}
			continue
		}
		e.redirectionEdits[redirection.Target.Start] = -1
		target, ok := e.resolveTarget(redirection.Target)
		if !ok {
			continue
		}
		if !e.hasStarted() {
			e.markUnresolved()
			continue
		}
		var content string
		if redirection.WritesStdout() {
			content = e.findOutput(e.stepIndex)
		}
		e.redirectionEdits[redirection.Target.Start] = len(e.edits)
		e.edits = append(e.edits, newContentEdit(target, content, strings.HasSuffix(redirection.Operator, ">>")))
	}
}

func writesFile(redirection shell.Redirection) bool {
	if redirection.Operator == ">&" {
		return strings.Trim(redirection.Target.Text, "0123456789-") != "" && !redirection.Target.HasExpansion
	}
	return isOneOf(redirection.Operator, ">", ">>", ">|", "&>", "&>>")
}

// newContentEdit returns an edit without hunks if content is "".
func newContentEdit(target, content string, isAppend bool) run.FileEdit {
	edit := run.FileEdit{Path: target, Op: run.EditWrite}
	if isAppend {
		edit.Op = run.EditUpdate
	}
	if content != "" {
		hunk := diff.NewAddedHunk(content)
		if isAppend {
			hunk = run.Hunk{Lines: hunk.Lines}
		}
		edit.Hunks = []run.Hunk{hunk}
	}
	return edit
}

// findOutput returns the standard output of the step at stepIndex if the script holds it, or "".
func (e *editCollector) findOutput(stepIndex int) string {
	s := e.call.steps[stepIndex]
	switch {
	case s.Name == "cat" && len(s.Arguments) == 0, s.Name == "tee":
		return e.findInput(stepIndex)
	case s.Name == "echo" && !s.InBranch:
		return formatEchoOutput(s.Arguments)
	case s.Name == "printf" && len(s.Arguments) == 1 && !s.InBranch:
		text := strings.ReplaceAll(s.Arguments[0].Text, `\n`, "\n")
		if !s.Arguments[0].HasExpansion && !strings.ContainsAny(text, `%\`) {
			return text
		}
	}
	return ""
}

func formatEchoOutput(arguments []shell.Word) string {
	var words []string
	for _, word := range arguments {
		if word.HasExpansion || word.HasPattern || isOneOf(word.Text, "-e", "-n") {
			return ""
		}
		words = append(words, word.Text)
	}
	return strings.Join(words, " ") + "\n"
}

// findInput returns the standard input of the step at stepIndex if the script holds it, or "".
func (e *editCollector) findInput(stepIndex int) string {
	const maxPipelineIndex = 4
	s := e.call.steps[stepIndex]
	for _, redirection := range slices.Backward(s.Redirections) {
		switch {
		case redirection.Operator == "<<-":
			return removeLeadingTabs(redirection.HereDocument.Text)
		case redirection.HereDocument != nil:
			return redirection.HereDocument.Text
		case redirection.Operator == "<<<":
			return redirection.Target.Text + "\n"
		}
	}
	if stepIndex == 0 || s.PipelineIndex == 0 || s.PipelineIndex > maxPipelineIndex {
		return ""
	}
	previous := e.call.steps[stepIndex-1]
	if previous.PipelineID != s.PipelineID || previous.PipelineIndex != s.PipelineIndex-1 {
		return ""
	}
	return e.findOutput(stepIndex - 1)
}

func removeLeadingTabs(text string) string {
	var result strings.Builder
	for line := range strings.Lines(text) {
		result.WriteString(strings.TrimLeft(line, "\t"))
	}
	return result.String()
}

// addProgramEdits adds the edits that the program of the current step makes itself.
func (e *editCollector) addProgramEdits() {
	program, _ := removeLaunchers(e.step.Command)
	if program.Name == "git" {
		program = e.unwrapGit(program)
	}
	if program.Name == "mkdir" {
		e.recordDirectories(program.Arguments)
	}
	writer := classifyWriter(program.Name)
	if isStreamEditor(program.Name) && slices.ContainsFunc(program.Arguments, isInPlaceArgument) {
		writer = fileWriter
	}
	if writer != fileWriter {
		if mayWriteUnnamedFiles(program) || runsInlineCode(program.Name) && hasWritingCode(e.findInput(e.stepIndex)) {
			e.markUnresolved()
		}
		return
	}
	isXargs := func(wrapper shell.Invocation) bool { return wrapper.Name == "xargs" }
	hasXargs := slices.ContainsFunc(e.step.Wrappers, isXargs)
	isTeeInFailedCall := program.Name == "tee" && e.hasStarted()
	if hasXargs || !e.hasSucceeded() && !isTeeInFailedCall {
		// A single failed command wrote nothing, but any command of a failed list may have succeeded.
		if hasXargs || len(e.call.steps) > 1 {
			e.markUnresolved()
		}
		return
	}
	switch program.Name {
	case "tee":
		e.addTee(program.Arguments)
	case "rm", "unlink":
		e.addEach(run.EditDelete, listOperands(program.Arguments))
	case "mv", "cp":
		e.addTransfer(program)
	case "apply_patch", "applypatch":
		e.addPatch(program.Arguments)
	default:
		e.addEach(run.EditUpdate, listInPlaceFiles(program))
	}
}

// unwrapGit returns `git mv` and `git rm` as mv and rm, and follows the option -C.
func (e *editCollector) unwrapGit(git shell.Invocation) shell.Invocation {
	options, rest := splitSubcommand(git.Arguments, "-C", "-c")
	if len(rest) == 0 || !isOneOf(rest[0].Text, "mv", "rm") || hasArgument(rest, "--cached", "-n", "--dry-run") {
		return git
	}
	if directory, ok := findOption(options, "-C"); ok {
		e.step.directory = e.step.resolveDirectory(directory)
	}
	return shell.Invocation{Name: rest[0].Text, Arguments: rest[1:]}
}

func listOperands(arguments []shell.Word) []shell.Word {
	_, operands := splitArguments(arguments)
	return operands
}

func (e *editCollector) recordDirectories(arguments []shell.Word) {
	for _, operand := range listOperands(arguments) {
		if directory, ok := e.step.resolvePath(operand); ok {
			e.directories[path.Clean(directory)] = true
		}
	}
}

func (e *editCollector) addEach(operation run.EditOp, operands []shell.Word) {
	for _, operand := range operands {
		if target, ok := e.resolveTarget(operand); ok {
			e.edits = append(e.edits, run.FileEdit{Path: target, Op: operation})
		}
	}
}

func (e *editCollector) addTee(arguments []shell.Word) {
	options, operands := splitArguments(arguments)
	_, isAppend := findOption(options, "-a", "--append")
	template := newContentEdit("", e.findInput(e.stepIndex), isAppend)
	for _, operand := range operands {
		if target, ok := e.resolveTarget(operand); ok {
			e.edits = append(e.edits, run.FileEdit{Path: target, Op: template.Op, Hunks: template.Hunks})
		}
	}
}

// addTransfer adds the edits of mv or cp.
func (e *editCollector) addTransfer(program shell.Invocation) {
	options, sources := splitArguments(program.Arguments, "-t", "--target-directory", "-S")
	destinationWord, isDirectory := findOption(options, "-t", "--target-directory")
	if !isDirectory {
		if len(sources) < 2 {
			return
		}
		destinationWord = sources[len(sources)-1]
		sources = sources[:len(sources)-1]
	}
	destination, ok := e.resolveTarget(destinationWord)
	if !ok {
		return
	}
	isDirectory = isDirectory || len(sources) > 1 || e.directories[path.Clean(destination)] ||
		namesDirectory(destinationWord.Text, sources[0])
	for _, source := range sources {
		sourcePath, isKnown := e.step.resolvePath(source)
		target := destination
		if isDirectory {
			target = path.Join(destination, path.Base(sourcePath))
		}
		switch {
		case !isKnown && (isDirectory || program.Name == "mv"):
			e.markUnresolved()
		case e.isRejectedPath(source.Text):
		case program.Name == "mv":
			e.edits = append(e.edits, run.FileEdit{Path: sourcePath, MovedTo: target, Op: run.EditUpdate})
		default:
			e.edits = append(e.edits, run.FileEdit{Path: target, Op: run.EditWrite})
		}
	}
}

// namesDirectory reports whether destination, to which source is moved or copied, has the form of a directory.
func namesDirectory(destination string, source shell.Word) bool {
	name := path.Base(destination)
	if strings.HasSuffix(destination, "/") || isOneOf(name, ".", "..", "~") || source.HasPattern {
		return true
	}
	// A file rarely loses its extension, except for names such as Makefile.
	hasExtension := strings.LastIndexByte(path.Base(source.Text), '.') > 0
	return hasExtension && !strings.Contains(name, ".") && name == strings.ToLower(name) &&
		!strings.HasPrefix(path.Base(source.Text), name+".")
}

func (e *editCollector) addPatch(arguments []shell.Word) {
	patch := e.findInput(e.stepIndex)
	if len(arguments) > 0 {
		patch = arguments[0].Text
	}
	edits := toolcall.ParsePatch(patch)
	if len(edits) == 0 {
		e.markUnresolved()
	}
	for _, edit := range edits {
		var ok bool
		edit.Path, ok = e.resolveTarget(shell.Word{Text: edit.Path})
		if ok && edit.MovedTo != "" {
			edit.MovedTo, ok = e.resolveTarget(shell.Word{Text: edit.MovedTo})
		}
		if ok {
			e.edits = append(e.edits, edit)
		}
	}
}
