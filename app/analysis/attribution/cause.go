package attribution

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Cause is a category of cost.
type Cause uint8

// The causes, in the order in which a chart stacks them.
const (
	// SystemPrompt is input that no event shows: the system prompt, tool definitions and injected instructions.
	SystemPrompt Cause = iota
	Prompts
	// ModelOutput is answers, thinking, the arguments of calls and summaries, both generated and sent again.
	ModelOutput
	FileReads
	CommandOutput
	OtherTools
	// CacheMisses is the surcharge for content that was sent again without being read from the cache.
	CacheMisses
	// Unattributed is input whose composition the log does not show, such as a total over many requests.
	Unattributed
	// CauseCount is the number of causes.
	CauseCount
)

var causeNames = [CauseCount]struct{ key, label string }{
	{"system_prompt", "System prompt and tools"},
	{"prompts", "Prompts"},
	{"model_output", "Model output"},
	{"file_reads", "File reads"},
	{"command_output", "Command output"},
	{"other_tools", "Other tools"},
	{"cache_misses", "Cache misses"},
	{"unattributed", "Input not itemized in the log"},
}

// String returns the name of the cause in JSON.
func (c Cause) String() string { return causeNames[c].key }

// Label returns the name of the cause for display.
func (c Cause) Label() string { return causeNames[c].label }

// classifyInput returns the cause of an event's own text, or false if the model does not receive it.
func classifyInput(event *run.Event) (Cause, bool) {
	switch event.Kind {
	case run.KindPrompt, run.KindTask:
		return Prompts, true
	case run.KindAnswer, run.KindThinking, run.KindCall:
		return ModelOutput, true
	case run.KindAgentMessage:
		return OtherTools, true
	default:
		return Unattributed, false
	}
}

// classifyResult returns the cause of an event's result, or false if it has none.
func classifyResult(event *run.Event) (Cause, bool) {
	isWebPage := strings.HasPrefix(event.Title, "https://") || strings.HasPrefix(event.Title, "http://")
	switch {
	case event.Kind == run.KindNotice:
		// A notice with a result is a command that the user ran.
		return CommandOutput, true
	case event.Kind != run.KindCall:
		return Unattributed, false
	case event.Action == run.ActionCommand || event.Action == run.ActionPoll:
		return CommandOutput, true
	case event.Action == run.ActionRead && !isWebPage:
		return FileReads, true
	}
	return OtherTools, true
}

func isModelEvent(event *run.Event) bool {
	return event.Kind == run.KindAnswer || event.Kind == run.KindThinking || event.Kind == run.KindCall
}
