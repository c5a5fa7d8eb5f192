package sessionstore_test

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
)

const (
	simpleCapture = "1.19.6-simple.db"
	simpleID      = "ses_d09c898b8ffe3rt2rCTrKMb37J"
	credential    = "planted-credential"
)

// must returns a function that returns value, or fails the test if err is set.
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		assertNoError(t, err)
		return value
	}
}

func assertNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// copyCapture returns the path of a copy of the database name, in a directory whose name needs escaping in a URI.
func copyCapture(t *testing.T, name string) string {
	path := filepath.Join(t.TempDir(), "a b#%20é", "opencode.db")
	assertNoError(t, os.Mkdir(filepath.Dir(path), 0o700))
	assertNoError(t, os.WriteFile(path, must(os.ReadFile(filepath.Join("testdata", name)))(t), 0o600))
	return path
}

// openWriter returns a function that runs SQL as OpenCode does, leaving the changes in the write-ahead log.
func openWriter(t *testing.T, path string) (execute func(statement string, arguments ...any)) {
	database := must(sql.Open("sqlite", path))(t)
	database.SetMaxOpenConns(1)
	t.Cleanup(func() { assertNoError(t, database.Close()) })
	return func(statement string, arguments ...any) {
		t.Helper()
		must(database.Exec(statement, arguments...))(t)
	}
}

func openStore(t *testing.T, path string) diskfs.Store {
	return diskfs.DetectStore(path, must(os.Stat(path))(t), true)
}

func readOnlyLog(t *testing.T, store diskfs.Store) (source.VirtualFile, []byte) {
	t.Helper()
	logs := must(store.ListLogs())(t)
	if len(logs) != 1 {
		t.Fatalf("log count = %d, expected 1", len(logs))
	}
	return logs[0], must(io.ReadAll(must(logs[0].Open())(t)))(t)
}

func outlinePaths(t *testing.T, paths ...string) string {
	t.Helper()
	return formattest.Outline(t, fixture.Load(t, must(diskfs.ListFiles(paths...))(t)...))
}

func TestStore_MatchesCaptures(t *testing.T) {
	for _, entry := range must(os.ReadDir("testdata"))(t) {
		fixtureCase := "opencode/" + strings.Replace(strings.TrimSuffix(entry.Name(), ".db"), "-", "/", 1)
		t.Run(fixtureCase, func(t *testing.T) {
			path := copyCapture(t, entry.Name())
			files := must(diskfs.ListFiles(filepath.Dir(path)))(t)
			formattest.CheckExpected(t, fixtureCase, files)
			otherFiles := fixture.Files(t, fixtureCase)
			formattest.CheckExpected(t, fixtureCase, slices.Concat(files, otherFiles))
			if hasExports := len(otherFiles) > 1; hasExports {
				exported := formattest.Outline(t, fixture.Load(t, otherFiles...))
				if diff := cmp.Diff(exported, outlinePaths(t, path)); diff != "" {
					t.Errorf("-exports +database:\n%s", diff)
				}
			}
		})
	}
}

func TestStore_FollowsStorageDirectory(t *testing.T) {
	const fixtureCase = "opencode/1.1.65/legacy-json"
	directory := t.TempDir()
	var lastPartPath string
	for _, file := range fixture.Files(t, fixtureCase+"/storage") {
		path := filepath.Join(directory, strings.TrimPrefix(file.Path, fixtureCase))
		assertNoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		assertNoError(t, os.WriteFile(path, fixture.Read(t, file.Path), 0o600))
		if strings.Contains(file.Path, "/part/") {
			lastPartPath = path
		}
	}
	exported := formattest.Outline(t, fixture.Load(t, fixture.Files(t, fixtureCase+"/export")...))
	if diff := cmp.Diff(exported, outlinePaths(t, directory)); diff != "" {
		t.Errorf("-exports +storage:\n%s", diff)
	}

	store := openStore(t, filepath.Join(directory, "storage"))
	firstLog, before := readOnlyLog(t, store)
	assertNoError(t, os.WriteFile(lastPartPath, []byte("{\n\"rewritten\":true}"), 0o600))
	secondLog, after := readOnlyLog(t, store)
	if expected := string(before) + "{ \"rewritten\":true}\n"; string(after) != expected {
		t.Errorf("the log ends with %q, expected only the rewritten file to be appended", after[len(after)-100:])
	}
	if firstLog.ModTime().Equal(secondLog.ModTime()) {
		t.Error("ModTime is unchanged")
	}
}

