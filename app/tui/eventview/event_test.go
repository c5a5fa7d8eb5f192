package eventview_test

import (
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/diff"
	"github.com/agentic-workflow-viewer/awv/app/tui/eventview"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
)

func renderCall(profile colorprofile.Profile, limits eventview.Limits, body run.Body) string {
	event := &run.Event{Kind: run.KindCall, Outcome: run.OutcomeOK, Tool: "Tool", Title: "a.go"}
	if body.Command != "" {
		event.Action = run.ActionCommand
	}
	lines := eventview.Render(eventview.Event{Event: event, Body: body}, styled.Wrapper{Width: 30}, limits)
	return styled.NewTheme(profile, styled.BackgroundUnknown).Render(lines...)
}

func TestRender_ShowsWholeCommandAndClipsOutput(t *testing.T) {
	body := run.Body{Command: strings.Repeat("echo word && ", 300) + "\ntrue", Output: strings.Repeat("x", 26_000)}
	output := renderCall(colorprofile.NoTTY, eventview.TileLimits, body)
	hasWholeCommand := strings.Count(output, "word") == 300 && strings.Contains(output, "true)")
	if !hasWholeCommand || !strings.HasSuffix(output, "… +997 lines") {
		t.Errorf("output = %q, expected the whole command and 3 of 1,000 lines", output)
	}
}

func TestRender_FoldsUnchangedLinesAndColorsChanges(t *testing.T) {
	unchanged := strings.Repeat("same\n", 10)
	hunk := diff.CompareTexts(unchanged+"old\n", unchanged+"new\n")
	body := run.Body{Edits: []run.FileEdit{{Path: "a.go", Op: run.EditUpdate, Hunks: []run.Hunk{hunk}}}}
	tile := renderCall(colorprofile.ANSI, eventview.TileLimits, body)
	for _, expected := range []string{"⋮ 9 unchanged lines", "\x1b[31mold", "\x1b[32mnew"} {
		if !strings.Contains(tile, expected) {
			t.Errorf("the tile lacks %q:\n%s", expected, tile)
		}
	}
	zoomed := renderCall(colorprofile.NoTTY, eventview.ZoomLimits, body)
	if !strings.Contains(zoomed, "⋮ 7 unchanged lines") {
		t.Errorf("the zoomed tile does not show three unchanged lines:\n%s", zoomed)
	}
}
