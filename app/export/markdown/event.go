package markdown

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/diff"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
)

// The limits of the conversation level, which must fit in another agent's context.
const (
	maxFailureLineCount  = 20
	maxDiffLineCount     = 60
	diffContextLineCount = 3
)

// eventBlocks formats one event of a transcript.
type eventBlocks struct {
	*run.Event
	cwd, peerLabel string
	// isComplete is set if nothing may be shortened.
	isComplete bool
	// isAbandoned is set if the agent has ended, so that a pending call gets no result.
	isAbandoned bool
}

func (e eventBlocks) format(body run.Body) []string {
	blocks := e.formatContent(body)
	if len(body.Images) > 0 {
		blocks = append(blocks, "("+textfmt.Count(len(body.Images), "image")+" not shown)")
	}
	return blocks
}

func (e eventBlocks) formatContent(body run.Body) []string {
	text := formatProse(cmp.Or(body.Text, e.Title))
	if body.Encrypted {
		text = "(encrypted in the log)"
	}
	switch e.Kind {
	case run.KindCall:
		return e.formatCall(body)
	case run.KindPrompt:
		return []string{"**User**", text}
	case run.KindTask:
		return []string{"**Task**", text}
	case run.KindAnswer:
		return []string{"**Agent**", text}
	case run.KindThinking:
		return []string{"**Thinking**", text}
	case run.KindAgentMessage:
		return []string{"**Message** from " + formatText(cmp.Or(e.peerLabel, e.Peer, "a background task")), text}
	case run.KindCompaction:
		if !e.isComplete {
			text = ""
		}
		return []string{"**Context compacted**", text}
	case run.KindError:
		return []string{"**Error**", text}
	}
	return []string{"**Notice**", text, formatCodeBlock("sh", body.Command), formatCodeBlock("text", body.Output)}
}

func (e eventBlocks) formatCall(body run.Body) []string {
	heading := "**" + formatText(cmp.Or(e.Tool, "Tool")) + "**"
	if argument := textfmt.RelativePath(cmp.Or(e.Title, e.peerLabel), e.cwd); argument != "" && body.Command == "" {
		heading += " " + formatCodeSpan(argument)
	}
	commandLanguage := ""
	if e.Action == run.ActionCommand {
		commandLanguage = "sh"
	}
	blocks := []string{textfmt.Join(heading, e.describeOutcome(body)), formatCodeBlock(commandLanguage, body.Command)}
	if !body.Encrypted {
		blocks = append(blocks, formatProse(body.Text))
	}
	if e.isComplete || e.Action == run.ActionAsk {
		blocks = append(blocks, formatCodeBlock("json", body.Input))
	}
	for _, edit := range body.Edits {
		blocks = append(blocks, formatCodeBlock("diff", e.formatEdit(edit)))
	}
	return append(blocks, formatCodeBlock("text", e.selectOutput(body)))
}

func (e eventBlocks) describeOutcome(body run.Body) string {
	switch {
	case e.Outcome == run.OutcomePending && e.isAbandoned:
		return "no result"
	case e.Outcome == run.OutcomePending:
		return "running"
	case e.Outcome == run.OutcomeAborted:
		return "interrupted"
	case e.Outcome == run.OutcomeFailed && body.ExitCode != nil:
		return "failed with exit code " + strconv.Itoa(*body.ExitCode)
	case e.Outcome == run.OutcomeFailed:
		return "failed"
	}
	return ""
}

func (e eventBlocks) selectOutput(body run.Body) string {
	switch {
	case body.Output == "" && len(body.Edits) > 0 && e.Outcome != run.OutcomeFailed:
		return ""
	case body.Output == "":
		return e.Result
	case e.isComplete || e.Action == run.ActionAsk:
		return body.Output
	case e.Outcome != run.OutcomeFailed && e.Action != run.ActionCommand:
		return e.Result
	}
	var lines []string
	for _, line := range transcript.SelectFailingLines(body.Output, maxFailureLineCount) {
		if line.HiddenLineCount > 0 {
			line.Text = formatOmission(line.HiddenLineCount)
		}
		lines = append(lines, line.Text)
	}
	return strings.Join(lines, "\n")
}

func (e eventBlocks) formatEdit(edit run.FileEdit) string {
	rows := diff.BuildRows(edit.Hunks, diffContextLineCount)
	lines := []string{"@@ " + runfmt.EditedFile(edit, e.cwd)}
	for i, row := range rows {
		if i == maxDiffLineCount && !e.isComplete {
			lines = append(lines, formatOmission(len(rows)-i))
			break
		}
		switch {
		case row.Sign != 0:
			lines = append(lines, string(row.Sign)+row.Text)
		case row.FoldedLineCount > 0:
			lines = append(lines, "@@ "+textfmt.Count(row.FoldedLineCount, "unchanged line"))
		default:
			lines = append(lines, "@@")
		}
	}
	return strings.Join(lines, "\n")
}

func formatOmission(lineCount int) string {
	return "… " + textfmt.Count(lineCount, "line") + " omitted"
}
