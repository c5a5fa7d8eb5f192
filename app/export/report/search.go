package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/analysis/runindex"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// Hit is one element of "hits" in the output of `awv search --json`.
type Hit struct {
	RunID      string     `json:"run"`
	AgentID    string     `json:"agent"`
	EventIndex int        `json:"event"`
	Time       *time.Time `json:"time"`
	Kind       string     `json:"kind"`
	Tool       string     `json:"tool,omitempty"`
	HasFailed  bool       `json:"failed"`
	Excerpt    string     `json:"excerpt"`
}

// formatExcerpt returns the match of hit with its context, as one line.
func formatExcerpt(hit runindex.Hit) string {
	return strings.TrimSpace(strings.NewReplacer("\n", " ", "\t", " ").Replace(hit.Before + hit.Match + hit.After))
}

// HitEncoder writes the output of `awv search --json` incrementally, with one hit per line.
type HitEncoder struct {
	Writer  io.Writer
	hasHits bool
}

// WriteRun writes the hits of one run.
func (e *HitEncoder) WriteRun(found runindex.RunHits) error {
	var output []byte
	for _, hit := range found.Hits {
		converted := Hit{
			RunID:      found.RunID,
			AgentID:    hit.AgentID,
			EventIndex: hit.EventIndex,
			Kind:       hit.Kind.String(),
			Tool:       hit.Tool,
			HasFailed:  hit.HasFailed,
			Excerpt:    formatExcerpt(hit),
		}
		if hit.Time != 0 {
			converted.Time = new(hit.Time.UTC())
		}
		encoded, err := json.Marshal(converted)
		if err != nil {
			return err
		}
		separator := ","
		if !e.hasHits {
			separator = `{"hits": [`
		}
		e.hasHits = true
		output = fmt.Appendf(output, "%s\n  %s", separator, encoded)
	}
	_, err := e.Writer.Write(textfmt.EscapeJSONControls(output))
	return err
}

// Close writes problems and ends the document.
func (e *HitEncoder) Close(problems []loader.Problem) error {
	encoded, err := json.Marshal(convertProblems(problems))
	if err != nil {
		return err
	}
	prefix := "\n"
	if !e.hasHits {
		prefix = `{"hits": [`
	}
	_, err = fmt.Fprintf(e.Writer, "%s], \"problems\": %s}\n", prefix, textfmt.EscapeJSONControls(encoded))
	return err
}

// FormatHits formats the hits in the run of s for a terminal: a heading, and one line per hit.
func (l RunLabeler) FormatHits(s *history.Summary, hits []runindex.Hit) string {
	title := textfmt.Truncate(s.Title, maxListedTitleLength)
	heading := l.abbreviations[s.ID] + "  " + textfmt.Join(title, l.formatProject(s), l.formatStart(s))
	lines := make([][]string, len(hits))
	for i, hit := range hits {
		agent := hit.AgentID
		if agent == s.ID {
			agent = hit.AgentLabel
		}
		kind := cmp.Or(hit.Tool, hit.Kind.String())
		if hit.HasFailed && hit.Tool != "" {
			kind += " (failed)"
		}
		position := fmt.Sprintf("%s:%d", textfmt.SingleLine(agent), hit.EventIndex)
		lines[i] = []string{"", position, textfmt.SingleLine(kind), formatExcerpt(hit)}
	}
	return textfmt.SingleLine(heading) + "\n" + alignColumns(lines, func(int) bool { return false })
}
