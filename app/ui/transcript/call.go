package transcript

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/failures"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/diff"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
)

// maxInlineCommandLength is the length up to which a one-line command is shown in the call's heading.
const maxInlineCommandLength = 100

// hasFailed reports whether the call failed, which includes a failed check whose exit status a pipe has hidden.
func (r row) hasFailed() bool {
	return r.outcome == run.OutcomeFailed || r.outcome == run.OutcomeOK && r.failureClass != failures.None
}

func (r row) renderCall(body run.Body) app.UI {
	isPending := r.outcome == run.OutcomePending
	if isPending {
		body.Output = ""
		body.ExitCode = nil
	}
	if r.hasFailed() && body.Output == "" && body.ExitCode == nil {
		body.Output = r.event.Result
	}
	elements := []app.UI{r.renderCallLine(body)}
	if body.Text != "" || body.Encrypted {
		elements = append(elements, dom.Div("mail", r.renderMarkdown(body, 2)))
	}
	if body.Plan != nil && r.findMatchOffset(body.Input+body.Output) < 0 && !r.hasFailed() {
		return dom.Div("call", append(elements, r.renderPlan(body.Plan))...)
	}
	for _, edit := range body.Edits {
		elements = append(elements, r.renderEdit(edit, len(body.Edits) > 1))
	}
	switch {
	case r.hasInlineCommand(body):
		elements = append(elements, r.renderCodeBlock("", "", body.Output))
	case body.Command != "" || r.hasFailed():
		elements = append(elements, r.renderCodeBlock(body.Command, body.Input, body.Output))
	case len(body.Edits) > 0 && r.findMatchOffset(body.Output) >= 0:
		elements = append(elements, r.renderCodeBlock("", body.Input, body.Output))
	case isPending || len(body.Edits) > 0:
		elements = append(elements, r.renderCodeBlock("", body.Input, ""))
	case r.event.Action == run.ActionAsk && body.Output != "":
		elements = append(elements, r.renderUserReply(body)...)
	default:
		elements = append(elements, r.renderResult(body)...)
	}
	return dom.Div("call", elements...)
}

func (r row) hasInlineCommand(body run.Body) bool {
	isShort := len(body.Command) <= maxInlineCommandLength && !strings.Contains(body.Command, "\n")
	return r.event.Action == run.ActionCommand && body.Command != "" && isShort
}

func (r row) renderPlan(update *run.PlanUpdate) app.UI {
	const initialItemCount = 10
	visibleCount := min(len(update.Items), r.computeLineLimit(sectionInput, initialItemCount))
	var elements []app.UI
	for _, item := range update.Items[:visibleCount] {
		text := widget.RenderHighlightedText(cmp.Or(item.Text, "Task "+item.ID), r.highlight)
		elements = append(elements, dom.Div("checklist-item", widget.PlanIcon(item.Status), dom.El("span", "", text...)))
	}
	return dom.Div("checklist", append(elements, r.renderMoreButton(sectionInput, len(update.Items)-visibleCount))...)
}

// renderUserReply renders the answer to a question, which is part of the conversation, and folds the question's input.
func (r row) renderUserReply(body run.Body) []app.UI {
	reply := dom.Div("mail", r.renderTerminalSection(sectionOutput, "verbatim", body.Output, 4))
	if body.Input == "" {
		return []app.UI{reply}
	}
	return []app.UI{
		reply,
		r.renderDetailToggle("result muted", dom.Span("name", "Question and options"), widget.Icon("down")),
		dom.If(r.isDetailOpen(), func() app.UI { return r.renderCodeBlock("", body.Input, "") }),
	}
}

// renderResult summarizes a successful call in one line, which expands to its input and output.
func (r row) renderResult(body run.Body) []app.UI {
	result := textfmt.RelativePath(r.event.Result, r.cwd)
	if r.event.Action == run.ActionSpawn {
		result = textfmt.StripMarkdown(result)
	}
	resultLine := dom.El("span", "name", widget.RenderHighlightedText(cmp.Or(result, "Result"), r.highlight)...)
	hasFurtherOutput := body.Output != "" && body.Output != r.event.Result
	if !hasFurtherOutput && body.Input == "" {
		return []app.UI{dom.If(result != "", func() app.UI { return dom.Div("result muted", resultLine) })}
	}
	return []app.UI{
		r.renderDetailToggle("result muted", resultLine, widget.Icon("down")),
		dom.If(r.isDetailOpen(), func() app.UI { return r.renderCodeBlock("", body.Input, body.Output) }),
	}
}

func (r row) renderCallLine(body run.Body) app.UI {
	class := dom.ClassIf("event-line outcome-"+r.outcome.String(), r.isAbandoned, "abandoned")
	return dom.Div(dom.ClassIf(class, r.hasFailed(), "failure-"+r.failureClass.String()),
		widget.StatusIcon(r.resolveStatus()),
		dom.El("b", "", widget.RenderHighlightedText(r.event.Tool, r.highlight)...),
		r.renderCallTitle(body),
		widget.RenderDiffStat(diff.CountLines(body.Edits...)),
		dom.Span("state muted", textfmt.Join(r.describeOutcome(body), describeFailureClass(r.failureClass))),
		dom.If(r.tokenBadge != "", func() app.UI { return dom.Span("pill tokens", r.tokenBadge).Attr("title", r.tokenHint) }),
		dom.Span("timing muted", r.duration))
}

