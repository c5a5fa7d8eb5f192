package changes_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/changes"
	"github.com/agentic-workflow-viewer/awv/app/analysis/commands/commandstest"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

func TestList_ReturnsSuccessfulEditsUpToTime(t *testing.T) {
	root := runtest.NewRoot().
		Call(5, 6, run.ActionEdit, "/shop/b.go").
		Call(7, 8, run.ActionEdit, "a.go").
		Call(8, 8, run.ActionEdit, "c.go").FailLastCall("no match").
		Call(9, 0, run.ActionEdit, "d.go").ClearLastResult()
	r := runtest.BuildRun(t, root, runtest.NewChild("fix", "main", 1).Call(2, 3, run.ActionEdit, "lib/../b.go"))
	for second, expected := range map[int]string{2: "", 3: "/shop/b.go fix", 9: "/shop/a.go main; /shop/b.go fix main"} {
		var descriptions []string
		for _, file := range changes.FilterUntil(changes.List(r, nil), runtest.TimeAt(second)) {
			fields := []string{file.Path}
			for _, agent := range file.Agents(r) {
				fields = append(fields, agent.ID)
			}
			descriptions = append(descriptions, strings.Join(fields, " "))
		}
		if actual := strings.Join(descriptions, "; "); actual != expected {
			t.Errorf("files at %d s = %q, expected %q", second, actual, expected)
		}
	}
}

func TestList_IncludesShellCommands(t *testing.T) {
	r, summaries := commandstest.BuildRun(t,
		commandstest.Pass("cd lib && echo x > a.go && mv a.go b.go", ""), commandstest.Pass("rm *.o", ""))
	var descriptions []string
	for _, file := range changes.List(r, summaries) {
		descriptions = append(descriptions, fmt.Sprint(file.Path, " ", len(file.Edits), " ", file.IsInferred()))
	}
	if actual, expected := strings.Join(
		descriptions,
		"; ",
	), "/shop/lib/a.go 1 true; /shop/lib/b.go 1 true"; actual != expected {
		t.Errorf("files = %q, expected %q", actual, expected)
	}
	if unresolved := changes.ListUnresolvedWrites(r, summaries); len(unresolved) != 1 || unresolved[0].ID.Event != 2 {
		t.Errorf("unresolved writes = %v, expected the second command", unresolved)
	}
}
