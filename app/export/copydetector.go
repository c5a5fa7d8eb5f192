package export

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// copyDetector finds text of excluded agents and thinking events that a tool or script copied into another part of the
// run. It compares text, so it needs no list of the tools that deliver an agent's answer.
type copyDetector struct {
	index *textIndex[provenance]
}

// provenance describes where a fragment of excluded text comes from.
type provenance struct {
	// earliestTime is the earliest time at which an excluded part can have produced the fragment.
	earliestTime run.Time
	// isAgentName is set for an agent's ID or alias, and isThinkingStart for the start of a thinking event. A text that
	// contains either may be a transcript and is removed entirely.
	isAgentName, isThinkingStart bool
	// isFromAgent is set if the agent wrote the fragment, isToAgent if it is part of its instructions.
	isFromAgent, isToAgent bool
	// isInWorkspace is set if files or commands may contain the fragment independently of the agent's messages.
	isInWorkspace bool
	// isPublic is set if an included part has the fragment independently of the excluded ones.
	isPublic bool
}

// textRole determines which kinds of copied text are removed from a text.
type textRole uint8

const (
	// roleDelivery is text that may be a delivery of messages, such as a notification or the output of an unknown tool.
	roleDelivery textRole = iota
	// roleWorkspace is the output of a command, or of reading, searching or editing files.
	roleWorkspace
	// roleTemplate is a task or summary that may embed answers. Agents of one script share their instructions.
	roleTemplate
)

var jsonStringPattern = regexp.MustCompile(`"(?:[^"\\]|\\.)*"(?:\s*:)?`)

func (d *copyDetector) addText(text string, earliestTime run.Time) []*fragment[provenance] {
	fragments := d.index.add(text)
	for _, added := range fragments {
		if added.value.earliestTime == 0 || earliestTime < added.value.earliestTime {
			added.value.earliestTime = earliestTime
		}
	}
	return fragments
}

func (d *copyDetector) addAgent(agent *run.Agent) {
	for _, name := range []string{agent.ID, agent.Alias} {
		// Siblings can share the start of a name, so only the last window identifies the agent.
		if fragments := d.addText(name, agent.Start); len(fragments) > 0 {
			fragments[len(fragments)-1].value.isAgentName = true
		}
	}
	d.addInstruction(agent.Label, agent)
	for _, change := range agent.Statuses {
		if change.Status == run.Failed {
			d.addMessage(change.Reason, agent)
		}
	}
}

func (d *copyDetector) addThinking(text string, timestamp run.Time) {
	const prefixSize = 8 * windowSize
	fragments := d.addText(text[:min(len(text), prefixSize)], timestamp)
	if len(fragments) > 0 && fragments[0].size >= windowSize {
		fragments[0].value.isThinkingStart = true
	}
}

func (d *copyDetector) addInstruction(text string, agent *run.Agent) {
	for _, added := range d.addText(text, agent.Start) {
		added.value.isToAgent = true
	}
}

// addMessage adds text that agent wrote, and the lines and JSON strings that a script may extract from it.
func (d *copyDetector) addMessage(text string, agent *run.Agent) {
	for _, added := range d.addText(text, agent.Start) {
		added.value.isFromAgent = true
	}
	if json.Valid([]byte(text)) {
		for _, literal := range jsonStringPattern.FindAllString(text, -1) {
			if !strings.HasSuffix(literal, ":") {
				d.addExcerpt(literal, agent, 1)
			}
		}
		return
	}
	for line := range strings.Lines(text) {
		d.addExcerpt(line, agent, minPhraseSize)
	}
}

func (d *copyDetector) addExcerpt(text string, agent *run.Agent, minSize int) {
	for _, added := range d.addText(text, agent.Start) {
		if added.size >= minSize && !added.value.isFromAgent {
			added.value.isFromAgent = true
			added.value.isInWorkspace = true
		}
	}
}

// markWorkspaceText records text that an excluded agent read from the workspace or wrote to it.
func (d *copyDetector) markWorkspaceText(text string) {
	for found := range d.index.search(text) {
		found.value.isInWorkspace = true
	}
}

// markIncludedText records that an included part contained text at timestamp. isAuthored is false for a tool's output.
func (d *copyDetector) markIncludedText(text string, timestamp run.Time, isAuthored bool) {
	for found := range d.index.search(text) {
		if timestamp < found.value.earliestTime || isAuthored && found.value.isThinkingStart {
			found.value.isPublic = true
		}
	}
}

// namesExcludedAgent reports whether text contains the ID or alias of an excluded agent.
func (d *copyDetector) namesExcludedAgent(text string, role textRole) bool {
	for found := range d.index.search(text) {
		if found.value.isAgentName && appliesTo(found, role) {
			return true
		}
	}
	return false
}

// findCopies returns the disjoint ranges of text that must be removed, in order.
func (d *copyDetector) findCopies(text string, role textRole) []span {
	var copies []span
	for found, location := range d.index.search(text) {
		if !appliesTo(found, role) {
			continue
		}
		mayBeTranscript := role == roleWorkspace && (found.value.isAgentName || found.value.isThinkingStart)
		if role == roleDelivery || mayBeTranscript {
			return []span{{0, len(text)}}
		}
		if last := len(copies) - 1; last >= 0 && location.start <= copies[last].end+1 {
			copies[last].end = max(copies[last].end, location.end)
		} else {
			copies = append(copies, location)
		}
	}
	return copies
}

func appliesTo(found *fragment[provenance], role textRole) bool {
	origin := found.value
	switch {
	case role == roleWorkspace && found.size < minPhraseSize:
		return false
	case origin.isAgentName && role != roleTemplate:
		return true
	case origin.isPublic:
		return false
	case origin.isThinkingStart:
		return true
	case role == roleWorkspace:
		return origin.isFromAgent && !origin.isInWorkspace
	case role == roleTemplate:
		return origin.isFromAgent && !origin.isToAgent
	}
	return origin.isFromAgent || origin.isToAgent
}

// replaceSpans returns text with each of spans replaced by ExcludedPlaceholder.
func replaceSpans(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	var result strings.Builder
	position := 0
	for _, removed := range spans {
		result.WriteString(text[position:removed.start])
		result.WriteString(ExcludedPlaceholder)
		position = removed.end
	}
	result.WriteString(text[position:])
	return result.String()
}
