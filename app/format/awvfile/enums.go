package awvfile

import "github.com/agentic-workflow-viewer/awv/app/run"

// enumNames maps the values of one of the model's enums to their names in a file. The first entry is the default.
type enumNames[T comparable] []struct {
	value T
	name  string
}

var (
	kindNames = enumNames[run.Kind]{
		{run.KindPrompt, "prompt"},
		{run.KindTask, "task"},
		{run.KindAnswer, "answer"},
		{run.KindThinking, "thinking"},
		{run.KindCall, "call"},
		{run.KindAgentMessage, "mail"},
		{run.KindCompaction, "compaction"},
		{run.KindError, "error"},
		{run.KindNotice, "notice"},
	}
	actionNames = enumNames[run.Action]{
		{run.ActionOther, ""},
		{run.ActionCommand, "command"},
		{run.ActionRead, "read"},
		{run.ActionEdit, "edit"},
		{run.ActionSearch, "search"},
		{run.ActionSpawn, "spawn"},
		{run.ActionMessage, "message"},
		{run.ActionWait, "wait"},
		{run.ActionAsk, "ask"},
		{run.ActionPlan, "plan"},
		{run.ActionPoll, "poll"},
	}
	outcomeNames = enumNames[run.Outcome]{
		{run.OutcomePending, ""},
		{run.OutcomeOK, "ok"},
		{run.OutcomeFailed, "failed"},
		{run.OutcomeAborted, "aborted"},
	}
	statusNames = enumNames[run.Status]{
		{run.Running, "running"},
		{run.Waiting, "waiting"},
		{run.Complete, "complete"},
		{run.Failed, "failed"},
		{run.Interrupted, "interrupted"},
	}
	priorityNames = enumNames[run.SourcePriority]{
		{run.PriorityStream, "stream"},
		{run.PriorityHooks, "hooks"},
		{run.PriorityTranscript, "transcript"},
	}
	planStatusNames = enumNames[run.PlanStatus]{
		{"", ""},
		{run.PlanPending, "pending"},
		{run.PlanInProgress, "in_progress"},
		{run.PlanCompleted, "completed"},
		{run.PlanRemoved, "removed"},
	}
	editOpNames = enumNames[run.EditOp]{
		{run.EditUpdate, "update"},
		{run.EditWrite, "write"},
		{run.EditDelete, "delete"},
	}
)

func (e enumNames[T]) findName(value T) string {
	for _, entry := range e {
		if entry.value == value {
			return entry.name
		}
	}
	return ""
}

// findValue returns the value for name, or the default and false.
func (e enumNames[T]) findValue(name string) (T, bool) {
	for _, entry := range e {
		if entry.name == name {
			return entry.value, true
		}
	}
	return e[0].value, false
}
