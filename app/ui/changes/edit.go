package changes

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/changes"
	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/analysis/search"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/diff"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/run/runpath"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const (
	initialLineCount = 30
	// lineCountStep is the number of lines that the "more lines" button adds.
	lineCountStep    = 200
	contextLineCount = 3
	// maxCommandLength limits a command that is shown because it does not hold the content that it writes.
	maxCommandLength = 400
)

// editKey determines the appearance of one call's edit of one file.
type editKey struct {
	run           *run.Run
	path          string
	eventID       run.EventID
	isFirstOfFile bool
	isInferred    bool
	// body is nil until it has been fetched.
	body           *viewer.BodyResult
	maxLineCount   int
	syntaxRevision int
	highlight      *search.Highlight
}

func (v *view) renderEdit(file changes.File, editIndex int) app.UI {
	r := v.runView.Run()
	eventID := file.Edits[editIndex].ID
	agent, event := r.Event(eventID)
	eventArg := widget.FormatEventArg(agent, int(eventID.Event))
	editID := eventArg + file.Path
	key := editKey{
		run:            r,
		path:           file.Path,
		eventID:        eventID,
		isFirstOfFile:  editIndex == 0,
		isInferred:     file.Edits[editIndex].IsInferred,
		body:           v.runView.Body(event),
		maxLineCount:   initialLineCount + v.extraLineCounts[editID],
		syntaxRevision: v.highlighter.revision,
		highlight:      v.runView.Highlight(),
	}
	return dom.Memo(key, func() app.UI {
		edits := key.filterEdits()
		description := textfmt.Join(event.Tool, key.describeOperation(edits), runfmt.Position(r, r.EventTime(eventID)))
		return dom.Div("edit",
			dom.If(key.isFirstOfFile, key.renderFileHeading),
			widget.Button("edit-head", v.links.ShowEvent, eventArg,
				dom.Span("name link", agent.Label),
				dom.Span("muted", description),
				dom.If(key.isInferred, renderInferredMark),
				widget.RenderDiffStat(diff.CountLines(edits...)),
			).Attr("title", "Show in the transcript"),
			v.renderDiff(key, edits, editID))
	})
}

func renderInferredMark() app.UI {
	return dom.Span("inferred", "inferred").Attr("title", "Derived from the text of a shell command")
}

// renderUnresolvedWrite renders a shell command whose effect on files is not known.
func (v *view) renderUnresolvedWrite(edit changes.Edit, isFirst bool) app.UI {
	r := v.runView.Run()
	agent, event := r.Event(edit.ID)
	return dom.Div("edit unresolved-write",
		dom.If(isFirst, func() app.UI { return dom.TextEl("h2", "", "Shell commands that may have changed other files") }),
		widget.Button("edit-head", v.links.ShowEvent, widget.FormatEventArg(agent, int(edit.ID.Event)),
			dom.Span("name mono", textfmt.RelativePath(event.Title, r.Cwd)),
			dom.Span("muted", runfmt.Position(r, r.EventTime(edit.ID))),
		).Attr("title", "Show in the transcript"))
}

func (k editKey) renderFileHeading() app.UI {
	return dom.El("h2", "mono", widget.RenderHighlightedText(formatPath(k.run, k.path), k.highlight)...)
}

// filterEdits returns the call's edits of the file at path, because one call may edit several files.
func (k editKey) filterEdits() []run.FileEdit {
	if k.body == nil {
		return nil
	}
	agent, event := k.run.Event(k.eventID)
	callEdits := k.body.Edits
	if k.isInferred {
		callEdits = commands.InferEdits(k.run, agent, event, &k.body.Body)
	}
	var edits []run.FileEdit
	for _, edit := range callEdits {
		isSource := runpath.Resolve(k.run, agent, edit.Path) == k.path
		isDestination := edit.MovedTo != "" && runpath.Resolve(k.run, agent, edit.MovedTo) == k.path
		if isSource || isDestination {
			edits = append(edits, edit)
		}
	}
	return edits
}

func (k editKey) describeOperation(edits []run.FileEdit) string {
	r := k.run
	if len(edits) == 0 {
		return ""
	}
	switch edit := edits[0]; {
	case edit.MovedTo != "":
		return "moved from " + formatPath(r, edit.Path) + " to " + formatPath(r, edit.MovedTo)
	case edit.Op == run.EditDelete:
		return "deleted"
	case edit.Op == run.EditWrite:
		return "whole file"
	}
	return ""
}

func (v *view) renderDiff(key editKey, edits []run.FileEdit, editID string) app.UI {
	var rows []diff.Row
	for _, edit := range edits {
		rows = append(rows, diff.BuildRows(edit.Hunks, contextLineCount)...)
	}
	switch {
	case key.body == nil:
		return dom.Div("code diff loading")
	case key.body.Err != nil:
		return dom.TextEl("div", "code muted", key.body.Err.Error())
	case len(rows) == 0 && key.isInferred:
		command := textfmt.Truncate(textfmt.RelativePath(key.body.Command, key.run.Cwd), maxCommandLength)
		return dom.Div("code command", widget.RenderTerminalText("$ "+command, key.highlight)...)
	case len(rows) == 0:
		return dom.TextEl("div", "code muted", "The log holds no lines of this change.")
	}
	renderText := func(text string) []app.UI { return v.highlighter.renderLine(key.path, text, key.highlight) }
	lines := make([]app.UI, min(len(rows), key.maxLineCount))
	for i := range lines {
		lines[i] = widget.RenderDiffRow(rows[i], renderText)
	}
	if hiddenCount := len(rows) - len(lines); hiddenCount > 0 {
		label := "… " + textfmt.Count(hiddenCount, "more line")
		lines = append(lines, widget.TextButton("link more", v.showMoreLines, editID, label))
	}
	return dom.Div("code diff", lines...)
}
