package agentdir

import (
	"path/filepath"
	"testing"
)

func TestLocate_PrefersEnvironmentVariableAndExpandsTilde(t *testing.T) {
	homeDirectory := t.TempDir()
	t.Setenv("HOME", homeDirectory)
	t.Setenv("USERPROFILE", homeDirectory)
	for value, expected := range map[string]string{
		"":             filepath.Join(homeDirectory, ".codex"),
		"~/work/codex": filepath.Join(homeDirectory, "work", "codex"),
	} {
		t.Setenv("CODEX_HOME", value)
		if location, err := Codex().Locate(); location.Directory != expected {
			t.Errorf("CODEX_HOME=%q: directory = %q, %v; expected %q", value, location.Directory, err, expected)
		}
	}
}

func TestLocate_AppendsSubdirectoryOnlyToVariable(t *testing.T) {
	homeDirectory := t.TempDir()
	t.Setenv("HOME", homeDirectory)
	t.Setenv("USERPROFILE", homeDirectory)
	for value, expected := range map[string]string{
		"":       filepath.Join(homeDirectory, ".gemini"),
		"~/work": filepath.Join(homeDirectory, "work", ".gemini"),
	} {
		t.Setenv("GEMINI_CLI_HOME", value)
		if location, err := Gemini().Locate(); location.Directory != expected {
			t.Errorf("GEMINI_CLI_HOME=%q: directory = %q, %v; expected %q", value, location.Directory, err, expected)
		}
	}
}

func TestAll_HasCompleteDescriptorsWithUniqueIDs(t *testing.T) {
	seenIDs := map[string]bool{}
	for _, cli := range All() {
		if cli.ID == "" || seenIDs[cli.ID] {
			t.Errorf("ID %q of %s is empty or duplicated", cli.ID, cli.Name)
		}
		seenIDs[cli.ID] = true
		hasLocation := cli.DirectoryVariable != "" && cli.DefaultDirectory != ""
		if cli.Name == "" || !hasLocation || len(cli.LogDirectories) == 0 {
			t.Errorf("descriptor %+v lacks a required field", cli)
		}
	}
	for _, cli := range FilterWithHooks(All()) {
		if cli.Hooks.SettingsFile == "" || cli.Hooks.ProjectDirectory == "" || len(cli.Hooks.Events) == 0 {
			t.Errorf("hooks %+v of %s lack a required field", cli.Hooks, cli.Name)
		}
	}
}
