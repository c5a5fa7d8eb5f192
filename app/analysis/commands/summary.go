package commands

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runpath"
	"github.com/agentic-workflow-viewer/awv/app/text/diagnostic"
	"github.com/agentic-workflow-viewer/awv/app/text/shell"
)

// Summary is what one finished command did.
type Summary struct {
	// Checks are the tests, builds and linters that the command ran, in order.
	Checks []Check
	// Report holds the failures in the output, if the command or one of its checks failed.
	Report diagnostic.Report
	// ErrorLine is the first error message in the output of a failed command, or "".
	ErrorLine string
	// IsProbe is set for a failed command whose exit status is an answer, such as grep's "no match".
	IsProbe bool
	// Files are the paths that the command changed, absolute or relative to the agent's working directory.
	Files []string
	// DeletedPaths are the Files that the command removed. They may be directories.
	DeletedPaths []string
	// HasUnresolvedWrite is set if the command may have changed files that it does not name.
	HasUnresolvedWrite bool
}

// HasFailedCheck reports whether a check failed, whatever the command's exit status.
func (s *Summary) HasFailedCheck() bool {
	return s != nil && slices.ContainsFunc(s.Checks, func(check Check) bool { return check.Verdict == Failed })
}

// MayHaveWritten reports whether the command changed files or may have.
func (s *Summary) MayHaveWritten() bool {
	return s != nil && (len(s.Files) > 0 || s.HasUnresolvedWrite)
}

// call is a finished command that is being summarized.
type call struct {
	event *run.Event
	body  *run.Body
	// isStatusKnown is false if the log reports success for commands that failed.
	isStatusKnown bool
	isWindows     bool

	steps    []step
	parseErr error
	summary  Summary
	// isEmptySelection is set if a check found nothing to check.
	isEmptySelection bool
	// failedStepIndex is the index of the last step that is known to have run in a failed call, or -1.
	failedStepIndex int
}

func newCall(r *run.Run, agent *run.Agent, event *run.Event, body *run.Body) *call {
	return &call{
		event:           event,
		body:            body,
		isStatusKnown:   !agent.ErrorsUnknown || body.ExitCode != nil || event.Outcome == run.OutcomeFailed,
		isWindows:       runpath.IsWindowsAbsolute(cmp.Or(agent.Cwd, r.Cwd)),
		failedStepIndex: -1,
	}
}

func (c *call) hasFailed() bool { return c.event.Outcome == run.OutcomeFailed }

// analyze parses the command once, fills c.summary except for Files, and returns the inferred edits.
func (c *call) analyze() []run.FileEdit {
	if IsRefused(c.event) || !c.hasFailed() && !mayCheckOrWrite(c.body.Command) {
		return nil
	}
	parsed, err := shell.Parse(c.body.Command)
	c.parseErr = err
	initial := environment{directory: c.body.Directory, previousDirectory: unknownDirectory}
	if c.isWindows {
		initial.windowsScript = c.body.Command
	}
	c.steps = trackEnvironment(parsed, initial)
	c.judgeChecks()
	c.summary.IsProbe = c.hasFailed() && !c.summary.HasFailedCheck() && c.isProbe()
	return c.inferEdits()
}

// summarize returns nil for a successful command without checks or writes.
func summarize(c *call) *Summary {
	for _, edit := range c.analyze() {
		c.summary.Files = append(c.summary.Files, strings.Clone(edit.Path))
		if edit.Op == run.EditDelete {
			c.summary.DeletedPaths = append(c.summary.DeletedPaths, strings.Clone(edit.Path))
		}
		if edit.MovedTo != "" {
			c.summary.Files = append(c.summary.Files, strings.Clone(edit.MovedTo))
		}
	}
	summary := c.summary
	if !c.hasFailed() && len(summary.Checks) == 0 && !summary.MayHaveWritten() {
		return nil
	}
	return &summary
}

// InferEdits returns the edits of the finished command event of agent, with their content where the command holds it.
func InferEdits(r *run.Run, agent *run.Agent, event *run.Event, body *run.Body) []run.FileEdit {
	if !isFinishedCommand(event) {
		return nil
	}
	return newCall(r, agent, event, body).analyze()
}

// IsRefused reports whether event is a call that the user, a permission rule or a hook prevented from running.
func IsRefused(event *run.Event) bool {
	if event.Outcome != run.OutcomeFailed || strings.HasPrefix(event.Result, "Exit code ") {
		return false
	}
	return containsAny(strings.ToLower(event.Result),
		"by the user", "by user", "user rejected", "user denied", "user declined", "user cancel", "user doesn't want",
		"user dismissed", "requires approval", "require approval", "permission to use", "permission for this",
		"requested permissions", "command rejected", "patch rejected", "approval policy", "denied by", "blocked by",
		"blocked: ", "was blocked", "pretooluse", "specified a rule") &&
		!strings.Contains(event.Result, "modified since read")
}
