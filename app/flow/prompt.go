package flow

import (
	"regexp"
	"strings"
	"sync"
)

// PreviousOutput is the placeholder, in a user prompt, for the input of the agent's step.
const PreviousOutput = "{{PREVIOUS_OUTPUT}}"

// OutputPlaceholder returns the placeholder for the output of an upstream node. nodeReference is an ID or a name.
func OutputPlaceholder(nodeReference string) string { return "{{OUTPUT:" + nodeReference + "}}" }

var placeholderPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{\{(?:PREVIOUS_OUTPUT|OUTPUT:([^{}]+))\}\}`)
})

// PromptSegment is a part of a user prompt: either literal text or one placeholder.
type PromptSegment struct {
	Text          string
	IsPlaceholder bool
	// NodeReference is the ID or name in an [OutputPlaceholder].
	NodeReference string
}

// ParsePrompt splits prompt at its placeholders. A blank prompt is equivalent to [PreviousOutput].
func ParsePrompt(prompt string) []PromptSegment {
	if strings.TrimSpace(prompt) == "" {
		prompt = PreviousOutput
	}
	var segments []PromptSegment
	offset := 0
	for _, match := range placeholderPattern().FindAllStringSubmatchIndex(prompt, -1) {
		placeholder := PromptSegment{Text: prompt[match[0]:match[1]], IsPlaceholder: true}
		if match[2] >= 0 {
			placeholder.NodeReference = prompt[match[2]:match[3]]
		}
		segments = append(segments, PromptSegment{Text: prompt[offset:match[0]]}, placeholder)
		offset = match[1]
	}
	return append(segments, PromptSegment{Text: prompt[offset:]})
}
