// Package changes is the view of the files that agents edited, with the diff of each edit.
package changes

import (
	"context"
	"sort"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/changes"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const (
	tabID         = "changes"
	fileRowHeight = 28
	// fileListPadding is the height of the file list beyond its rows.
	fileListPadding = 9
)

// changeSet is the files that were changed up to the playhead. Their edits form a single list.
type changeSet struct {
	files []changes.File
	// firstEditIndexes holds, for each file, the index of its first edit in that list.
	firstEditIndexes []int
	editCount        int
	// unresolvedWrites are the shell commands that may have changed other files. They follow the edits in the list.
	unresolvedWrites []changes.Edit
}

type changeSetKey struct {
	changes  *viewer.Changes
	playhead run.Time
}

type view struct {
	runView *viewer.RunView
	links   widget.Links

	changeSetCache     dom.Cached[changeSetKey, changeSet]
	fileList, editList *widget.List
	runID              string
	// extraLineCounts holds the number of additional lines that the user has requested, by edit id.
	extraLineCounts map[string]int
	highlighter     *syntaxHighlighter

	scrollToEdit, showMoreLines dom.Action
}

// Install adds the Changes tab. ctx is the parent context of syntax highlighting.
func Install(ctx context.Context, win *window.Window, runView *viewer.RunView) {
	v := &view{
		runView:     runView,
		links:       widget.NewLinks(runView),
		fileList:    widget.NewList(fileRowHeight),
		editList:    widget.NewList(220),
		highlighter: &syntaxHighlighter{ctx: ctx},
	}
	v.scrollToEdit = dom.NewAction(func(e dom.Event) { v.editList.ScrollTo(e.IntArg()) })
	v.showMoreLines = dom.NewAction(func(e dom.Event) { v.extraLineCounts[e.Arg] += lineCountStep })
	win.AddTab(window.Tab{ID: tabID, Title: "Changes", Render: v.render})
	win.SetTabBadge(tabID, v.formatBadge)
}

func (v *view) formatBadge() string {
	if fileCount := len(v.changeSet().files); fileCount > 0 {
		return textfmt.Number(fileCount)
	}
	return ""
}

func (v *view) changeSet() changeSet {
	key := changeSetKey{v.runView.Analysis().Changes(), v.runView.Snapshot().Time}
	return v.changeSetCache.Get(key, func() changeSet {
		set := changeSet{
			files:            changes.FilterUntil(key.changes.Files, key.playhead),
			unresolvedWrites: changes.EditsUntil(key.changes.UnresolvedWrites, key.playhead),
		}
		for _, file := range set.files {
			set.firstEditIndexes = append(set.firstEditIndexes, set.editCount)
			set.editCount += len(file.Edits)
		}
		return set
	})
}

func (v *view) render() app.UI {
	if runID := v.runView.Run().ID; v.runID != runID {
		v.runID = runID
		v.extraLineCounts = map[string]int{}
		v.fileList.ScrollTo(0)
		v.editList.ScrollTo(0)
	}
	set := v.changeSet()
	title := textfmt.Count(len(set.files), "file") + ", " + textfmt.Count(set.editCount, "edit")
	if !v.runView.IsAtEnd() {
		title += " up to the playhead"
	}
	return dom.Div("changes",
		dom.Div("toolbar",
			dom.TextEl("b", "", title),
			dom.If(len(set.unresolvedWrites) > 0, func() app.UI {
				label := changes.DescribeUnresolvedWrites(len(set.unresolvedWrites))
				return widget.TextButton("link", v.scrollToEdit, strconv.Itoa(set.editCount), label)
			})),
		widget.RenderEmptyState(len(set.files)+len(set.unresolvedWrites) == 0, "No file was edited."),
		dom.If(len(set.files) > 1, func() app.UI { return v.renderFileList(set) }),
		v.editList.Render("Edits", set.editCount+len(set.unresolvedWrites), func(i int) app.UI {
			if i >= set.editCount {
				return v.renderUnresolvedWrite(set.unresolvedWrites[i-set.editCount], i == set.editCount)
			}
			fileIndex := sort.SearchInts(set.firstEditIndexes, i+1) - 1
			return v.renderEdit(set.files[fileIndex], i-set.firstEditIndexes[fileIndex])
		}))
}

func (v *view) renderFileList(set changeSet) app.UI {
	list := v.fileList.Render("Files", len(set.files), func(i int) app.UI {
		return v.renderFileRow(set.files[i], set.firstEditIndexes[i])
	})
	return dom.Div("file-index", list).Style("height", dom.FormatPixels(len(set.files)*fileRowHeight+fileListPadding))
}

func (v *view) renderFileRow(file changes.File, firstEditIndex int) app.UI {
	type memoKey struct {
		run                       *run.Run
		path                      string
		firstEditIndex, editCount int
	}
	r := v.runView.Run()
	key := memoKey{run: r, path: file.Path, firstEditIndex: firstEditIndex, editCount: len(file.Edits)}
	return dom.Memo(key, func() app.UI {
		var agentLabels []string
		for _, agent := range file.Agents(r) {
			agentLabels = append(agentLabels, textfmt.Truncate(agent.Label, 32))
		}
		// The directory is a separate element, so that it is truncated before the file name.
		displayPath := formatPath(r, file.Path)
		nameOffset := strings.LastIndexAny(displayPath, `/\`) + 1
		return widget.Button("file-row", v.scrollToEdit, strconv.Itoa(firstEditIndex),
			dom.El("span", "path mono",
				dom.Span("name muted", displayPath[:nameOffset]),
				dom.Span("name", displayPath[nameOffset:])),
			dom.If(file.IsInferred(), renderInferredMark),
			dom.Span("name muted editors", textfmt.SingleLine(strings.Join(agentLabels, ", "))),
			dom.Span("muted", textfmt.Count(len(file.Edits), "edit")),
		).Attr("title", file.Path)
	})
}

func formatPath(r *run.Run, filePath string) string {
	return textfmt.Sanitize(textfmt.RelativePath(filePath, r.Cwd))
}
