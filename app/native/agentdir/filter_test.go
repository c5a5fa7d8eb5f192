package agentdir

import (
	"path/filepath"
	"testing"
)

func TestPathFilter_ExcludesEntriesThatMatchNoPattern(t *testing.T) {
	directory := t.TempDir()
	cli := &CLI{LogDirectories: []string{"tmp"}, LogPatterns: []string{"*/chats", "*.jsonl"}}
	filter := NewPathFilter([]Location{{CLI: cli, Directory: directory}})
	for relativePath, expected := range map[string]bool{
		"tmp/old.jsonl":                 false,
		"tmp/shop":                      false,
		"tmp/shop/chats":                false,
		"tmp/shop/chats/parent/a.jsonl": false,
		"tmp/shop/shell_history":        true,
		"tmp/shop/backups":              true,
		// It is listed only if the user has opened tmp/shop/backups.
		"tmp/shop/backups/a.jsonl": false,
		"tmp2/shop/shell_history":  false,
	} {
		if actual := filter.Excludes(filepath.Join(directory, relativePath)); actual != expected {
			t.Errorf("Excludes(%q) = %t, expected %t", relativePath, actual, expected)
		}
	}
}
