package agentdir

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestOpenCode_LocatesMovedDatabase(t *testing.T) {
	dataHome := t.TempDir()
	directory := filepath.Join(dataHome, "opencode")
	t.Setenv("XDG_DATA_HOME", dataHome)
	for value, expected := range map[string][]string{
		"":                              {directory},
		"work.db":                       {directory, filepath.Join(directory, "work.db")},
		filepath.Join(dataHome, "a.db"): {directory, filepath.Join(dataHome, "a.db")},
	} {
		t.Setenv("OPENCODE_DB", value)
		location, err := OpenCode().Locate()
		if actual := location.ListLogDirectories(); err != nil || !slices.Equal(actual, expected) {
			t.Errorf("OPENCODE_DB=%q: roots = %q (%v), expected %q", value, actual, err, expected)
		}
	}
}
