package install

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
)

const testProgramPath = "/opt/bin/awv"

const userSettings = `{
    "zebra": [1, 2.50, 12345678901234567890],
    "hooks": {
        "Stop": [
            {"matcher": "*", "hooks": [{"type": "command", "command": "say <done> && awv hook"}]}
        ],
        "Odd": "kept"
    },
    "apple": "caf\u00e9"
}
`

type editFunc func(File) (isChanged bool, err error)

// newInstallFunc returns an edit that installs programPath for all events of the file's CLI.
func newInstallFunc(programPath string) editFunc {
	return func(file File) (bool, error) {
		return Program{Path: programPath}.Install(file, EventSupport{Supported: file.CLI.Hooks.Events})
	}
}

func installHooks(file File) (bool, error) { return newInstallFunc(testProgramPath)(file) }

func uninstallHooks(file File) (bool, error) { return Program{Path: testProgramPath}.Uninstall(file) }

func readSettings(file File) (Settings, error) {
	return Program{Path: testProgramPath}.ReadSettings(file)
}

func newTestFile(t testing.TB, cli *agentdir.CLI, content string) File {
	t.Helper()
	file := File{cli, filepath.Join(t.TempDir(), cli.Hooks.SettingsFile)}
	if err := os.WriteFile(file.Path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func readContent(file File) string {
	content, _ := os.ReadFile(file.Path)
	return string(content)
}

func assertEdit(t *testing.T, edit editFunc, file File, expectsChange bool) {
	t.Helper()
	if isChanged, err := edit(file); isChanged != expectsChange || err != nil {
		t.Fatalf("isChanged = %t, %v; expected %t. Content:\n%s", isChanged, err, expectsChange, readContent(file))
	}
}

func assertContent(t *testing.T, file File, expected string) {
	t.Helper()
	if actual := readContent(file); actual != expected {
		t.Errorf("content of %s = %q, expected %q", file.Path, actual, expected)
	}
}

func TestInstall_AppendsWithIndentationOfFile(t *testing.T) {
	cli := &agentdir.CLI{Hooks: &agentdir.Hooks{SettingsFile: "settings.json", Events: []string{"PreToolUse", "Stop"}}}
	file := newTestFile(t, cli, userSettings)
	assertEdit(t, installHooks, file, true)
	fixture.AssertGolden(t, "installed", readContent(file))
}

func TestUninstall_RestoresOriginalBytes(t *testing.T) {
	for _, content := range []string{
		userSettings,
		"\uFEFF" + strings.ReplaceAll(userSettings, "\n", "\r\n"),
		"{\n\t\"model\": \"opus\"\n}",
		`{"model":"opus"}`,
		"{}\n",
	} {
		file := newTestFile(t, agentdir.Claude(), content)
		assertEdit(t, installHooks, file, true)
		assertEdit(t, installHooks, file, false)
		assertEdit(t, uninstallHooks, file, true)
		assertEdit(t, uninstallHooks, file, false)
		assertContent(t, file, content)
	}
}

func TestEdit_RejectsInvalidFileWithoutChangingIt(t *testing.T) {
	for _, content := range []string{`{"a":1,}`, "// note\n{}", `[]`, `{"hooks":[]}`, `{"hooks":{"Stop":{}}}`} {
		file := newTestFile(t, agentdir.Codex(), content)
		for _, edit := range []editFunc{installHooks, uninstallHooks} {
			if _, err := edit(file); err == nil || !strings.Contains(err.Error(), file.Path) {
				t.Errorf("%s: error = %v, expected it to name %s", content, err, file.Path)
			}
			assertContent(t, file, content)
		}
	}
}

func TestEdit_PreservesSymlink(t *testing.T) {
	target := newTestFile(t, agentdir.Codex(), "{}")
	symlink := File{target.CLI, filepath.Join(t.TempDir(), "hooks.json")}
	if err := os.Symlink(target.Path, symlink.Path); err != nil {
		t.Skip(err)
	}
	assertEdit(t, installHooks, symlink, true)
	assertEdit(t, installHooks, target, false)
	assertEdit(t, uninstallHooks, symlink, true)
	if _, err := os.Readlink(symlink.Path); err != nil {
		t.Error(err)
	}
	assertContent(t, target, "{}")
}

func TestInstall_UpdatesProgramPathInPlace(t *testing.T) {
	const movedPath = "/usr/bin/awv"
	file := newTestFile(t, agentdir.Codex(), userSettings)
	assertEdit(t, installHooks, file, true)
	expected := strings.ReplaceAll(readContent(file), testProgramPath, movedPath)
	assertEdit(t, newInstallFunc(movedPath), file, true)
	assertContent(t, file, expected)
}

func TestBuildHandler_QuotesProgramPath(t *testing.T) {
	codex, claude := agentdir.Codex(), agentdir.Claude()
	for _, test := range []struct {
		program         Program
		cli             *agentdir.CLI
		expectedCommand string
	}{
		{Program{Path: "awv"}, codex, `awv hook`},
		{Program{Path: "/my hook's/awv-nightly"}, claude, `'/my hook'\''s/awv-nightly' hook`},
		{Program{Path: `C:\bin\awv.exe`, IsWindows: true}, codex, `C:/bin/awv.exe hook`},
		{Program{Path: `C:\Program Files\awv.exe`, IsWindows: true}, codex, `cmd /c call "C:\Program Files\awv.exe" hook`},
		{Program{Path: `C:\Program Files\awv.exe`, IsWindows: true}, claude, `C:\Program Files\awv.exe`},
	} {
		actual := test.program.buildHandler(test.cli.Hooks.Dialect)
		if actual.Command != test.expectedCommand || !test.program.ownsHandler(actual) {
			t.Errorf("handler = %+v, expected an owned handler with command %s", actual, test.expectedCommand)
		}
	}
}

func TestOwnsHandler_RejectsOtherCommands(t *testing.T) {
	program := Program{Path: testProgramPath}
	for _, command := range []string{
		"notawv hook", "awv hooks", "awv hook | tee log", "lint; awv hook", "'a' && '/bin/awv' hook", "awv inspect",
	} {
		if program.ownsHandler(handler{Command: command}) {
			t.Errorf("ownsHandler(%q) = true, expected false", command)
		}
	}
}

func TestBuildHandler_RunsPathWithShellMetacharacters(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("requires sh")
	}
	program := Program{Path: filepath.Join(t.TempDir(), `it's "$(here)" é`)}
	if err := os.WriteFile(program.Path, []byte("#!/bin/sh\necho $1\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	command := program.buildHandler(agentdir.Codex().Hooks.Dialect).Command
	if output, err := exec.Command("sh", "-c", command).CombinedOutput(); string(output) != "hook\n" {
		t.Errorf("output = %q, %v; expected the argument hook", output, err)
	}
}

func TestPlugin_HasSameHooksAsInstall(t *testing.T) {
	codex, claude := agentdir.Codex(), agentdir.Claude()
	for cli, fileNames := range map[*agentdir.CLI][]string{
		claude: {"hooks.json", "interrupt.json"},
		codex:  {"codex.json"},
	} {
		var pluginEvents []string
		for _, fileName := range fileNames {
			settings, err := readSettings(File{cli, "../plugin/awv/hooks/" + fileName})
			if err != nil {
				t.Fatal(err)
			}
			for _, hook := range settings.Hooks {
				pluginEvents = append(pluginEvents, hook.Event)
				// One unknown event name disables its whole file in a plugin.
				needsOwnFile := cli == claude && hook.Event == "Interrupt"
				if needsOwnFile != (fileName == "interrupt.json") {
					t.Errorf("%s must not be in %s", hook.Event, fileName)
				}
			}
		}
		if !slices.Equal(pluginEvents, cli.Hooks.Events) {
			t.Errorf("%s: plugin events = %v, expected %v", cli.Name, pluginEvents, cli.Hooks.Events)
		}
	}
}

func assertValidSettings(t *testing.T, file File, expectsHooks bool) {
	t.Helper()
	content := readContent(file)
	settings, err := readSettings(file)
	isValidJSON := json.Valid([]byte(strings.TrimPrefix(content, byteOrderMark)))
	if hasHooks := len(settings.Hooks) > 0; err != nil || !isValidJSON || hasHooks != expectsHooks {
		t.Fatalf("content = %q, %v; expected valid JSON with hasHooks = %t", content, err, expectsHooks)
	}
}

func FuzzEdits(f *testing.F) {
	f.Add(userSettings)
	f.Add(`{"hooks":null}`)
	f.Add(`{"hooks":{"Stop":[{"hooks":[{"command":"x"} ,{"command":"awv hook"} ]},7]} }`)
	f.Fuzz(func(t *testing.T, content string) {
		file := newTestFile(t, agentdir.Claude(), content)
		if _, err := installHooks(file); err != nil && readContent(file) == content {
			return
		}
		assertValidSettings(t, file, true)
		if _, err := uninstallHooks(file); err != nil {
			t.Fatal(err)
		}
		assertValidSettings(t, file, false)
	})
}
