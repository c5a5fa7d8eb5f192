package eventapi

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/format/hooklog"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
)

func replaceContent(path string, transform func([]byte) []byte) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := os.WriteFile(path+".tmp", transform(content), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".tmp", path)
}

func TestJournal_KeepsEventsAfterExternalEdit(t *testing.T) {
	renameTool := func(name string) func(string) error {
		return func(path string) error {
			return replaceContent(path, func(content []byte) []byte {
				return bytes.ReplaceAll(content, []byte(`"t"`), fmt.Appendf(nil, "%q", name))
			})
		}
	}
	truncateFirstEvent := func(path string) error { return os.Truncate(path, int64(len(readHeaderLine(path))+20)) }
	for name, test := range map[string]struct {
		edit              func(path string) error
		expectedCallCount int
	}{
		"replaced, same size": {renameTool("u"), 4},
		"replaced, longer":    {renameTool("a_much_longer_tool_name"), 4},
		"renamed":             {func(path string) error { return os.Rename(path, path+".old.jsonl") }, 4},
		"deleted":             {os.Remove, 3},
		"emptied":             {func(path string) error { return os.Truncate(path, 0) }, 3},
		"truncated in a line": {truncateFirstEvent, 3},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				relay := newTestServer(t)
				relay.postEvent(formatToolCall(0))
				readFrame := relay.openStream()
				time.Sleep(time.Millisecond) // Journals are named by the clock, which is otherwise frozen.
				if err := test.edit(*readFrame().State.Log.CurrentPath); err != nil {
					t.Fatal(err)
				}
				for callID := 1; callID <= 3; callID++ {
					relay.postEvent(formatToolCall(callID))
					if frame := readFrame(); frame.Event.Data.ID != callID {
						t.Fatalf("streamed frame = %+v, expected call %d", frame, callID)
					}
				}
				if callCount := relay.getState().Nodes[0].ToolCount; callCount < test.expectedCallCount {
					t.Errorf("/state has %d calls, expected at least %d", callCount, test.expectedCallCount)
				}
				stored, err := diskfs.Load(t.Context(), relay.dataDir.LogsDirectory())
				if err != nil {
					t.Fatal(err)
				}
				runs := stored.ListedRuns()
				if len(runs) != 1 || runs[0].FinalTotals().CallCount != test.expectedCallCount {
					t.Errorf("stored runs = %v, expected one with %d calls", runs, test.expectedCallCount)
				}
			})
		})
	}
}

func TestJournal_KeepsVolumeIfResetFails(t *testing.T) {
	regularFile := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(regularFile, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	eventJournal := openJournal(regularFile, hooklog.EncodeHeader, func(string) {})
	previous := eventJournal.current
	err := eventJournal.startVolume(reasonReset)
	if err == nil || eventJournal.current != previous || previous.next != nil {
		t.Errorf("error = %v and volume = %+v, expected an error and the previous volume", err, eventJournal.current)
	}
}
