package toolcall

import (
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/diff"
)

// DecodeInput returns the body of a call without its result. Arguments that no other field shows become JSON.
func DecodeInput(action run.Action, input jsonl.Value) run.Body {
	var body run.Body
	switch action {
	case run.ActionCommand:
		body.Command = input.Get("command").Text()
	case run.ActionEdit:
		body.Edits = decodeEdits(input)
	case run.ActionSpawn:
		body.Text = input.Get("prompt").Text()
	case run.ActionMessage:
		body.Text = input.GetFirst("message", "content").Text()
	case run.ActionAsk:
		body.Text = input.Get("plan").Text()
	case run.ActionPlan:
		body.Plan = decodePlan(input)
	default:
	}
	isCommandOnly := body.Command != "" && !input.Get("args").Exists()
	if !isCommandOnly && body.Text == "" && body.Edits == nil {
		body.Input = FormatInput(input)
	}
	return body
}

// FormatInput returns the arguments of a call as indented JSON, or "" if there are none.
func FormatInput(input jsonl.Value) string {
	if !input.Exists() || string(input.Raw()) == "{}" {
		return ""
	}
	return input.Indented()
}

// decodeEdits converts replacements of text, the content of a whole file, or a patch to diffs.
func decodeEdits(input jsonl.Value) []run.FileEdit {
	edit := run.FileEdit{Path: FindPath(input).Text(), Op: run.EditUpdate}
	if edit.Path == "" {
		return ParsePatch(findPatch(input).Text())
	}
	edit.Hunks = appendReplacement(edit.Hunks, input)
	for _, replacement := range input.Get("edits").Items() {
		edit.Hunks = appendReplacement(edit.Hunks, replacement)
	}
	if content, ok := findString(input, "content", "file_text"); ok {
		edit.Op = run.EditWrite
		edit.Hunks = []run.Hunk{diff.NewAddedHunk(content)}
	}
	if edit.Hunks == nil {
		return nil
	}
	return []run.FileEdit{edit}
}

func appendReplacement(hunks []run.Hunk, replacement jsonl.Value) []run.Hunk {
	newText, ok := findString(replacement, "new_string", "new_source", "newString", "new_str", "new_text", "to")
	if !ok {
		return hunks
	}
	oldText, _ := findString(replacement, "old_string", "oldString", "old_str", "old_text", "from")
	return append(hunks, diff.CompareTexts(oldText, newText))
}

// findString returns the first of the fields keys that is a string. Unlike GetFirst, it accepts an empty one.
func findString(object jsonl.Value, keys ...string) (text string, ok bool) {
	for _, key := range keys {
		if field := object.Get(key); field.Kind() == jsonl.String {
			return field.Text(), true
		}
	}
	return "", false
}
