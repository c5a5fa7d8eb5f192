package markdown_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"github.com/agentic-workflow-viewer/awv/app/export/exporttest"
	"github.com/agentic-workflow-viewer/awv/app/export/markdown"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func renderReport(t *testing.T, r *run.Run) string {
	t.Helper()
	var output strings.Builder
	if err := markdown.Write(&output, r, nil, r.End); err != nil {
		t.Fatal(err)
	}
	return output.String()
}

func TestWrite_MatchesGoldens(t *testing.T) {
	r, _ := fixture.LoadRun(t, "codex/*/team-v2/sessions")
	fixture.AssertGolden(t, "team", renderReport(t, r))
	r, _ = fixture.LoadRun(t, "claude-code/*/workflow-finished/projects")
	fixture.AssertGolden(t, "workflow", renderReport(t, r))
}

func TestWrite_EscapesLogText(t *testing.T) {
	r := exporttest.NewInjectionRun(t)
	// An aggregate request has no costly content.
	r.Agents[0].Requests[0].IsAggregate = false
	source := renderReport(t, r)
	counts := map[ast.NodeKind]int{}
	document := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader([]byte(source)))
	// The callback returns no error.
	_ = ast.Walk(document, func(node ast.Node, isEntering bool) (ast.WalkStatus, error) {
		if isEntering {
			counts[node.Kind()]++
		}
		return ast.WalkContinue, nil
	})
	for kind, expectedCount := range map[ast.NodeKind]int{
		ast.KindRawHTML: 0, ast.KindHTMLBlock: 0, ast.KindLink: 0, ast.KindAutoLink: 0, ast.KindImage: 0,
		ast.KindHeading: 7, ast.KindFencedCodeBlock: 1, tables.KindTableRow: 14,
	} {
		if counts[kind] != expectedCount {
			t.Errorf("found %d %v nodes, expected %d:\n%s", counts[kind], kind, expectedCount, source)
		}
	}
	graph := strings.Split(source, "```")[1]
	withoutLabels := regexp.MustCompile(`\["[^"<>\[\]|]*"\]|-->`).ReplaceAllString(graph, "")
	if strings.ContainsAny(withoutLabels, `"<>`) || strings.ContainsAny(source, "\x1b\x00") {
		t.Errorf("the report contains unescaped markup:\n%s", source)
	}
}

func TestWrite_LimitsReportOfLargeRun(t *testing.T) {
	const maxSize = 65_536
	templates := exporttest.NewInjectionRun(t).Threads()
	threads := templates[:1]
	for i := range 1000 {
		child := *templates[1]
		child.ID += strings.Repeat("i", i)
		child.Label = strings.Repeat("Review the cache key. ", 8)
		threads = append(threads, &child)
	}
	actual := renderReport(t, run.Reduce(t.Context(), threads, func(run.Request) (float64, bool) { return 1, true })[0])
	if len(actual) > maxSize || !strings.Contains(actual, "And 941 more agents.") {
		t.Errorf("report has %d bytes, expected at most %d with 941 agents omitted:\n%s", len(actual), maxSize, actual)
	}
}
