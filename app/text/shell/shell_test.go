package shell_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/text/shell"
)

func formatCommands(commands []shell.Command) string {
	var lines []string
	for _, command := range commands {
		var fields []string
		if command.InSubstitution {
			fields = append(fields, "captured")
		}
		if command.PipelineIndex > 0 {
			fields = append(fields, fmt.Sprint("stage", command.PipelineIndex))
		}
		for _, wrapper := range command.Wrappers {
			fields = append(fields, "("+wrapper.Name+")")
		}
		for _, assignment := range command.Assignments {
			fields = append(fields, assignment.Name+"="+assignment.Value.Text)
		}
		fields = append(fields, command.Name)
		for _, argument := range command.Arguments {
			fields = append(fields, "["+argument.Text+"]")
		}
		for _, redirection := range command.Redirections {
			fields = append(fields, redirection.Descriptor+redirection.Operator+redirection.Target.Text)
			if redirection.HereDocument != nil {
				fields = append(fields, "{"+redirection.HereDocument.Text+"}")
			}
		}
		lines = append(lines, strings.Join(fields, " "))
	}
	return strings.Join(lines, "; ")
}

func TestParse_ListsCommands(t *testing.T) {
	for script, expected := range map[string]string{
		`/bin/ls -l "a b" c\ d 'e"f'`:                `ls [-l] [a b] [c d] [e"f]`,
		`a | b | c && d`:                             `a; stage1 b; stage2 c; d`,
		`A=1 sudo -u app env B=2 timeout 5 go test`:  `(sudo) (env) (timeout) A=1 B=2 go [test]`,
		`bash -o pipefail -lc "a | b \"c d\"" >out`:  `(bash) a >out; stage1 (bash) b [c d] >out`,
		"cat <<'EOF' >f\n$a \\$b\nEOF":               "cat <<EOF {$a \\$b\n} >f",
		`export A=$(cat f) 2>&1`:                     `A=$(cat f) export 2>&1; captured cat [f]`,
		`if a; then for x in y; do b "$x"; done; fi`: `a; b [$x]`,
		`env`:                              `env`,
		`command -v go`:                    `command [-v] [go]`,
		`echo "truncated`:                  `echo [truncated]`,
		strings.Repeat("a && ", 200) + "a": strings.Repeat("a; ", 200) + "a",
	} {
		commands, err := shell.Parse(script)
		if actual := formatCommands(commands); err != nil || actual != expected {
			t.Errorf("Parse(%q) = %q, %v; expected %q", script, actual, err, expected)
		}
	}
}

func TestParse_MapsNestedWordsToOuterScript(t *testing.T) {
	script := `cd x; bash -c "sh -c 'echo \"\$A\" ${#B} last'"`
	commands, err := shell.Parse(script)
	if err != nil {
		t.Fatal(err)
	}
	arguments := commands[1].Arguments
	if actual := script[arguments[2].Start:arguments[2].End]; actual != "last" {
		t.Errorf("source text = %q, expected last", actual)
	}
	if !slices.Equal(arguments[0].Variables, []string{"A"}) || arguments[1].Variables != nil {
		t.Errorf("Variables = %v and %v, expected [A] and none", arguments[0].Variables, arguments[1].Variables)
	}
}

func TestParse_ReturnsCommandsBeforeSyntaxError(t *testing.T) {
	commands, err := shell.Parse("a 1\nb )")
	if err == nil || !strings.HasPrefix(formatCommands(commands), "a [1]") {
		t.Errorf("Parse = %q, %v", formatCommands(commands), err)
	}
}

func TestParse_EnforcesLimits(t *testing.T) {
	if _, err := shell.Parse(strings.Repeat("a", shell.MaxScriptSize+1)); !errors.Is(err, shell.ErrTooLarge) {
		t.Errorf("error = %v, expected ErrTooLarge", err)
	}
	for _, opener := range []string{"( ", "$(", "{ ", "if ", "${a:-", "$(("} {
		if _, err := shell.Parse(strings.Repeat(opener, 40_000)); !errors.Is(err, shell.ErrTooDeep) {
			t.Errorf("nested %q: error = %v, expected ErrTooDeep", opener, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("A=1 sudo bash -c \"a | b 'c' $(d)\" <<E\nx\nE")
	f.Fuzz(func(t *testing.T, script string) {
		commands, _ := shell.Parse(script) // The commands before an error must be valid too.
		for _, command := range commands {
			for _, word := range command.Arguments {
				if word.Start < 0 || word.Start > word.End || word.End > len(script) {
					t.Errorf("word %q has range %d:%d", word.Text, word.Start, word.End)
				}
			}
		}
	})
}
