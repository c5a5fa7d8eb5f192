package eventview

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
)

// Measuring resultPrefix here would build the width tables at each start of `awv hook`.
var (
	resultPrefix = styled.Muted.Text("  ⎿ ")
	resultIndent = styled.Plain.Text("    ")
)

func (r renderer) wrapResult(lines ...styled.Line) []styled.Line {
	return r.wrapper.WrapAfter(resultPrefix, lines...)
}

func (r renderer) renderCall() []styled.Line {
	lines := r.renderCallHeading()
	if r.Body.Text != "" && r.Body.Text != r.Title && !r.Body.Encrypted {
		lines = append(lines, r.renderMarkdown(styled.Spaces(2), r.Body.Text, styled.Muted, r.limits.OutputLineCount)...)
	}
	if r.Action != run.ActionCommand {
		// No shell ran it: it is a script, such as that of a workflow.
		lines = append(lines, r.renderVerbatim(styled.Spaces(2), r.Body.Command, styled.Code, r.limits.PromptLineCount)...)
	}
	isInputInHeading := r.Action == run.ActionRead || r.Body.Plan != nil
	if r.limits.ShowsAllResults && !isInputInHeading {
		lines = append(lines, r.renderVerbatim(styled.Spaces(2), r.Body.Input, styled.Muted, r.limits.OutputLineCount)...)
	}
	lines = append(lines, r.renderPlan()...)
	for _, edit := range r.Body.Edits {
		lines = append(lines, r.renderEdit(edit)...)
	}
	return append(lines, r.renderOutcome()...)
}

// renderCallHeading renders "⏺ Tool(argument)", followed by the duration if the last line has space for it.
func (r renderer) renderCallHeading() []styled.Line {
	argument := styled.Plain.SplitLines(textfmt.RelativePath(cmp.Or(r.Title, r.PeerLabel), r.Cwd))
	if r.Body.Command != "" && r.Action == run.ActionCommand {
		argument = styled.Code.SplitLines(r.Body.Command)
	}
	heading := []styled.Line{styled.Bold.Text(cmp.Or(r.Tool, "Tool"))}
	if len(argument) > 0 {
		argument[0] = styled.Concat(heading[0], styled.Muted.Text("("), argument[0])
		argument[len(argument)-1] = styled.Concat(argument[len(argument)-1], styled.Muted.Text(")"))
		heading = argument
	}
	lines := r.wrapper.WrapAfter(r.selectOutcomeStyle().Text("⏺ "), heading...)
	lastLine := lines[len(lines)-1]
	duration := styled.Muted.Text(r.Context.Duration)
	if r.Outcome != run.OutcomePending && len(duration) > 0 && lastLine.Width()+duration.Width() < r.wrapper.Width {
		lines[len(lines)-1] = styled.Justify(lastLine, duration, r.wrapper.Width)
	}
	return lines
}

func (r renderer) selectOutcomeStyle() styled.Style {
	switch {
	case r.IsAbandoned:
		return styled.Muted
	case r.IsAwaitingUser:
		return styled.Warning
	case r.Outcome == run.OutcomePending:
		return styled.Accent
	case r.Outcome == run.OutcomeFailed:
		return styled.Failure
	case r.Outcome == run.OutcomeAborted:
		return styled.Warning
	}
	return styled.Success
}

func (r renderer) renderOutcome() []styled.Line {
	style := r.selectOutcomeStyle()
	result := textfmt.RelativePath(r.Result, r.Cwd)
	switch {
	case r.IsAbandoned:
		return r.wrapResult(style.Text("No result"))
	case r.IsAwaitingUser:
		return r.wrapResult(style.Text("Waiting for you"))
	case r.Outcome == run.OutcomePending:
		return r.wrapResult(styled.Join(styled.Spaces(1), style.Text("Running…"), styled.Muted.Text(r.Context.Duration)))
	case r.Outcome == run.OutcomeAborted:
		return append(r.wrapResult(style.Text("Interrupted")), r.renderOutput(resultIndent)...)
	case r.Outcome == run.OutcomeFailed:
		return r.renderFailure(result)
	case r.Action == run.ActionCommand && r.Body.Output != "":
		return r.renderOutput(resultPrefix)
	case len(r.Body.Edits) > 0 || r.Body.Plan != nil:
		return nil
	case r.limits.ShowsAllResults && r.Body.Output != "":
		return r.renderOutput(resultPrefix)
	case r.Action == run.ActionSpawn:
		result = textfmt.StripMarkdown(result)
	}
	return r.renderVerbatim(resultPrefix, cmp.Or(result, "Done"), styled.Muted, r.limits.OutputLineCount)
}

// renderFailure renders the cause and, of a long output, the lines that report the failure.
func (r renderer) renderFailure(cause string) []styled.Line {
	if cause == "" && r.Body.ExitCode != nil {
		cause = "Exit code " + strconv.Itoa(*r.Body.ExitCode)
	}
	lines := r.wrapResult(styled.Failure.Text(cmp.Or(cause, "Failed")))
	fitsInZoom := r.limits.ShowsAllResults && strings.Count(r.Body.Output, "\n") < r.limits.OutputLineCount
	if fitsInZoom || r.limits == FullLimits {
		return append(lines, r.renderOutput(resultIndent)...)
	}
	if strings.Contains(r.Result, textfmt.SingleLine(r.Body.Output)) {
		return lines
	}
	for _, line := range transcript.SelectFailingLines(r.Body.Output, r.limits.OutputLineCount) {
		text := styled.Muted.Text(strings.TrimRight(line.Text, "\r"))
		switch {
		case line.HiddenLineCount > 0:
			text = renderHiddenLineCount(line.HiddenLineCount, r.wrapper.Width)
		case line.IsFailing:
			text = styled.Plain.Text(strings.TrimRight(line.Text, "\r"))
		}
		lines = append(lines, r.wrapper.WrapAfter(resultIndent, text)...)
	}
	return lines
}

func (r renderer) renderOutput(prefix styled.Line) []styled.Line {
	return r.renderVerbatim(prefix, r.Body.Output, styled.Muted, r.limits.OutputLineCount)
}

func (r renderer) renderPlan() []styled.Line {
	if r.Body.Plan == nil {
		return nil
	}
	wrapper := r.wrapper.Narrow(resultPrefix.Width())
	var lines []styled.Line
	for _, item := range r.Body.Plan.Items {
		lines = append(lines, RenderPlanItem(item, wrapper)...)
	}
	return styled.Indent(resultPrefix, clipLines(lines, 0, wrapper.Width, r.limits.DiffLineCount))
}

// RenderPlanItem renders one step of a checklist.
func RenderPlanItem(item run.PlanItem, wrapper styled.Wrapper) []styled.Line {
	text := cmp.Or(item.Text, "Step "+item.ID)
	switch item.Status {
	case run.PlanCompleted:
		return wrapper.WrapAfter(styled.Success.Text("✓ "), styled.Muted.Text(text))
	case run.PlanInProgress:
		return wrapper.WrapAfter(styled.Accent.Text("◐ "), styled.Bold.Text(text))
	case run.PlanRemoved:
		return wrapper.WrapAfter(styled.Muted.Text("− "), styled.Muted.Text(text))
	}
	return wrapper.WrapAfter(styled.Muted.Text("○ "), styled.Plain.Text(text))
}
