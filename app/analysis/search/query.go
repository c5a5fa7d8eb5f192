package search

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runpath"
)

// Query holds the search criteria. A field with its zero value does not restrict the search.
type Query struct {
	// Text is matched literally and case-insensitively.
	Text    string
	AgentID string
	// Tool is the name of a call's tool, in any case.
	Tool string
	// File restricts the search to the edits of files whose paths end with it, in any case.
	// It matches whole path elements, unless it starts with a dot, an underscore or a hyphen.
	File string
	// ErrorsOnly restricts the search to failed calls and errors.
	ErrorsOnly bool
}

const operatorSyntax = `file:SUFFIX, tool:NAME and is:failed; put a word in double quotes to search for it as text`

// operatorPattern matches an operator with a plain or quoted value, or a word in quotes that starts like one.
const operatorPattern = `(?i)(?:^|\s+)(?:(file|tool|is):("[^"]*"|\S*)|"(?:file|tool|is):[^"]*")`

// ParseQuery parses text with the optional operators file:SUFFIX, tool:NAME and is:failed.
// A value with spaces needs double quotes. The words that are not operators form one phrase.
func ParseQuery(input string) (Query, error) {
	var query Query
	var text strings.Builder
	offset := 0
	for _, match := range regexp.MustCompile(operatorPattern).FindAllStringSubmatchIndex(input, -1) {
		token := input[match[0]:match[1]]
		text.WriteString(input[offset:match[0]])
		offset = match[1]
		if isQuotedWord := match[2] < 0; isQuotedWord {
			text.WriteString(strings.ReplaceAll(token, `"`, ""))
			continue
		}
		value := input[match[4]:match[5]]
		if isURL := strings.HasPrefix(value, "//"); isURL {
			text.WriteString(token)
			continue
		}
		if !query.setOperator(strings.ToLower(input[match[2]:match[3]]), strings.Trim(value, `"`)) {
			token = strings.TrimSpace(token)
			return Query{}, fmt.Errorf("%q is invalid or repeated: the operators are %s", token, operatorSyntax)
		}
	}
	query.Text = text.String() + input[offset:]
	if offset > 0 {
		query.Text = strings.TrimSpace(query.Text)
	}
	return query, nil
}

// setOperator reports whether value is valid for an operator that is not set yet.
func (q *Query) setOperator(name, value string) bool {
	switch {
	case name == "file" && q.File == "":
		q.File = value
	case name == "tool" && q.Tool == "":
		q.Tool = value
	case name == "is" && strings.EqualFold(value, "failed"):
		q.ErrorsOnly = true
	default:
		return false
	}
	return value != ""
}

// matchesFilters tests the criteria that need neither the text nor the body of event.
func (q Query) matchesFilters(agent *run.Agent, event *run.Event) bool {
	matchesAgent := q.AgentID == "" || q.AgentID == agent.ID
	matchesTool := q.Tool == "" || q.Tool == event.Tool || foldCase(q.Tool) == foldCase(event.Tool)
	return matchesAgent && matchesTool && (!q.ErrorsOnly || event.HasFailed())
}

// editsFile reports whether the event with id changed q.File. With ErrorsOnly, a failed attempt counts too.
func (q Query) editsFile(r *run.Run, id run.EventID, commandIndex *commands.Index) bool {
	agent, event := r.Event(id)
	if len(event.Files) > 0 && event.Outcome != run.OutcomeOK && !q.ErrorsOnly {
		return false
	}
	return slices.ContainsFunc(listEditedFiles(r, id, commandIndex), func(filePath string) bool {
		suffix := strings.TrimPrefix(normalizePath(q.File), "./")
		if startsWithSeparator := strings.IndexAny(suffix, "/._-") == 0; !startsWithSeparator {
			suffix = "/" + suffix
		}
		return strings.HasSuffix("/"+normalizePath(runpath.Resolve(r, agent, filePath)), suffix)
	})
}

// listEditedFiles returns the paths that an edit names, or those that a shell command is inferred to write.
func listEditedFiles(r *run.Run, id run.EventID, commandIndex *commands.Index) []string {
	agent, event := r.Event(id)
	if summary := commandIndex.Summary(agent, int(id.Event)); summary != nil && len(event.Files) == 0 {
		return summary.Files
	}
	return event.Files
}

func normalizePath(filePath string) string { return foldCase(strings.ReplaceAll(filePath, `\`, "/")) }
