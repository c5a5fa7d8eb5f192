//go:build unix

package terminal_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"time"
)

// workflow writes the logs of a Claude Code workflow, one record at a time.
type workflow struct {
	home *testHome
	// id is both the session's ID and the workflow's name.
	id, project string
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return string(quoted)
}

func (w workflow) sessionPath() string { return ".claude/projects/-" + w.project + "/" + w.id }

func (w workflow) directory() string { return w.sessionPath() + "/subagents/workflows/wf_" + w.id }

// startWorkflow writes the script and the journal, but no session log.
func (h *testHome) startWorkflow(id, project string) workflow {
	w := workflow{home: h, id: id, project: project}
	h.appendToFile(w.sessionPath()+"/workflows/scripts/"+id+"-wf_"+id+".js", `export const meta = {name: `+quote(id)+
		`, description: "Review the release", phases: [{title: "Review", detail: "one per file"}, {title: "Verify"}]}`)
	w.appendJournal(`{"type":"launched"}`)
	return w
}

func (w workflow) appendJournal(record string) {
	w.home.appendToFile(w.directory()+"/journal.jsonl", record+"\n")
}

func (w workflow) appendRecord(agentID, role, content, stopReason string) {
	w.home.appendToFile(w.directory()+"/agent-"+agentID+".jsonl", fmt.Sprintf(
		`{"type":%[1]q,"isSidechain":true,"agentId":%q,"sessionId":%q,"cwd":"/%s","uuid":%[5]q,"timestamp":%q,`+
			`"message":{"role":%[1]q,"id":%[5]q,"model":"claude-sonnet-4-5","content":%[7]s,"stop_reason":%q}}`+"\n",
		role, agentID, w.id, w.project, rand.Text(), time.Now().UTC().Format(time.RFC3339Nano), content, stopReason))
}

func (w workflow) startAgent(agentID string) {
	w.appendJournal(fmt.Sprintf(`{"type":"started","key":%[1]q,"agentId":%[1]q,"label":%[1]q,"phase":"Review"}`, agentID))
	w.appendRecord(agentID, "user", quote("Task of "+agentID), "")
}

func (w workflow) runCommand(agentID, command, output string) {
	callID := rand.Text()
	w.appendRecord(agentID, "assistant", fmt.Sprintf(
		`[{"type":"tool_use","id":%q,"name":"Bash","input":{"command":%s}}]`, callID, quote(command)), "tool_use")
	w.appendRecord(agentID, "user", fmt.Sprintf(
		`[{"type":"tool_result","tool_use_id":%q,"content":%s}]`, callID, quote(output)), "")
}

func (w workflow) finishAgent(agentID, answer string) {
	w.appendRecord(agentID, "assistant", `[{"type":"text","text":`+quote(answer)+`}]`, "end_turn")
	w.appendJournal(fmt.Sprintf(`{"type":"result","key":%[1]q,"agentId":%[1]q,"result":%s}`, agentID, quote(answer)))
}
