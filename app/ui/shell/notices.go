package shell

import (
	"strconv"
	"strings"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// agentLogGracePeriod is how long a live run may lack a sub-agent's log, which is created after the spawn call.
const agentLogGracePeriod = 2 * time.Second

// notices renders the banners below the header: load progress, load errors and incomplete logs.
type notices struct {
	workspace   *viewer.Workspace
	runView     *viewer.RunView
	problemList *widget.List
	// dismissedWarning is the text of the warning that the user last dismissed.
	dismissedWarning string
	// lastCompleteTime is when the open run last had the logs of all its sub-agents.
	lastCompleteTime time.Time

	cancelLoad, dismissErrors, dismissWarning, showProblems dom.Action
}

func newNotices(win *window.Window, workspace *viewer.Workspace, runView *viewer.RunView) *notices {
	n := &notices{workspace: workspace, runView: runView, problemList: widget.NewList(44)}
	n.cancelLoad = dom.NewSimpleAction(workspace.CancelLoad)
	n.dismissErrors = dom.NewSimpleAction(workspace.DismissLoadErrors)
	n.dismissWarning = dom.NewAction(func(e dom.Event) { n.dismissedWarning = e.Arg })
	n.showProblems = dom.NewSimpleAction(func() {
		win.ShowDialog(window.Dialog{Title: "What could not be read", Class: "wide tall", Render: n.renderProblems})
	})
	workspace.OnReplace(func() { n.dismissedWarning = "" })
	return n
}

func (n *notices) render() app.UI {
	return dom.Div("notices",
		dom.If(n.workspace.IsLoading(), n.renderProgress),
		dom.If(n.workspace.LoadErrors() != nil, n.renderLoadErrors),
		n.renderWarning())
}

func (n *notices) renderProgress() app.UI {
	progress := n.workspace.Progress()
	label := "Opening…"
	bar := dom.El("progress", "").Attr("aria-label", "Progress")
	if totalBytes := progress.TotalBytes; totalBytes > 0 {
		label = "Reading " + textfmt.Bytes(min(progress.DoneBytes, totalBytes)) + " of " + textfmt.Bytes(totalBytes)
		bar.Attr("max", 1000).Attr("value", strconv.FormatInt(1000*progress.DoneBytes/totalBytes, 10))
	} else if progress.TotalFiles > 1 {
		label = "Reading " + textfmt.Number(progress.OpenedFiles) + " of " + textfmt.Count(progress.TotalFiles, "file")
		bar.Attr("max", progress.TotalFiles).Attr("value", strconv.Itoa(progress.OpenedFiles))
	}
	return dom.Div("notice loading", dom.Span("", label), bar, widget.TextButton("button", n.cancelLoad, "", "Cancel"))
}

func (n *notices) renderLoadErrors() app.UI {
	var lines []app.UI
	for _, message := range n.workspace.LoadErrors() {
		lines = append(lines, dom.TextEl("div", "", message))
	}
	return dom.Div("notice error",
		widget.Icon("warning"),
		dom.Div("spacer", lines...),
		widget.IconButton("close", "Dismiss", n.dismissErrors, ""),
	).Attr("role", "alert")
}

// renderWarning reports logs that are missing or could not be read in full.
func (n *notices) renderWarning() app.UI {
	isRunShown := n.workspace.IsRunShown()
	showsLogData := isRunShown || n.workspace.Screen() == viewer.ScreenRuns
	if n.workspace.IsLoading() || !showsLogData {
		return nil
	}
	var sentences []string
	if isRunShown && !n.updateGracePeriod() {
		sentences = runfmt.MissingLogNotices(n.runView.Run())
	}
	if loss := n.workspace.RunLoss(); loss != viewer.NotLost {
		sentences = append(sentences, loss.Describe())
	}
	problems := n.workspace.Problems()
	warning := strings.Join(append(sentences, summarizeProblems(problems)), " ")
	if warning == "" || warning == n.dismissedWarning {
		return nil
	}
	var detailsButton app.UI
	if len(problems) > 0 {
		detailsButton = widget.TextButton("link", n.showProblems, "", "Details")
	}
	return dom.Div("notice incomplete",
		widget.Icon("warning"),
		dom.Div("spacer", app.Text(warning), detailsButton),
		widget.IconButton("close", "Dismiss", n.dismissWarning, warning),
	).Attr("role", "status")
}

// updateGracePeriod reports whether a growing run has lacked a sub-agent's log for less than agentLogGracePeriod.
func (n *notices) updateGracePeriod() (isActive bool) {
	if n.runView.Run().MissingAgentCount == 0 {
		n.lastCompleteTime = time.Now()
		return false
	}
	return n.runView.IsGrowing() && time.Since(n.lastCompleteTime) < agentLogGracePeriod
}

func summarizeProblems(problems []loader.Problem) string {
	var skippedLineCount, fileCount int
	for _, problem := range problems {
		skippedLineCount += problem.SkippedLineCount
		if problem.Line == 0 {
			fileCount++
		}
	}
	if fileCount == 1 && len(problems) == 1 {
		return textfmt.Truncate(problems[0].String(), 400) + " "
	}
	text := ""
	if fileCount > 0 {
		text = textfmt.Count(fileCount, "file") + " could not be read in full. "
	}
	if skippedLineCount > 0 {
		text += textfmt.Count(skippedLineCount, "line") + " skipped. "
	}
	if text == "" && len(problems) > 0 {
		return textfmt.Count(len(problems), "problem") + " in the logs. "
	}
	return text
}

func (n *notices) renderProblems() app.UI {
	problems := n.workspace.Problems()
	return n.problemList.Render("Problems", len(problems), func(i int) app.UI {
		problem := problems[i]
		location := problem.File
		if problem.Line > 0 {
			location += ":" + strconv.Itoa(problem.Line)
		}
		return dom.Div("problem", dom.TextEl("div", "", problem.Message), dom.Span("mono muted", location))
	})
}
