package eventapi

import (
	"io"
	"mime"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/format/hooklog"
	"github.com/agentic-workflow-viewer/awv/relay/server"
)

// handleDownload sends the records of the run in the query or, without one, the journal since the last reset.
func (s *service) handleDownload(w http.ResponseWriter, r *http.Request) {
	if runID := r.URL.Query().Get("run"); runID != "" {
		s.sendRunLog(w, runID)
		return
	}
	_, current := s.journal.snapshotCurrent()
	logs := s.snapshotLogs(current.paths)
	if !current.hasEvents || len(logs) == 0 {
		server.WriteError(w, http.StatusNotFound, "no event has been journaled yet")
		return
	}
	setAttachmentHeaders(w, filepath.Base(current.paths[len(current.paths)-1]))
	for _, log := range logs {
		if _, err := io.Copy(w, log); err != nil {
			return // The status has been sent.
		}
	}
}

func (s *service) sendRunLog(w http.ResponseWriter, runID string) {
	excerpts, err := hooklog.ExtractRun(s.snapshotLogs(s.listStoredLogs()), runID)
	if err != nil {
		server.WriteError(w, http.StatusInternalServerError, err.Error())
		return
	}
	excerpts = slices.DeleteFunc(excerpts, hooklog.Excerpt.IsEmpty)
	if len(excerpts) == 0 {
		server.WriteError(w, http.StatusNotFound, unknownRunMessage)
		return
	}
	setAttachmentHeaders(w, "run"+journalExtension)
	for _, excerpt := range excerpts {
		if _, err := excerpt.WriteTo(w); err != nil {
			return // The status has been sent.
		}
	}
}

// snapshotLogs returns a reader of the current content of each path that is a regular file.
func (s *service) snapshotLogs(paths []string) []*io.SectionReader {
	var logs []*io.SectionReader
	for _, path := range paths {
		if info, err := s.journal.statFile(path); err == nil && info.Mode().IsRegular() {
			logs = append(logs, io.NewSectionReader(pathReader(path), 0, info.Size()))
		}
	}
	return logs
}

func setAttachmentHeaders(w http.ResponseWriter, fileName string) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": fileName}))
}