func TestStore_AppendsUpdatesAndRestartsAfterDeletion(t *testing.T) {
	path := copyCapture(t, simpleCapture)
	execute := openWriter(t, path)
	store := openStore(t, path)
	previousLog, previous := readOnlyLog(t, store)
	const lastTextID = `(SELECT max(id) FROM part WHERE data ->> 'type' = 'text')`
	for i, maintenance := range []string{"SELECT 1", "PRAGMA wal_checkpoint(RESTART)", "PRAGMA wal_checkpoint(TRUNCATE)"} {
		// time_updated stays the same, as for two writes within one millisecond.
		text := "edit" + strings.Repeat("!", i)
		execute(`UPDATE part SET data = json_set(data, '$.text', ?) WHERE id = `+lastTextID, text)
		execute(maintenance)
		log, current := readOnlyLog(t, store)
		appended, isExtension := bytes.CutPrefix(current, previous)
		if !isExtension || bytes.Count(appended, []byte("\n")) != 1 || !bytes.Contains(appended, []byte(text)) {
			t.Fatalf("after %s: appended bytes = %s, expected one line with %q", maintenance, appended, text)
		}
		if log.ModTime().Equal(previousLog.ModTime()) {
			t.Errorf("after %s: ModTime is unchanged", maintenance)
		}
		previousLog = log
		previous = current
	}
	execute(`DELETE FROM part WHERE id = ` + lastTextID)
	if _, current := readOnlyLog(t, store); bytes.Contains(current, []byte("edit!")) {
		t.Error("the log still has the deleted part")
	}
}

func readDirectory(t *testing.T, directory string) map[string]string {
	contents := map[string]string{}
	for _, entry := range must(os.ReadDir(directory))(t) {
		data := must(os.ReadFile(filepath.Join(directory, entry.Name())))(t)
		contents[entry.Name()] = fmt.Sprint(must(entry.Info())(t).ModTime(), string(data))
	}
	return contents
}

func TestStore_ReadsWALWithoutChangingFiles(t *testing.T) {
	livePath := copyCapture(t, simpleCapture)
	openWriter(t, livePath)(`UPDATE session SET title = 'Only in the WAL'`)
	// A backup or a crash can leave the write-ahead log without its index.
	copiedPath := copyCapture(t, simpleCapture)
	assertNoError(t, os.WriteFile(copiedPath+"-wal", must(os.ReadFile(livePath+"-wal"))(t), 0o600))

	for path, expectedTitle := range map[string]string{
		livePath: "Only in the WAL", copiedPath: "Only in the WAL", copyCapture(t, simpleCapture): "Fix the failing",
	} {
		before := readDirectory(t, filepath.Dir(path))
		if outline := outlinePaths(t, filepath.Dir(path)); !strings.Contains(outline, expectedTitle) {
			t.Errorf("%s: the outline lacks %q:\n%s", path, expectedTitle, outline)
		}
		if !cmp.Equal(before, readDirectory(t, filepath.Dir(path))) {
			t.Errorf("reading %s changed its directory", path)
		}
	}
}

func TestLoad_NeverExposesDatabaseBytes(t *testing.T) {
	path := copyCapture(t, simpleCapture)
	// The value is a valid record on a line of its own, so a file that is parsed as text becomes a log.
	value := "\n" + `{"id":"ses_planted","time":{"created":1},"title":"` + credential + `"}` + "\n"
	execute := openWriter(t, path)
	execute(`CREATE TABLE secret (value); INSERT INTO secret VALUES (?); PRAGMA wal_checkpoint(RESTART)`, value)
	execute(`INSERT INTO secret VALUES (?)`, value)

	files := must(diskfs.ListFiles(filepath.Dir(path), path, path+"-wal", path+"-shm"))(t)
	for name, suffix := range map[string]string{"dropped": "", "dropped-wal": "-wal"} {
		files = append(files, source.FromBytes(name, must(os.ReadFile(path+suffix))(t)))
	}
	loaded := fixture.Load(t, files...)
	for _, loadedSource := range loaded.Sources() {
		data := must(io.ReadAll(loadedSource.Bytes()))(t)
		if bytes.Contains(data, []byte(credential)) || filepath.Base(loadedSource.Path()) != simpleID+".jsonl" {
			t.Errorf("%s is loaded", loadedSource.Path())
		}
	}
	if problems := fmt.Sprint(loaded.Problems()); strings.Count(problems, "awv open opencode.db") != 3 {
		t.Errorf("problems = %s, expected advice for each of the 3 SQLite files that are not stores", problems)
	}
}

