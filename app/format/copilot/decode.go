package copilot

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/diff"
)

func decodeBody(event *run.Event, input, output *format.CachedRecord) run.Body {
	data := input.Value().Get("data")
	resultData := output.Value().Get("data")
	switch {
	case event.Kind == run.KindCall:
		return decodeCall(event, findArguments(input.Value()), resultData)
	case event.InputRef.Part == reasoningPart:
		return run.Body{Text: data.Get("reasoningText").Text()}
	case event.Kind == run.KindAgentMessage && resultData.Exists():
		return run.Body{Text: findOutput(resultData).Text()}
	case data.Get("arguments").Exists():
		return run.Body{Command: findArguments(data).Get("command").Text(), Output: findOutput(resultData).Text()}
	}
	text := data.GetFirst("content", "summaryContent", "message", "error").Text()
	if data.Get("kind").Exists() {
		text = trimNotificationTags(text)
	}
	return run.Body{Text: text, Images: decodeImages(data.Get("attachments"))}
}

func decodeImages(attachments jsonl.Value) []run.Image {
	var images []run.Image
	for _, attachment := range attachments.Items() {
		mediaType := attachment.Get("mimeType")
		if data := attachment.Get("data"); mediaType.HasPrefix("image/") && data.Exists() {
			images = append(images, run.Image{MediaType: mediaType.Text(), Base64: data.Text()})
		}
	}
	return images
}

// decodeCall builds the body of a call. resultData is missing while it is pending.
func decodeCall(event *run.Event, arguments, resultData jsonl.Value) run.Body {
	body := toolcall.DecodeInput(event.Action, arguments)
	result := resultData.Get("result")
	output := findOutput(resultData)
	body.Output = output.Text()
	body.Images = decodeImages(result.Get("binaryResultsForLlm"))
	switch {
	case event.Action == run.ActionPlan:
		body.Plan = decodePlan(arguments)
	case event.Action == run.ActionEdit && event.Outcome == run.OutcomeOK && body.Edits != nil:
		body.Output = "" // It only confirms the edit.
		addLineNumbers(body.Edits, result.Get("detailedContent").Text())
	case event.Action == run.ActionSpawn && output.HasPrefix(backgroundAgentPrefix):
		body.Output = "" // It only instructs the model.
	case isShellTool(event.Tool):
		shell := parseShellResult(body.Output, resultData)
		body.Output = shell.text
		body.ExitCode = shell.exitCode
	}
	return body
}

// addLineNumbers replaces the hunks of the updates in edits with those in gitDiff, which have line numbers.
func addLineNumbers(edits []run.FileEdit, gitDiff string) {
	fileDiffs := strings.Split("\n"+gitDiff, "\ndiff --git ")[1:]
	if len(fileDiffs) != len(edits) {
		return
	}
	for i, fileDiff := range fileDiffs {
		header, _, _ := strings.Cut(fileDiff, "\n")
		isSameFile := strings.HasSuffix(header, edits[i].Path[strings.LastIndexAny(edits[i].Path, `/\`)+1:])
		if hunks := diff.ParseUnified(fileDiff); edits[i].Op == run.EditUpdate && isSameFile && hunks != nil {
			edits[i].Hunks = hunks
		}
	}
}
