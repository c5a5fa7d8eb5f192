package runfmt

import (
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// EditedFile formats the path of edit relative to cwd, with its new path or a note that it was deleted.
func EditedFile(edit run.FileEdit, cwd string) string {
	name := textfmt.RelativePath(edit.Path, cwd)
	switch {
	case edit.MovedTo != "":
		return name + " → " + textfmt.RelativePath(edit.MovedTo, cwd)
	case edit.Op == run.EditDelete:
		return name + " (deleted)"
	}
	return name
}
