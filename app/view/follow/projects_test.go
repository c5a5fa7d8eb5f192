package follow_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/view/follow"
)

func TestGroupByProject(t *testing.T) {
	summaries := []*history.Summary{
		{ID: "done", Cwd: "/a/blog", Status: run.Complete, LastWrite: toTimestamp(0)},
		{ID: "just-done", Cwd: "/a/shop", Status: run.Complete, LastWrite: toTimestamp(-1), Title: "Fix the Cart"},
		{ID: "waiting", Cwd: "/a/shop", Status: run.Waiting, LastWrite: toTimestamp(-2)},
		{ID: "idle", Cwd: "/a/blog", Status: run.Running, LastWrite: toTimestamp(-300)},
	}
	for query, expected := range map[string]string{
		"":          "shop(1): waiting just-done blog(0): done idle",
		"cart SHOP": "shop(0): just-done",
		"live":      "shop(1): waiting",
		"nothing":   "",
	} {
		var fields []string
		for _, project := range follow.GroupByProject(summaries, nil, query, toTimestamp(0)) {
			fields = append(fields, fmt.Sprintf("%s(%d):", project.Name, project.LiveCount))
			for _, summary := range project.Runs {
				fields = append(fields, summary.ID)
			}
		}
		if actual := strings.Join(fields, " "); actual != expected {
			t.Errorf("query %q: projects = %q, expected %q", query, actual, expected)
		}
	}
}
