package opencode

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/diff"
)

// decodeBody needs only input, because one object holds both a call and its result.
func decodeBody(event *run.Event, input, _ *format.CachedRecord) run.Body {
	object := input.Value()
	switch {
	case event.Kind == run.KindCall && object.Get("type").EqualsString("shell"):
		return run.Body{
			Command:  object.Get("command").Text(),
			Output:   object.Get("output").Get("output").Text(),
			ExitCode: readExitCode(object),
		}
	case event.Kind == run.KindCall:
		return decodeCall(event, callState{object.Get("state")})
	case object.Get("error").Exists():
		return run.Body{Text: findErrorText(object.Get("error")).Text()}
	}
	body := run.Body{Text: unwrapText(findText(object).Text()), Images: appendImage(nil, object)}
	for _, file := range object.Get("files").Items() {
		body.Images = appendImage(body.Images, file)
	}
	return body
}

func decodeCall(event *run.Event, state callState) run.Body {
	action := classifyTool(event.Tool)
	metadata := state.metadata()
	body := toolcall.DecodeInput(action, state.Get("input"))
	texts := []string{findErrorText(state.Get("error")).Text(), state.Get("output").Text()}
	if !state.GetFirst("output", "content").Exists() {
		texts = append(texts, metadata.Get("output").Text()) // A command's output so far.
	}
	for _, item := range state.GetFirst("content", "attachments").Items() {
		texts = append(texts, item.Get("text").Text())
		body.Images = appendImage(body.Images, item)
	}
	body.Output = joinNonEmpty(texts)
	switch action {
	case run.ActionCommand:
		body.ExitCode = readExitCode(metadata)
		body.Directory = state.Get("input").Get("workdir").Text()
	case run.ActionSpawn:
		body.Output = unwrapText(body.Output)
	case run.ActionEdit:
		applyLoggedDiffs(body.Edits, metadata)
		// Further lines hold the diagnostics of a language server.
		isConfirmation := event.Outcome == run.OutcomeOK && !strings.Contains(body.Output, "\n")
		if isConfirmation && body.Edits != nil {
			body.Output = ""
		}
	default:
	}
	return body
}

func joinNonEmpty(texts []string) string {
	var joined strings.Builder
	for _, text := range texts {
		if text != "" && joined.Len() > 0 && !strings.HasSuffix(joined.String(), "\n") {
			joined.WriteByte('\n')
		}
		joined.WriteString(text)
	}
	return joined.String()
}

func readExitCode(object jsonl.Value) *int {
	if exitCode := object.Get("exit").ParseEmbedded(); exitCode.Kind() == jsonl.Number {
		return new(int(exitCode.Int()))
	}
	return nil
}

// applyLoggedDiffs replaces the hunks of edits with those that were applied, which have line numbers and context.
func applyLoggedDiffs(edits []run.FileEdit, metadata jsonl.Value) {
	changes := listFileChanges(metadata)
	if len(changes) != len(edits) {
		return
	}
	for i, change := range changes {
		patch := change.GetFirst("patch", "diff")
		if !patch.Exists() && len(changes) == 1 {
			patch = metadata.Get("diff")
		}
		if hunks := diff.ParseUnified(patch.Text()); len(hunks) > 0 && edits[i].Op != run.EditWrite {
			edits[i].Hunks = hunks
		}
	}
}

// appendImage appends file if it is an embedded image.
func appendImage(images []run.Image, file jsonl.Value) []run.Image {
	mediaType := file.Get("mime").Text()
	if !strings.HasPrefix(mediaType, "image/") {
		return images
	}
	data := file.Get("data").Text()
	if location := file.GetFirst("url", "uri"); location.HasPrefix("data:") {
		_, data, _ = strings.Cut(location.Text(), ";base64,")
	}
	if data == "" {
		return images
	}
	return append(images, run.Image{MediaType: mediaType, Base64: data})
}
