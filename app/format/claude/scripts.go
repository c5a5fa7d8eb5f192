package claude

import (
	"cmp"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format/claude/script"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

// maxScriptSize limits the number of bytes that are retained of a workflow script.
const maxScriptSize = 512 << 10

// scriptFiles maps the path of each workflow script that a conversation wrote to its source.
type scriptFiles map[string]string

func (s *scriptFiles) store(filePath, source string) {
	if *s == nil {
		*s = scriptFiles{}
	}
	(*s)[filePath] = source
}

// computeEditedSource returns the content of filePath after the Write or Edit call with input.
// It returns "" if the file is not a workflow script.
func (s *scriptFiles) computeEditedSource(filePath string, input jsonl.Value) string {
	if content := input.Get("content"); content.Exists() {
		const headerSize = 1024
		if hasScriptExtension(filePath) && strings.Contains(content.Head(headerSize), "export const meta") {
			return content.Head(maxScriptSize)
		}
		return ""
	}
	source := (*s)[filePath]
	if source == "" {
		return ""
	}
	source = applyEdit(source, input)
	for _, edit := range input.Get("edits").Items() {
		source = applyEdit(source, edit)
	}
	return source
}

// applyEdit returns source with the replacement in edit, or unchanged if the result would exceed maxScriptSize.
func applyEdit(source string, edit jsonl.Value) string {
	oldText := edit.Get("old_string").Text()
	newText := edit.Get("new_string").Text()
	replaceCount := 1
	if edit.Get("replace_all").IsTrue() {
		replaceCount = strings.Count(source, oldText)
	}
	if oldText == "" || len(source)+replaceCount*(len(newText)-len(oldText)) > maxScriptSize {
		return source
	}
	return strings.Replace(source, oldText, newText, replaceCount)
}

// scriptCache holds parsed scripts by source, because a live session is linked again after every new record.
type scriptCache struct {
	current, previous map[string]*parsedScript
}

// startPass evicts the scripts that the last link pass did not use.
func (c *scriptCache) startPass() {
	c.previous = c.current
	c.current = map[string]*parsedScript{}
}

func (c *scriptCache) parseScript(source string) *parsedScript {
	parsed := cmp.Or(c.current[source], c.previous[source])
	if parsed == nil {
		parsed = &parsedScript{Script: script.Parse(source), callsByPrompt: map[hashKey]script.Call{}}
	}
	c.current[source] = parsed
	return parsed
}

// parsedScript is a script with a cache of the call that each prompt matched.
type parsedScript struct {
	*script.Script
	callsByPrompt map[hashKey]script.Call
}

// findCall returns the agent() call that started target, or the zero value if it is unknown.
func (p *parsedScript) findCall(target *agent) script.Call {
	if target.prompt == "" {
		return script.Call{}
	}
	call, isCached := p.callsByPrompt[target.promptKey]
	if !isCached {
		call = p.MatchPrompt(target.prompt)
		p.callsByPrompt[target.promptKey] = call
	}
	return call
}
