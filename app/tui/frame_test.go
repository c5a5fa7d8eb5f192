package tui

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/agentic-workflow-viewer/awv/app/export/exporttest"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

var (
	smallTerminal = size{width: 80, height: 24}
	largeTerminal = size{width: 160, height: 48}
)

func TestFrames_Golden(t *testing.T) {
	workflow := fixture.Files(t, "claude-code/2.1.358/workflow-in-flight/projects")
	session := fixture.Files(t, "claude-code/2.1.358/simple/projects")
	for name, test := range map[string]struct {
		files []source.File
		keys  string
	}{
		"waiting":      {nil, ""},
		"workflow":     {workflow, ""},
		"zoom":         {workflow, "enter"},
		"help":         {workflow, "?"},
		"switcher":     {slices.Concat(session, workflow, newTeam("survey", 2).listFiles()), "w down enter"},
		"six-tiles":    {newTeam("survey", 8).listFiles(), "s"},
		"session":      {session, "g"},
		"conversation": {session, "c g"},
		"search":       {session, "/ taxFor enter n"},
	} {
		for _, terminalSize := range []size{smallTerminal, largeTerminal} {
			runViewer(t, terminalSize, test.files, func(v *testViewer) {
				v.pressKeys(test.keys)
				fixture.AssertGolden(t, fmt.Sprintf("%s-%dx%d", name, terminalSize.width, terminalSize.height), v.readScreen())
			})
		}
	}
}

func TestFrames_FillEverySizeAndHoldNoControlCharacters(t *testing.T) {
	text := "日本語 👩\u200d💻 e\u0301 \t" + exporttest.InjectionText + "\u009b2J\u202e"
	file := source.FromBytes("run.awv", exporttest.NewFile(t, func(string) string { return text }))
	runViewer(t, largeTerminal, []source.File{file}, func(v *testViewer) {
		v.assertShows("日本語")
		for _, keys := range []string{"g", "tab", "s", "enter pgup", "esc / 本", "enter", "w", "enter / 語", "esc w ?"} {
			v.pressKeys(keys)
			for _, width := range []int{1, 23, 24, 25, 41, 76, 81, 201} {
				for _, height := range []int{1, 8, 9, 13, 24, 61} {
					v.send(tea.WindowSizeMsg{Width: width, Height: height})
					if screen := v.readScreen(); strings.ContainsAny(screen, "\x1b\a\x00\t\r\u009b\u202e") {
						t.Fatalf("the frame has a control character:\n%q", screen)
					}
				}
			}
		}
	})
}

func TestHeader_ShowsIDOfUnnamedWorkflowOnce(t *testing.T) {
	files := fixture.Files(t, "claude-code/2.1.358/workflow-in-flight/projects/*/*/subagents/workflows/wf_*")
	runViewer(t, smallTerminal, files, func(v *testViewer) {
		header, _, _ := strings.Cut(v.readScreen(), "\n")
		if count := strings.Count(header, "wf_"); count != 1 {
			t.Errorf("header %q has %d workflow IDs, expected 1", header, count)
		}
	})
}

func TestFrames_RenderEveryFixture(t *testing.T) {
	for _, name := range fixture.ListCases(t, "*/*/*") {
		files := fixture.Files(t, name)
		if len(fixture.Load(t, files...).ListedRuns()) == 0 {
			continue
		}
		runViewer(t, smallTerminal, files, func(v *testViewer) {
			for _, keys := range []string{"g", "enter pgdown", "tab c"} {
				v.pressKeys(keys)
				v.assertShows("┏━ ")
			}
		})
	}
}