// resolveStatus returns the agent status whose icon represents the call's outcome.
func (r row) resolveStatus() run.Status {
	switch {
	case r.isAbandoned || r.outcome == run.OutcomeAborted:
		return run.Interrupted
	case r.outcome == run.OutcomePending:
		return run.Running
	case r.hasFailed():
		return run.Failed
	}
	return run.Complete
}

func describeFailureClass(class failures.Class) string {
	if class == failures.None || class == failures.Unresolved {
		return ""
	}
	return class.String()
}

func (r row) renderCallTitle(body run.Body) app.UI {
	if r.peerID != "" {
		return r.renderPeerLink("")
	}
	if r.hasInlineCommand(body) {
		return dom.El("span", "command mono", widget.RenderTerminalText(body.Command, r.highlight)...)
	}
	title := r.event.Title
	if body.Command != "" && (r.event.Action == run.ActionCommand || title == textfmt.SingleLine(body.Command)) {
		return nil // The code block shows the whole command.
	}
	content := widget.RenderHighlightedText(textfmt.RelativePath(title, r.cwd), r.highlight)
	if r.event.Action == run.ActionRead || r.event.Action == run.ActionEdit {
		return dom.El("span", "name mono path", dom.El("bdi", "", content...)).Attr("title", title)
	}
	return dom.El("span", "name mono", content...).Attr("title", title)
}

func (r row) describeOutcome(body run.Body) string {
	switch {
	case r.isAbandoned:
		return "no result"
	case r.outcome == run.OutcomePending:
		return "running"
	case r.outcome == run.OutcomeAborted:
		return "interrupted"
	case body.ExitCode != nil && *body.ExitCode != 0:
		return "exit " + strconv.Itoa(*body.ExitCode)
	case r.outcome == run.OutcomeFailed:
		return "failed"
	case r.hasFailed():
		return "check failed"
	}
	return ""
}

// renderCodeBlock renders command, or else input, followed by output. It returns nil if all are empty.
func (r row) renderCodeBlock(command, input, output string) app.UI {
	var inputElement, outputElement app.UI
	outputLineCount := 6
	isScript := r.event.Kind == run.KindCall && r.event.Action != run.ActionCommand
	switch {
	case command != "" && isScript:
		// No shell ran it, so it is styled as input.
		inputElement = r.renderTerminalSection(sectionInput, "", command, 8)
		outputLineCount = 2
	case command != "":
		inputElement = r.renderTerminalSection(sectionInput, "command", command, 40)
	case input != "":
		inputElement = r.renderTerminalSection(sectionInput, "", input, 8)
	}
	switch {
	case strings.TrimSpace(output) == "":
	case r.hasFailed():
		outputElement = r.renderFailedOutput(output, 5)
	default:
		outputElement = r.renderTerminalSection(sectionOutput, "output", output, outputLineCount)
	}
	if inputElement == nil && outputElement == nil {
		return nil
	}
	return dom.Div("code", inputElement, outputElement)
}

func (r row) renderEdit(edit run.FileEdit, isOneOfSeveral bool) app.UI {
	const diffLineCount, contextLineCountAtMatch = 14, 3
	showsAllContext := r.expandCounts[sectionDetail] > 0 || r.isFocused && r.highlight != nil
	contextLineCount := 3
	if showsAllContext {
		contextLineCount = 1 << 20
	}
	diffRows := diff.BuildRows(edit.Hunks, contextLineCount)
	matchIndex := slices.IndexFunc(diffRows, func(diffRow diff.Row) bool { return r.findMatchOffset(diffRow.Text) >= 0 })
	start := 0
	if matchIndex >= r.scaleLineCount(diffLineCount) {
		start = matchIndex - contextLineCountAtMatch
	}
	end := min(len(diffRows), start+r.computeLineLimit(sectionDiff, diffLineCount))
	start = max(start-r.countExtraLines(sectionDiff), 0)

	var lines []app.UI
	if isOneOfSeveral || edit.MovedTo != "" || edit.Op == run.EditDelete {
		lines = append(lines, dom.TextEl("div", "diff-file", runfmt.EditedFile(edit, r.cwd)))
	}
	if start > 0 {
		lines = append(lines, r.renderGapButton(sectionDiff, start))
	}
	renderText := func(text string) []app.UI { return widget.RenderHighlightedText(text, r.highlight) }
	for _, diffRow := range diffRows[start:end] {
		line := widget.RenderDiffRow(diffRow, renderText)
		if diffRow.Sign == 0 && !showsAllContext {
			line = r.renderSectionButton("unfold", r.actions.expand, sectionDetail, line)
		}
		lines = append(lines, line)
	}
	if lines == nil {
		return dom.Div("result muted", dom.Span("name", "The log holds no lines of this change"))
	}
	return dom.Div("code diff", append(lines, r.renderMoreButton(sectionDiff, len(diffRows)-end))...)
}
