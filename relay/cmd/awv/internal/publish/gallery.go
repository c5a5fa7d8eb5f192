package publish

import (
	"bytes"
	"fmt"
	"html"
	"maps"
	"net/url"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/web"
)

const (
	// galleryPlaceholder is the comment in the start page that the gallery replaces.
	galleryPlaceholder = "<!--gallery-->"
	galleryTemplate    = `<section class="gallery"><h1>%s</h1><nav aria-label="Runs">` + "\n%s</nav></section>"
	cardTemplate       = `<a href="#url=%s" data-status="%s"><b>%s</b><span>%s</span>` +
		`<span><i>%[2]s</i> · %[5]s</span></a>` + "\n"
)

// renderPageFiles returns PageFiles with the gallery in the start page.
func (s *Site) renderPageFiles() map[string][]byte {
	if len(s.Runs) == 0 {
		return s.PageFiles
	}
	var cards strings.Builder
	for i, name := range s.listRunNames() {
		cards.WriteString(renderCard(s.Runs[i].Run, name))
	}
	gallery := fmt.Appendf(nil, galleryTemplate, textfmt.Count(len(s.Runs), "run"), cards.String())
	files := maps.Clone(s.PageFiles)
	files[web.IndexFile] = bytes.Replace(files[web.IndexFile], []byte(galleryPlaceholder), gallery, 1)
	return files
}

// renderCard returns the gallery's link to r, whose path in the site is sitePath.
func renderCard(r *run.Run, sitePath string) string {
	totals := r.FinalSnapshot(getCurrentTime()).Totals()
	title := textfmt.SingleLine(r.Title)
	subtitle := textfmt.Join(textfmt.SingleLine(r.Project()), runfmt.StartTime(r), timing.FormatRunDuration(r))
	metrics := textfmt.Join(
		textfmt.Count(totals.AgentCount, "agent"),
		runfmt.Calls(totals.CallCount, totals.ErrorCount),
		runfmt.Cost(totals.Usage),
	)
	return fmt.Sprintf(cardTemplate, url.QueryEscape(sitePath), totals.Status,
		html.EscapeString(title), html.EscapeString(subtitle), html.EscapeString(metrics))
}
