package gen

import (
	"fmt"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

const codexModel = "gpt-6.1-sol"

// rollout writes a paginated rollout in code mode, with v2 sub-agents.
type rollout struct {
	*generator
	*agent
	file    *logFile
	ordinal int
	turnID  string
	total   run.Tokens
}

func newRollout(g *generator, a *agent) (logWriter, *logFile) {
	name := a.now.Format("sessions/2006/01/02/rollout-2006-01-02T15-04-05-") + a.id + ".jsonl"
	r := &rollout{generator: g, agent: a, file: g.createFile(name, g.spec.Compression)}
	origin := `"source":"cli","thread_source":"user"`
	if a.parent != nil {
		fields := fmt.Sprintf(`"parent_thread_id":%q,"agent_path":%q,"agent_nickname":"worker"`, a.parent.id, agentPath(a))
		origin = fmt.Sprintf(
			`%s,"source":{"subagent":{"thread_spawn":{%[1]s,"depth":%d}}},"thread_source":"subagent"`,
			fields,
			a.depth,
		)
	}
	r.writeRecord("session_meta", fmt.Sprintf(
		`{"session_id":%q,"id":%q,"timestamp":%q,"cwd":%q,"originator":"codex-tui",`+
			`"cli_version":"0.177.4",%s,"model_provider":"openai","base_instructions":{"text":%s},`+
			`"history_mode":"paginated","git":{"commit_hash":%q,"branch":"main"}}`,
		a.root.id, a.id, a.timestamp(), a.cwd, origin, quoteJSON(g.generateParagraph(12_000)), g.generateHex(40)))
	return r, r.file
}

func agentPath(a *agent) string {
	if a.parent == nil {
		return "/root"
	}
	return agentPath(a.parent) + "/" + a.name
}

func (r *rollout) writeRecord(kind, payload string) {
	r.file.writeLine(
		fmt.Sprintf(`{"timestamp":%q,"ordinal":%d,"type":%q,"payload":%s}`, r.timestamp(), r.ordinal, kind, payload),
	)
	r.ordinal++
}

func (r *rollout) writeResponseItem(fields string) {
	r.writeRecord(
		"response_item",
		fmt.Sprintf(`{%s,"internal_chat_message_metadata_passthrough":{"turn_id":%q}}`, fields, r.turnID),
	)
}

func (r *rollout) writeCompletedItem(duration time.Duration, fields string) {
	r.advanceClock(duration)
	r.writeRecord("event_msg", fmt.Sprintf(`{"type":"item_completed","thread_id":%q,"turn_id":%q,`+
		`"item":{%s},"started_at_ms":%d,"completed_at_ms":%d}`,
		r.id, r.turnID, fields, r.now.Add(-duration).UnixMilli(), r.now.UnixMilli()))
}

func (r *rollout) writeAgentMessage(kind string, from, to *agent, text string) {
	r.writeRecord("inter_agent_communication_metadata", `{"trigger_turn":false}`)
	r.writeResponseItem(fmt.Sprintf(
		`"type":"agent_message","id":"amsg_%s","author":%q,`+
			`"recipient":%q,"content":[{"type":"input_text","text":%s}]`,
		r.generateUUID(),
		agentPath(from),
		agentPath(to),
		quoteJSON(
			fmt.Sprintf("Message Type: %s\nTask name: %s\nSender: %s\nPayload:\n%s", kind, agentPath(to), agentPath(from), text),
		),
	))
}

func (r *rollout) writePrompt(text string) {
	r.turnID = r.uuidV7(r.now)
	r.writeRecord("event_msg", fmt.Sprintf(`{"type":"task_started","turn_id":%q,"started_at":%d,`+
		`"model_context_window":475000,"collaboration_mode_kind":"default"}`, r.turnID, r.now.Unix()))
	r.writeRecord(
		"turn_context",
		fmt.Sprintf(`{"turn_id":%q,"cwd":%q,"approval_policy":"never","sandbox_policy":{"type":"workspace-write",`+
			`"network_access":false},"model":%q,"multi_agent_version":"v2","effort":"medium","summary":"auto"}`,
			r.turnID, r.cwd, codexModel),
	)
	if r.parent != nil {
		r.writeAgentMessage("NEW_TASK", r.parent, r.agent, text)
		return
	}
	r.writeResponseItem(
		fmt.Sprintf(
			`"type":"message","id":"msg_%s","role":"user","content":[{"type":"input_text","text":%s}]`,
			r.generateUUID(),
			quoteJSON(text),
		),
	)
	r.writeCompletedItem(
		0,
		fmt.Sprintf(
			`"type":"UserMessage","id":%q,"content":[{"type":"text","text":%s,"text_elements":[]}]`,
			r.generateUUID(),
			quoteJSON(text),
		),
	)
}

func (r *rollout) writeMessage(s step, phase string) {
	if s.thinking != "" {
		id := "rs_" + r.generateHex(48)
		r.writeCompletedItem(
			0,
			fmt.Sprintf(`"type":"Reasoning","id":%q,"summary_text":[%s],"raw_content":[]`, id, quoteJSON(s.thinking)),
		)
		r.writeResponseItem(fmt.Sprintf(`"type":"reasoning","id":%q,"summary":[{"type":"summary_text",`+
			`"text":%s}],"content":null,"encrypted_content":"gAAAAAB%s"`,
			id, quoteJSON(s.thinking), r.generateToken(r.generateSize(1800))))
	}
	if s.text != "" {
		id := "msg_" + r.generateHex(48)
		r.writeCompletedItem(
			0,
			fmt.Sprintf(
				`"type":"AgentMessage","id":%q,"content":[{"type":"Text","text":%s}],"phase":%q`,
				id,
				quoteJSON(s.text),
				phase,
			),
		)
		r.writeResponseItem(fmt.Sprintf(`"type":"message","id":%q,"role":"assistant",`+
			`"content":[{"type":"output_text","text":%s}],"phase":%q`, id, quoteJSON(s.text), phase))
	}
}

func formatCodexUsage(t run.Tokens) string {
	return fmt.Sprintf(`{"input_tokens":%d,"cached_input_tokens":%d,"cache_write_input_tokens":%d,`+
		`"output_tokens":%d,"reasoning_output_tokens":%d,"total_tokens":%d}`,
		t.Context(), t.CacheRead, t.CacheWrite, t.Output, t.Output/3, t.Total())
}

// writeUsage writes a response's tokens at once, and returns the function that repeats them after its results.
func (r *rollout) writeUsage(tokens run.Tokens) func() {
	r.total = r.total.Plus(tokens)
	last := formatCodexUsage(tokens)
	total := formatCodexUsage(r.total)
	r.writeRecord(
		"token_usage_record",
		fmt.Sprintf(`{"thread_id":%q,"turn_id":%q,"session_id":%q,"response_id":"resp_%s",`+
			`"model":%q,"usage":%s,"turn_token_usage":%s,"thread_token_usage":%[7]s}`,
			r.id, r.turnID, r.root.id, r.generateHex(48), codexModel, last, total),
	)
	return func() {
		r.writeRecord("event_msg", fmt.Sprintf(`{"type":"token_count","info":{"total_token_usage":%s,"last_token_usage":%s,`+
			`"model_context_window":475000},"rate_limits":{"limit_id":"codex","primary":{"used_percent":12.0,`+
			`"window_minutes":300,"resets_at":%d},"secondary":null,"plan_type":"pro"}}`,
			total, last, r.now.Unix()+9000))
	}
}

func (r *rollout) writeStep(s step) {
	r.writeMessage(s, "commentary")
	id := "call_" + r.generateToken(24)
	r.writeResponseItem(
		fmt.Sprintf(
			`"type":"custom_tool_call","id":"ctc_%s","status":"completed","call_id":%q,"name":"exec","input":%s`,
			r.generateHex(48),
			id,
			quoteJSON(r.formatScript(s.calls)),
		),
	)
	repeat := r.writeUsage(s.tokens)
	output := []string{`{"type":"input_text","text":"Script completed\nWall time 0.1 seconds\nOutput:\n"}`}
	for _, c := range s.calls {
		output = append(output, r.writeOperation(c))
	}
	r.writeResponseItem(
		fmt.Sprintf(
			`"type":"custom_tool_call_output","id":"ctco_%s","call_id":%q,"output":[%s]`,
			r.generateUUID(),
			id,
			strings.Join(output, ","),
		),
	)
	repeat()
}

func formatHunk(c call) string {
	return strings.Join(prefixLines("-", c.before), "") + strings.Join(prefixLines("+", c.after), "")
}

// formatScript returns a code-mode script in the style of real models, with constants and unquoted keys.
func (r *rollout) formatScript(calls []call) string {
	var constants, operations strings.Builder
	for n, c := range calls {
		switch c.kind {
		case editCall:
			fmt.Fprintf(
				&constants,
				"const patch%d = %s;\n",
				n,
				quoteJSON("*** Begin Patch\n*** Update File: "+c.path+"\n@@\n"+formatHunk(c)+"*** End Patch"),
			)
			fmt.Fprintf(&operations, "  tools.apply_patch(patch%d),\n", n)
		case imageCall:
			fmt.Fprintf(&operations, "  tools.view_image({path: %q}),\n", c.path)
		default:
			fmt.Fprintf(&operations, "  tools.exec_command({cmd: %s, workdir: %q, "+
				"yield_time_ms: 10000, max_output_tokens: 12000}),\n", quoteJSON(c.command), r.cwd)
		}
	}
	return constants.String() + "const results = await Promise.all([\n" + operations.String() +
		"]);\nfor (const r of results) r.image_url ? image(r) : text(r);"
}

// writeOperation writes an operation's report and returns the script's output for it.
func (r *rollout) writeOperation(c call) string {
	id := "exec-" + r.generateUUID()
	path := r.cwd + "/" + c.path
	switch c.kind {
	case editCall:
		diff := fmt.Sprintf(
			"@@ -12,%d +12,%d @@\n%s",
			strings.Count(c.before, "\n"),
			strings.Count(c.after, "\n"),
			formatHunk(c),
		)
		r.writeCompletedItem(
			c.duration,
			fmt.Sprintf(`"type":"FileChange","id":%q,"changes":{%q:{"type":"update","unified_diff":%s,`+
				`"move_path":null}},"status":"completed","stdout":%q,"stderr":""`,
				id, path, quoteJSON(diff), "Success. Updated the following files:\nM "+c.path+"\n"),
		)
		return `{"type":"input_text","text":"{}"}`
	case imageCall:
		r.writeCompletedItem(c.duration, fmt.Sprintf(`"type":"ImageView","id":%q,"path":"file://%s"`, id, path))
		return `{"type":"input_image","image_url":"data:image/png;base64,` + c.output + `","detail":"original"}`
	}
	status := "completed"
	code := 0
	output := quoteJSON(c.output)
	if c.failed {
		status = "failed"
		code = 1
	}
	r.writeCompletedItem(
		c.duration,
		fmt.Sprintf(
			`"type":"CommandExecution","id":%q,"process_id":"%d","command":["/bin/bash","-lc",%s],`+
				`"cwd":"file://%s","parsed_cmd":[{"type":"unknown","cmd":%[3]s}],"source":"unified_exec_startup",`+
				`"status":%[5]q,"aggregated_output":%s,"exit_code":%d,"duration":{"secs":%d,"nanos":%d}`,
			id,
			1000+r.IntN(90_000),
			quoteJSON(c.command),
			r.cwd,
			status,
			output,
			code,
			c.duration/time.Second,
			c.duration%time.Second,
		),
	)
	return `{"type":"input_text","text":` + quoteJSON(
		fmt.Sprintf(`{"chunk_id":%q,"wall_time_seconds":%.3f,"exit_code":%d,"original_token_count":%d,"output":%s}`,
			r.generateHex(6), c.duration.Seconds(), code, len(c.output)/4, output),
	) + "}"
}

func (r *rollout) writeAgentCall(id, tool, arguments string) {
	r.writeResponseItem(
		fmt.Sprintf(
			`"type":"function_call","id":"fc_%s","name":%q,"namespace":"collaboration","arguments":%s,"call_id":%q`,
			r.generateHex(48),
			tool,
			quoteJSON(arguments),
			id,
		),
	)
}

func (r *rollout) writeCallOutput(id, text string) {
	r.writeResponseItem(
		fmt.Sprintf(
			`"type":"function_call_output","id":"fco_%s","call_id":%q,"output":%s`,
			r.generateUUID(),
			id,
			quoteJSON(text),
		),
	)
}

func (r *rollout) writeSpawns(tokens run.Tokens) {
	for _, child := range r.children {
		child.spawnCall = "call_" + r.generateToken(24)
		r.writeAgentCall(
			child.spawnCall,
			"spawn_agent",
			fmt.Sprintf(`{"task_name":%q,"message":%s,"fork_turns":"none"}`, child.name, quoteJSON(child.task)),
		)
	}
	repeat := r.writeUsage(tokens)
	for _, child := range r.children {
		r.writeCompletedItem(
			0,
			fmt.Sprintf(
				`"type":"SubAgentActivity","id":%q,"kind":"started","agent_thread_id":%q,"agent_path":%q`,
				child.spawnCall,
				child.id,
				agentPath(child),
			),
		)
		r.writeCallOutput(child.spawnCall, fmt.Sprintf(`{"task_name":%q}`, agentPath(child)))
	}
	repeat()
	r.logs.CallCount++
	r.writeAgentCall("call_wait", "wait_agent", `{"timeout_ms":3600000}`)
}

func (r *rollout) writeChildResults() {
	r.writeCallOutput("call_wait", `{"message":"Wait completed.","timed_out":false}`)
	for _, child := range r.children {
		r.writeAgentMessage("FINAL_ANSWER", child, r.agent, child.answer)
	}
}

func (r *rollout) writeCompaction(summary string) {
	history := make([]string, 20)
	for i := range history {
		history[i] = fmt.Sprintf(
			`{"type":"message","role":"user","content":[{"type":"input_text","text":%s}]}`,
			quoteJSON(r.generateParagraph(400)),
		)
	}
	r.writeRecord(
		"compacted",
		fmt.Sprintf(`{"message":%s,"replacement_history":[%s]}`, quoteJSON(summary), strings.Join(history, ",")),
	)
	r.writeCompletedItem(20*time.Second, fmt.Sprintf(`"type":"ContextCompaction","id":%q`, r.generateUUID()))
}

func (r *rollout) writeFinalAnswer(s step) {
	r.writeMessage(s, "final_answer")
	r.writeUsage(s.tokens)()
	r.writeRecord(
		"event_msg",
		fmt.Sprintf(
			`{"type":"task_complete","turn_id":%q,"last_agent_message":%s,"completed_at":%d}`,
			r.turnID,
			quoteJSON(s.text),
			r.now.Unix(),
		),
	)
}

func (r *rollout) writeFailure(message string) {
	r.writeRecord("event_msg", fmt.Sprintf(`{"type":"task_complete","turn_id":%q,"last_agent_message":null,`+
		`"error":{"message":%q,"codex_error_info":"other"}}`, r.turnID, message))
}
