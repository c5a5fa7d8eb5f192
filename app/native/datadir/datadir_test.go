package datadir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
)

func TestLocate_DefaultsToHomeDirectory(t *testing.T) {
	homeDirectory := t.TempDir()
	t.Setenv("HOME", homeDirectory)
	t.Setenv("USERPROFILE", homeDirectory)
	t.Setenv("AWV_HOME", "")
	expected := filepath.Join(homeDirectory, ".awv")
	if actual, err := Locate(); string(actual) != expected {
		t.Errorf("Locate() = %q, %v; expected %q", actual, err, expected)
	}
}

func TestEnsureToken_ConcurrentCallsShareOnePrivateToken(t *testing.T) {
	dataDir := Dir(filepath.Join(t.TempDir(), "awv"))
	tokens := make([]string, 8)
	var group sync.WaitGroup
	for i := range tokens {
		group.Go(func() { tokens[i], _ = dataDir.EnsureToken() })
	}
	group.Wait()
	if distinctTokens := slices.Compact(tokens); len(distinctTokens) != 1 || len(distinctTokens[0]) < 26 {
		t.Errorf("tokens = %q, expected one of at least 26 characters", distinctTokens)
	}
	for path, expectedMode := range map[string]fs.FileMode{string(dataDir): DirPerm, dataDir.Path("token"): FilePerm} {
		info, err := os.Stat(path)
		if err != nil {
			t.Fatal(err)
		}
		if runtime.GOOS != "windows" && info.Mode().Perm() != expectedMode {
			t.Errorf("mode of %s = %v, expected %v", path, info.Mode().Perm(), expectedMode)
		}
	}
}

func TestRemoveRegistration_RetainsRecordOfOtherRelay(t *testing.T) {
	dataDir := Dir(t.TempDir())
	olderRelay := RelayRegistration{URL: "http://127.0.0.1:1", PID: 1}
	newerRelay := RelayRegistration{URL: "http://127.0.0.1:2", PID: 2}
	err := errors.Join(
		dataDir.SaveRegistration(olderRelay),
		dataDir.SaveRegistration(newerRelay),
		dataDir.RemoveRegistration(olderRelay),
	)
	if err != nil {
		t.Fatal(err)
	}
	if actual, err := dataDir.ReadRegistration(); actual != newerRelay {
		t.Errorf("saved relay = %v, %v; expected %v", actual, err, newerRelay)
	}
	if err := dataDir.RemoveRegistration(newerRelay); err != nil {
		t.Fatal(err)
	}
	if _, err := dataDir.ReadRegistration(); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("error after removal = %v, expected %v", err, fs.ErrNotExist)
	}
}

func TestRegisterCapture_IgnoresDuplicate(t *testing.T) {
	dataDir := Dir(t.TempDir())
	expected := []string{dataDir.Path("a.jsonl"), dataDir.Path("b.jsonl")}
	for _, path := range []string{expected[1], expected[0], expected[1]} {
		if err := dataDir.RegisterCapture(path); err != nil {
			t.Fatal(err)
		}
	}
	if actual, err := dataDir.ListCaptures(); !slices.Equal(actual, expected) {
		t.Errorf("captures = %q, %v; expected %q", actual, err, expected)
	}
}
