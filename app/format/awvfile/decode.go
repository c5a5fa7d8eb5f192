package awvfile

import (
	"fmt"
	"math"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

func decodeAgent(agent *agentRecord) *run.Thread {
	priority, _ := priorityNames.findValue(agent.Priority)
	return &run.Thread{
		Format:                    Name,
		Priority:                  priority,
		ID:                        agent.ID,
		ParentID:                  agent.ParentID,
		SessionID:                 agent.SessionID,
		TracedSessionID:           agent.TracedSessionID,
		HasSessionScopedID:        agent.HasSessionScopedID,
		SpawnCallID:               agent.SpawnCallID,
		Alias:                     agent.Alias,
		InputAgentIDs:             agent.InputAgentIDs,
		Untimed:                   agent.Untimed,
		ErrorsUnknown:             agent.ErrorsUnknown,
		Internal:                  agent.Internal,
		MayIncludeInheritedTokens: agent.MayIncludeInheritedTokens,
		Label:                     agent.Label,
		Role:                      agent.Role,
		Model:                     agent.Model,
		WorkflowID:                agent.WorkflowID,
		Phase:                     agent.Phase,
		Title:                     agent.Title,
		Cwd:                       agent.Cwd,
		Branch:                    textfmt.Sanitize(agent.Branch),
		ExitTime:                  run.Time(agent.ExitTime),
		ReportedUSD:               agent.ReportedUSD,
		Workflows:                 mapSlice(agent.Workflows, decodeWorkflow),
		Statuses:                  mapSlice(agent.Statuses, decodeStatusChange),
	}
}

func decodeWorkflow(workflow workflowRecord) run.Workflow {
	status, _ := statusNames.findValue(workflow.Status)
	decodePhase := func(phase phaseRecord) run.Phase { return run.Phase{Title: phase.Title, Detail: phase.Detail} }
	return run.Workflow{
		ID:                workflow.ID,
		Name:              workflow.Name,
		Description:       workflow.Description,
		Error:             workflow.Error,
		Status:            status,
		Phases:            mapSlice(workflow.Phases, decodePhase),
		MissingAgentCount: max(workflow.MissingAgentCount, 0),
	}
}

func decodeStatusChange(change statusRecord) run.StatusChange {
	status, _ := statusNames.findValue(change.Status)
	return run.StatusChange{
		Time:   format.TimeFromMillis(change.Time),
		Status: status,
		Reason: textfmt.Sanitize(change.Reason),
	}
}

func decodeRequest(record jsonl.Value, interner format.StringInterner) run.Request {
	readCount := func(key string) int64 { return format.ReadCount(record.Get(key)) }
	return run.Request{
		Time:  format.TimeFromMillis(record.Get("time").Int()),
		Model: interner.Intern(record.Get("model")),
		Tokens: run.Tokens{
			Input:        readCount("input"),
			CacheRead:    readCount("cache_read"),
			CacheWrite:   readCount("cache_write"),
			CacheWrite1h: min(readCount("cache_write_1h"), readCount("cache_write")),
			Output:       readCount("output"),
		},
		Priority:    record.Get("priority").IsTrue(),
		Flex:        record.Get("flex").IsTrue(),
		Ultrafast:   record.Get("ultrafast").IsTrue(),
		Fast:        record.Get("fast").IsTrue(),
		WebSearches: readInt32(record.Get("web_searches")),
		IsAggregate: record.Get("sum").IsTrue(),
		ReportedUSD: format.ReadUSD(record.Get("usd")),
	}
}

func decodeEvent(record format.Record, interner format.StringInterner) (run.Event, error) {
	kind, ok := kindNames.findValue(interner.Intern(record.Get("kind")))
	if !ok {
		return run.Event{}, fmt.Errorf("event kind %q is not understood", format.ReadLine(record.Get("kind")))
	}
	event := run.Event{
		Time:             format.TimeFromMillis(record.Get("time").Int()),
		End:              format.TimeFromMillis(record.Get("end").Int()),
		InputRef:         record.Ref,
		OutputRef:        run.Ref{Size: readInt32(record.Get("result_size"))},
		Kind:             kind,
		ArgumentsHash:    uint32(readInt32(record.Get("arguments"))),
		Title:            readStoredLine(record.Get("title")),
		Tool:             interner.Intern(record.Get("tool")),
		CallID:           record.Get("call_id").Text(),
		Result:           readStoredLine(record.Get("result")),
		Peer:             record.Get("peer").Text(),
		Files:            decodeArray(record.Get("files"), jsonl.Value.Text),
		MayFollowRequest: record.Get("script_step").IsTrue(),
	}
	event.InputSize, event.OutputSize = readContentSizes(record.Value, kind)
	if kind == run.KindCall {
		event.Action, _ = actionNames.findValue(interner.Intern(record.Get("action")))
		event.Outcome, _ = outcomeNames.findValue(interner.Intern(record.Get("outcome")))
	}
	return event, nil
}

// readContentSizes returns the sizes that an event's record stores, or measures its content if it predates them.
func readContentSizes(record jsonl.Value, kind run.Kind) (inputSize, outputSize int32) {
	if record.Get("input_size").Exists() {
		return readInt32(record.Get("input_size")), readInt32(record.Get("output_size"))
	}
	measureFields := func(keys ...string) int32 {
		size := 0
		for _, key := range keys {
			size += int(format.MeasureContent(record.Get(key)))
		}
		return format.ClampContentSize(size)
	}
	if kind != run.KindCall {
		return measureFields("text", "command", "images"), measureFields("output")
	}
	inputSize = measureFields("text", "command", "input", "edits")
	if record.Get("output").EqualsString(OmittedText) {
		return inputSize, readInt32(record.Get("result_size"))
	}
	return inputSize, measureFields("output", "images")
}

func decodeBody(_ *run.Event, input, _ *format.CachedRecord) run.Body {
	record := input.Value()
	body := run.Body{
		Text:      record.Get("text").Text(),
		Encrypted: record.Get("encrypted").IsTrue(),
		Command:   record.Get("command").Text(),
		Directory: record.Get("directory").Text(),
		Input:     record.Get("input").Text(),
		Output:    record.Get("output").Text(),
		Edits:     decodeArray(record.Get("edits"), decodeEdit),
		Images:    decodeArray(record.Get("images"), decodeImage),
	}
	if exitCode := record.Get("exit_code"); exitCode.Kind() == jsonl.Number {
		body.ExitCode = new(int(exitCode.Int()))
	}
	if plan := record.Get("plan"); plan.Kind() == jsonl.Object {
		body.Plan = &run.PlanUpdate{
			Items:     decodeArray(plan.Get("items"), decodePlanItem),
			IsPartial: plan.Get("partial").IsTrue(),
		}
	}
	return body
}

func decodePlanItem(item jsonl.Value) run.PlanItem {
	status, _ := planStatusNames.findValue(item.Get("status").Text())
	return run.PlanItem{ID: item.Get("id").Text(), Text: item.Get("text").Text(), Status: status}
}

func decodeImage(image jsonl.Value) run.Image {
	return run.Image{MediaType: image.Get("media_type").Text(), Base64: image.Get("base64").Text()}
}

func decodeEdit(edit jsonl.Value) run.FileEdit {
	operation, _ := editOpNames.findValue(edit.Get("op").Text())
	return run.FileEdit{
		Path:    edit.Get("path").Text(),
		MovedTo: edit.Get("moved_to").Text(),
		Op:      operation,
		Hunks:   decodeArray(edit.Get("hunks"), decodeHunk),
	}
}

func decodeHunk(hunk jsonl.Value) run.Hunk {
	return run.Hunk{
		OldStart: int(readInt32(hunk.Get("old_start"))),
		NewStart: int(readInt32(hunk.Get("new_start"))),
		Lines:    decodeArray(hunk.Get("lines"), decodeHunkLine),
	}
}

// decodeHunkLine adds the sign that views require if a corrupt file lacks it.
func decodeHunkLine(value jsonl.Value) string {
	line := value.Text()
	hasSign := line != "" && (line[0] == ' ' || line[0] == '+' || line[0] == '-')
	if !hasSign {
		return " " + line
	}
	return line
}

// readStoredLine reads a title or result. Redaction placeholders can make it longer than [textfmt.MaxLineSize].
func readStoredLine(value jsonl.Value) string {
	return textfmt.Sanitize(value.Head(16 * textfmt.MaxLineSize))
}

// readInt32 reads a count and clamps it to the range of int32.
func readInt32(value jsonl.Value) int32 { return int32(min(format.ReadCount(value), math.MaxInt32)) }

func decodeArray[T any](array jsonl.Value, decodeItem func(jsonl.Value) T) []T {
	var items []T
	for _, item := range array.Items() {
		items = append(items, decodeItem(item))
	}
	return items
}
