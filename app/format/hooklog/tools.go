package hooklog

import (
	"bytes"
	"cmp"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/claude/claudetool"
	"github.com/agentic-workflow-viewer/awv/app/format/codex/codextool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// isClaudeTool reports whether claudetool or codextool interprets the call. Payloads do not identify their CLI,
// but only Codex's tool hooks have a turn_id, and only Claude Code capitalizes tool names.
func (m *message) isClaudeTool() bool {
	tool := m.tool.Bytes()
	if len(tool) == 0 || m.fields.Get("turn_id").Exists() || m.input.Kind() == jsonl.String {
		return false
	}
	isCapitalized := 'A' <= tool[0] && tool[0] <= 'Z'
	return isCapitalized || m.isHook() && bytes.HasPrefix(tool, []byte("mcp__"))
}

func (m *message) describeCall(event *run.Event, tool string) {
	if m.isClaudeTool() {
		claudetool.DescribeCall(event, tool, m.input)
	} else {
		codextool.DescribeCall(event, tool, m.input)
	}
}

func (m *message) decodeInput() run.Body {
	if m.isClaudeTool() {
		return claudetool.DecodeInput(m.tool.Text(), m.input)
	}
	return codextool.DecodeInput(m.tool.Text(), m.input)
}

func (m *message) toClaudeResult() claudetool.Result {
	if m.status == run.Failed || m.status == run.Interrupted {
		return claudetool.Result{Content: m.output, IsError: true}
	}
	return claudetool.Result{Details: m.output}
}

// finishCall sets the Outcome and Result of an event from describeCall, and the Peer if it is a spawn.
func (m *message) finishCall(event *run.Event) {
	switch exitCode := int(m.fields.Get("exit_code").ParseEmbedded().Int()); {
	case !m.isHook() && exitCode != 0:
		codextool.ApplyExitCode(event, exitCode, m.output)
	case !m.isHook():
		event.Outcome = run.OutcomeOK
		event.Result = formatLine(m.output)
	case m.isClaudeTool():
		claudetool.FinishCall(event, m.toClaudeResult())
	default:
		codextool.ApplyOutput(event, m.output)
	}
	switch m.status {
	case run.Failed:
		event.Outcome = run.OutcomeFailed
	case run.Interrupted:
		event.Outcome = run.OutcomeAborted
	default:
	}
}

func (m *message) addResultTo(body *run.Body) {
	switch {
	case !m.isHook():
		body.Output = formatText(m.output)
		if exitCode := m.fields.Get("exit_code").ParseEmbedded(); exitCode.Kind() == jsonl.Number {
			body.ExitCode = new(int(exitCode.Int()))
		}
	case m.isClaudeTool():
		claudetool.AddResult(body, m.tool.Text(), m.toClaudeResult())
	default:
		codextool.DecodeOutput(body, m.output)
	}
}

// spawnResult describes the child in the result of a spawn call.
type spawnResult struct {
	// id is "" for Codex's v2 agents, which have only an alias.
	id, alias, nickname, model string
}

func (m *message) parseSpawnResult() spawnResult {
	response := toolcall.ParseArguments(m.output)
	// If the two ids differ, later hooks use the one in eventData.
	id := cmp.Or(m.eventData.GetFirst("spawned_agent_id"), response.GetFirst("agent_id", "agentId"))
	nickname := cmp.Or(m.eventData.GetFirst("spawned_agent_label"), response.GetFirst("nickname", "agent_name", "name"))
	return spawnResult{
		id:       format.ReadLine(id),
		alias:    format.ReadLine(response.Get("task_name")),
		nickname: format.ReadLine(nickname),
		model:    format.ReadLine(response.Get("resolvedModel")),
	}
}
