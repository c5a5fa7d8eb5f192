// Package changes lists the files that a run's agents edited.
//
// Logs record the changes of edit calls. Those of shell commands are inferred from the command's text.
package changes

import (
	"cmp"
	"path"
	"slices"
	"sort"

	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runpath"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// File is one file and its successful edits.
type File struct {
	// Path is absolute if the log records the agent's working directory.
	Path string
	// Edits is sorted by result time and is never empty.
	Edits []Edit
}

// Edit is one call that changed a file.
type Edit struct {
	ID   run.EventID
	Time run.Time
	// IsInferred is set for a shell command.
	IsInferred bool
}

// List returns the files that r changed, sorted by path. If summaries is nil, it omits shell commands.
func List(r *run.Run, summaries *commands.Index) []File {
	collector := fileCollector{run: r, indexByPath: map[string]int{}}
	for _, agent := range r.Agents {
		for i := range agent.Events {
			event := &agent.Events[i]
			var paths []string
			summary := summaries.Summary(agent, i)
			isInferred := summary != nil && len(event.Files) == 0
			if isInferred {
				paths = summary.Files
			} else if event.Outcome == run.OutcomeOK {
				paths = event.Files
			}
			for _, filePath := range paths {
				collector.addEdit(agent, filePath, Edit{agent.EventID(i), agent.ResultTime(i), isInferred})
			}
		}
	}
	files := collector.files
	for _, file := range files {
		sortByTime(file.Edits)
	}
	slices.SortFunc(files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	return files
}

// SortProjectFirst returns files with those below the working directory of r first.
// Shell commands write many temporary files, which would otherwise hide the project's.
func SortProjectFirst(r *run.Run, files []File) []File {
	var inside, outside []File
	for _, file := range files {
		if runpath.IsAbsolute(textfmt.RelativePath(file.Path, r.Cwd)) {
			outside = append(outside, file)
		} else {
			inside = append(inside, file)
		}
	}
	return append(inside, outside...)
}

// ListUnresolvedWrites returns the commands that may have changed files that [List] lacks, sorted by result time.
func ListUnresolvedWrites(r *run.Run, summaries *commands.Index) []Edit {
	var edits []Edit
	for _, agent := range r.Agents {
		for i := range agent.Events {
			if summary := summaries.Summary(agent, i); summary != nil && summary.HasUnresolvedWrite {
				edits = append(edits, Edit{agent.EventID(i), agent.ResultTime(i), true})
			}
		}
	}
	sortByTime(edits)
	return edits
}

// DescribeUnresolvedWrites returns a sentence for the number of such commands, or "" if it is 0.
func DescribeUnresolvedWrites(commandCount int) string {
	if commandCount == 0 {
		return ""
	}
	return textfmt.Count(commandCount, "shell command") + " may have changed other files."
}

func sortByTime(edits []Edit) {
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Compare(a.Time, b.Time) })
}

// EditsUntil returns the prefix of edits, which is sorted by time, up to t.
func EditsUntil(edits []Edit, t run.Time) []Edit {
	return edits[:sort.Search(len(edits), func(i int) bool { return edits[i].Time > t })]
}

// fileCollector groups edits by resolved path.
type fileCollector struct {
	run         *run.Run
	files       []File
	indexByPath map[string]int
}

func (c *fileCollector) addEdit(agent *run.Agent, filePath string, edit Edit) {
	// Most paths are absolute and already indexed, and need no resolution.
	fileIndex, isKnown := c.indexByPath[filePath]
	if !isKnown || !path.IsAbs(filePath) {
		filePath = runpath.Resolve(c.run, agent, filePath)
		fileIndex, isKnown = c.indexByPath[filePath]
	}
	if !isKnown {
		fileIndex = len(c.files)
		c.indexByPath[filePath] = fileIndex
		c.files = append(c.files, File{Path: filePath})
	}
	if file := &c.files[fileIndex]; len(file.Edits) == 0 || file.Edits[len(file.Edits)-1] != edit {
		file.Edits = append(file.Edits, edit)
	}
}

// FilterUntil returns the files that were edited by t, each with only its edits up to t.
func FilterUntil(files []File, t run.Time) []File {
	var changed []File
	for _, file := range files {
		if edits := EditsUntil(file.Edits, t); len(edits) > 0 {
			changed = append(changed, File{file.Path, edits})
		}
	}
	return changed
}

// IsInferred reports whether only shell commands changed the file.
func (f File) IsInferred() bool {
	return !slices.ContainsFunc(f.Edits, func(edit Edit) bool { return !edit.IsInferred })
}

// Agents returns the agents that edited the file, in the order of their first edits.
func (f File) Agents(r *run.Run) []*run.Agent {
	var agents []*run.Agent
	seen := map[int32]bool{}
	for _, edit := range f.Edits {
		if !seen[edit.ID.Agent] {
			seen[edit.ID.Agent] = true
			agents = append(agents, r.Agents[edit.ID.Agent])
		}
	}
	return agents
}
