package catalog

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestProbeRunID(t *testing.T) {
	formatEvents := func(sessionID string, count int) string {
		return strings.Repeat(`{"event_type":"user_input","data":{"session_id":"`+sessionID+`","prompt":"Go"}}`+"\n", count)
	}
	for _, test := range []struct{ name, content, expectedID string }{
		{"short log", formatEvents("one", 1), "one"},
		{"long log", formatEvents("one", 20_000), "one"},
		{"another run at the end", formatEvents("one", 20_000) + formatEvents("two", 1), ""},
		{"no log", strings.Repeat("x", 3*probeSize), ""},
	} {
		path := filepath.Join(t.TempDir(), "log.jsonl")
		if err := os.WriteFile(path, []byte(test.content), 0o600); err != nil {
			t.Fatal(err)
		}
		if runID := probeRunID(t.Context(), filepath.ToSlash(path), int64(len(test.content))); runID != test.expectedID {
			t.Errorf("%s: run ID = %q, expected %q", test.name, runID, test.expectedID)
		}
	}
}
