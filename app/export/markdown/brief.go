package markdown

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/changes"
	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
)

// These limits keep a brief small enough to paste into another agent's prompt.
const (
	maxBriefOccurrences = 3
	maxTaskLineCount    = 40
)

// Brief describes one finding for another agent: the task, the failing calls and the changed files.
type Brief struct {
	Run *run.Run
	// Problem is the finding's message. It may be empty.
	Problem string
	// Occurrences is in chronological order and must not be empty.
	Occurrences []run.EventID
	Files       []changes.File
	ReadBodies  commands.BodySource
}

// Format returns the brief as Markdown.
func (b Brief) Format() (string, error) {
	occurrences := b.Occurrences[max(len(b.Occurrences)-maxBriefOccurrences, 0):]
	tasks := findTasks(b.Run, occurrences[len(occurrences)-1])
	bodies := map[run.EventID]run.Body{}
	isNeeded := func(id run.EventID) bool { return slices.Contains(occurrences, id) || slices.Contains(tasks, id) }
	err := b.ReadBodies(isNeeded, func(id run.EventID, body run.Body) error {
		bodies[id] = body
		return nil
	})
	if err != nil {
		return "", err
	}

	blocks := []string{
		"# " + formatText(textfmt.SingleLine(b.Run.Title)),
		textfmt.Join("Run "+formatCodeSpan(b.Run.ID), formatCodeSpan(b.Run.Cwd), formatCodeSpan(b.Run.Branch)),
	}
	for i, id := range tasks {
		heading := "## Task"
		if i > 0 {
			heading = "## Latest instruction"
		}
		_, event := b.Run.Event(id)
		task := transcript.CutExcerpt(cmp.Or(bodies[id].Text, event.Title), 0, maxTaskLineCount, 0)
		blocks = append(blocks, heading, formatProse(task.Text))
		if task.LinesAfter > 0 {
			blocks = append(blocks, formatOmission(task.LinesAfter))
		}
	}
	blocks = append(blocks, "## Problem", formatText(b.Problem))
	for _, id := range occurrences {
		if id.Event >= 0 {
			_, event := b.Run.Event(id)
			blocks = append(blocks, eventBlocks{Event: event, cwd: b.Run.Cwd}.format(bodies[id])...)
		}
	}
	blocks = append(blocks, b.formatFiles()...)
	return strings.Join(slices.DeleteFunc(blocks, func(block string) bool { return block == "" }), "\n\n") + "\n", nil
}

// findTasks returns the first prompt or task of the agent of id and, if that is another, the last one up to id.
func findTasks(r *run.Run, id run.EventID) []run.EventID {
	agent := r.Agents[id.Agent]
	var tasks []run.EventID
	for i := range id.Event + 1 {
		if kind := agent.Events[i].Kind; kind == run.KindPrompt || kind == run.KindTask {
			tasks = append(tasks[:min(len(tasks), 1)], agent.EventID(int(i)))
		}
	}
	return tasks
}

// formatFiles lists the most recently changed files first, because the list is truncated.
func (b Brief) formatFiles() []string {
	if len(b.Files) == 0 {
		return nil
	}
	getLastEditTime := func(file changes.File) run.Time { return file.Edits[len(file.Edits)-1].Time }
	files := slices.Clone(b.Files)
	slices.SortStableFunc(
		files,
		func(a, b changes.File) int { return cmp.Compare(getLastEditTime(b), getLastEditTime(a)) },
	)
	var list strings.Builder
	writeRows(&list, files, maxFiles, "file", func(file changes.File) string {
		return "- " + formatCodeSpan(textfmt.RelativePath(file.Path, b.Run.Cwd))
	})
	return []string{"## Files changed, latest first", strings.TrimSpace(list.String())}
}
