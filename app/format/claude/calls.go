package claude

import (
	"cmp"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/claude/claudetool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// openCall is a call whose result has not been read.
type openCall struct {
	eventIndex int
	task       *task
	// editedScript is the source that a workflow script has if the call succeeds.
	editedScript string
	// endsAgent is set for a teammate's approval of its own shutdown.
	endsAgent bool
}

func (c *conversation) readCall(msg *message, partIndex int, block jsonl.Value) {
	callID := format.ReadLine(block.Get("id"))
	if _, isDuplicate := c.openCalls[callID]; isDuplicate && callID != "" {
		return
	}
	input := block.Get("input")
	event := c.appendEvent(msg, partIndex, run.KindCall, "")
	event.CallID = callID
	claudetool.DescribeCall(event, c.interner.Intern(block.Get("name")), input)
	call := openCall{eventIndex: len(c.Events) - 1}
	early, hasEarlyResult := c.earlyResults.remove(callID)
	switch {
	case event.Action == run.ActionSpawn:
		call.task = &task{
			kind:      taskSpawn,
			label:     event.Title,
			name:      format.ReadLine(input.Get("name")),
			role:      c.interner.Intern(input.Get("subagent_type")),
			promptKey: hashText(input.Get("prompt")),
		}
		c.readTeammateSpawn(input, block.Get("id"), msg.timestamp)
	case event.Action == run.ActionMessage:
		call.endsAgent = isShutdownApproval(input)
	case event.Tool == claudetool.Workflow:
		call.task = &task{kind: taskWorkflow, scriptPath: input.Get("scriptPath").Head(format.MaxPathSize)}
		call.task.scriptSource = cmp.Or(input.Get("script").Head(maxScriptSize), c.scriptFiles[call.task.scriptPath])
	case event.Action == run.ActionAsk && !hasEarlyResult:
		c.updateStatus(msg.timestamp, run.Waiting, cmp.Or(event.Title, event.Tool))
	case len(event.Files) == 1:
		call.editedScript = c.scriptFiles.computeEditedSource(event.Files[0], input)
	}
	if call.task != nil {
		call.task.callID = callID
		call.task.startTime = msg.timestamp
		c.tasks = append(c.tasks, call.task)
	}
	c.openCalls[callID] = call
	if hasEarlyResult {
		early.message.timestamp = max(early.message.timestamp, msg.timestamp)
		c.readResult(&early.message, early.block, early.details)
	}
}

func (c *conversation) readResult(msg *message, block, details jsonl.Value) {
	callID := block.Get("tool_use_id")
	if details.Get("status").EqualsString("teammate_spawned") {
		c.readTeammateSpawn(details, callID, msg.timestamp)
	}
	call, isOpen := c.openCalls[string(callID.Bytes())]
	if !isOpen {
		c.earlyResults.add(msg, block, details)
		return
	}
	event := &c.Events[call.eventIndex]
	delete(c.openCalls, event.CallID)
	result := newToolResult(block, details)
	finishCall(event, msg, result)
	if outputPath := result.PersistedPath(); outputPath != "" {
		if c.outputFileNames == nil {
			c.outputFileNames = map[string]string{}
		}
		c.outputFileNames[event.CallID] = getBaseName(outputPath)
	}

	switch {
	case event.Action == run.ActionAsk && c.Status() == run.Waiting:
		c.updateStatus(msg.timestamp, run.Running, "")
	case event.Action == run.ActionSpawn:
		c.finishSpawn(msg, call.task, event, result)
	case result.IsError:
	case call.endsAgent:
		c.updateStatus(msg.timestamp, run.Complete, "")
	case event.Action == run.ActionWait:
		// A task sends no notification after the agent has collected its output.
		awaitedTask := details.Get("task")
		status := claudetool.ParseTaskStatus(format.ReadLine(awaitedTask.Get("status")))
		c.endTask(format.ReadLine(awaitedTask.Get("task_id")), "", msg.timestamp, status, "")
	case call.task != nil:
		c.finishWorkflowLaunch(call.task, result)
	case call.editedScript != "":
		c.scriptFiles.store(event.Files[0], call.editedScript)
	case event.Action == run.ActionMessage && details.Get("resumedAgentId").Exists():
		c.tasks = append(c.tasks, &task{
			kind:         taskResume,
			callID:       event.CallID,
			startTime:    event.Time,
			id:           format.ReadLine(details.Get("resumedAgentId")),
			isBackground: true,
		})
	case event.Tool == claudetool.TaskStop:
		taskID := cmp.Or(details, claudetool.FindText(result.Content).ParseEmbedded()).Get("task_id")
		c.endTask(format.ReadLine(taskID), "", msg.timestamp, run.Interrupted, reasonTaskStop)
	}
}

func newToolResult(block, details jsonl.Value) claudetool.Result {
	content := block.Get("content")
	// A server tool reports its failure as a content object.
	isError := block.Get("is_error").IsTrue() || content.Get("error_code").Exists()
	return claudetool.Result{Content: content, Details: details, IsError: isError}
}

// finishCall sets the outcome of the call in event from result, which msg contains.
func finishCall(event *run.Event, msg *message, result claudetool.Result) {
	event.End = msg.timestamp
	event.OutputRef = msg.Ref
	claudetool.FinishCall(event, result)
}

func (c *conversation) finishSpawn(msg *message, spawn *task, event *run.Event, result claudetool.Result) {
	spawn.id = cmp.Or(event.Peer, spawn.id)
	spawn.isBackground = result.IsBackground()
	switch {
	case spawn.isBackground:
	case !result.IsError:
		c.endTask("", spawn.callID, msg.timestamp, run.Complete, "")
	case result.IsCancelled():
		c.endTask("", spawn.callID, msg.timestamp, run.Interrupted, event.Result)
	case msg.isDenied || result.IsDenied() || claudetool.FindText(result.Content).HasPrefix(interruptedPrefix):
		c.endTask("", spawn.callID, msg.timestamp, run.Interrupted, reasonUserInterrupt)
	default:
		c.endTask("", spawn.callID, msg.timestamp, run.Failed, event.Result)
	}
}

func (c *conversation) finishWorkflowLaunch(launch *task, result claudetool.Result) {
	text := claudetool.FindText(result.Content).Head(format.MaxPathSize)
	readField := func(detailsKey, textLabel string) string {
		detail := result.Details.Get(detailsKey).Head(format.MaxPathSize)
		return cmp.Or(detail, claudetool.ExtractBetween(text, textLabel, "\n"))
	}
	launch.id = readField("taskId", "Task ID: ")
	launch.workflowID = readField("runId", "Run ID: ")
	launch.scriptPath = cmp.Or(readField("scriptPath", "Script file: "), launch.scriptPath)
	launch.name = format.ReadLine(result.Details.Get("workflowName"))
	launch.label = format.ReadLine(result.Details.Get("summary"))
	launch.isBackground = launch.workflowID != ""
	if launch.scriptSource != "" {
		c.scriptFiles.store(launch.scriptPath, launch.scriptSource)
	}
}

// abortPendingCalls marks the calls without a result as aborted. A result that arrives later overrides this.
func (c *conversation) abortPendingCalls(timestamp run.Time) {
	for ; c.abortCursor < len(c.Events); c.abortCursor++ {
		event := &c.Events[c.abortCursor]
		if !isPendingCall(event) {
			continue
		}
		event.Outcome = run.OutcomeAborted
		if event.Action == run.ActionSpawn {
			c.endTask("", event.CallID, timestamp, run.Interrupted, "its parent was interrupted")
		}
	}
}

func isPendingCall(event *run.Event) bool {
	return event.Kind == run.KindCall && event.Outcome == run.OutcomePending
}

func hasOutput(event *run.Event) bool { return event.OutputRef != run.Ref{} }
