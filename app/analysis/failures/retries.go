package failures

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runpath"
)

// retryKey is equal for a call and its retries.
type retryKey struct {
	action        run.Action
	tool, subject string
	argumentsHash uint32
}

// retryTracker recovers the failures that are not checks, when the same call later succeeds in any agent.
type retryTracker struct {
	run  *run.Run
	open map[retryKey][]*Failure
	// openCounts counts the keys of open by action, so that most successful calls need no key.
	openCounts map[run.Action]int
}

// addResult records a finished call. failure is nil if the call succeeded.
func (t *retryTracker) addResult(result callResult, failure *Failure) {
	agent, event := t.run.Event(result.id)
	if failure != nil {
		if failure.initialClass == Unresolved && len(failure.Checks) == 0 {
			t.addFailure(t.listKeys(agent, event), failure)
		}
		return
	}
	if t.openCounts[event.Action] == 0 {
		return
	}
	for _, key := range t.listKeys(agent, event) {
		t.recoverFailures(key, result.time)
	}
}

// addEdits records the files that a shell command changed, which is another way to retry an edit.
func (t *retryTracker) addEdits(agent *run.Agent, paths []string, editTime run.Time) {
	for _, filePath := range paths {
		t.recoverFailures(t.newEditKey(agent, filePath), editTime)
	}
}

func (t *retryTracker) recoverFailures(key retryKey, recoveryTime run.Time) {
	failures, isOpen := t.open[key]
	if !isOpen {
		return
	}
	for _, failure := range failures {
		failure.recoveryTime = min(failure.recoveryTime, recoveryTime)
	}
	delete(t.open, key)
	t.openCounts[key.action]--
}

func (t *retryTracker) newEditKey(agent *run.Agent, filePath string) retryKey {
	return retryKey{action: run.ActionEdit, subject: runpath.Resolve(t.run, agent, filePath)}
}

func (t *retryTracker) addFailure(keys []retryKey, failure *Failure) {
	for _, key := range keys {
		if len(t.open[key]) == 0 {
			t.openCounts[key.action]++
		}
		t.open[key] = append(t.open[key], failure)
	}
}

// listKeys returns one key per file for an edit, which any tool may retry, and otherwise a single key.
func (t *retryTracker) listKeys(agent *run.Agent, event *run.Event) []retryKey {
	var keys []retryKey
	for _, filePath := range event.Files {
		keys = append(keys, t.newEditKey(agent, filePath))
	}
	if len(keys) > 0 {
		return keys
	}
	key := retryKey{action: event.Action, tool: event.Tool, subject: event.Title}
	if event.Action == run.ActionCommand {
		key.subject = strings.ReplaceAll(event.Title, " 2>&1", "")
	}
	if strings.HasSuffix(event.Title, "…") {
		key.argumentsHash = event.ArgumentsHash
	}
	return []retryKey{key}
}
