package gen

import (
	"fmt"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// transcript writes a Claude Code session, or one of its sub-agents.
type transcript struct {
	*generator
	*agent
	file  *logFile
	model string
	// lastUUID is the id of the latest line, as JSON.
	lastUUID, promptID string
}

func newTranscript(g *generator, a *agent) (logWriter, *logFile) {
	t := &transcript{generator: g, agent: a, model: "claude-opus-5-6", lastUUID: "null"}
	name := "projects/" + strings.ReplaceAll(a.cwd, "/", "-") + "/" + a.root.id
	if a.parent != nil {
		name = name + "/subagents/agent-" + a.id
		t.model = "claude-sonnet-5-6"
		parent := ""
		if a.depth > 1 {
			parent = fmt.Sprintf(`"parentAgentId":%q,`, a.parent.id)
		}
		meta := g.createFile(name+".meta.json", Uncompressed)
		meta.writeLine(fmt.Sprintf(`{"agentType":"general-purpose","description":%q,`+
			`"toolUseId":%q,%s"spawnDepth":%d,"requestShape":"foreground","finished":true}`,
			a.task, a.spawnCall, parent, a.depth))
		meta.close()
	}
	t.file = g.createFile(name+".jsonl", g.spec.Compression)
	return t, t.file
}

func (t *transcript) writeRecord(kind, fields string) {
	id := quoteJSON(t.generateUUID())
	match := `"isSidechain":false`
	if t.parent != nil {
		match = fmt.Sprintf(`"isSidechain":true,"agentId":%q`, t.id)
	}
	t.file.writeLine(fmt.Sprintf(`{"parentUuid":%s,%s,%s,"type":%q,"uuid":%s,"timestamp":%q,"userType":"external",`+
		`"entrypoint":"cli","cwd":%q,"sessionId":%q,"version":"2.1.358","gitBranch":"main"}`,
		t.lastUUID, match, fields, kind, id, t.timestamp(), t.cwd, t.root.id))
	t.lastUUID = id
}

func (t *transcript) writeUserRecord(content, more string) {
	t.writeRecord("user", fmt.Sprintf(`"promptId":%q,"message":{"role":"user","content":%s}%s`, t.promptID, content, more))
}

func (t *transcript) writePrompt(text string) {
	t.promptID = t.generateUUID()
	t.writeUserRecord(quoteJSON(text), `,"permissionMode":"default"`)
	t.writeReminder()
	if t.parent == nil {
		t.file.writeLine(
			fmt.Sprintf(
				`{"type":"last-prompt","lastPrompt":%s,"leafUuid":%s,"sessionId":%q}`,
				quoteJSON(text),
				t.lastUUID,
				t.id,
			),
		)
	}
}

func (t *transcript) writeReminder() {
	t.writeRecord("attachment", fmt.Sprintf(`"attachment":{"type":"task_reminder","content":[],"itemCount":0},`+
		`"rendered":[{"content":%s}],"renderedRole":"system"`, quoteJSON(t.generateParagraph(300))))
}

// writeResponse writes a line for each block of a response, all with the same usage.
func (t *transcript) writeResponse(s step, uses []string) {
	var blocks []string
	if s.thinking != "" {
		blocks = append(
			blocks,
			fmt.Sprintf(
				`{"type":"thinking","thinking":%s,"signature":%q}`,
				quoteJSON(s.thinking),
				t.generateToken(t.generateSize(900)),
			),
		)
	}
	if s.text != "" {
		blocks = append(blocks, fmt.Sprintf(`{"type":"text","text":%s}`, quoteJSON(s.text)))
	}
	message := "msg_01" + t.generateHex(22)
	request := "req_01" + t.generateHex(22)
	stop := "end_turn"
	if len(uses) > 0 {
		stop = "tool_use"
	}
	usage := fmt.Sprintf(`{"input_tokens":%d,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d,`+
		`"output_tokens":%d,"server_tool_use":{"web_search_requests":0,"web_fetch_requests":0},`+
		`"service_tier":"standard","cache_creation":{"ephemeral_1h_input_tokens":0,`+
		`"ephemeral_5m_input_tokens":%[2]d},"inference_geo":"","iterations":[],"speed":"standard"}`,
		s.tokens.Input, s.tokens.CacheWrite, s.tokens.CacheRead, s.tokens.Output)
	for n, block := range append(blocks, uses...) {
		t.writeRecord(
			"assistant",
			fmt.Sprintf(`"message":{"id":%q,"type":"message","role":"assistant","model":%q,"content":[%s],`+
				`"stop_reason":%q,"stop_sequence":null,"usage":%s},`+
				`"apiBlockIndex":%d,"requestId":%q,"effort":"medium"`,
				message, t.model, block, stop, usage, n, request),
		)
	}
}

func formatToolUse(id, tool, input string) string {
	return fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{%s}}`, id, tool, input)
}

func (t *transcript) writeToolResult(id, content, details string, failed bool) {
	t.writeUserRecord(
		fmt.Sprintf(`[{"tool_use_id":%q,"type":"tool_result","content":%s,"is_error":%t}]`, id, content, failed),
		fmt.Sprintf(`,"toolUseResult":%s,"sourceToolAssistantUUID":%s`, details, t.lastUUID),
	)
}

func (t *transcript) writeStep(s step) {
	var ids, uses []string
	for _, c := range s.calls {
		id := "toolu_01" + t.generateHex(22)
		path := `"file_path":` + quoteJSON(t.cwd+"/"+c.path)
		use := formatToolUse(id, "Read", path)
		switch c.kind {
		case commandCall:
			use = formatToolUse(id, "Bash", fmt.Sprintf(`"command":%s,"description":"Run a check"`, quoteJSON(c.command)))
		case editCall:
			use = formatToolUse(
				id,
				"Edit",
				fmt.Sprintf(
					`"replace_all":false,%s,"old_string":%s,"new_string":%s`,
					path,
					quoteJSON(c.before),
					quoteJSON(c.after),
				),
			)
		}
		ids = append(ids, id)
		uses = append(uses, use)
	}
	t.writeResponse(s, uses)
	for n, c := range s.calls {
		t.advanceClock(c.duration)
		content, details := t.formatResult(c)
		t.writeToolResult(ids[n], content, details, c.failed)
	}
	if t.IntN(4) == 0 {
		t.writeReminder()
	}
}

// formatResult returns the tool_result content and the toolUseResult of a call.
func (t *transcript) formatResult(c call) (content, details string) {
	path := t.cwd + "/" + c.path
	switch {
	case c.failed:
		return quoteJSON("Exit code 1\n" + c.output), quoteJSON("Error: Exit code 1\n" + c.output)
	case c.kind == imageCall:
		return `[{"type":"image","source":{"type":"base64","data":"` + c.output + `","media_type":"image/png"}}]`,
			`{"type":"image","file":{"base64":"` + c.output + `","type":"image/png"}}`
	case c.kind == readCall:
		lines := prefixLines("\t", c.output)
		for n := range lines {
			lines[n] = fmt.Sprint(n+1, lines[n])
		}
		return quoteJSON(strings.Join(lines, "")),
			fmt.Sprintf(`{"type":"text","file":{"filePath":%q,"content":%s,`+
				`"numLines":%d,"startLine":1,"totalLines":%[3]d}}`, path, quoteJSON(c.output), len(lines))
	case c.kind == editCall:
		removed := prefixLines("-", c.before)
		added := prefixLines("+", c.after)
		var lines []string
		for _, line := range append(removed, added...) {
			lines = append(lines, quoteJSON(strings.TrimSuffix(line, "\n")))
		}
		return quoteJSON("The file " + path + " has been updated successfully."),
			fmt.Sprintf(
				`{"filePath":%q,"oldString":%s,"newString":%s,"originalFile":%s,`+
					`"structuredPatch":[{"oldStart":12,"oldLines":%d,"newStart":12,`+
					`"newLines":%d,"lines":[%s]}],"userModified":false,"replaceAll":false}`,
				path,
				quoteJSON(c.before),
				quoteJSON(c.after),
				quoteJSON(c.output),
				len(removed),
				len(added),
				strings.Join(lines, ","),
			)
	}
	return quoteJSON(
			c.output,
		), fmt.Sprintf(
			`{"stdout":%s,"stderr":"","interrupted":false,"isImage":false,"noOutputExpected":false}`,
			quoteJSON(c.output),
		)
}

func (t *transcript) writeSpawns(tokens run.Tokens) {
	var uses []string
	for _, child := range t.children {
		child.spawnCall = "toolu_01" + t.generateHex(22)
		uses = append(
			uses,
			formatToolUse(
				child.spawnCall,
				"Agent",
				fmt.Sprintf(`"description":%q,"prompt":%[1]q,"subagent_type":"general-purpose"`, child.task),
			),
		)
	}
	t.writeResponse(step{tokens: tokens}, uses)
}

func (t *transcript) writeChildResults() {
	for _, child := range t.children {
		content := fmt.Sprintf(`[{"type":"text","text":%s}]`, quoteJSON(child.answer))
		details := fmt.Sprintf(
			`{"status":"completed","prompt":%q,"agentId":%q,"agentType":"general-purpose","content":%s}`,
			child.task,
			child.id,
			content,
		)
		if child.failed {
			t.logs.ErrorCount++
			message := "Agent terminated early due to an API error: API Error: 400 " + child.answer
			content = quoteJSON(message)
			details = quoteJSON("Error: " + message)
		}
		t.writeToolResult(child.spawnCall, content, details, child.failed)
	}
}

func (t *transcript) writeCompaction(summary string) {
	t.advanceClock(20 * time.Second)
	before := t.lastUUID
	t.lastUUID = "null"
	t.writeRecord("system", fmt.Sprintf(`"logicalParentUuid":%s,"subtype":"compact_boundary","content":"Conversation `+
		`compacted","level":"info","compactMetadata":{"trigger":"auto","preTokens":%d}`, before, maxContext))
	t.writeUserRecord(quoteJSON(summary), `,"isVisibleInTranscriptOnly":true,"isCompactSummary":true`)
}

func (t *transcript) writeFinalAnswer(s step) {
	t.writeResponse(s, nil)
	if t.parent == nil {
		t.writeRecord("system", `"subtype":"turn_duration","durationMs":41000,"isMeta":false`)
	}
}

func (t *transcript) writeFailure(message string) {
	t.writeRecord("assistant", fmt.Sprintf(`"message":{"id":%q,"type":"message","role":"assistant","model":"<synthetic>",`+
		`"content":[{"type":"text","text":%q}],"stop_reason":"stop_sequence",`+
		`"usage":{"input_tokens":0,"output_tokens":0}},"error":"unknown","isApiErrorMessage":true`,
		t.generateUUID(), "API Error: 400 "+message))
}
