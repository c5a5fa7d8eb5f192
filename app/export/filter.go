package export

import (
	"net/url"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/export/redact"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// filter passes every string of the model through a redactor. It returns copies and does not modify its arguments.
type filter struct {
	filterText, filterLine, filterIdentifier func(string) string
	filterEvent                              func(redact.Event) redact.Event
	filterDiff                               func(path string, lines []string) []string
	// The caches hold the results for strings that a run repeats.
	nameCache, pathCache, summaryCache map[string]string
}

func newFilter(r *redact.Redactor) *filter {
	return &filter{
		filterText:       r.Text,
		filterLine:       r.Line,
		filterIdentifier: r.Identifier,
		filterEvent:      r.Event,
		filterDiff:       r.FileDiff,
		nameCache:        map[string]string{},
		pathCache:        map[string]string{},
		summaryCache:     map[string]string{},
	}
}

// newLearningFilter returns a filter whose bodies are not redacted: it only passes their secrets to r.
func newLearningFilter(r *redact.Redactor) *filter {
	f := newFilter(r)
	f.filterEvent = func(event redact.Event) redact.Event {
		r.LearnEvent(event)
		return event
	}
	f.filterDiff = func(path string, lines []string) []string {
		r.LearnDiff(path, lines)
		return lines
	}
	return f
}

func newIdentityFilter() *filter {
	return &filter{
		filterText:       identity[string],
		filterLine:       identity[string],
		filterIdentifier: identity[string],
		filterEvent:      identity[redact.Event],
		filterDiff:       func(_ string, lines []string) []string { return lines },
		nameCache:        map[string]string{},
		pathCache:        map[string]string{},
		summaryCache:     map[string]string{},
	}
}

func identity[T any](value T) T { return value }

// filterName filters an ID or the name of a model or tool.
func (f *filter) filterName(name string) string {
	return f.filterCached(f.nameCache, name, f.filterIdentifier)
}

func (f *filter) filterPath(path string) string {
	return f.filterCached(f.pathCache, path, f.filterText)
}

// filterSummary filters the title or result of an event.
func (f *filter) filterSummary(line string) string {
	return f.filterCached(f.summaryCache, line, f.filterLine)
}

func (f *filter) filterCached(cache map[string]string, value string, filterValue func(string) string) string {
	filtered, ok := cache[value]
	if !ok {
		// A reader has truncated the value, possibly inside a secret.
		if strings.HasSuffix(value, "…") {
			filterValue = f.filterLine
		}
		filtered = filterValue(value)
		cache[value] = filtered
	}
	return filtered
}

// cloneWith returns a copy of items with update applied to each.
func cloneWith[T any](items []T, update func(*T)) []T {
	items = slices.Clone(items)
	for i := range items {
		update(&items[i])
	}
	return items
}

func filterFields(filterValue func(string) string, fields ...*string) {
	for _, field := range fields {
		if *field != "" {
			*field = filterValue(*field)
		}
	}
}

// filterThread returns a filtered copy of original. It calls yield after each event and returns its first error.
func (f *filter) filterThread(original *run.Thread, yield func() error) (*run.Thread, error) {
	thread := *original
	filterFields(
		f.filterName, &thread.ID, &thread.ParentID, &thread.SessionID, &thread.SpawnCallID, &thread.Alias, &thread.Model,
		&thread.TracedSessionID,
		&thread.WorkflowID,
	)
	filterFields(f.filterPath, &thread.Cwd)
	filterFields(f.filterLine, &thread.Label, &thread.Role, &thread.Phase, &thread.Title, &thread.Branch)
	thread.InputAgentIDs = cloneWith(thread.InputAgentIDs, func(id *string) { filterFields(f.filterName, id) })
	thread.Requests = cloneWith(thread.Requests, func(request *run.Request) { filterFields(f.filterName, &request.Model) })
	thread.Statuses = cloneWith(
		thread.Statuses, func(change *run.StatusChange) { filterFields(f.filterLine, &change.Reason) },
	)
	thread.Workflows = cloneWith(thread.Workflows, func(workflow *run.Workflow) {
		filterFields(f.filterName, &workflow.ID)
		filterFields(f.filterLine, &workflow.Name, &workflow.Description, &workflow.Error)
		workflow.Phases = cloneWith(
			workflow.Phases, func(phase *run.Phase) { filterFields(f.filterLine, &phase.Title, &phase.Detail) },
		)
	})
	thread.Notes = cloneWith(thread.Notes, f.filterNote)
	thread.Events = slices.Clone(thread.Events)
	for i := range thread.Events {
		event := &thread.Events[i]
		filterFields(f.filterSummary, &event.Title, &event.Result)
		filterFields(f.filterName, &event.Tool, &event.Peer, &event.CallID)
		event.Files = cloneWith(event.Files, func(path *string) { filterFields(f.filterPath, path) })
		if err := yield(); err != nil {
			return nil, err
		}
	}
	return &thread, nil
}

func (f *filter) filterNote(note *run.Note) {
	filterFields(f.filterText, &note.Text)
	filterFields(f.filterName, &note.ID, &note.Anchor.CallID)
	note.ReplacedIDs = cloneWith(note.ReplacedIDs, func(id *string) { filterFields(f.filterName, id) })
}

func newRedactEvent(event *run.Event, body run.Body) redact.Event {
	return redact.Event{
		Tool:    event.Tool,
		Title:   event.Title,
		Result:  event.Result,
		Text:    body.Text,
		Command: body.Command,
		Input:   body.Input,
		Output:  body.Output,
	}
}

// filterBody filters the body of event, which must be the unredacted event.
func (f *filter) filterBody(event *run.Event, body run.Body) run.Body {
	filtered := f.filterEvent(newRedactEvent(event, body))
	body.Text = filtered.Text
	body.Command = filtered.Command
	filterFields(f.filterPath, &body.Directory)
	body.Input = filtered.Input
	body.Output = filtered.Output
	body.Images = cloneWith(body.Images, func(image *run.Image) { filterFields(f.filterName, &image.MediaType) })
	body.Edits = cloneWith(body.Edits, func(edit *run.FileEdit) {
		edit.Hunks = cloneWith(edit.Hunks, func(hunk *run.Hunk) { hunk.Lines = f.filterDiff(edit.Path, hunk.Lines) })
		filterFields(f.filterPath, &edit.Path, &edit.MovedTo)
	})
	if body.Plan != nil {
		update := *body.Plan
		update.Items = cloneWith(update.Items, func(item *run.PlanItem) {
			filterFields(f.filterName, &item.ID)
			filterFields(f.filterText, &item.Text)
		})
		body.Plan = &update
	}
	return body
}

// filterViewState filters the values of a URL fragment, which can contain a file name or a search query.
func (f *filter) filterViewState(fragment string) string {
	values, _ := url.ParseQuery(strings.TrimPrefix(fragment, "#")) // Pairs that do not parse are dropped.
	filtered := url.Values{}
	for key, keyValues := range values {
		filtered[f.filterText(key)] = cloneWith(keyValues, func(value *string) { filterFields(f.filterLine, value) })
	}
	return filtered.Encode()
}
