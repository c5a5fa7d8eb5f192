// Package rawlog saves the raw records of one run.
package rawlog

import (
	"bytes"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zip"

	"github.com/agentic-workflow-viewer/awv/app/format/hooklog"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Logs is a snapshot of the raw files of a run.
type Logs struct {
	runID string
	files []logFile
}

type logFile struct {
	path     string
	bytes    *io.SectionReader
	modified time.Time
	// isHookLog is set for a file that can also hold the records of other runs.
	isHookLog bool
	// extractRun is the [format.Format.ExtractRun] of the file, or nil.
	extractRun func(log io.Reader, runID string) ([]byte, error)
}

// Collect selects the sources of a run's events and the files in their directories. It reads none of them.
func Collect(loaded *loader.Loader, r *run.Run) Logs {
	var directories []string
	var usesHookLogs bool
	isSourceSeen := map[run.SourceID]bool{}
	for _, agent := range r.Agents {
		for i := range agent.Events {
			id := agent.Events[i].InputRef.Source
			if isSourceSeen[id] {
				continue
			}
			isSourceSeen[id] = true
			switch source := loaded.Source(id); {
			case source == nil:
			case source.Format() == hooklog.Format:
				usesHookLogs = true
			default:
				directories = append(directories, path.Dir(source.Path()))
			}
		}
	}
	hasNoEvents := directories == nil && !usesHookLogs
	logs := Logs{runID: r.ID}
	for _, source := range loaded.Sources() {
		isHookLog := source.Format() == hooklog.Format
		containsSource := func(directory string) bool { return isBelow(source.Path(), directory) }
		isInDirectory := slices.ContainsFunc(directories, containsSource)
		if hasNoEvents || isInDirectory || isHookLog && usesHookLogs {
			file := logFile{path: source.Path(), bytes: source.Bytes(), modified: source.Modified(), isHookLog: isHookLog}
			if source.IsLog() {
				file.extractRun = source.Format().ExtractRun
			}
			logs.files = append(logs.files, file)
		}
	}
	return logs
}

func isBelow(name, directory string) bool {
	return strings.HasPrefix(name, strings.TrimSuffix(directory, "/")+"/") || directory == "."
}

// outputFile is a file to save. Its content can be written once.
type outputFile struct {
	path     string
	modified time.Time
	content  io.WriterTo
}

// Save writes a single file directly and several as a zip, and returns a name for the output.
// From a hook log or a trace file, it writes only the run's own records. It may block on storage.
func (l Logs) Save(w io.Writer) (fileName string, err error) {
	files, err := l.selectOutput()
	if err != nil {
		return "", err
	}
	if len(files) == 0 {
		return "", errors.New("no loaded file holds records of this run")
	}
	fileName = path.Base(files[0].path)
	if len(files) == 1 {
		_, err := files[0].content.WriteTo(w)
		return fileName, err
	}
	return strings.TrimSuffix(fileName, path.Ext(fileName)) + ".zip", writeZip(w, files)
}

func (l Logs) selectOutput() ([]outputFile, error) {
	var files []outputFile
	var hookFiles []logFile
	var hookLogs []*io.SectionReader
	for _, file := range l.files {
		switch {
		case file.isHookLog:
			hookFiles = append(hookFiles, file)
			hookLogs = append(hookLogs, file.bytes)
		case file.extractRun != nil:
			excerpt, err := file.extractRun(file.bytes, l.runID)
			if err != nil {
				return nil, err
			}
			if len(excerpt) > 0 {
				files = append(files, outputFile{file.path, file.modified, bytes.NewReader(excerpt)})
			}
		default:
			files = append(files, outputFile{file.path, file.modified, wholeFile{file.bytes}})
		}
	}
	excerpts, err := hooklog.ExtractRun(hookLogs, l.runID)
	for i, excerpt := range excerpts {
		if !excerpt.IsEmpty() {
			files = append(files, outputFile{hookFiles[i].path, hookFiles[i].modified, excerpt})
		}
	}
	return files, err
}

type wholeFile struct{ content io.Reader }

func (f wholeFile) WriteTo(w io.Writer) (int64, error) { return io.Copy(w, f.content) }

func writeZip(w io.Writer, files []outputFile) error {
	root := path.Dir(files[0].path)
	isOutsideRoot := func(file outputFile) bool { return !isBelow(file.path, root) }
	for root != path.Dir(root) && slices.ContainsFunc(files, isOutsideRoot) {
		root = path.Dir(root)
	}
	archive := zip.NewWriter(w)
	for _, file := range files {
		name := strings.TrimPrefix(strings.TrimPrefix(file.path, root), "/")
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: file.modified})
		if err != nil {
			return err
		}
		if _, err := file.content.WriteTo(entry); err != nil {
			return err
		}
	}
	return archive.Close()
}