func TestStore_ReportsUnreadableDatabases(t *testing.T) {
	otherPath := filepath.Join(t.TempDir(), "notes.sqlite")
	openWriter(t, otherPath)(`CREATE TABLE note (text)`)
	truncatedPath := copyCapture(t, simpleCapture)
	assertNoError(t, os.Truncate(truncatedPath, 5000))
	causesByPath := map[string]string{otherPath: "without OpenCode's session table", truncatedPath: "malformed"}
	for path, expected := range causesByPath {
		if outline := outlinePaths(t, path); !strings.Contains(outline, expected) {
			t.Errorf("%s: outline = %q, expected a problem with %q", path, outline, expected)
		}
	}
	if outline := outlinePaths(t, filepath.Dir(otherPath)); outline != "" {
		t.Errorf("outline = %q, expected another program's database in a directory to be skipped", outline)
	}
}

func TestStore_SkipsOnlyDamagedRow(t *testing.T) {
	path := copyCapture(t, simpleCapture)
	openWriter(t, path)(`UPDATE part SET data = '{"type":"reas' WHERE data ->> 'type' = 'reasoning'`)
	formattest.CheckExpected(t, "opencode/1.19.6/simple", must(diskfs.ListFiles(path))(t))
	if outline := outlinePaths(t, path); strings.Count(outline, "\nproblem") != 1 {
		t.Errorf("expected one problem in:\n%s", outline)
	}
}

func TestStore_GroupsSessionsWithMissingOrCyclicParents(t *testing.T) {
	for _, parentID := range []string{"ses_deleted", simpleID} {
		expectedName := parentID + ".jsonl"
		path := copyCapture(t, simpleCapture)
		openWriter(t, path)(`UPDATE session SET parent_id = ?`, parentID)
		if log, _ := readOnlyLog(t, openStore(t, path)); log.Name() != expectedName {
			t.Errorf("name = %s, expected %s", log.Name(), expectedName)
		}
	}
}

func TestStore_UsesLastUpdatedCopyOfMigratedSession(t *testing.T) {
	path := copyCapture(t, simpleCapture)
	execute := openWriter(t, path)
	execute(`CREATE TABLE session_v2 AS SELECT * FROM session;
		INSERT INTO session_message SELECT 'msg_v2', id, 'user', 1, time_updated, time_updated,
			json_object('text', 'Continued in 2.', 'time', json_object('created', time_updated)) FROM session`)
	formattest.CheckExpected(t, "opencode/1.19.6/simple", must(diskfs.ListFiles(path))(t))

	execute(`UPDATE session_v2 SET time_updated = time_updated + 1`)
	outline := outlinePaths(t, path)
	if strings.Count(outline, " prompt ") != 1 || !strings.Contains(outline, "Continued in 2.") {
		t.Errorf("expected only the prompt of version 2 in:\n%s", outline)
	}
}

func TestStore_ReturnsConsistentRowsDuringCheckpoints(t *testing.T) {
	const insertCount = 300
	path := copyCapture(t, simpleCapture)
	store := openStore(t, path)
	database := must(sql.Open("sqlite", path+"?_pragma=wal_autocheckpoint(20)&_pragma=synchronous(off)"))(t)
	writeErr := make(chan error, 1)
	go func() {
		var err error
		for i := 0; i < insertCount && err == nil; i++ {
			_, err = database.Exec(`INSERT INTO part SELECT printf('prt_new%04d', ?), max(id), session_id, 1, 1,
				json_object('type', 'text', 'text', printf('%.3000c', 'x')) FROM message`, i)
		}
		writeErr <- errors.Join(err, database.Close())
	}()
	for isWriting := true; isWriting; {
		isWriting = len(writeErr) == 0
		logs, err := store.ListLogs()
		var content source.Content
		if err == nil {
			content, err = logs[0].Open()
		}
		if err != nil && isWriting && strings.Contains(err.Error(), "during each attempt") {
			continue
		}
		assertNoError(t, err)
		data := must(io.ReadAll(content))(t)
		count := bytes.Count(data, []byte("prt_new"))
		hasGap := count > 0 && !bytes.Contains(data, fmt.Appendf(nil, "prt_new%04d", count-1))
		problems := fixture.Load(t, source.FromBytes("log", data)).Problems()
		if hasGap || len(problems) > 0 || !isWriting && count != insertCount {
			t.Fatalf("%d new rows, hasGap = %t, problems = %v", count, hasGap, problems)
		}
	}
	assertNoError(t, <-writeErr)
}
