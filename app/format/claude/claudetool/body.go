package claudetool

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// DecodeInput returns the body of a call that has no result.
func DecodeInput(tool string, input jsonl.Value) run.Body {
	if tool == taskCreateTool || tool == taskUpdateTool {
		return run.Body{Input: toolcall.FormatInput(input), Plan: decodeTaskUpdate(tool, input)}
	}
	script := input.Get("script")
	if tool != Workflow || !script.Exists() {
		return toolcall.DecodeInput(classifyTool(tool), input)
	}
	if input.Get("args").Exists() {
		return run.Body{Command: script.Text(), Input: input.Indented()}
	}
	return run.Body{Command: script.Text()}
}

// DecodeCall is [DecodeInput] followed by [AddResult]. It does not compute a diff if result contains a patch.
func DecodeCall(tool string, input jsonl.Value, result Result) run.Body {
	var body run.Body
	hasPatch := result.Details.Get("structuredPatch").Index(0).Get("lines").Index(0).Exists()
	if path := toolcall.FindPath(input); hasPatch && !result.IsError && path.Exists() {
		body.Edits = []run.FileEdit{{Path: path.Text()}}
	} else {
		body = DecodeInput(tool, input)
	}
	AddResult(&body, tool, result)
	return body
}

// AddResult adds a call's output, exit code and images to a body from [DecodeInput].
// If result has a patch, which includes line numbers, it replaces the body's diff.
func AddResult(body *run.Body, tool string, result Result) {
	action := classifyTool(tool)
	details := result.Details
	body.Output, body.Images = DecodeContent(result.Content)
	if !result.Content.Exists() {
		body.Output, body.Images = decodeDetails(details)
	}
	if result.IsError {
		body.Output = trimErrorMarkup(body.Output)
		firstLine, rest, _ := strings.Cut(body.Output, "\n")
		digits, hasExitCode := strings.CutPrefix(firstLine, exitCodePrefix)
		if exitCode, err := strconv.Atoi(digits); err == nil && hasExitCode {
			body.Output = rest
			body.ExitCode = &exitCode
		}
		return
	}
	switch {
	case action == run.ActionEdit && len(body.Edits) == 1:
		// The output only confirms that the edit succeeded.
		body.Output = ""
		if hunks := decodePatch(details.Get("structuredPatch")); hunks != nil {
			body.Edits[0].Op = run.EditUpdate
			body.Edits[0].Hunks = hunks
		}
	case tool == taskCreateTool && body.Plan != nil:
		body.Plan.Items[0].ID = findCreatedTaskID(result)
	case action == run.ActionSpawn && result.IsBackground():
		body.Output = ""
	case action == run.ActionSpawn && details.Get("content").Exists():
		body.Output, _ = DecodeContent(details.Get("content"))
	case action == run.ActionSpawn:
		body.Output = ExtractReport(body.Output)
	}
}

// decodeDetails derives a call's output from details, because hooks do not receive [Result.Content].
func decodeDetails(details jsonl.Value) (string, []run.Image) {
	if details.Kind() != jsonl.Object {
		return DecodeContent(details)
	}
	file := details.Get("file")
	switch {
	case details.Get("stdout").Exists():
		return strings.Trim(details.Get("stdout").Text()+"\n"+details.Get("stderr").Text(), "\n"), nil
	case file.Get("base64").Exists() && details.Get("type").EqualsString("image"):
		return "", []run.Image{{MediaType: file.Get("type").Text(), Base64: file.Get("base64").Text()}}
	}
	text, images := DecodeContent(cmp.Or(file.Get("content"), details.GetFirst("content", "result")))
	if text != "" || images != nil {
		return text, images
	}
	return details.Indented(), nil
}

func decodePatch(structuredPatch jsonl.Value) []run.Hunk {
	var hunks []run.Hunk
	for _, item := range structuredPatch.Items() {
		hunk := run.Hunk{
			OldStart: int(format.ReadCount(item.Get("oldStart"))),
			NewStart: int(format.ReadCount(item.Get("newStart"))),
		}
		for _, line := range item.Get("lines").Items() {
			if text := strings.TrimRight(line.Text(), "\r\n"); text != "" && strings.ContainsAny(text[:1], " +-") {
				hunk.Lines = append(hunk.Lines, text)
			}
		}
		hunks = append(hunks, hunk)
	}
	return hunks
}
