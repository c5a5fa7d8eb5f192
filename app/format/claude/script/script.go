// Package script analyzes a Claude Code workflow script without running it.
//
// Old journals record neither an agent's label nor its phase, so the agent's prompt is matched to the agent() call
// that produced it. The calls are found by partial evaluation: literals, constants and the script's own functions
// evaluate to text, a loop over an array literal is unrolled, and any other expression becomes a placeholder.
// Both branches of every condition are visited, and the total work is limited.
package script

import (
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// MaxPromptSize is the number of bytes that [Script.MatchPrompt] needs. A prompt of this size counts as truncated.
const MaxPromptSize = 32 << 10

const labelSeparators = " :-_/#."

// Script holds the metadata and the agent() calls of a workflow script.
type Script struct {
	Name, Description string
	// Phases lists the declared phases or, if there are none, the arguments of the phase() calls.
	Phases []run.Phase
	calls  []agentCall
}

// Call is the label and the phase that an agent() call assigns to its agent. Either may be "".
type Call struct{ Label, Phase string }

type agentCall struct{ prompt, label, phase template }

// Parse analyzes source. It returns an empty Script if source is not valid JavaScript.
func Parse(source string) *Script {
	// A script has both an export and a top-level return, and no parser mode allows both.
	source = strings.Replace(source, "export const meta", "const meta", 1)
	tree, err := js.Parse(parse.NewInputString(source), js.Options{Inline: true})
	if err != nil {
		return &Script{}
	}
	evaluator := newPartialEvaluator(tree)
	js.Walk(evaluator, tree)

	metadata := evaluator.metadata.fields
	script := &Script{
		Name:        metadata["name"].singleLine(),
		Description: metadata["description"].singleLine(),
		calls:       evaluator.agentCalls,
	}
	for _, phase := range metadata["phases"].items {
		if title := phase.fields["title"].singleLine(); title != "" {
			script.Phases = append(script.Phases, run.Phase{Title: title, Detail: phase.fields["detail"].singleLine()})
		}
	}
	if script.Phases == nil {
		script.Phases = evaluator.enteredPhases
	}
	return script
}

// MatchPrompt returns the call whose literal text matches the most bytes of prompt.
// If several calls tie, it returns the common prefix of their labels, and their phase if it is the same.
func (s *Script) MatchPrompt(prompt string) Call {
	var best Call
	bestScore := -1
	isTruncated := len(prompt) >= MaxPromptSize
	prompt = strings.TrimSpace(prompt)
	for _, call := range s.calls {
		captures, score, ok := call.prompt.matchText(prompt, isTruncated)
		if !ok || score < bestScore {
			continue
		}
		candidate := Call{Label: call.label.render(captures), Phase: call.phase.render(captures)}
		if score == bestScore {
			if candidate.Label != best.Label {
				candidate.Label = trimSeparators(findCommonPrefix(candidate.Label, best.Label))
			}
			if candidate.Phase != best.Phase {
				candidate.Phase = ""
			}
		}
		best = candidate
		bestScore = score
	}
	return best
}

// findCommonPrefix returns the complete words that both labels start with.
func findCommonPrefix(first, second string) string {
	wordEnd := 0
	for i := range min(len(first), len(second)) {
		if first[i] != second[i] {
			return first[:wordEnd]
		}
		if strings.IndexByte(labelSeparators, first[i]) >= 0 {
			wordEnd = i
		}
	}
	return first[:min(len(first), len(second))]
}

// trimSeparators removes the leading and trailing punctuation of a label from which a part was omitted.
func trimSeparators(label string) string {
	return strings.Trim(textfmt.SingleLine(label), labelSeparators)
}
