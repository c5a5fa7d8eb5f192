//go:build unix

package terminal_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestShowAndInspect_FitTerminalAndUseColor(t *testing.T) {
	const width = 60
	home := newTestHome(t)
	home.copyFixture("codex/0.177.4/team-v2/sessions", ".codex/sessions")
	colorSequence := regexp.MustCompile(`\x1b\[(\d;)*3\dm`)
	for _, command := range []string{"show", "inspect"} {
		for _, noColor := range []string{"", "yes"} {
			home.variables = append(home.variables, "NO_COLOR="+noColor)
			session := home.start(width, 24, command)
			home.assertExit(session, 0)
			output := session.Output()
			if hasColor := colorSequence.MatchString(output); hasColor != (noColor == "") {
				t.Errorf("awv %s with NO_COLOR=%s uses color: %v", command, noColor, hasColor)
			}
			if !strings.Contains(output, "dependencies failed") || strings.Contains(output, "```") {
				t.Errorf("awv %s lacks the finding or has Markdown syntax:\n%s", command, output)
			}
			for line := range strings.SplitSeq(output, "\r") {
				if ansi.StringWidth(line) > width {
					t.Errorf("awv %s: %q is wider than the terminal", command, line)
				}
			}
		}
	}
}
