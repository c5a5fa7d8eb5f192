package markdown_test

import (
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/agentic-workflow-viewer/awv/app/export/exporttest"
	"github.com/agentic-workflow-viewer/awv/app/export/markdown"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
)

func formatTranscript(t *testing.T, logs *loader.Loader, r *run.Run, detail transcript.Detail) string {
	t.Helper()
	var blocks []string
	selection := markdown.Transcript{Logs: logs, Run: r, Detail: detail, Now: r.End}
	err := markdown.WriteTranscript(t.Context(), selection, func(block string) error {
		blocks = append(blocks, block)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(blocks, "\n\n") + "\n"
}

func TestWriteTranscript_Golden(t *testing.T) {
	r, logs := fixture.LoadRun(t, "claude-code/2.1.358/simple/projects")
	fixture.AssertGolden(t, "transcript-conversation", formatTranscript(t, logs, r, transcript.DetailConversation))
}

func TestWriteTranscript_AllHasEveryCommandAndOutput(t *testing.T) {
	r, logs := fixture.LoadRun(t, "codex/0.177.4/team-v2/sessions")
	output := formatTranscript(t, logs, r, transcript.DetailAll)
	commandCount := 0
	err := logs.ForEachBody(r, func(_ run.EventID, body run.Body) error {
		if body.Command == "" {
			return nil
		}
		commandCount++
		for _, expected := range []string{body.Command, body.Output} {
			if !strings.Contains(output, strings.TrimSpace(expected)) {
				t.Errorf("the transcript lacks %q", expected)
			}
		}
		return nil
	})
	if err != nil || commandCount == 0 {
		t.Errorf("found %d commands, with error %v", commandCount, err)
	}
}

func TestWriteTranscript_LogTextStaysText(t *testing.T) {
	logTexts := []string{exporttest.InjectionText, "a\r# b\n```\n\n# c\n````\n[x]: javascript:y", "`a`\n```\n# d"}
	for _, logText := range logTexts {
		logs := fixture.Load(t, source.FromBytes("run.awv", exporttest.NewFile(t, func(string) string { return logText })))
		r := logs.ListedRuns()[0]
		output := formatTranscript(t, logs, r, transcript.DetailAll)
		if strings.ContainsAny(output, "\x1b\a\x00\r") {
			t.Errorf("the transcript contains a control character:\n%q", output)
		}
		document := goldmark.New().Parser().Parse(text.NewReader([]byte(output)))
		titleCount, sectionCount := 0, 0
		// The walker returns no error.
		_ = ast.Walk(document, func(node ast.Node, isEntering bool) (ast.WalkStatus, error) {
			switch node := node.(type) {
			case *ast.RawHTML, *ast.HTMLBlock, *ast.Image, *ast.Link, *ast.AutoLink:
				t.Errorf("%q became a node of kind %s", logText, node.Kind())
			case *ast.Heading:
				if isEntering && node.Parent() == document && node.Level == 1 {
					titleCount++
				}
				if isEntering && node.Parent() == document && node.Level == 2 {
					sectionCount++
				}
			}
			return ast.WalkContinue, nil
		})
		if expected := len(r.Agents) + 1; titleCount != 1 || sectionCount != expected {
			t.Errorf("%q gives %d titles and %d sections, expected 1 and %d", logText, titleCount, sectionCount, expected)
		}
	}
}
