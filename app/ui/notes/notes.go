// Package notes renders the notes of a run: below their events, as a list and on the scrubber.
package notes

import (
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/notes"
	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

type view struct {
	runView *viewer.RunView
	notes   *viewer.Notes

	show, step dom.Action
}

// Install adds the list of notes to the left pane, and their marks to the scrubber.
func Install(win *window.Window, keys *window.Keymap, runView *viewer.RunView) {
	v := &view{runView: runView, notes: runView.Notes()}
	v.show = dom.NewAction(func(e dom.Event) { v.notes.Show(e.IntArg()) })
	v.step = dom.NewAction(func(e dom.Event) { v.notes.Step(e.IntArg()) })
	win.AddToSlot(window.SlotFindings, v.renderList)
	win.AddToSlot(window.SlotScrubber, v.renderMarks)
	dom.Listen(app.Window(), "storage", func(dom.Event) { v.notes.Reload() })

	editor := NewEditor(win, runView)
	addNote := func(string) {
		if id, exists := runView.FindCurrentEvent(); exists {
			editor.OpenNew(id)
		}
	}
	keys.Add(
		window.Key{Names: []string{"a"}, Group: "Run", Help: "Add a note to the current event", Do: addNote},
		window.NewKeyPair("M", "m", "Run", "Previous or next note", v.notes.Step),
	)
}

// RenderCards renders the entries of index from start to end, for display below their event.
func (e *Editor) RenderCards(index *notes.Index, start, end int) app.UI {
	if start == end {
		return nil
	}
	entries := index.Entries()
	var cards []app.UI
	for position := start; position < end; position++ {
		entry := entries[position]
		cards = append(cards, dom.Div("note-card",
			dom.TextEl("b", "", "Note "+textfmt.Number(position+1)+" of "+textfmt.Number(len(entries))),
			widget.RenderMarkdown(entry.Text, nil),
			widget.TextButton("link", e.openExisting, entry.ID, "Edit"),
		).Attr("data-note", position+1))
	}
	return dom.Div("note-cards", cards...)
}

func (v *view) renderList() app.UI {
	type memoKey struct {
		index           *notes.Index
		currentPosition int
		storeError      string
	}
	key := memoKey{v.notes.Index(), v.notes.CurrentPosition(), v.notes.DescribeStoreError()}
	if key.index == nil {
		return nil
	}
	return dom.Memo(key, func() app.UI {
		entries := key.index.Entries()
		items := make([]app.UI, len(entries))
		for position, entry := range entries {
			items[position] = widget.Button("note-item", v.show, strconv.Itoa(position),
				dom.Span("note-number", textfmt.Number(position+1)),
				dom.Span("name", formatPreview(entry)),
			).Attr("aria-current", position == key.currentPosition)
		}
		return dom.El("section", "side-section note-list",
			dom.Div("note-buttons",
				dom.TextEl("h2", "caption spacer", "Notes · "+textfmt.Number(len(entries))),
				widget.IconButton("left", "Previous note (M)", v.step, "-1"),
				widget.IconButton("right", "Next note (m)", v.step, "1")),
			dom.If(key.storeError != "", func() app.UI { return dom.TextEl("p", "note-warning", key.storeError) }),
			dom.Div("", items...))
	})
}

func formatPreview(entry notes.Entry) string {
	return textfmt.StripMarkdown(textfmt.SingleLine(entry.Text))
}

func (v *view) renderMarks() app.UI {
	type memoKey struct {
		index *notes.Index
		axis  *timing.Axis
	}
	key := memoKey{v.notes.Index(), v.runView.Player().Axis()}
	if key.index == nil {
		return nil
	}
	return dom.Memo(key, func() app.UI {
		var marks []app.UI
		for position, entry := range key.index.Entries() {
			fraction := key.axis.Position(v.runView.Run().EventTime(entry.Event))
			marks = append(marks, dom.Span("note-mark", "").
				Style("left", dom.FormatPercent(fraction)).
				Attr("title", formatPreview(entry)).
				Attr(v.show.On("pointerdown", strconv.Itoa(position))))
		}
		return dom.Div("note-marks", marks...)
	})
}
