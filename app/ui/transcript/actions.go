package transcript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/ansi"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/notes"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

type rowActions struct {
	links      widget.Links
	noteEditor *notes.Editor
	// expand and collapse take a sectionID. The others take an event index.
	expand, collapse, expandGroup, collapseGroup  dom.Action
	copyContent, copyLink, addNote, showRawRecord dom.Action
}

func (p *Pane) newRowActions(win *window.Window) rowActions {
	newExpandAction := func(apply func(id int)) dom.Action {
		return dom.NewAction(func(e dom.Event) {
			p.isAtFocus = false
			p.list.PinTop()
			apply(e.IntArg())
		})
	}
	newEventAction := func(handle func(agent *run.Agent, eventIndex int)) dom.Action {
		return dom.NewAction(func(e dom.Event) {
			if agent := p.runView.Run().Agent(p.agentID); agent != nil && e.IntArg() < len(agent.Events) {
				handle(agent, e.IntArg())
			}
		})
	}
	noteEditor := notes.NewEditor(win, p.runView)
	return rowActions{
		noteEditor: noteEditor,
		addNote: newEventAction(
			func(agent *run.Agent, eventIndex int) { noteEditor.OpenNew(agent.EventID(eventIndex)) },
		),
		links:         widget.NewLinks(p.runView),
		expand:        newExpandAction(func(id int) { p.expandCounts[sectionID(id)]++ }),
		collapse:      newExpandAction(func(id int) { delete(p.expandCounts, sectionID(id)) }),
		expandGroup:   newExpandAction(p.expandGroup),
		collapseGroup: newExpandAction(p.collapseGroup),
		copyContent: newEventAction(func(agent *run.Agent, eventIndex int) {
			event := &agent.Events[eventIndex]
			if body := p.runView.Body(event); body != nil {
				win.CopyText("Text", cmp.Or(formatBody(body.Body), event.Title))
			}
		}),
		copyLink: newEventAction(func(agent *run.Agent, eventIndex int) {
			pageURL, route := platform.SplitLocation()
			win.CopyText("Link", pageURL+"#"+viewer.BuildEventRoute(route, p.runView.Run(), agent, eventIndex))
		}),
		showRawRecord: newEventAction(func(agent *run.Agent, eventIndex int) {
			showRawRecords(win, p.runView.Loader(), agent.Events[eventIndex])
		}),
	}
}

func (p *Pane) expandGroup(eventIndex int)   { p.model.SetExpanded(eventIndex, true) }
func (p *Pane) collapseGroup(eventIndex int) { p.model.SetExpanded(eventIndex, false) }

// formatBody returns the content of an event as plain text: its text, input, output and edits.
func formatBody(body run.Body) string {
	parts := []string{body.Text, cmp.Or(body.Command, body.Input), ansi.Strip(body.Output)}
	for _, edit := range body.Edits {
		parts = append(parts, edit.Path)
		for _, hunk := range edit.Hunks {
			parts = append(parts, hunk.Lines...)
		}
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}
